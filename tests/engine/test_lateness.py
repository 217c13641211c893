"""What was typed while the bot was away."""

from datetime import UTC, datetime

import pytest


@pytest.fixture
def late(hall, gm, ada):
    """A time during an outage, since which nobody has played yet."""
    hall.now += 600
    return datetime.fromtimestamp(hall.now - 300, UTC)


@pytest.mark.parametrize(
    "line",
    ["!say a rope", "!emote a rope", "!whisper ada: a rope", "!note a rope", "!gmnote a rope"],
)
def test_speech_whispers_and_notes_arrive_marked_late(gm, ada, late, line):
    gm.says("!play Vex")
    ada.says("Dawn comes.")
    answer = gm.says(line, late=late)
    carrying = [words for words in answer.words if "a rope" in words]
    assert answer.ok and carrying and all("[late]" in words for words in carrying)


def test_late_speech_arrives_without_its_dice(gm, ada, late):
    gm.says("Dawn comes.")
    answer = ada.says("!say I jump [[1d1]] feet", late=late)
    assert "I jump" in answer.only(network="xmpp").text
    assert '"[[1d1]]" came while I was away' in answer.text and "[1]" not in answer.text


def test_a_refusal_quotes_its_command_where_that_was_seen(gm, ada, late):
    gm.says("Dawn comes.")
    assert '"!check parkour"' in ada.says("!check parkour", late=late).only(room="#salt").text
    secret = ada.says("||!secret d6 # poison||", late=late)
    assert "poison" in secret.text and "poison" not in secret.only(room="#salt").text


def test_only_what_the_sender_can_see_makes_a_command_too_late(hall, gm, ada, late):
    gm.writes("!secret d20")
    assert ada.says("!roll d6", late=late).ok
    ada.writes("!secret d20")
    assert not gm.says("!roll d6", late=late).ok
