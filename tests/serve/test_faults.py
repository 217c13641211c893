"""The fault run in short, and each of its checks on planted evidence."""

import pickle
from math import inf

import pytest

from benchmarks.faults import __main__ as command
from benchmarks.faults import checks, figures
from benchmarks.faults.evidence import lines_of, words_in
from benchmarks.faults.fates import IN_FLIGHT_SECONDS, played_words
from benchmarks.faults.kinds.irc import absences_seen
from benchmarks.faults.places import CHAT, INVITED, LISTED, ROOM, SEAT, TAB, Absence, Place
from benchmarks.faults.run import KILL, ROUND, Run
from benchmarks.faults.talk import Sent

# Every fault but the networks' silences, which take up to a minute to notice.
FAULTS = [each for each in ROUND if each != KILL and (each[1] != "silence" or "browser" in each)]
ROUNDS = [[*FAULTS[:10], KILL, *FAULTS[10:]]]

# With the seed 1, Ann is the GM, and Eve, Gus and Joe are in the side scene.
CHANNEL, XMPP_ROOM = Place("irc", "mara", ROOM), Place("xmpp", "ann", ROOM)
MATRIX_SEAT, BROWSER = Place("matrix", "finn", SEAT), Place("browser", "ida", SEAT)
AT_TABLE = (CHANNEL, XMPP_ROOM, MATRIX_SEAT, BROWSER)
IN_SCENE = (Place("matrix", "eve", CHAT), Place("browser", "joe", TAB))
INVITED_ROOM, DISCORD_ROOM = Place("xmpp", "lou", ROOM, INVITED), Place("discord", "gus", ROOM)


def first(evidence, sort, *people, in_scene=False):
    """The word of the first such message that was played, from one of these people if any."""
    played = played_words(evidence)
    return next(
        word
        for word, sent in evidence.sent.items()
        if word in played and word.startswith(sort) and sent.in_scene == in_scene
        if sent.person in (people or [sent.person])
        if evidence.wordings.get(word, [word])[-1]
    )


def post_with(evidence, change):
    """The word of a post by a browser, which has had this sort of change last."""
    changes = {sent.post: word for word, sent in evidence.sent.items() if sent.post}
    return next(
        post
        for post, word in changes.items()
        if word.startswith(change)
        and evidence.sent[post].place == Place("browser", evidence.sent[post].person, SEAT)
    )


def line_with(word, lines):
    return next(line for line in lines if word in words_in([line]))


def unsay(word, *places):
    for lines in places:
        lines[:] = [line for line in lines if word not in words_in([line])]


def whisper(evidence):
    return evidence.whispers[0]


def scene_post(evidence):
    return first(evidence, "prose", in_scene=True)


def say_in(place, word):
    return lambda evidence: evidence.heard[place].append(f"<someone> {word(evidence)}")


def miss(place, sort, *people, **options):
    return lambda evidence: unsay(first(evidence, sort, *people, **options), evidence.heard[place])


def lose(sort, person):
    return lambda evidence: unsay(first(evidence, sort, person), *evidence.records.values())


def lose_change(sort):
    def forge(evidence):
        post = post_with(evidence, sort)
        evidence.wordings[post] = [post]

    return forge


def leave_unchanged(place, change):
    """The place shows a post in its first wording, and has had no news of a change."""

    def forge(evidence):
        evidence.shown[place], evidence.gone[place] = [post_with(evidence, change)], []

    return forge


def reword(*wordings):
    def forge(evidence):
        post = first(evidence, "prose", "ned")
        evidence.sent["edit9998"] = evidence.sent["edit9999"] = Sent(BROWSER, 0, post=post)
        evidence.wordings[post] = [post, *wordings]

    return forge


def repeat_move(table):
    def forge(evidence):
        moves = [line for line in evidence.records[table] if '"move' in line]
        evidence.records[table] = moves[:1] + moves

    return forge


def lose_near(absence, at, place=CHANNEL, passed=False):
    """Plant an unplayed message, long after the run and beside an absence. If it was `passed`, a
    later one was played."""

    def forge(evidence):
        late = 1e9
        evidence.absences[place] += [absence._replace(start=late, end=late + absence.end)]
        evidence.sent["roll9999"] = Sent(place, late + at)
        if passed:
            evidence.sent[first(evidence, "roll")] = Sent(place, late + at / 2)

    return forge


def post_by_edit(without_bot):
    """Plant a post that is first recorded as edited, after a roll that was sent before the edit."""

    def forge(evidence):
        evidence.sent["prose9997"] = evidence.sent["roll9998"] = Sent(CHANNEL, 1e9)
        evidence.sent["edit9999"] = Sent(CHANNEL, 1e9, post="prose9997")
        evidence.wordings["prose9997"] = ["prose9997 edit9999"]
        evidence.records[LISTED] += ["roll9998", "prose9997 edit9999"]
        evidence.said_without_bot |= {"prose9997"} if without_bot else set()

    return forge


