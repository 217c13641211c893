"""Every command that a page or a button can send fits every game in which it can be sent."""

import re
from pathlib import Path

import pytest
import yaml

from relay import web
from relay.game import secrecy
from relay.procedures.waits import pending
from relay.systems.installed import CATALOGUE, VERBS
from relay.web.seat import lines
from storage import record

STATIC = Path(web.__file__).with_name("static")
EACH_GAME = pytest.mark.parametrize("name", CATALOGUE.systems)

# Play that leaves each kind of wait pending in turn, and the commands that its buttons then send.
WAITS = {
    "percentile": (
        """<mara> !as Sentry: vs Vex: Spear
        <mara> !cancel C1
        <mara> !hit Vex
        /dice 99
        <ann> !stay
        <mara> !tend Vex
        <ann> !recover none
        <mara> !discharge Vex in 2 months""",
        {"answer", "yield", "stay", "tend", "recover", "discharge", "time"},
    ),
    "skein": ("<mara> !as Sentry: vs Vex: Perception", {"answer", "yield"}),
}
CAST = {
    "percentile": "<ann> !new Vex: Parkour, Grit, Charm\n<mara> !npc Sentry: Spear 40",
    "skein": "<ann> !new Vex: random\n<mara> !npc Sentry: Perception 9",
    "free": "<ann> !new Vex: Cool 1",
}


def page_commands():
    """Return the table in the page's own source, which is written so that it is YAML too."""
    (table,) = re.findall(r"(?s)COMMANDS = .*?\((\{.*?\})\);", (STATIC / "commands.js").read_text())
    return yaml.load(table, yaml.BaseLoader)


def assert_fits(commands, name, arguments):
    parameters = commands[name].parameters
    needed = {each.name for each in parameters if not each.optional}
    assert needed <= set(arguments) <= {each.name for each in parameters}, name
    own = commands[name]
    assert own.reserved or VERBS.shared[name] in (own, own.refines), name


@EACH_GAME
def test_every_command_that_the_page_builds_fits(name):
    system, built = CATALOGUE.systems[name], page_commands()
    assert built
    for command, arguments in built.items():
        # The page offers a command for a feature, such as a rules file, only in a game that has it.
        if system.has(VERBS.shared[command].feature):
            assert_fits(VERBS.commands_of(system), command, arguments)


def test_the_page_takes_out_of_its_tab_only_commands_that_are_no_scenes_own():
    (listed,) = re.findall(r"(?s)SCENELESS = (\[.*?\]);", (STATIC / "commands.js").read_text())
    names = set(yaml.safe_load(listed))
    assert names <= set(page_commands())
    in_scene = {name for name in names if not VERBS.shared[name].whole_game}
    # Of these, a removal finds its post's own scene, and the rest tell no scene anything.
    assert in_scene == {"logout", "retract", "room", "web", "whisper"}


def test_the_page_builds_commands_only_through_its_table():
    by_hand = re.compile(r"\barguments(?:: \{|: Object| ?[,}])|(?<!\()\bcommand: [\"'`]")
    assert [each.name for each in STATIC.glob("*.js") if by_hand.search(each.read_text())] == [
        "commands.js"
    ]


def buttons(game):
    """Yield the command and the arguments of each button that the server now offers a GM."""
    view = secrecy.view(game, game.member(game.gms[0]))
    for wait in pending(game, view):
        for answer in (*wait.answers, *(each for each in wait.more if not each.asks)):
            yield answer.command, answer.arguments
    for button in (
        a for line in record.forwards(game.db, game.id) for a in lines._actions(view, line)
    ):
        yield button["invocation"]["command"], button["invocation"]["arguments"]


@EACH_GAME
def test_every_button_that_the_server_offers_fits(table, name):
    commands = VERBS.commands_of(CATALOGUE.systems[name])
    cast = CAST.get(name) or f"<ann> {commands['new'].examples[0]}"
    table.play(f"<mara> !game new Test {name}\n{cast}")
    own_waits, expected = WAITS.get(name, ("", set()))
    call = f"<mara> {commands['call'].examples[0]}" if name != "skein" else "<mara> !call Vex: 9"
    script = [call, "<mara> !secret d6", "<mara> !init Vex 3", *own_waits.splitlines()]
    sent = set()
    for line in script:
        table.play(line)
        for command, arguments in buttons(table.game):
            assert_fits(commands, command, arguments)
            sent.add(command)
    assert sent >= {"roll", "next", "undo", "reveal", "cancel", *expected}
