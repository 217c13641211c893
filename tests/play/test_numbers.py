"""No number that is typed is lost or taken for part of a name, and hints lead where they say."""

import re
import shutil
from random import Random

import pytest

from relay.systems.installed import CATALOGUE, VERBS
from tests.support.table import Table, said

SETUP = {
    "percentile": """<mara> !game new Test percentile
/dice 83 55 90
<ann> !new Vex: Lock Picking, Fast Talk, Parkour
<mara> !npc Guard: Spear 40""",
    "skein": """<mara> !game new Test skein
<ann> !new Vex: 9 10 11 12 13
<ann> !pick singing perception stealth charm magic agility etiquette medicine streetwise
<mara> !npc Guard: Perception 9""",
    "free": """<mara> !game new Test free
<ann> !new Vex: Cool 1, HP 9/12
<mara> !npc Guard: Cool 2, HP 5/5""",
    "pbta": """<mara> !game new Test pbta
<ann> !new Vex: Cool 1, HP 9/12
<mara> !npc Guard: Cool 2, HP 5/5""",
}
# The games share most of their commands, so the later ones try fewer pairs on each.
PAIRS_TRIED = {"percentile": 5, "skein": 5, "free": 2, "pbta": 2}
UNDER_WAY = """<mara> !draw set Rumours: a, b
<mara> !init Ann 12, Guard 9
<mara pm> !secret d6
<mara pm> !secret d6"""
METERED = "<ann> !meter HP 9/12"
# The two of a pair differ in one digit or sign, so no command may take them for the same.
PAIRS = [
    ("2", "3"),
    ("-2", "2"),
    ("+2", "-2"),
    ("2.5", "2.25"),
    ("2.5", "3.5"),
    ("1/2", "1/4"),
    ("1/2", "3/2"),
    ("1,002", "2,002"),
    ("1d4", "1d6"),
    ("2d4", "3d4"),
    ("d4+1", "d4+2"),
    ("d4 + 1", "d4 - 1"),
    ("2 +1", "3 +1"),
    ("2 d4", "2 d6"),
]
PIECE_OF_NUMBER = re.compile(r"(?:^| )(?:[0-9]*d[0-9]*|[-+][0-9]+|[0-9]+[./,][0-9]*|[-+/])(?: |$)")


class Trials:
    """Each line is typed into the same game, with the same dice."""

    def __init__(self, folder, system):
        self.saved, self.path = folder / "saved.db", folder / "trial.db"
        table = Table(self.saved)
        award = "<mara> !award Vex" if system in ("percentile", "skein") else ""
        table.play(f"{SETUP[system]}\n{award}\n{UNDER_WAY}")
        table.db.close()
        self._open()

    def _open(self):
        shutil.copy(self.saved, self.path)
        self.table = Table(self.path)
        self.table.practice.world.commands_per_minute = 10**9
        self.table.practice.world.dice = lambda faces: faces[1 % len(faces)]
        self.table.practice.world.chance = lambda faces: faces[0]

    def outcome(self, line):
        answer = self.table.enter(line)
        assert "went wrong on my side" not in said(answer), line
        if not answer.ok:
            return None
        state = self.table.state()
        self.table.db.close()
        self._open()
        return said(answer), state


def names_in(state):
    for (_, kind, _), value in state.items():
        if kind == "character":
            sheet = value["sheet"]
            yield value["name"]
            yield from (n for part in ("skills", "talents", "ratings") for n in sheet.get(part, ()))
        elif kind == "turn order":
            yield from (place["name"] for place in value["places"])
        elif kind == "list":
            yield value["name"]


def templates(example):
    """With {} in place of each number, and before each comma, colon and the end."""
    example = example.partition(" #")[0]
    for spot in re.finditer(r"(?<=[ +])[0-9]+(?:d[0-9]+)?|(?=[,:])|$", example):
        yield f"{example[: spot.start()]}{'' if spot[0] else ' '}{{}}{example[spot.end() :]}"


@pytest.mark.parametrize("system", SETUP)
def test_no_number_is_dropped_or_made_part_of_a_name(tmp_path, system):
    trials, random, accepted = Trials(tmp_path, system), Random(11), 0
    for command in dict.fromkeys(VERBS.commands_of(CATALOGUE.systems[system]).values()):
        if command.name in ("find", "wordings", "rules paste"):  # They take any text, or a file.
            continue
        sender = "ann" if command.who.name == "ANYONE" else "mara"
        for template in (each for example in command.examples for each in templates(example)):
            for pair in random.sample(PAIRS, PAIRS_TRIED[system]):
                lines = [f"<{sender}> {template.replace('{}', number)}" for number in pair]
                outcomes = list(filter(None, map(trials.outcome, lines)))
                accepted += len(outcomes)
                # `penalty -2` is plainly a penalty of 2.
                if "penalty {}" not in template and outcomes[1:]:
                    assert outcomes[0] != outcomes[1], lines
                for _, state in outcomes:
                    assert not any(map(PIECE_OF_NUMBER.search, names_in(state))), lines
    trials.table.db.close()
    assert accepted > 30 * PAIRS_TRIED[system]


