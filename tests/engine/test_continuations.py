"""What a chat program cuts in two is no less private than if it had come whole."""

import pytest

from adapters.messages import Spoiler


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
    ],
)
def test_the_rest_of_a_long_private_command_goes_to_nobody(hall, gm, ada, start):
    gm.writes("!npc Guard: Spear 20")
    gm.says(start, cut=True)
    for piece in ("is Cross", "or Silk"):
        answer = gm.says(piece, continues=True)
        assert "rest of your private text" in answer.text
        assert piece not in answer.text and not hall.holds(piece)
    assert "Later" in gm.says("Later.").text


@pytest.mark.parametrize(
    "start",
    [
        "!whisper ada:",
        "!draw set Rumours:",
        "!npc Spy: Lying 40",
        "!note Guard: owes the guild",
        "!secret d6",
        "!as Guard: wisper ada: the traitor",
        "!drw set Rumours",
        "!deck Fates: the Sun",
        "!draw st Rumours:",
        "!draw add Rumours: rain",
        "!gm note Vex: the traitor",
    ],
)
@pytest.mark.parametrize("pasted", [True, False])
def test_the_next_line_of_a_private_command_never_reaches_the_table(gm, ada, start, pasted):
    gm.writes("!npc Guard: Spear 20")
    if pasted:
        answers = [gm.says(start), gm.says("plague 3", continues=True)]
    else:
        answers = [gm.says(f"{start}\nplague 3")]
    assert not any("plague" in each.only(network="xmpp").text.lower() for each in answers)
    assert "Later" in gm.says("Later.").only(network="xmpp").text


def test_only_a_gms_refusal_holds_prose_back_and_they_are_told(gm, ada):
    assert "I jump" in ada.says("!check Vex: Nothing\nI jump.").text
    assert "Rain" in gm.says("!rol d6\nRain falls.").text
    assert "Send them again" in gm.says("!draw st Rumours:\nrain").text


@pytest.mark.parametrize(
    ("start", "cut"), [("!say Hello", True), ("!roll d6", False), ("!login", False)]
)
def test_prose_may_follow_long_speech_or_a_command_that_takes_none(ada, start, cut):
    ada.says(start, cut=cut)
    assert "and welcome" in ada.says("and welcome", continues=True).text


@pytest.mark.parametrize("start", ["We wait ((my number", "!say We wait ((my number", "||a ((b"])
def test_an_aside_goes_on_past_each_cut(hall, ada, start):
    ada.says(start, cut=True)
    assert "is five" in ada.says("is five", cut=True, continues=True).text
    ada.says("five six)) for dawn", continues=True)
    record = " ".join(text for (text,) in hall.db.driver.execute("SELECT message FROM lines"))
    assert "for dawn" in record and "five" not in record


def test_each_piece_of_a_spoiler_is_covered(ada):
    answers = [
        ada.says("So ||the porter", cut=True),
        ada.says("opens the", cut=True, continues=True),
        ada.says("gate.|| Run!", continues=True),
    ]
    spans = [span for answer in answers for span in answer.letters[0].message.spans]
    covered = [span.text for span in spans if isinstance(span, Spoiler)]
    assert covered == ["the porter", "opens the", "gate."]


def test_an_open_aside_takes_no_command_and_no_later_prose(hall, ada):
    ada.says("((back soon", cut=True)
    assert "1d1 [1]" in ada.says("!roll d1", continues=True).text
    ada.says("((back soon", cut=True)
    ada.says("Vex knocks.")
    assert hall.db.driver.execute("SELECT 1 FROM lines WHERE message LIKE '%knocks%'").fetchall()
