"""Every example in `!help` works, and the reference page is made from the same declarations."""

import re
from pathlib import Path

import pytest

from relay.cli import reference
from relay.systems.installed import CATALOGUE, VERBS
from tests.support.table import said

DOCS = Path(__file__).parents[2] / "docs"
PACKS = Path(__file__).parents[1] / "packs/files"
SYSTEMS = ["free", *CATALOGUE.coded]
CAST = {
    "free": """
        <ann> !new Vex: Cool 1
        <mara> !call Vex: 2d6
        <mara> !npc Guard: Hard 2
    """,
    "percentile": """
        <ann> !new Vex: Lock Picking, Fast Talk, Parkour
        <ann> !talent Smoke Bomb = Parkour
        <mara> !npc Guard: Spear 40
    """,
    "skein": """
        <ann> !new Vex: 9 10 11 12 13
        <ann> !pick singing perception stealth charm magic agility priest medicine survival
        <mara> !npc Guard: Perception 9
    """,
}
CHALLENGE = "<mara> !as Guard: vs Vex: {skill}"
DOWN = "<mara> !ko Vex"
SHELVED = "<mara> !game close"
ORDER = "<mara> !init Vex 12, Guard 9"
LIST = "<mara> !draw set Rumours: a, b"
DRAWN = ("Rumours", "Action", "Theme", "Poker", "Injury")
PACK = "<mara> !pack add marsh"
SPLIT = "<mara pm> !split The sewers: Vex"
HANDOUT = "<mara pm> !handout Letter: Come."
HELD = "<ann> !note Vex: rope{gap}Vex waits."
# What must have happened first, and then who types the example if the usual person cannot.
SCENES = {
    "advance": "<mara> !award Vex",
    "answer": CHALLENGE,
    "auto": CHALLENGE,
    "back": "<ann> !away 3d",
    "ban": "<eve> Hello.",
    "blindroll": "<mara>",
    "cancel": CHALLENGE,
    "clock": "<mara> !clock Alarm 0/6",
    "clock drop": "<mara> !clock Alarm 0/6",
    "discharge": f"{DOWN}\n<mara> !tend Vex: 1 hour",
    "draw": "\n".join(LIST.replace("Rumours", name) for name in DRAWN),
    "draw add": LIST,
    "draw shuffle": "<mara> !draw deck Fates: a, b",
    "edit": "<ann> Vex creeps.",
    "macro table": "<mara> !macro table atk = d20",
    "draw drop": LIST,
    "game delete": f"{SHELVED}\n<mara>",
    "game new": f"{SHELVED}\n<mara> !game delete Salt Market: confirm",
    "game open": f"{SHELVED}\n<mara>",
    "gm remove": "<mara> !gm add bob",
    "handout": HANDOUT,
    "handout drop": HANDOUT,
    "in": f"{SPLIT}\n<mara pm>",
    "init": "<mara> !init Imp 3\n<mara>",
    "init drop": ORDER,
    "init end": ORDER,
    "init move": ORDER,
    "invite": "<mara> !house joining invited\n<eve> Hello.",
    "join": "<mara> !invite\n<cy pm>",
    "leave": "<mara> !invite\n<ann pm> !join {credential}",
    "login": "<ann> !key\n<cy pm>",
    "logout": "<ann> !key\n<cy pm> !login {credential}\n<cy pm>",
    "macro drop": "<ann> !macro zap = roll d6",
    "merge": SPLIT,
    "meter": "<ann> !meter HP 12",
    "meter drop": "<ann> !meter HP 12",
    "more": "<mara> A line.\n" * 15 + "<ann> !recap",
    "new": "<bob>",
    "next": ORDER,
    "note": "<ann> !note Vex: rope",
    "pack": PACK,
    "pack drop": PACK,
    "pack read": "<mara> !pack add oaths",
    "publish off": "<mara> !publish\n<mara>",
    "recover": f"{DOWN}\n<mara> !tend Vex\n<mara> !npc Doc: Medicine 50\n<mara> !play Vex\n<mara>",
    "retract": "<mara> A slip.\n<mara>",
    "reveal": f"<mara> !secret d6\n{SPLIT}",
    "room off": "<mara #ooc> !room ooc\n<mara #ooc>",
    "room ooc": "<mara #ooc>",
    "room scene": f"{SPLIT}\n<mara #side>",
    "rules reload": f"{SHELVED}\n<mara> !game new Moves pbta",
    "send": HELD,
    "send private": HELD,
    "selfroll": "<mara>",
    "session end": "<mara> !session start",
    "split": "<mara> !npc Brick\n<mara> !give Brick: bob",
    "stay": "<mara> !hit Vex",
    "tend": f"{DOWN}\n<mara>",
    "unban": "<eve> Hello.\n<mara> !ban eve",
    "unseat": "<mara> !invite\n<cy pm> !join {credential}",
    "yield": CHALLENGE,
}
EXAMPLES = [
    pytest.param(system, command, example, id=f"{system}: {example}")
    for system in SYSTEMS
    for name, command in VERBS.commands_of(CATALOGUE.built_in[system]).items()
    # A practice table has no operators, so tests/engine/test_invited_tables.py types `!table …`.
    if name == command.name and not name.startswith("table ")
    for example in command.examples
]


