"""What may be the rest of a private text is held: it reaches nobody unasked, and is not lost."""

import sqlite3

import pytest

from adapters.events import Connected, Retraction
from adapters.messages import Spoiler
from relay.commands.story.held import MOST_HOLDS, SECONDS_KEPT
from relay.engine.continuations import SILENCE_SECONDS
from relay.engine.core import Engine


def types(someone, text, after=1, private=False, **marks):
    """Send one line as IRC does, so many seconds after the last."""
    someone.hall.now += after
    return (someone.writes if private else someone.says)(text, arrived=someone.hall.now, **marks)


def relayed(answer):
    return answer.only(network="xmpp").text


def whispered(answer):
    return {x.to.player_id for x in answer.only(kind="whisper").letters}


@pytest.fixture
def seat(hall, gm, ada):
    cy = hall.outsider("cy")
    assert cy.writes(gm.credential("!invite")).ok
    return cy


@pytest.mark.parametrize("pace", [0, 2, 3.3, 6.3, 45])
def test_a_pasted_whisper_is_held_at_any_pace_and_its_sender_is_told_once(hall, ada, seat, pace):
    types(seat, "!whisper ada: line 0", private=True)
    answers = [types(seat, f"line {n}", pace, private=True) for n in range(1, 8)]
    assert [len(each.letters) for each in answers] == [1, 0, 0, 0, 0, 0, 0]
    assert "!send private" in answers[0].only(player_id=seat.player_id).text
    sent = types(seat, "!send private", private=True)
    assert "\n".join(f"line {n}" for n in range(1, 8)) in sent.only(player_id=ada.player_id).words
    assert {x.to.player_id for x in sent.letters} == {ada.player_id, seat.player_id}
    assert "Later" in relayed(types(seat, "Later.", private=True))
    assert types(seat, "!send", private=True).refusal == "nothing-held"


def test_send_posts_what_was_held_as_prose_with_its_dice(hall, gm, ada):
    types(ada, "!whisper gm: I lie")
    assert not relayed(types(ada, "Vex jumps [[1d1]] feet."))
    sent = types(ada, "!send")
    assert sent.only(network="xmpp").words[0] == "Vex jumps [[1d1]] feet."
    assert "1d1 [1]" in relayed(sent) and "send" not in sent.text
    assert "jumps" not in sent.only(network="irc").text
    assert "jumps" in gm.writes("!recap 5").text
    assert "Later" in relayed(types(ada, "Later."))


def test_a_held_action_is_still_one(ada):
    types(ada, "!whisper gm: I lie")
    types(ada, "bows", action=True)
    assert relayed(types(ada, "!send")) == "* ada bows"


@pytest.mark.parametrize(
    "start",
    [
        "!whisper ada: the traitor",
        "!wisper ada: the traitor",
        "!gmnote Vex: the traitor",
        "!note Guard: the traitor",
        "!npc Spy: Lying 40,",
        "!draw set Rumours: rain, plague,",
        "!secret d6 # the traitor",
        "!secret d6",
        "!meter Guard: HP 9 # the traitor",
        "!macro zap = whisper ada: the traitor",
    ],
)
def test_the_rest_of_a_long_private_command_is_held(gm, ada, start):
    gm.writes("!npc Guard: Spear 20")
    types(gm, start, cut=True)
    assert "is Cross" not in types(gm, "is Cross", 7).text
    assert "is Cross" in relayed(types(gm, "!send"))


@pytest.mark.parametrize(
    "start",
    [
        "!whisper ada:",
        "!draw set Rumours:",
        "!npc Spy: Lying 40",
        "!note Guard: owes the guild",
        "!secret d6 # is he lying",
        "!as Guard: wisper ada: the traitor",
        "!drw set Rumours",
        "!deck Fates: the Sun",
        "!draw st Rumours:",
        "!draw add Rumours: rain",
        "!gm note Vex: the traitor",
        "!send ada: the traitor",
        "!sned ada: the traitor",
    ],
)
@pytest.mark.parametrize("pasted", [True, False])
def test_the_next_line_of_a_private_command_never_reaches_the_table(gm, ada, start, pasted):
    gm.writes("!npc Guard: Spear 20")
    if pasted:
        answers = [types(gm, start), types(gm, "plague 3", 7)]
    else:
        answers = [gm.says(f"{start}\nplague 3")]
    assert not any(word in relayed(x).lower() for x in answers for word in ("plague", "traitor"))
    assert "Later" in relayed(types(gm, "Later.", SILENCE_SECONDS))