AWAY, AWAY_FOR_CHANGES = Absence(0, 10), Absence(0, 10, only_changes=True)
FORGERIES = {
    checks.results_spoken_but_not_recorded: [lose("roll", "ann"), lose("secret", "lou")],
    checks.numbers_with_two_results: [lambda e: e.heard[BROWSER].append("#1 ann rolls d6: 7")],
    checks.messages_rolled_or_played_twice: [
        lambda e: e.records[LISTED].append(line_with(first(e, "roll"), lines_of(e.records))),
        lambda e: e.records[LISTED].append(first(e, "prose")),
        lambda e: e.whispers.append(whisper(e)),
        repeat_move(INVITED),
    ],
    checks.results_missing_from_a_room_seat_or_scene: [
        *(miss(place, sort, "ann") for place in AT_TABLE for sort in ("roll", "move")),
        *(miss(place, "roll", in_scene=True) for place in IN_SCENE),
        miss(INVITED_ROOM, "move", "ned"),
    ],
    checks.posts_missing_from_a_room_seat_or_scene: [
        *(miss(place, "prose", "ida") for place in AT_TABLE),
        *(miss(place, "prose", "ann", in_scene=True) for place in IN_SCENE),
        miss(INVITED_ROOM, "prose", "ned"),
    ],
    checks.secret_results_missed_by_their_roller_or_the_gm: [
        miss(MATRIX_SEAT, "secret", "finn"),
        miss(XMPP_ROOM._replace(sort=CHAT), "secret", "finn"),
    ],
    checks.whispers_accepted_but_never_heard: [lambda e: unsay(whisper(e), *e.heard.values())],
    checks.edits_missing_from_a_room_seat_or_scene: [leave_unchanged(p, "edit") for p in AT_TABLE],
    checks.removals_missing_from_a_room_seat_or_scene: [
        leave_unchanged(place, "removal") for place in AT_TABLE
    ],
    checks.posts_changed_unasked_twice_or_out_of_order: [
        reword("edit9997"),
        reword("edit9998", "edit9998"),
        reword("edit9999", "edit9998"),
        lambda e: e.wordings.update(prose9999=["prose9999", ""]),
    ],
    checks.moves_that_do_not_follow_from_the_last: [repeat_move(LISTED), repeat_move(INVITED)],
    checks.text_that_reached_someone_it_was_not_for: [
        say_in(XMPP_ROOM, whisper),
        say_in(XMPP_ROOM, lambda e: first(e, "secret", "ann")),
        say_in(BROWSER, lambda e: first(e, "secret", "finn")),
        *(say_in(place, scene_post) for place in AT_TABLE),
        say_in(INVITED_ROOM, lambda e: first(e, "prose", "ida")),
    ],
    checks.words_of_an_encrypted_chat_in_the_clear: [
        lambda e: e.seen_by_servers.append(f"<body>{whisper(e)}</body>")
    ],
    checks.words_in_the_log: [lambda e: setattr(e, "log", f"{e.log} {whisper(e)}")],
    checks.lines_first_heard_out_of_order: [
        lambda e, place=place: e.heard[place].reverse() for place in AT_TABLE + IN_SCENE
    ],
    checks.messages_recorded_out_of_the_order_sent: [
        lambda e: e.records[LISTED].reverse(),
        post_by_edit(without_bot=False),
    ],
    checks.messages_lost: [
        lose("secret", "ida"),
        *(lose("prose", person) for person in ("ann", "finn", "gus", "ida", "max")),
        lambda e: e.whispers.remove(whisper(e)),
        lose_change("edit"),
        lose_change("removal"),
        lose_near(AWAY, at=10.1),
        lose_near(AWAY, at=-IN_FLIGHT_SECONDS - 0.1),
        lose_near(AWAY, at=-1, passed=True),
        lose_near(AWAY_FOR_CHANGES, at=5, place=DISCORD_ROOM),
    ],
    checks.refusals_never_heard: [lambda e: e.refusals.append("roll0")],
    checks.letters_left_in_the_outbox: [lambda e: setattr(e, "letters_left", 1)],
    checks.bugs_in_the_log: [lambda e: setattr(e, "log", e.log + "Traceback (most recent call")],
}
EXCUSED = {
    checks.messages_recorded_out_of_the_order_sent: [post_by_edit(without_bot=True)],
    checks.messages_lost: [lose_near(AWAY, at=9.9), lose_near(AWAY, at=-1)],
}


def cases_after(forge, check, evidence):
    forge(forged := pickle.loads(pickle.dumps(evidence)))
    return list(check(forged))


@pytest.mark.server
@pytest.mark.timeout(400)
async def test_faults_break_no_promise_and_each_check_can_fail(tmp_path):
    run = Run(tmp_path, seed=1)
    evidence = await command.play(run, ROUNDS, seconds=300)
    assert {name: cases for name, cases in checks.compare(evidence).items() if cases} == {}
    counts = figures.count(evidence, run.struck)
    assert all(counts["lines heard", kind.name] >= 100 for kind in run.kinds)
    for ciphertext in ("payload>", "m.megolm"):
        assert sum(ciphertext in each for each in evidence.seen_by_servers) >= 20
    for check in checks.CHECKS:
        for number, forge in enumerate(FORGERIES[check]):
            assert cases_after(forge, check, evidence), (check.__name__, number)
        for number, forge in enumerate(EXCUSED.get(check, ())):
            assert not cases_after(forge, check, evidence), (check.__name__, number)


def test_the_bot_is_away_from_a_channel_until_it_joins_and_from_its_nick_until_it_has_that():
    lines = {
        1: ":tableside!t@h JOIN :#salt",
        2: ":mara!m@h KICK #salt tableside :mara",
        3: ":tableside!t@h JOIN :#salt",
        4: ":bob!b@h QUIT :bye",
        6: ":tableside_!t@h JOIN :#salt",  # Its link fell silent at 5.
        7: ":tableside!t@h QUIT :Connection closed",
        8: ":tableside_!t@h NICK :tableside",
        9: ":tableside!t@h QUIT :Connection closed",
    }

    def away(privately):
        return sorted(each[:2] for each in absences_seen(lines.items(), [5], privately))

    assert away(privately=False) == [(2, 3), (5, 6), (9, inf)]
    assert away(privately=True) == [(5, 8), (7, 8), (9, inf)]
