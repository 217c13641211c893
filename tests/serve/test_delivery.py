"""Length, pace and fairness, as people in the rooms see them."""

import asyncio
import re
from functools import partial

import pytest

from relay.delivery.refusals import PROBE
from tests.support.bot import CHANNEL, JID, NICK, ROOM
from tests.support.ircd import MODERN_MODULES, Inspircd, Ngircd
from tests.support.processes import until
from tests.support.venue import TABLES, numbers, pieces

pytestmark = pytest.mark.server

USUAL_PACE = {"seconds_per_line": 2}
WITH_FLOOD_LIMITS = partial(Inspircd, flood_limits=True)
TWO_TABLES = TABLES | {"inn": ["irc/#inn"]}


def said_by(nick, client):
    label = f"<{nick}> "
    return [text.removeprefix(label) for text in client.texts() if text.startswith(label)]


@pytest.mark.parametrize("ircd", [Ngircd, Inspircd])
async def test_long_text_arrives_whole_in_labelled_lines(venue, ircd):
    _, mara, ann = await venue.open(ircd)

    async def relayed(text):
        start = len(mara.heard.all)
        ann.say(ROOM, text)
        ann.say(ROOM, "end")
        await mara.hears("^<ann> end$")
        lines = mara.texts()[start:-1]
        assert all(line.startswith("<ann> ") for line in lines)
        return [line.removeprefix("<ann> ") for line in lines]

    words = [f"word{number:04}" for number in range(100)]
    lines = await relayed(" ".join(words))
    assert len(lines) in (2, 3)
    assert " ".join(lines).split(" ") == words
    for text in ("ж" * 400, "a" + "ж" * 400):
        assert "".join(await relayed(text)) == text
    assert await relayed("one\n\ntwo\r\nthree\rfour") == ["one", "two", "three", "four"]
    assert 500 < max(len(line.encode()) for line in mara.lines.all if "PRIVMSG" in line) <= 510


async def test_a_result_overtakes_a_paste_and_neither_floods(venue):
    bot, mara, ann = await venue.open(WITH_FLOOD_LIMITS, irc=USUAL_PACE)
    for number in range(55):  # Sent at once, these would overflow the server's queue.
        ann.say(ROOM, f"{number} {'x' * 380}")
    ann.say(ROOM, "\n".join(map(str, range(55, 60))))
    ann.say(ROOM, "!roll d20")
    await mara.hears("#1 ann")
    assert len(said_by("ann", mara)) < 15
    await mara.hears("^<ann> ")
    assert said_by("ann", mara)[0].startswith("0 ")
    assert bot.output.count("irc: connected") == 1


async def test_a_note_replaces_prose_that_would_take_too_long(venue):
    _, mara, ann = await venue.open(irc=USUAL_PACE)
    ann.say(ROOM, "\n".join(f"line {number} {'語' * 85}" for number in range(100)))
    skipped = int((await mara.hears(r"^\[I skipped (\d+) lines.*!recap"))[1])
    await mara.hears("line")
    assert 40 <= skipped < 100
    assert said_by("ann", mara)[0].startswith(f"line {skipped} ")


async def test_a_post_and_its_roll_reach_irc_in_order_within_the_burst(venue):
    _, mara, ann = await venue.open(irc={"seconds_per_line": 60})
    ann.say(ROOM, "one\ntwo\nthree\nfour\nfive\n!roll d20")
    await mara.hears("^#1 ann")
    assert mara.texts()[:-1] == ["<ann> one ¶ two ¶ three ¶ four ¶ five ¶ !roll d20"]


async def test_waiting_results_share_lines_and_another_room_has_its_turn(venue):
    _, mara, _ = await venue.open(irc={"seconds_per_line": 0.5, "burst": 2}, tables=TWO_TABLES)
    await mara.join("#inn")
    for number in range(60):
        mara.say(CHANNEL, f"!roll 1d20 # word{number}")
    mara.say("#inn", "!roll 1d20 # elsewhere")
    await mara.hears("word59")
    assert any("elsewhere" in text for text in mara.texts()[:-2])
    here = [message.text for message in mara.heard.all if message.room == CHANNEL]
    assert numbers(here) == list(range(1, 61))
    assert len(here) <= 10
    assert max(len(piece.encode()) for piece in pieces(here)) <= 50