@pytest.mark.parametrize(
    "start", ["!wsipre ada: x", "!secret d20", "!as Vex whisper ada: x", "!whisper nobody: x"]
)
def test_a_seat_is_held_after_more_than_a_room_is(seat, start):
    types(seat, start, private=True)
    assert not relayed(types(seat, "plague", private=True))


@pytest.mark.parametrize(
    ("start", "cut"),
    [
        ("!say Vex: Hello", True),
        ("!roll d6", False),
        ("!login", False),
        ("!secret d20", False),
        ("!note Vex: a rope", False),
        ("!note Vex: a rope", True),
        ("!set Vex: Parkour 50", False),
        ("!call Vex: Swimming", False),
        ("!check Vex: Nothing", False),
        ("!draw Nothing", False),
        ("!rol d6", False),
        ("!send", False),
    ],
)
def test_a_command_that_holds_no_secret_holds_nothing_back(gm, ada, start, cut):
    types(gm, start, cut=cut)
    assert "and welcome" in relayed(types(gm, "and welcome"))


def test_a_hold_is_for_one_sender_in_one_place(gm, ada):
    types(ada, "!whisper gm: I lie", private=True)
    assert "Hello" in relayed(types(ada, "Hello"))
    assert "Welcome" in relayed(types(gm, "Welcome"))
    types(ada, "and steal", private=True)
    assert types(ada, "!send").refusal == "nothing-held"
    assert whispered(types(ada, "!send private", private=True)) == {gm.player_id}


def test_send_ends_a_hold_that_has_nothing_yet(ada):
    types(ada, "!whisper gm: I lie")
    assert types(ada, "!send").ok
    assert "Hello" in relayed(types(ada, "Hello"))


@pytest.mark.parametrize(
    ("words", "code"),
    [
        ("it", "unknown-subcommand"),
        ("gm: I lie", "unknown-subcommand"),
        ("# I lie", "extra-words"),
        ("private to gm", "extra-words"),
        ("public", "unknown-subcommand"),
        ("((private))", "unknown-subcommand"),
    ],
)
def test_send_with_other_words_is_refused_and_keeps_the_text(ada, words, code):
    ada.says("!note a rope\n\nVex waits.")
    answer = ada.says(f"!send {words}")
    assert answer.refusal == code and not relayed(answer)
    assert "Vex waits." in relayed(ada.says("!SEND."))


def test_ending_a_hold_does_not_post_a_forgotten_text(ada, seat):
    types(seat, "!whisper ada: I lie", private=True)
    types(seat, "and steal", private=True)
    types(seat, "!whisper gm: hello", 7200, private=True)
    answer = types(seat, "!send", private=True)
    assert {x.to.player_id for x in answer.letters} == {
        seat.player_id
    } and "and steal" in answer.text
    assert ada.player_id in whispered(types(seat, "!send private", private=True))


def test_send_private_does_not_let_someone_back_in(gm, ada, seat):
    types(seat, "!whisper ada: I lie", private=True)
    types(seat, "and steal", private=True)
    gm.says("!unseat cy")
    answer = types(seat, "!send private", private=True)
    assert whispered(answer) == {seat.player_id} and "and steal" in answer.text
    assert seat.writes("!recap").refusal == "no-game"


def test_text_for_someone_who_was_sent_away_comes_back(gm, ada, seat):
    types(ada, "!whisper cy: I lie", private=True)
    types(ada, "and steal", private=True)
    gm.says("!unseat cy")
    assert whispered(types(ada, "!send private", private=True)) == {ada.player_id}


def test_the_notice_promises_no_readers_after_a_refusal(seat):
    types(seat, "!whisper nobody: I lie", private=True)
    assert "!send private to have it sent back" in types(seat, "and steal", private=True).text


