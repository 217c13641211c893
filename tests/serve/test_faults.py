"""The fault run in short, and each of its checks on planted evidence."""

from copy import deepcopy

import pytest

from benchmarks.faults import __main__ as command
from benchmarks.faults import checks, figures
from benchmarks.faults.evidence import Place, words_in
from benchmarks.faults.run import KILL, ROUND, Run

pytestmark = pytest.mark.server

# Every fault but the two silences that take about a minute to notice. The others have a round with
# no kill, which would cut the watchdogs' wait short.
SILENCES = [("irc", "silence"), ("xmpp", "silence"), ("browser", "silence")]
OTHERS = [fault for fault in ROUND if fault != KILL and fault[1] != "silence"]
IRC_AND_XMPP = [fault for fault in OTHERS if fault[0] in ("irc", "xmpp")]
ROUNDS = [[*IRC_AND_XMPP, KILL], SILENCES + [f for f in OTHERS if f not in IRC_AND_XMPP]]

ROOM, SEAT = Place("xmpp", "ann", "room"), Place("matrix", "finn", "seat")
BROWSER = Place("browser", "ida", "seat")


def first(evidence, sort, *people):
    """The word of the first such message that was played, from one of these people if any."""
    played = words_in(evidence.record) + evidence.whispers
    words = (word for word in played if word.startswith(sort))
    return next(word for word in words if not people or evidence.sent[word].person in people)


def line_with(word, lines):
    return next(line for line in lines if word in words_in([line]))


def unsay(word, *places):
    for lines in places:
        lines[:] = [line for line in lines if word not in words_in([line])]


def whisper(evidence):
    return evidence.whispers[0]


def say_in(place, word):
    return lambda evidence: evidence.heard[place].append(f"<someone> {word(evidence)}")


def miss(place, sort, *people):
    return lambda evidence: unsay(first(evidence, sort, *people), evidence.heard[place])


def lose(sort, person):
    return lambda evidence: unsay(first(evidence, sort, person), evidence.record)


FORGERIES = {
    checks.results_spoken_but_not_recorded: [lambda e: unsay(first(e, "roll"), e.record)],
    checks.numbers_with_two_results: [lambda e: e.heard[BROWSER].append("#1 ann rolls d6: 7")],
    checks.messages_rolled_or_played_twice: [
        lambda e: e.record.append(line_with(first(e, "roll"), e.record)),
        lambda e: e.record.append(first(e, "prose")),
        lambda e: e.whispers.append(whisper(e)),
    ],
    checks.results_missing_from_a_room_or_seat: [miss(p, "roll") for p in (ROOM, SEAT, BROWSER)],
    checks.posts_missing_from_a_room_or_seat: [
        miss(place, "prose", "ida") for place in (ROOM, SEAT, BROWSER)
    ],
    checks.secret_results_missed_by_their_roller_or_the_gm: [
        miss(SEAT, "secret", "finn"),
        miss(ROOM._replace(sort="private chat"), "secret", "finn"),
    ],
    checks.whispers_accepted_but_never_heard: [
        lambda e: unsay(
            whisper(e), *(v for p, v in e.heard.items() if p.person == e.sent[whisper(e)].reader)
        )
    ],
    checks.private_text_in_a_room_or_to_the_wrong_person: [
        say_in(ROOM, whisper),
        say_in(ROOM, lambda e: first(e, "secret", "ann")),
        say_in(BROWSER, lambda e: first(e, "secret", "finn")),
    ],
    checks.lines_first_heard_out_of_order: [
        lambda e, place=place: e.heard[place].reverse() for place in (ROOM, SEAT, BROWSER)
    ],
    checks.messages_recorded_out_of_the_order_sent: [lambda e: e.record.reverse()],
    checks.messages_lost: [
        lose("secret", "ida"),
        *(lose("prose", person) for person in ("ann", "finn", "gus", "ida")),
    ],
    checks.refusals_never_heard: [lambda e: e.refusals.append("roll0")],
    checks.letters_left_in_the_outbox: [lambda e: setattr(e, "letters_left", 1)],
    checks.bugs_in_the_log: [lambda e: setattr(e, "log", e.log + "Traceback (most recent call")],
}


@pytest.mark.timeout(400)
async def test_faults_break_no_promise_and_each_check_can_fail(tmp_path):
    run = Run(tmp_path, seed=1)  # With this seed, Ann is the GM.
    evidence = await command.play(run, ROUNDS, seconds=300)
    assert {name: cases for name, cases in checks.compare(evidence).items() if cases} == {}
    counts = figures.count(evidence, run.struck)
    assert all(counts["lines heard", kind.name] >= 100 for kind in run.kinds)
    assert evidence.log.count("stopped answering") == 2
    for check in checks.CHECKS:
        for number, forge in enumerate(FORGERIES[check]):
            forge(forged := deepcopy(evidence))
            assert list(check(forged)), (check.__name__, number)
