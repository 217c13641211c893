"""Games from files, played."""

import re
from pathlib import Path

import pytest

from relay.systems.installed import CATALOGUE, VERBS
from tests.archive.samples import tableside
from tests.support import transcripts
from tests.support.pages import every_page
from tests.support.table import said

HERE = Path(__file__).parent
REFERENCE = HERE.parents[1] / "docs/reference"
BLOCKS = re.findall(r"```(\w+)\n(.*?)```", (REFERENCE / "rules-files.md").read_text(), re.S)
CASES = dict(transcripts.cases_in(HERE / "play.txt"))
# The free game's examples are played with those of the coded games.
WITH_ROLLS = [name for name in CATALOGUE.files() if name != "free"]
CHARTED = ("pbta", "forged", "d100", "pool", "heist", "moves", "salvage")
# An example that answers or amends something is refused if there is nothing to do it to.
NOT_NOW = {
    "nothing-pending",
    "no-contest",
    "not-awaited",
    "nothing-to-amend",
    "cannot-pay",
    "after-unmet",
}


@pytest.mark.parametrize("title", CASES)
def test_transcript(table, title):
    transcripts.check(table, CASES[title])


@pytest.mark.parametrize("system", [*WITH_ROLLS, "heist", "moves", "vows", "salvage", "tourney"])
def test_its_examples_topics_and_pages_work(table, system):
    table.practice.world.web_url = "https://dice.example.org"
    table.play(f"<mara> !game new Test {system}\n<mara> !publish")
    own = table.game.system
    table.practice.world.commands_per_minute, table.practice.world.dice = 10**9, max
    commands = {command.name: command for command in VERBS.own(own)}
    table.play(f"<ann> {commands['new'].examples[0]}\n<mara> {commands['npc'].examples[0]}")
    if system == "ironsworn":
        table.play("<ann> !meter Vow 0/40\n!meter Road 0/40\n!meter Bear 0/40")
    if system == "d20":
        table.play("<mara> !npc Goblin: HP 99\n!npc Kira: HP 9")
    for name, command in commands.items():
        for example in () if name in ("new", "npc") else command.examples:
            answer = table.enter(f"<{'ann' if command.who.name == 'ANYONE' else 'mara'}> {example}")
            assert answer.ok or answer.refusal in NOT_NOW, (example, answer)
        assert command.synopsis in said(table.play(f"!help {command.name}"))
    for topic in own.topics:
        assert topic.rule in said(table.play(f"!rules {topic.name}"))
    pages = "".join(every_page(table))
    assert own.title in pages
    assert ("by rating" in pages) == (system in CHARTED)


def test_a_pool_that_is_read_by_its_best_die_has_no_total(table):
    table.play("<mara> !game new Crow blades\n<ann> !new Vex: Prowl 3\n/dice 1 3 3")
    facts = table.play("<ann> !check prowl").facts
    assert facts["result"] == "Bad outcome" and "total" not in facts


def test_the_guides_first_example_is_what_the_bot_says(table, folder):
    (_, rules), (_, play) = BLOCKS[:2]
    (folder / "delve.yaml").write_text(rules)
    assert table.replayed(play) == play


def test_the_guides_further_examples_are_what_the_bot_says(table, folder):
    blocks = BLOCKS[2:]
    assert [kind for kind, _ in blocks] == ["yaml", "text"] * (len(blocks) // 2) and blocks
    for (_, rules), (_, play) in zip(blocks[::2], blocks[1::2], strict=True):
        file = folder / f"{re.match('title: (.*)', rules)[1].lower()}.yaml"
        file.write_text(rules)
        assert "Warning" not in tableside("rules", "check", file).stdout
        table.play(f"<mara> !game new {file.stem} {file.stem}")
        assert table.replayed(play) == play
        table.play("<mara> !game close")


def test_each_shipped_game_is_played_as_its_page_says(table):
    rows = re.findall(r"^\| `\w.*", (REFERENCE / "games.md").read_text(), re.M)
    assert len(rows) == len(WITH_ROLLS)
    for row in rows:
        typed = re.findall("`(.*?)`", row)
        for word in (each for each in typed if each[0] != "!"):
            table.play(f"<mara> !game new Test{word} {word}")
            assert table.game.system.name == typed[0]
            table.play("\n".join(f"<ann> {each}" for each in typed if each[0] == "!"))
            table.play("<mara> !game close")


def test_a_roll_with_no_failing_result_claims_no_success(table):
    table.play("<mara> !game new Crows blades\n<ann> !new Vex: Prowl 2")
    assert "chance" not in table.play("<ann> !odds resist prowess").facts
    assert table.play("<ann> !resist prowess").facts.get("success") is None
    assert table.play("<ann> !odds prowl").facts["chance"] == "3/4"


@pytest.mark.parametrize(("typed", "amount"), [("Might", "HP"), ("HP", "stat"), ("HP", "total")])
def test_a_clock_does_not_show_an_npcs_meter(table, folder, typed, amount):
    (folder / "doom.yaml").write_text(f"""
        title: Doom
        stats: [Might]
        meters: {{HP: 57, Doom: {{max: 99, start: 0, shared: yes}}}}
        rolls:
          rage:
            steps: {{total: d6 + stat}}
            results: {{Bad: {{if: otherwise, add: {{Doom: {amount}}}}}}}
          calm:
            steps: {{total: d6 + HP}}
            results: {{Good: {{if: otherwise, add: {{Doom: 1}}}}}}
    """)
    table.play("<mara> !game new Test doom\n<ann> !new Vex: Might 1\n<mara> !npc Ogre: Might 2")
    answer = table.enter(f"<mara> !as Ogre: check {typed}")
    assert answer.refusal == "npc-meter-in-clock" and "the clock Doom" in said(answer)
    assert "Doom +1, now 1/99" in said(table.play("<mara> !as Ogre: calm"))
    table.play(f"<ann> !check {typed}")