def test_send_takes_only_the_latest_text_and_says_that_there_is_more(gm, ada):
    for start, rest in (("!whisper gm: I lie", "and steal"), ("!whisper gm: hush", "Vex waits.")):
        types(ada, start, 100)
        types(ada, rest)
    sent = types(ada, "!send")
    assert relayed(sent) == "<ada> Vex waits."
    assert "and steal" in sent.only(player_id=ada.player_id).text
    assert "and steal" in types(ada, "!send private").only(player_id=gm.player_id).text


@pytest.mark.parametrize(
    ("start", "shared"),
    [("!gmnote Vex: spy", True), ("!draw set Twists: rain", False), ("!note Vex: rope", False)],
)
def test_send_private_goes_only_to_those_who_got_the_command_in_private(
    hall, gm, ada, seat, start, shared
):
    bo = hall.person("bo")
    bo.says("Hello")
    gm.says("!gm add bo")
    gm.says(f"{start}\n\nand a thief")
    sent = gm.says("!send private")
    readers = {
        x.to.player_id
        for x, words in zip(sent.letters, sent.words, strict=True)
        if "thief" in words
    }
    assert readers - {gm.player_id} == ({bo.player_id} if shared else set())
    assert readers


@pytest.mark.parametrize("gap", ["\n\n", "\r\n\r\n", "\n \n\n"])
@pytest.mark.parametrize(
    "start", ["!gmnote Vex: spy", "!note Vex: rope", "!npc Spy: Lying 40", "!draw set Twists: rain"]
)
def test_what_follows_a_blank_line_is_held(gm, ada, start, gap):
    answer = gm.says(f"{start}{gap}The rain stops.\n!roll d1{gap}Dawn comes.")
    assert answer.ok and "1d1 [1]" in answer.text and "!send" in answer.text
    assert "stops" not in answer.text and "Dawn" not in answer.text
    assert gm.says("!send").only(network="xmpp").words == ["The rain stops.\nDawn comes."]
    assert "Later" in relayed(gm.says("Later."))


def test_only_a_blank_line_after_its_text_ends_a_note_or_a_list(gm, ada):
    assert "spy thief" in gm.writes("!gmnote Vex: spy\r\nthief").text
    assert "2 items" in gm.says("!draw set Twists:\n\nrain,\n\nsnow").text
    assert "Dawn" in relayed(gm.says("!note Vex: rope\n\n!roll d1\nDawn comes."))


def test_a_whisper_and_speech_keep_all_their_paragraphs(gm, ada):
    assert "one\n\ntwo" in ada.writes("!whisper gm: one\n\ntwo").only(player_id=gm.player_id).words
    assert ada.says("!say one\n\ntwo").only(network="xmpp").words == ["one\n\ntwo"]


def test_a_hold_outlasts_a_restart_and_its_text_a_day(hall, ada):
    types(ada, "!whisper gm: I lie")
    hall.now += 300
    hall.engine = Engine(hall.engine.world)
    hall.handle(Connected("irc"))
    assert not relayed(types(ada, "and steal"))
    for seconds, kept in ((SECONDS_KEPT - 1, True), (2, False)):
        hall.now += seconds
        with hall.db.transaction():
            hall.engine.tick()
        assert hall.holds("and steal") == kept


def test_silence_is_measured_as_lines_arrive_and_not_as_they_are_played(hall, ada):
    types(ada, "!whisper gm: I lie")
    arrived = hall.now + 3
    hall.now += 3600
    with hall.db.transaction():
        hall.engine.tick()
    assert not relayed(ada.says("and steal", arrived=arrived))


def test_the_rest_of_a_command_that_was_not_read_is_held(hall, ada):
    while "more than I take" not in types(ada, "Chatter", 0).text:
        pass
    types(ada, "!whisper gm: I lie", 58)
    assert not relayed(types(ada, "and steal", 5))
    assert "and steal" in relayed(types(ada, "!send"))


def test_text_past_the_limits_is_refused_and_the_rest_is_kept(ada):
    types(ada, "!whisper gm: I lie")
    answers = [types(ada, f"line {n}") for n in range(101)]
    assert [each.refusal for each in answers] == [None] * 100 + ["hold-too-long"]
    assert "cannot hold it" in answers[-1].text and not relayed(answers[-1])
    assert "line 99" in relayed(types(ada, "!send"))
    notes = [ada.says(f"!note rope {n}\n\nand more") for n in range(MOST_HOLDS + 1)]
    assert ["cannot hold it" in each.text for each in notes] == [False] * MOST_HOLDS + [True]


