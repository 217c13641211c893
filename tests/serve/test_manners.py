"""Being a good guest on a network, and standing up to bad input."""

import asyncio
from functools import partial

import pytest

from relay.parsing.text import LONGEST_MESSAGE
from tests.support.bot import CHANNEL, NICK, ROOM
from tests.support.club import KEY, PASSWORD, Club
from tests.support.ircd import Inspircd, Ngircd

pytestmark = pytest.mark.server

SECOND = {"nick": "second"}


async def test_it_is_marked_as_a_bot_and_hears_no_notice_or_ignored_sender(tmp_path):
    async with Club(tmp_path, Inspircd) as club:
        ann, bob = await club.xmpp("ann"), await club.irc("bob")
        irc_bot, xmpp_bot = await club.irc("dicebot2"), await club.xmpp("robot")
        marked = await club.irc("marked", room=None)
        await marked.ask("MODE marked +B", "MODE")
        await marked.join(CHANNEL)
        await club.serve(irc={"ignore": ["DiceBot*"]}, xmpp={"ignore": ["robot"]})
        await bob.ask(f"WHOIS {NICK}", " 335 .*bot")
        bob.raw(f"NOTICE {CHANNEL} :!roll d6 # unheard")
        bob.raw(f"NOTICE {NICK} :!roll d6 # unheard")
        for other in (irc_bot, xmpp_bot, marked):
            other.post("!roll d6 # unheard")
            other.write("!roll d6 # unheard")
            await other.sync()
        await bob.plays("!roll d6", "^#1 bob")
        await ann.plays("!roll d6", "^#2 ann")
        await bob.asks("!whoami", "You are")
        for player in (ann, bob, irc_bot, xmpp_bot, marked):
            assert not [m for m in player.heard.all if m.nick == NICK and "unheard" in m.text]


async def test_it_opens_locked_doors_and_takes_another_prefix(tmp_path):
    async with Club(tmp_path, partial(Ngircd, password="barley")) as club:
        ann, bob = await club.xmpp("ann"), await club.irc("bob", password="barley")
        await bob.ask(f"MODE {CHANNEL} +k sesame", "MODE")
        await ann.configure(ROOM, roomsecret="mellon")
        bot = await club.serve(
            irc={"server_password": "barley", "room_passwords": {CHANNEL: "sesame"}},
            xmpp={"room_passwords": {ROOM: "mellon"}},
            prefix=".",
        )
        bob.post("!roll d6")
        bob.post("... or not")
        await ann.hears("^<bob> !roll d6$")
        await ann.hears(r"^<bob> \.\.\. or not$")
        await bob.plays(".roll d6 # go !now", '^#1 bob.*"go !now"')
        await bob.plays(".new Vex: a, b, c", r" \.game new ")
        login = (await bob.asks(".key", KEY.replace("!", r"\.")))[0]
        await ann.asks(login, r"You are now bob.* \.logout")
        await bob.plays("!whisper ann: out of habit", r"Did you mean \.whisper")
        bob.post(".roll d8")
        await ann.hears("1d8")
        assert not ann.times_heard("habit")
        assert not any(word in bot.output for word in ("barley", "sesame", "mellon"))


async def test_two_tablesides_share_rooms_where_bots_are_not_marked(tmp_path):
    tables = {"salt": [f"irc/{CHANNEL}", "irc/#pepper", f"xmpp/{ROOM}"]}
    async with Club(tmp_path) as club:
        ann, bob = await club.xmpp("ann"), await club.irc("bob")
        bots = await asyncio.gather(
            club.serve(tables),
            club.serve(tables, SECOND, SECOND | {"jid": "second@localhost"}, "second"),
        )
        for line in ("hello", "I swing [[d8]]", "!help help", "!help game new", "!rol"):
            bob.post(line)
        ann.act(ROOM, "waves")
        ann.post("word " * 200)
        await falls_silent(bob, ann, NICK, "second")
        for bot in bots:
            assert bot.query("SELECT author FROM lines WHERE kind = 'roll'") == [("bob",)]


async def test_another_bridge_between_the_same_rooms_makes_no_loop(tmp_path):
    async def bridge(source, target):
        while message := await source.heard.next(lambda m: m.nick == NICK, seconds=None):
            target.post(f"[bridge] <{message.nick}> {message.raw}")

    async with Club(tmp_path) as club, asyncio.TaskGroup() as group:
        ann, bob = await club.xmpp("ann"), await club.irc("bob")
        ends = await club.irc("bridge"), await club.xmpp("bridge")
        await club.serve()
        tasks = [group.create_task(bridge(*pair)) for pair in (ends, ends[::-1])]
        await bob.plays("!roll d6", "^#1 bob")
        await ann.hears(r"^<bridge\S*> \[bridge\]")
        await falls_silent(bob, ann, NICK)
        # A loop would end too, once a line had grown too long for the server.
        assert max(text.count("[bridge]") for text in ann.texts()) <= 3
        for task in tasks:
            task.cancel()


async def test_long_answers_go_in_private_and_stop_when_their_asker_is_kicked(tmp_path):
    async with Club(tmp_path, accounts=True) as club:
        mara, troll = await club.irc("mara"), await club.irc("troll")
        await troll.register(PASSWORD)  # So that the bot can still reach him outside the channel.
        bot = await club.serve(irc={"seconds_per_line": 1})
        await mara.plays("!game new Salt percentile", "opens Salt")
        for _ in range(6):
            troll.post("!help all")
        troll.post("!roll d6")
        await mara.hears("long answer")
        await troll.reads("!roll")
        await mara.ask(f"KICK {CHANNEL} troll", "KICK")
        await bot.delivered()
        await mara.sync()
        assert mara.times_heard("#1 troll") == 1
        assert not [m for m in mara.heard.all if m.nick == NICK and "!whisper" in m.text]
        assert len(troll.texts(private=True)) < 15  # Of some 60.


async def falls_silent(speaker, listener, *bots):
    """Two questions running get from each bot their answer and nothing else."""
    for _ in range(20):
        before = len(listener.heard.all)
        for bot in bots * 2:
            speaker.say(bot, "!whoami")
            await speaker.reads("You are")
            await listener.sync()
        if len(listener.heard.all) == before:
            return
    raise AssertionError(f"they are still talking: {listener.texts()[-5:]}")


async def test_a_flood_gets_one_notice_and_too_long_a_message_is_refused(tmp_path):
    async with Club(tmp_path) as club:
        ann, bob, cy = await club.xmpp("ann"), await club.irc("bob"), await club.irc("cy")
        await club.serve(commands_per_minute=5)
        for _ in range(20):
            bob.post("!roll d6")
        bob.post("I can still talk.")
        await ann.hears("I can still talk")
        await cy.plays("!roll d6", "#6 cy")
        assert cy.times_heard("over 5 commands") == 1

        await ann.plays("x" * (LONGEST_MESSAGE + 1), "not passed on")
        ann.post("y" * (LONGEST_MESSAGE - 4) + " end")
        await cy.hears(" end$")
        assert sum(text.count("y") for text in cy.texts() if text.startswith("<ann>")) == (
            LONGEST_MESSAGE - 4
        )
        assert not cy.times_heard("xxx") and not cy.times_heard("not passed on")
        assert not ann.times_heard("over 5 commands")
