"""Whom a name means, and what of a whisper can reach anyone else."""

import re

import pytest

from adapters.rendering import PLAIN
from relay.archive.markup import MARKDOWN
from relay.game import secrecy
from relay.web.character_views import cast_line, known


def test_a_nick_stays_its_owners_under_another_nick(hall, gm, ada):
    ada.becomes(nick="ada_away")
    ada.says("back soon")
    ada.leaves()
    assert gm.whispers("ada_away: hi") == gm.whispers("ada: hi") == [ada.player_id]

    stranger = hall.person("ada", "account:irc/eve")
    assert stranger.says("hello").text == "<ada@irc~3> hello"
    assert gm.whispers("ada: hi") == []
    assert gm.whispers("ada@irc~2: hi") == gm.whispers("Vex: hi") == [ada.player_id]

    stranger.becomes(nick="eve")
    stranger.says("sorry")
    assert gm.whispers("ada: hi") == [ada.player_id]


@pytest.mark.parametrize("proof", ["account:irc/cy", "guest:irc/cy!c@h"])
@pytest.mark.parametrize("first_line", ["hello", "!new Brick: Kung Fu, Grit, Cooking"])
@pytest.mark.parametrize(
    ("nick", "network", "label"),
    [("cy", "irc", "cy@irc~3"), ("CY", "irc", "CY@irc~3"), ("cy", "xmpp", "cy@xmpp")],
)
def test_a_borrowed_nick_is_labelled_apart_and_is_no_target(
    hall, gm, proof, first_line, nick, network, label
):
    cy = hall.person("cy", proof)
    cy.says(first_line)
    cy.leaves()
    stranger = hall.person(nick, "account:eve", network=network)
    assert stranger.says("hello").text == f"<{label}> hello"
    assert f"{label}: 1d6" in stranger.says("!roll d6").text
    gm.says("!npc Rat: Bite 20")
    for look_up in ("!who", "!recap all"):
        assert label in gm.says(look_up).text
    for command in ("!whisper {}: hi", "!give Rat: {}", "!gm add {}", "!unseat {}", "!init {} 9"):
        refusal = gm.says(command.format(nick))
        assert refusal.refusal == "which-person" and f"{label} (here now)" in refusal.text
    assert gm.whispers(f"{label}: hi") == [stranger.player_id]


@pytest.mark.parametrize(("network", "label"), [("irc", "ada@irc~3"), ("xmpp", "ada@xmpp")])
def test_a_namesake_is_apart_in_the_turn_order_and_on_pages(hall, gm, ada, network, label):
    gm.says("!init ada 12, Rat 9")
    stranger = hall.person("ada", "account:eve", network=network)
    stranger.says("!new Brick: Kung Fu, Grit, Cooking")
    assert "ada 12, ada~3 10, Rat 9" in gm.says(f"!init add {label} 10").text
    assert stranger.says("!next").refusal == "not-your-turn" and ada.says("!next").ok
    assert ada.says("!next").refusal == "not-your-turn" and stranger.says("!next").ok
    assert gm.whispers("ada~3: hi") == [stranger.player_id]

    view = secrecy.view(hall.engine.world.game_at(("irc", "#salt")))
    assert [cast_line(view, each).player for each in known(view)] == ["ada", "ada~3"]


def test_a_namesake_who_has_not_spoken_has_a_label_too(hall, gm, ada):
    ada.leaves()
    hall.person("ada", "account:irc/eve")
    assert "ada@irc~new" in gm.writes("!who").text
    assert gm.whispers("ada: hi") == []
    assert "gives Vex to ada@irc~3" in gm.says("!give Vex: ada@irc~new").text


def test_a_guest_who_lost_her_key_gets_her_nick_back_with_her_character(hall, gm):
    cy = hall.person("cy", "guest:irc/cy!c@h")
    cy.says("!new Brick: Kung Fu, Grit, Cooking")
    cy.leaves()
    cy.enters().says("I lost my key")
    assert gm.says("!give Brick: cy@irc~3").ok
    assert cy.says("thanks").text == "<cy> thanks"
    assert gm.whispers("cy: hi") == [cy.player_id]
    assert gm.says("!undo").ok
    assert gm.whispers("cy: hi") == []