@pytest.mark.parametrize(("system", "command", "example"), EXAMPLES)
def test_example_is_accepted(table, system, command, example):
    table.practice.world.catalogue = CATALOGUE.with_folder(PACKS)
    table.practice.world.web_url = "https://dice.example.org"
    table.play(f"<mara> !game new Salt Market {system}\n<bob> Hello.{CAST[system]}")
    speaker = "<ann>" if command.who.name == "ANYONE" else "<mara>"
    values = {"skill": "spear" if system == "percentile" else "perception", "gap": "\n\n"}

    def entered(line):
        answer = table.enter(line)
        assert answer.ok, answer
        return answer

    scene = SCENES.get(command.name, "")
    for line in "" if scene == CHALLENGE and system == "free" else scene.splitlines():
        if line.endswith(">"):
            speaker = line
        elif shown := re.search(r"ts(key|join)-\w+", said(entered(line.format(**values)))):
            values["credential"] = shown[0]
    example = re.sub(r"ts\w+-…", values.get("credential", ""), example)
    assert entered(f"{speaker} {example}").replies


def test_the_reference_page_is_current():
    assert (DOCS / "reference/commands.md").read_text() == reference.page()


@pytest.mark.parametrize("system", SYSTEMS)
def test_every_command_and_topic_is_explained(table, system):
    table.practice.world.commands_per_minute = 1000
    table.play(f"<mara> !game new Test {system}")
    table.practice.world.commands_per_minute = 10**9
    listed = said(table.play("!help all"))
    for command in VERBS.commands_of(CATALOGUE.built_in[system]).values():
        assert f"!{command.name.split()[0]}" in listed
        assert command.synopsis in said(table.play(f"!help {command.name}")) or command.name == "gm"
    for topic in CATALOGUE.built_in[system].topics:
        assert (topic.rule or topic.house) in said(table.play(f"!rules {topic.name}"))


def plays_in(page):
    plays = re.findall(r"```text\n(.*?)```", (DOCS / page).read_text(), re.DOTALL)
    assert plays
    return plays


@pytest.mark.parametrize(
    "play",
    [*plays_in("running-a-game.md"), *plays_in("reference/games.md")],
    ids=lambda play: play.splitlines()[0],
)
def test_the_example_of_play_is_what_the_bot_says(table, play):
    assert table.replayed(play) == play


def test_the_players_example_is_what_the_bot_says(table):
    (play,) = plays_in("playing.md")
    table.enter("<mara> !game new Salt Market percentile")
    table.enter("/dice 83 55 40 32")
    assert table.replayed(play) == play


@pytest.mark.parametrize("system", [None, *CATALOGUE.systems])
def test_help_for_a_newcomer_is_two_short_lines(table, system):
    if system:
        table.play(f"<mara> !game new Test {system}")
    for who in ("mara", "ann", "cy pm"):
        lines = said(table.play(f"<{who}> !help")).splitlines()
        assert len(lines) == 2 and max(map(len, lines)) <= 300, lines
        assert len(re.findall(r"!\w", lines[1])) <= (15 if who == "mara" else 10), lines
