"""A bot between real servers, and people who can come and go on either network."""

import asyncio
from contextlib import AsyncExitStack
from itertools import count

from tests.support.bot import CHANNEL, JID, NICK, ROOM, Bot, irc_network, xmpp_network
from tests.support.irc_client import IrcClient
from tests.support.ircd import Atheme, Inspircd, Ngircd
from tests.support.processes import until
from tests.support.prosody import Prosody
from tests.support.xmpp_client import XmppClient

TABLES = {"salt": [f"irc/{CHANNEL}", f"xmpp/{ROOM}"]}
PASSWORD = "a-long-password"
KEY = r"!login tskey-\w+"
CODE = r"!join tsjoin-\w+"

_markers = count()


class Player:
    room: str
    bot: str  # Where their private messages to it go.

    def post(self, text):
        self.say(self.room, text)

    def write(self, text):
        self.say(self.bot, text)

    async def plays(self, text, answer):
        """Type in the room, and wait there for the answer."""
        self.heard.skip()
        self.post(text)
        return await self.hears(answer)

    async def asks(self, text, answer):
        """Write to the bot, and wait for its private answer."""
        self.heard.skip()
        self.write(text)
        return await self.reads(answer)

    async def reads(self, pattern):
        return await self.hears(pattern, private=True)

    async def reaches(self, *others):
        """Once they have heard this line, they have heard all that the table said before it."""
        marker = f"marker {next(_markers)}."
        self.post(marker)
        for other in others:
            await other.hears(marker)

    def times_heard(self, fragment):
        return sum(fragment in message.text for message in self.heard.all)


class OnIrc(Player, IrcClient):
    room, bot = CHANNEL, NICK

    def __init__(self, *arguments, password=None, **options):
        super().__init__(*arguments, **options)
        self._password = password

    def raw(self, line):
        if password := self._password:  # The server's, which must come before all else.
            self._password = None
            super().raw(f"PASS {password}")
        super().raw(line)


class OnXmpp(Player, XmppClient):
    room, bot = ROOM, JID


class Club(AsyncExitStack):
    """With `accounts`, the IRC server is InspIRCd with NickServ. Other options are Prosody's."""

    def __init__(self, folder, ircd=Ngircd, accounts=False, **prosody):
        super().__init__()
        self.folder = folder
        self.ircd = (Inspircd if accounts else ircd)(folder / "irc")
        self.prosody = Prosody(folder / "xmpp", **prosody)
        self._accounts = accounts

    async def __aenter__(self):
        await asyncio.gather(*map(self.enter_async_context, (self.ircd, self.prosody)))
        if self._accounts:
            await self.enter_async_context(Atheme(self.ircd))
        return self

    def networks(self, irc=None, xmpp=None):
        return {
            "irc": irc_network(self.ircd, **irc or {}),
            "xmpp": xmpp_network(self.prosody, **xmpp or {}),
        }

    async def serve(self, tables=TABLES, irc=None, xmpp=None, name="bot", **settings):
        """`irc` and `xmpp` are settings of the networks."""
        bot = Bot(self.folder / name, self.networks(irc, xmpp), tables, **settings)
        return await self.enter_async_context(bot)

    async def irc(self, nick, room=CHANNEL, **options):
        player = await self.enter_async_context(OnIrc(self.ircd.port, nick, **options))
        if room:
            await player.join(room)
        return player

    async def xmpp(self, name, room=ROOM, nick=None):
        player = await self.enter_async_context(OnXmpp(self.prosody, name))
        if room:
            await player.join(room, nick)
        return player


def stored(bot):
    """Every byte that the bot has written: its database, the journal of that, and its log."""
    return b"".join(path.read_bytes() for path in bot.folder.iterdir() if path.is_file())


async def restart(bot):
    """By a crash, once every line for a room has its receipt, so that none is repeated."""
    await until(lambda: not bot.query("SELECT 1 FROM outbox WHERE room IS NOT NULL"))
    await bot.crash()
    await bot.start()
