"""What a message may cost, by counted work and the size of the file."""

from itertools import count

import pytest

from relay.engine import budget
from relay.engine.dispatch import BUDGETS_A_MINUTE
from relay.parsing.names import matches
from storage import state
from storage.names import holders
from tests.support.load import OPENINGS, WORDS, cost_of, costly_messages, crowded
from tests.support.table import Table

STOPPED = "more work, text or dice than one message may ask for"


@pytest.fixture(scope="session")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("crowds")
    small, large = (crowded(folder / f"{size}.db", size) for size in (100, 1000))
    with small.db, large.db:
        yield small, large


def assert_bounded(cost, text=""):
    # The work is a little over when it is stopped, and the sender has then to be told.
    assert cost.work < 1.1 * budget.MOST_WORK, text[:80]
    assert cost.grown < 1_000_000 and cost.dice <= 1000, text[:80]


@pytest.mark.parametrize("system", OPENINGS)
def test_no_message_for_any_command_goes_past_the_budget(tmp_path, system):
    table = crowded(tmp_path / "crowd.db", 990, system, players=system == "percentile")
    with table.db:
        stopped = 0
        for text, nick in costly_messages(table, seed=system, each=2):
            assert_bounded(cost := cost_of(table, text, nick), text)
            stopped += STOPPED in cost.said
    assert stopped > 5


def test_a_macro_of_many_names_is_stopped_and_the_lines_before_stand(tables):
    tables[1].play(f"<mara> !macro m = award {','.join(WORDS[:50])}")
    assert_bounded(cost := cost_of(tables[1], "!m\n" * 100))
    played = cost.said.count("awards an advance")
    assert played > 1 and f"stopped before its line {played + 1}." in cost.said


def test_a_command_that_is_stopped_changes_nothing(tmp_path):
    table = crowded(tmp_path / "crowd.db", 800, players=True, large=True)
    with table.db:
        assert_bounded(cost_of(table, "!award all\n" * 100))
        before = table.state(), table.lines()
        assert STOPPED in table.enter("<mara> !award all").replies[0].text
        assert (table.state(), table.lines()) == before
        table.play("<mara> !award Vex\n<mara> !check Vex: parkour")


def test_reading_a_message_is_under_the_budget_too(tmp_path):
    """Each unknown word is looked for among all the names of the players' meters."""
    table = crowded(tmp_path / "crowd.db", 150, players=True)
    with table.db:
        for word in WORDS[:140]:
            table.play(
                "\n".join(f"<mara> !meter {word} the Bold: {word}{n} 5" for n in "abcdefghijkl")
            )
        for text, nick in ("!zzz\n" * 100, "mara"), ("!in main: " + "!zzz\n" * 100, "mara pm"):
            assert_bounded(cost := cost_of(table, text, nick))
            assert STOPPED in cost.said


def test_real_play_is_far_below_the_budget(tmp_path):
    table = crowded(tmp_path / "crowd.db", 30, players=True)
    with table.db:
        cost = cost_of(table, "!award all\n!party\n!time +1h\n!status\n" + "!roll 4d6\n" * 50)
    assert cost.ok and cost.work < budget.MOST_WORK / 3


def test_a_message_has_a_thousand_dice_in_all(tables):
    assert cost_of(tables[0], "!500d6\n[[500d6]]").ok
    cost = cost_of(tables[0], "!600d6\n" * 100)
    assert cost.dice == 600 and cost.said.count(STOPPED) == 1


@pytest.mark.parametrize(
    ("system", "text"),
    [
        ("percentile", "!odds 100d100"),
        ("percentile", "!odds 30d20kh10"),  # It is given up part of the way.
        ("percentile", "!odds 45, 45, 45 vs 45, 45, 45"),
        ("skein", "!odds 13 need 8"),
        ("forged", "!odds 8"),
        ("free", "!rules paste {title: A, rolls: {hit: {steps: {a: d8}}}} #" + "." * 500),
    ],
    ids=lambda text: text[:20],
)
def test_odds_and_rules_files_cost_the_same_work_each_time(tmp_path, system, text):
    with (table := Table(tmp_path / "table.db")).db:
        table.play(f"<mara> !game new Test {system}\n<mara> !odds d6")
        first, second = (cost_of(table, text).work for _ in range(2))
        assert first == second > cost_of(table, "!odds d6").work + 2_000


def test_work_that_nothing_counts_is_stopped_by_the_clock(tables, monkeypatch):
    monkeypatch.setattr(budget, "thread_time", count(step=0.22 * budget.MOST_SECONDS).__next__)
    assert "stopped before its line 3." in cost_of(tables[0], "!d6\n" * 9).said