@pytest.mark.parametrize(
    ("before", "slip", "hint", "follow", "meant", "code"),
    [
        (
            "<mara> !hit Vex",
            "<ann> !check lock",
            r"!stay.*",
            "<ann> {}",
            "Stay Conscious 50",
            "hit-first",
        ),
        (
            "<mara> !hit Guard",
            "<mara> !as Guard: check spear",
            r"!stay.*",
            "<mara> {}",
            "Guard,",
            "hit-first",
        ),
        (
            "",
            "<mara> !time 1d12h",
            r'days, type "(.+?)"',
            "<mara> !time {}",
            "1 day 12 hours",
            "days-or-dice",
        ),
        (
            "",
            "<mara> !time 1d12h",
            r'dice, "(.+?)"',
            "<mara> !time {}",
            "rolled 1d12",
            "days-or-dice",
        ),
        (
            "",
            "<mara> !time 1.6m",
            r"such as (\w+)",
            "<mara> !time {}",
            "by 2 minutes",
            "part-of-a-minute",
        ),
        (
            "",
            "<mara> !init Guard 20",
            r"(!init move \w+) N",
            "<mara> {} 20",
            "Guard 20, Ann 12",
            "already-in-order",
        ),
        ("", "<mara> !init end Ann", r"!\w+", "<mara> {}", "Guard's turn", "extra-words"),
        (
            "",
            "<mara> !init Imp +2",
            r"such as (\S+)\.",
            "<mara> !init Imp {}",
            "rolled 1d20+2",
            "nothing-to-add-to",
        ),
        (
            "",
            "<mara> !time +2 d6 minutes",
            r"Write (\S+)",
            "<mara> !time {} minutes",
            "rolled 2d6",
            "repeats-or-total",
        ),
        (
            METERED,
            "<ann> !hp -2 d4",
            r"Write (\S+)",
            "<ann> !hp -{}",
            "rolled 2d4",
            "repeats-or-total",
        ),
        (
            METERED,
            "<ann> !hp -parkour",
            r"as in (\S+)\.",
            "<ann> !hp -{}",
            "+Parkour(",
            "name-without-dice",
        ),
        (
            METERED,
            "<ann> !hp -3 fire",
            r"needs a (#)",
            "<ann> !hp -3 {} fire",
            '"fire"',
            "not-a-number",
        ),
        (
            "",
            "<mara> !init Imp d20/d4",
            r"Write (\S+)",
            "<mara> !init Imp {}",
            "1d20/(1d4)",
            "two-rolls-or-division",
        ),
        (
            "",
            "<mara> !init Orc 12 9",
            r'so, type "(.+?)"',
            "<mara> !init {}",
            "Orc 12 = 9",
            "name-or-number",
        ),
        (
            "",
            "<mara> !init Orc 9 12",
            r'number: "(.+?)"',
            "<mara> !init {}",
            "Guard 9, Orc 9.",
            "name-or-number",
        ),
        (
            "",
            "<mara> !init Orc 14 9",
            r'number: "(.+?)"',
            "<mara> !init {}",
            "Orc 14, Ann",
            "name-or-number",
        ),
        (
            "",
            "<mara> !init Hag at 14",
            r'not, "(.+?)"',
            "<mara> !init {}",
            "Hag 14, Ann",
            "name-or-number",
        ),
        (
            "",
            "<mara> !init Wolf -p 14",
            r'"(\w+) N"',
            "<mara> !init {} 14",
            "Wolf 14, Ann",
            "unknown-option",
        ),
        (
            "",
            "<ann> !check lock bonus -5",
            r"type (.+)\.",
            "<ann> !check lock {}",
            "5 harder",
            "negative-bonus",
        ),
        (
            "",
            "<ann> !check parkour quietly",
            r"mean (.+)\?",
            "<ann> !check {} # quietly",
            "quietly",
            "unknown-name",
        ),
        (
            "",
            "<bob> !note Vax: hat",
            r"mean (.+)\?",
            "<ann> !note {}: hat",
            '"hat" on Vex',
            "unknown-character",
        ),
        (
            "<mara> !ko Vex",
            "<ann> !check lock",
            r"!tend.*",
            "<mara> {}",
            "tends Vex",
            "wrong-health",
        ),
        (
            "<mara> !ko Vex\n<mara> !tend Vex",
            "<ann> !recover",
            r"else (.+?)\.",
            "<ann> {}",
            "settles at months",
            "missing-skill",
        ),
    ],
)
def test_a_hint_leads_to_what_was_meant(table, before, slip, hint, follow, meant, code):
    table.play(f"{SETUP['percentile']}\n{UNDER_WAY}\n{before}")
    refusal = table.enter(slip)
    assert refusal.refusal == code
    found = re.search(hint, said(refusal))
    assert meant in said(table.play(follow.format(found[found.lastindex or 0])))


@pytest.mark.parametrize(
    "slip", ["!hp Vex: -2 d4", "!hp Vex: -d4 x2", "!hp Vex: -d4 3", "!time 6d10>=8 minutes"]
)
def test_a_hint_for_an_amount_offers_only_one_total(table, slip):
    table.play(SETUP["free"])
    refusal = table.enter(f"<mara> {slip}")
    assert re.search("Write|as in", said(refusal))
    assert not re.search(r"[0-9]#|; d8|compare", said(refusal))


def test_a_name_that_is_plainly_numbered_keeps_its_number(table):
    table.play(f"{SETUP['free']}\n<mara> !init Rat 3 5, rat 2 3\n<mara> !init Rat 4 1")
    assert "Rat 4 = 6, Rat 3 = 5, rat 2 = 3" in said(table.play("<mara> !init move Rat 4 6"))