def test_a_guest_with_nothing_to_come_back_to_keeps_a_nick_for_a_day(hall, gm):
    cy = hall.person("cy", "guest:irc/cy!c@h")
    cy.says("hello")
    cy.leaves()
    hall.now += 25 * 3600
    assert cy.enters().says("hello").text == "<cy> hello"
    assert gm.whispers("cy: hi") == [cy.player_id]


def test_someone_whose_room_hides_her_address_is_told_how_to_be_one_player(hall, gm):
    in_room = hall.person("bo", "alias:xmpp/salt/1", network="xmpp")
    in_room.says("!new Brick: Kung Fu, Grit, Cooking")
    direct = hall.outsider("bo", network="xmpp")
    assert "type !key there, and send me here the !login line" in direct.writes("!sheet").text
    direct.writes(re.search(r"!login \S+", in_room.says("!key").only(kind="credential").text)[0])
    assert "Brick (bo)" in direct.writes("!sheet").text


def test_a_silent_change_of_nick_takes_no_players_whispers(hall, gm, ada):
    eve = hall.person("eve")
    eve.says("hello")
    ada.leaves()
    eve.becomes(nick="ada")
    eve.becomes(nick="eve")
    assert gm.whispers("ada: hi") == [ada.player_id]


def test_a_nick_means_the_player_whom_its_holder_logged_in_as(hall, gm, ada):
    phone = hall.person("lovelace", network="xmpp")
    phone.says("hello")
    phone.writes(ada.credential("!key"))
    phone.leaves()
    assert gm.whispers("lovelace: hi") == [ada.player_id]


def test_a_characters_name_as_a_nick_catches_no_whisper(hall, gm, ada):
    eve = hall.person("Vex", "account:irc/eve")
    eve.says("hello")
    refusal = gm.writes("!whisper Vex: hi")
    assert (
        refusal.refusal == "nick-or-character"
        and "Vex@irc" in refusal.text
        and "ada" in refusal.text
    )
    assert gm.whispers("Vex@irc: hi") == [eve.player_id]


def test_every_label_works_as_a_target(hall, gm, ada):
    longer = hall.person("ada marie", network="xmpp")
    for speaker, answer in (
        (longer, longer.says("hello")),
        (ada, ada.says("hello")),
        (ada, ada.says("!say Vex: hello")),
        (ada, ada.writes("!whisper gm: hello")),
    ):
        label = PLAIN.label(answer.letters[0].message, in_room=True).strip()
        for typed in (f"{label} at 10:30", f"{label}: at 10:30", f"{label[1:-1]}: at 10:30"):
            [letter] = gm.writes(f"!whisper {typed}").only(kind="whisper").letters
            assert (letter.to.player_id, PLAIN.phrase(letter.message.spans)) == (
                speaker.player_id,
                "at 10:30",
            )


@pytest.mark.parametrize("nick", ["ada whispers", "Vex (ada)", "ada@irc", "ada> hi <eve"])
def test_no_nick_passes_for_another_label(hall, ada, nick):
    label = hall.person(nick, "account:eve", network="xmpp").says("hello").text.split(" hello")[0]
    assert label != f"<{nick}>" and label.count(">") == 1


def test_a_whisper_for_a_guest_who_is_gone_for_good_is_refused(hall, gm):
    cy = hall.person("cy", "guest:irc/cy!c@h")
    cy.says("hello")
    cy.leaves()
    assert "would not know them again" in gm.writes("!whisper cy: hi").text


@pytest.mark.parametrize(
    "text",
    [
        "!whisper gm: xyzzy\nxyzzy\n!shout xyzzy",
        "!whisper gm: when he turns, type\n!roll d20\nand xyzzy",
        "!whsiper gm: hush\n!roll d20\nxyzzy",
        "!whisp gm xyzzy",
        "!whispergm xyzzy",
        "/whisper gm xyzzy",
        "！ＷＨＩＳＰＥＲ gm： xyzzy",
        "!as Vex: whisper gm: xyzzy",
        "!as Vex: wisper gm: xyzzy",
        "!as Vex whisper gm xyzzy",
        "!secrt d6 xyzzy",
        "!rhd6 xyzzy",
        "!secret xyzzy",
        "!secret d6\nxyzzy",
        "!secrt d6\nxyzzy",
        "/w gm xyzzy",
        "/rh d6 xyzzy",
        "@bot whisper gm xyzzy",
        "@Bot: whisper gm xyzzy",
        "!np Guard: xyzzy 40",
        "!st Guard: xyzzy 40",
        "!npcGuard: xyzzy 40",
        "/set Guard: xyzzy 40",
        "!ncp Guard:\nxyzzy 40",
        "!drawset Loot: xyzzy",
    ],
)
@pytest.mark.parametrize("seated", [False, True])
def test_no_spelling_of_a_secret_reaches_the_other_network(hall, gm, ada, text, seated):
    if seated:
        ada.writes(gm.credential("!invite"))
    answer = (ada.writes if seated else ada.says)(f"Plain prose\n{text}")
    across = answer.only(network="xmpp").text
    assert "<ada> Plain prose" in across and "xyzzy" not in across
    assert "xyzzy" not in hall.person("bob").says("hello\n!recap all").text


