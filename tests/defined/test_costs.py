"""What a rules file can make one message, or one look at a sheet, cost."""

from itertools import product

import pytest

from relay.engine.budget import MOST_WORK
from relay.game import secrecy
from relay.web.seat import sheets
from rules.defined import rolls
from rules.defined import sheets as defined_sheets
from rules.dice.limits import MAX_DICE, MAX_ODDS_WORK
from tests.support.costly_rules import COSTLY
from tests.support.load import cost_of
from tests.support.table import said

STOPPED = "more work, text or dice than one message may ask for"
TOO_COSTLY = ("too-much-work", "too-much-follows", "never-ends", "over-budget")
NAMES = ["".join(letters) for letters in product("BGHLM", "aeiou", ["x", "z", "p"])]


def rules(meter="5", count=1, total="d6 + stat"):
    meters = ", ".join(f"M{name}: {{max: {meter}}}" for name in NAMES[:count])
    results = "{Hit: total > 3, Miss: {if: otherwise, fails: yes}}"
    roll = f"{{steps: {{total: '{total}'}}, results: {results}}}"
    return f"<mara> !rules paste confirm {{title: T, meters: {{{meters}}}, rolls: {{go: {roll}}}}}"


def counted(monkeypatch, owner, name):
    calls, real = [], getattr(owner, name)
    monkeypatch.setattr(owner, name, lambda *given: calls.append(given) or real(*given))
    return calls


def with_npcs(table, count):
    table.play("<mara> !game new Test free")
    table.play("\n".join(f"<mara pm> !npc {name}" for name in NAMES[:count]))


def test_dice_that_are_no_roll_count_among_a_messages_dice(table, monkeypatch):
    with_npcs(table, 3)
    drawn, before = counted(monkeypatch, table.practice.world, "chance"), table.state()
    assert STOPPED in said(table.enter(rules("400d100")))
    assert len(drawn) == MAX_DICE and table.state() == before
    table.play(rules("300d100"))


@pytest.mark.parametrize("meter", ["999d100", "+".join("1" * 200)], ids=["dice", "sum"])
def test_working_out_meters_is_within_the_budget(table, monkeypatch, meter):
    with_npcs(table, 60)
    worked_out = counted(monkeypatch, defined_sheets, "ends")
    assert STOPPED in said(table.enter(rules(meter, 20)))
    assert len(worked_out) * 400 <= MOST_WORK


def test_a_new_characters_dice_stop_at_the_budget(table, monkeypatch):
    table.play(f"<mara> !game new Test free\n{rules('999d100', 20)}")
    drawn = counted(monkeypatch, table.practice.world, "dice")
    assert STOPPED in said(table.enter("<mara pm> !npc Ogre"))
    assert len(drawn) == MAX_DICE


def odds_on_sheet(table):
    game = table.game
    vex = game.cast.named("Vex")
    ratings = sheets.sheet(secrecy.view(game, game.member(vex.player)), vex)["ratings"]
    assert all(rating["rolls"] for rating in ratings)
    return {rating["name"]: rating["odds"] for rating in ratings}


def test_a_sheets_odds_share_one_allowance_and_outlast_what_they_do_not_read(table, monkeypatch):
    table.play(f"<mara> !game new Test free\n{rules(total='count((stat)d10 >= 8)')}")
    ratings = ", ".join(f"{name} {8 - at % 8}" for at, name in enumerate(NAMES[:50]))
    table.play(f"<ann> !new Vex: {ratings}, HP 9/9")
    weighed = counted(monkeypatch, rolls, "weigh")
    odds = odds_on_sheet(table)
    assert {odds[name] for name in NAMES[4:50:8]} == {"0.8%"} and odds[NAMES[0]] is None
    assert sum({id(work): work.done for _, work in weighed}.values()) <= 2 * MAX_ODDS_WORK
    weighed.clear()
    table.play("<ann> !hp -1\n<ann> !note rope\n<mara> !time +1h")
    assert odds_on_sheet(table) == odds and not weighed


def test_a_sheets_odds_follow_what_they_read(table):
    table.play(f"<mara> !game new Test free\n{rules(total='d6 + stat - MBax')}")
    table.play("<ann> !new Vex: Wits 5")
    changes = {"!mbax -1": "66.7%", "!set Vex: Wits 6": "83.3%", "!meter Vex: MBax 5": "66.7%"}
    assert odds_on_sheet(table) == {"Wits": "50%"}
    for typed, chance in changes.items():
        table.play(f"<mara> !as Vex: {typed}")
        assert odds_on_sheet(table) == {"Wits": chance}


@pytest.mark.parametrize(
    ("system", "scores"),
    [("forged", [4, 3, 2, 1] * 5), ("pool", [20, 19, 18, 17] * 5), ("d100", range(5, 100, 5))],
)
def test_a_full_sheet_of_a_shipped_game_has_all_its_odds(table, system, scores):
    ratings = ", ".join(f"{name} {score}" for name, score in zip(NAMES, scores, strict=False))
    table.play(f"<mara> !game new Test {system}\n<ann> !new Vex: {ratings}")
    assert None not in odds_on_sheet(table).values()


@pytest.mark.parametrize("name", COSTLY)
def test_a_costly_contest_or_sequence_is_answered_or_refused_within_the_budget(table, name):
    text, lines = COSTLY[name]
    table.play(f"<mara> !game new Test free\n<mara pm> !rules paste confirm {text}")
    table.play("<ann> !new Vex: Wits 2")
    for line in lines:
        cost = cost_of(table, line, "ann")
        assert cost.refusal in (None, *TOO_COSTLY)
        assert cost.work <= (MAX_ODDS_WORK // 9 if "odds" in line else MOST_WORK * 1.1)


def test_like_cannot_make_a_small_file_costly_to_read(table):
    steps = ", ".join(f"{name}: {'+'.join(['stat'] * 90)}" for name in NAMES[:9])
    copies = ", ".join(f"{name}: {{like: go}}" for name in NAMES[20:70])
    table.play("<mara> !game new Test free")
    text = f"{{title: T, rolls: {{go: {{steps: {{{steps}}}}}, {copies}}}}}"
    assert "like can copy 20,000" in said(table.enter(f"<mara pm> !rules paste {text}"))