def test_the_quick_search_for_a_name_finds_what_reading_them_all_would(hall, gm):
    names = ["Søren", "Soren Two", "Zoë O'Neil", "Jean-Luc", "Straße", "Łucja", "Mr. C#", "雪 女"]
    for name in names:
        assert gm.says(f"!npc {name}: Grit 1").ok
    cast = hall.engine.world.game_at(("irc", "#salt")).cast
    pieces = {name[a:b] for name in names for a in range(len(name)) for b in range(a + 1, 12)}
    for typed in (*pieces, "sor", "zoe", "jeanluc", "jean luc.", "STRASS", "luc", "o’neil"):
        resembling = [each.name for each in cast.resembling(typed)]
        assert matches(typed, resembling) == matches(typed, names), typed


def test_a_key_in_a_line_that_is_not_played_still_ends(hall, ada):
    login = ada.credential("!key")
    assert "has ended" in ada.says(f"!600d6\n!600d6\n{login}").text
    assert hall.outsider("thief").writes(login).refusal == "wrong-key"


@pytest.mark.parametrize(
    "text",
    [
        *("!sheet Vex", "!sheet bri", "!sheet", "!check parkour", "!roll", "!vs guard: parkour"),
        *("!status", "!note Vex: rope", "!party"),
    ],
)
def test_a_look_up_among_ten_times_the_characters_is_not_twice_the_work(tables, text):
    small, large = (cost_of(table, text, "ann") for table in tables)
    assert large.refusal == ("usage" if text == "!roll" else None)
    assert large.work <= 2 * small.work


def test_a_name_that_is_nobodys_is_sought_without_reading_a_sheet(tables):
    assert cost_of(tables[1], "!say Hello: there", "ann").work < 2000


def test_the_party_names_only_so_many_npcs(tables):
    assert " the Bold and more." in cost_of(tables[1], "!party", "ann").said


def test_a_new_house_rule_makes_an_idle_character_awaited(hall, gm, ada):
    assert "Nothing is pending" in ada.says("!status").text
    assert gm.says("!house colour magic").ok
    assert "magic talent" in ada.says("!status").text


def test_undo_does_not_read_every_later_change(tmp_path):
    table = crowded(tmp_path / "crowd.db", 3)
    with table.db:
        noted = table.play("<mara> !note Vex: rope").facts["number"]
        costs = []
        for more in (30, 270):
            table.play("<mara> !award Vex\n" * more)
            costs.append([cost_of(table, f"!undo {number}") for number in (noted, noted + 1)])
    for small, large in zip(*costs, strict=True):
        assert large.work <= 1.2 * small.work
    assert costs[1][0].ok and "and more changed the same things" in costs[1][1].said


def test_prose_counts_toward_a_rate_and_is_then_not_even_read(hall, gm, ada):
    hall.now += 60
    written = hall.db.usage.written
    answers = [ada.says("word " * 1999) for _ in range(200)]
    assert all(answer.ok for answer in answers[:20])
    assert sum("more than I take" in answer.text for answer in answers) == 1
    assert hall.db.usage.written - written < 2 * BUDGETS_A_MINUTE * budget.MOST_BYTES
    work = hall.db.usage.work
    assert not ada.says("!zz " + ":a" * 4990).letters
    assert hall.db.usage.work - work < 300
    assert gm.says("Still here.").ok
    hall.now += 60
    assert ada.says("Back.").ok


@pytest.mark.parametrize("jump", [-86_400, 86_400])
def test_a_clock_that_jumps_locks_nobody_out(hall, ada, jump):
    refusals = [ada.says("!roll d6").refusal for _ in range(500)]
    assert "too-many-commands" in refusals and refusals[-1] == "too-much-in-a-minute"
    hall.now += jump
    assert ada.says("!roll d6").ok


def test_idle_games_with_no_room_stop_counting_and_are_kept(hall):
    hall.engine.world.private_games = 2
    one, two, three, four = (hall.outsider(nick, f"guest:irc/{nick}!u@h") for nick in "abcd")
    assert one.writes("!game new A skein\nOnce upon a time.").ok
    assert two.writes("!game new B skein").ok
    assert three.writes("!game new C skein").refusal == "too-many-private-games"
    two.leaves()
    assert three.writes("!game new C skein\nLong ago.").ok
    hall.now += 13 * 86_400
    assert four.writes("!game new D skein").refusal == "too-many-private-games"
    hall.now += 2 * 86_400
    assert four.writes("!game new D skein").ok
    assert "Once upon" in one.writes("!recap all").text


def test_a_game_of_any_length_can_be_erased(hall, gm, monkeypatch):
    for _ in range(3):
        gm.says("!roll d6\n" * 99)
        hall.now += 60
    gm.says("!game close")
    monkeypatch.setattr(budget, "MOST_WORK", 800)
    assert "is erased" in gm.says("!game delete Salt: confirm").text


def test_finding_who_had_a_name_does_not_read_the_whole_history(hall, ada):
    db, game = hall.db, hall.engine.world.game_at(("irc", "#salt"))
    with db.transaction():
        for key in range(5_000):
            state.add_change(db, state.Change(game.id, 1, "clock", str(key), "[]", None, None))
    before = db.usage.work
    assert holders(db, game.id, "name", "vex") == [1]
    assert db.usage.work - before < 100