async def test_all_private_chats_share_one_turn(venue):
    _, mara, ann = await venue.open(irc={"seconds_per_line": 0.05, "burst": 1})
    players = await asyncio.gather(*map(venue.on_irc, ("bob", "cy", "dee")))
    for player in players:
        player.say(CHANNEL, "hello")
        await ann.hears("hello")
    long_text = "\n".join(f"line {number} {'語' * 85}" for number in range(100))
    for player in players:
        ann.say(ROOM, f"!whisper {player.nick}: {long_text}")
    ann.say(ROOM, long_text)

    def whispered():
        return [len(player.texts(private=True)) for player in players]

    await until(lambda: all(whispered()))
    before, start = sum(whispered()), len(mara.heard.all)
    await until(lambda: sum(whispered()) >= before + 30)
    assert len(mara.heard.all) - start >= 20  # With a turn for each chat, it would be 10.
    assert min(whispered()) >= 5


async def test_unpaced_a_burst_in_private_is_answered_in_full(venue):
    _, mara, _ = await venue.open(commands_per_minute=1000)
    for number in range(300):
        mara.say(NICK, f"!roll d20 # word{number}")
    await mara.hears("word299", private=True)
    heard = re.findall(r"word(\d+)", " ".join(mara.texts(private=True)))
    assert list(map(int, heard)) == list(range(300))


async def test_a_persons_queue_is_capped(venue):
    bot, mara, ann = await venue.open()
    ann.say(ROOM, "!game new Salt percentile")
    await mara.hears("opens Salt")
    mara.say(CHANNEL, "hello")
    await ann.hears("hello")
    await bot.delivered()
    await venue.lose(venue.xmpp_link)
    for _ in range(110):
        mara.say(NICK, "!secret d20")
    await mara.hears("s110 ", private=True)
    await until(lambda: bot.query("SELECT count(*) FROM outbox") == [(100,)])
    await bot.crash()  # The note of the gap outlasts it.
    venue.xmpp_link.reopen()
    await bot.start()
    await ann.hears("s110 ", private=True)
    heard = " ".join(ann.texts(private=True))
    assert "I skipped 10 lines" in heard
    assert list(map(int, re.findall(r"\bs(\d+) ", heard))) == list(range(11, 111))
    await until(lambda: not bot.query("SELECT 1 FROM gaps"))


async def test_registration_join_and_pong_do_not_wait_for_pacing(venue):
    wants_a_pong = partial(Inspircd, modules=(*MODERN_MODULES, "conn_waitpong"))
    bot, mara, _ = await venue.open(wants_a_pong, irc={"seconds_per_line": 600, "burst": 1})
    mara.say(CHANNEL, "!roll d20")
    mara.say(CHANNEL, "!roll d20")
    await mara.hears("#1 ")
    mara.raw(f"KICK {CHANNEL} {NICK}")
    await bot.logs(f"{CHANNEL}: joined", times=2)
    venue.irc_link.cut()
    await bot.logs(f"{CHANNEL}: joined", times=3)


@pytest.mark.parametrize("ircd", [Ngircd, Inspircd])
async def test_results_wait_while_the_bot_is_muted_on_irc(venue, ircd):
    bot, mara, ann = await venue.open(ircd, tables=TWO_TABLES)
    await mara.join("#inn")
    await mara.ask(f"MODE {CHANNEL} +m", r"MODE \S+ :?\+m")
    for _ in range(3):
        ann.say(ROOM, "!roll d20")
    await ann.hears("#3 ")
    await bot.logs("give it voice")
    mara.say("#inn", "!roll d20")
    await mara.hears("#1 mara")
    assert len(mara.heard.all) == 1
    await mara.ask(f"MODE {CHANNEL} +v {NICK}", r"\+v")
    ann.say(ROOM, "!roll d20")
    await mara.hears("#4 ")
    assert numbers(mara.texts()[1:]) == [1, 2, 3, 4]