@pytest.mark.parametrize("text", ["!np", "!settings", "/set theme dark", "@bottle roll d6"])
def test_what_only_looks_like_a_secret_is_passed_on(ada, text):
    assert ada.says(text).text == f"<ada> {text}"


@pytest.mark.parametrize(
    "command",
    ["!recap", "!odds 45", "!rename Vex: Vesper", "!scene Docks", "!undo", "!cite 1", "!rol d6"],
)
def test_the_prose_after_a_command_stays_prose(gm, ada, command):
    answer = gm.says(f"{command}\nNight falls.")
    assert answer.refusal == ("unknown-command" if command == "!rol d6" else None)
    assert [words for words in answer.words if "Night" in words] == ["Night falls."]


def test_a_secret_takes_the_lines_after_it(gm):
    assert "Bite 20, Claw 30" in gm.says("!npc Rat:\nBite 20\nClaw 30").text
    assert '"does he lie?"' in gm.says("!secret d6\ndoes he lie?").text


def test_two_whispers_in_one_message_stay_apart(hall, gm, ada):
    hall.person("bob").says("hello")
    answer = gm.writes("!whisper ada: one\ntwo\n!whisper bob: three\nfour")
    assert answer.only(kind="whisper").words == ["one\ntwo", "three\nfour"]


def test_speech_with_dice_is_heard_once(hall, ada):
    assert ada.says("!say Vex: Catch! [[d6]]").only(network="xmpp").text.count("Catch") == 1


def test_quoting_two_relayed_lines_is_no_loop(hall, ada):
    assert "who?" in ada.says("<a\u200bnn> I did <b\u200bob> no, I did — who?").text


@pytest.mark.parametrize("name", ["ada, gm", "ada and gm", "ada & gm"])
def test_a_nick_that_lists_others_does_not_get_their_whisper(hall, gm, ada, name):
    eve, bob = hall.person(name, "account:eve"), hall.person("bob", "account:bob")
    eve.says("hello")
    bob.says("hello")
    assert bob.whispers(f"{name}: psst") == []
    assert f'type "{name}~3"' in bob.writes(f"!whisper {name}: psst").text
    assert bob.whispers(f"{name}~3: psst") == [eve.player_id]


def chronicle_of(hall):
    return "".join(MARKDOWN.write(hall.engine.world.game_at(("irc", "#salt"))))


@pytest.mark.parametrize("proof", ["guest:irc/mara!m@h", "account:irc/mara"])
def test_a_gm_who_comes_back_as_a_guest_is_the_one_whom_an_operator_adds(hall, proof):
    old = hall.person("mara", proof)
    old.says("!game new Salt percentile\nNight falls.")
    old.leaves()
    new, op = hall.person("mara", "guest:irc/mara!m@elsewhere"), hall.person("op")
    op.becomes(operator=True)
    new.says("I am back.")
    assert op.says("!gm add mara").ok and new.says("!scene The docks\nDawn breaks.").ok
    story = chronicle_of(hall)
    assert "op makes mara a GM" in story and not re.search("[@~]", story)
    assert "Which mara do you mean" in op.writes("!whisper mara: psst").text
    if proof.startswith("guest"):
        assert new.says("Onwards.").text == "<mara> Onwards."


def test_a_namesake_is_apart_in_the_chronicle_by_number_alone(hall, gm, ada):
    hall.person("ada", "account:eve").says("I am Ada.\n!roll d6")
    ada.says("No, I am.\n!roll d8")
    story = chronicle_of(hall).replace("\\", "")
    assert "ada~3: 1d6" in story and "ada: 1d8" in story and "@" not in story