def test_held_text_goes_with_its_message_and_its_sender(hall, ada):
    ada.says("!note rope\n\nand a knife", id="m1")
    ada.says("!note lamp\n\nand a sword", id="m2")
    hall.handle(Retraction("irc", "#salt", ada.person, "m1"))
    assert (hall.holds("knife"), hall.holds("sword")) == (False, True)
    ada.writes("!forget me: confirm")
    assert not hall.holds("sword")


def test_a_key_is_never_held(hall, ada):
    login = ada.credential("!key")
    types(ada, "!whisper gm: I lie", private=True)
    assert types(ada, f"my key is {login}", private=True).refusal == "key-astray"
    assert not hall.holds(login.split()[-1])


def test_held_text_is_posted_only_to_the_game_that_it_was_written_for(gm, seat):
    seat.writes("!secret d6\n\nI wait.")
    seat.writes("!game new Lantern")
    assert "!game use Salt" in seat.writes("!send").text
    seat.writes("!game use Salt")
    assert "I wait." in relayed(seat.writes("!send"))


def test_a_macro_called_send_goes_on_working(hall, ada):
    hall.db.driver.execute("INSERT INTO macros VALUES (?, 'send', 'roll 1d1')", (ada.player_id,))
    ada.says("!note rope\n\nVex waits.")
    answer = ada.says("!send")
    assert "1d1 [1]" in answer.text and "!release" in answer.text and "waits" not in answer.text
    assert "Vex waits." in relayed(ada.says("!release"))


def test_a_tables_macro_cannot_send_held_text(gm):
    assert gm.says("!macro table go = send").refusal == "macro-not-shareable"


@pytest.mark.parametrize("start", ["We wait ((my number", "!say We wait ((my number", "||a ((b"])
def test_an_aside_goes_on_past_each_cut(hall, ada, start):
    types(ada, start, cut=True)
    assert "is five" in types(ada, "is five", 7, cut=True).text
    types(ada, "five six)) for dawn", 7)
    record = " ".join(text for (text,) in hall.db.driver.execute("SELECT message FROM lines"))
    assert "for dawn" in record and "five" not in record


def test_a_failed_commit_leaves_an_aside_open(hall, ada, monkeypatch):
    types(ada, "We wait ((my number", cut=True)
    handle = hall.engine.handle

    def fail_after(event):
        handle(event)
        raise sqlite3.OperationalError("database or disk is full")

    with monkeypatch.context() as patch, pytest.raises(sqlite3.OperationalError):
        patch.setattr(hall.engine, "handle", fail_after)
        types(ada, "is five)) for dawn")
    types(ada, "is five)) for dawn")
    record = " ".join(text for (text,) in hall.db.driver.execute("SELECT message FROM lines"))
    assert "for dawn" in record and "five" not in record


def test_each_piece_of_a_spoiler_is_covered(ada):
    answers = [
        types(ada, "So ||the porter", cut=True),
        types(ada, "opens the", cut=True),
        types(ada, "gate.|| Run!"),
    ]
    spans = [span for answer in answers for span in answer.letters[0].message.spans]
    covered = [span.text for span in spans if isinstance(span, Spoiler)]
    assert covered == ["the porter", "opens the", "gate."]


def test_an_open_aside_takes_no_command_and_no_later_prose(hall, ada):
    types(ada, "((back soon", cut=True)
    assert "1d1 [1]" in types(ada, "!roll d1").text
    types(ada, "((back soon", cut=True)
    types(ada, "Vex knocks.", SILENCE_SECONDS)
    assert hall.db.driver.execute("SELECT 1 FROM lines WHERE message LIKE '%knocks%'").fetchall()


def test_text_after_a_login_is_held_for_the_player_who_logged_in(hall, gm, ada):
    phone = hall.outsider("phone", network="xmpp")
    phone.writes(f"{gm.credential('!key')}\n!gmnote Vex: spy\n\nand a thief")
    assert "and a thief" in phone.writes("!send private").text