async def test_results_wait_while_the_bot_is_muted_on_xmpp(venue):
    bot, mara, ann = await venue.open()
    await ann.set_role(ROOM, NICK, "visitor")
    for _ in range(3):
        mara.say(CHANNEL, "!roll d20")
    await mara.hears("#3 ")
    await bot.logs("no voice")
    await ann.set_role(ROOM, NICK, "participant")
    await ann.hears("#3 ")
    assert numbers(ann.texts()) == [1, 2, 3]
    await ann.set_role(ROOM, NICK, "visitor")
    mara.say(CHANNEL, "!roll d20")
    await bot.logs("no voice", times=2)


async def test_a_line_that_the_server_will_never_take_holds_up_no_other(venue):
    filtering = partial(Inspircd, modules=(*MODERN_MODULES, "chanfilter"))
    bot, mara, ann = await venue.open(filtering)
    await mara.ask(f"MODE {CHANNEL} +g *voldemort*", r"\+g")
    ann.say(ROOM, "voldemort is here")
    await bot.logs("may not speak")
    ann.say(ROOM, "!roll d20")
    await mara.hears("#1 ann")
    await bot.delivered()
    assert mara.texts()[0] == PROBE
    assert any(text.startswith("[I skipped 1 line") for text in mara.texts())


async def test_a_whisperer_is_told_of_one_that_is_given_up_after_a_crash(venue):
    bot, mara, ann = await venue.open()
    mara.say(CHANNEL, "!game new Salt percentile")
    await ann.hears("opens Salt")
    ann.say(ROOM, "hello")
    await mara.hears("hello")
    await bot.delivered()
    await venue.lose(venue.xmpp_link)
    mara.say(NICK, "!whisper ann: the porter lies")
    await mara.hears("Whispered", private=True)
    await bot.crash()
    bot.let_pass(hours=31 * 24)
    await bot.launch()
    await mara.hears("could not reach ann for a month", private=True)


async def test_a_shell_commands_letters_go_out_in_their_place(venue):
    bot, mara, ann = await venue.open()
    mara.say(CHANNEL, "!game new Salt percentile")
    await ann.hears("opens Salt")
    ann.say(ROOM, "!roll d20")
    await mara.hears("#1 ")

    async def appoint(nick):
        argv = [bot.argv[0], "gm", "Salt", nick, "--config", bot.config]
        assert await (await asyncio.create_subprocess_exec(*argv)).wait() == 0

    await appoint("ann")
    await mara.hears("#2 .*ann")  # With nothing else to wake the bot.
    bob = await venue.on_irc("bob")
    bob.say(CHANNEL, "!roll d20")
    await mara.hears("#3 ")
    await appoint("bob")
    ann.say(ROOM, "!roll d20")
    for client in (mara, ann):
        await client.hears("#5 ")
        assert numbers(client.texts()) == [1, 2, 3, 4, 5]


async def test_a_seat_gets_the_prose_that_the_bots_own_outage_held_up(venue):
    _, mara, _ = await venue.open()
    dee = await venue.on_xmpp("dee", room=None)
    await dee.befriend(JID)
    mara.say(CHANNEL, "!game new Salt percentile")
    mara.say(NICK, "!invite")
    dee.say(JID, (await mara.hears(r"!join \S+", private=True))[0])
    await dee.hears("You have a seat", private=True)
    await venue.lose(venue.xmpp_link)
    mara.say(CHANNEL, "The door creaks.")
    mara.say(CHANNEL, "!roll d20")
    await mara.hears("#1 ")
    await venue.regain(venue.xmpp_link)
    await dee.hears("The door creaks", private=True)
