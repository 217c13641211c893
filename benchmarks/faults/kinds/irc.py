"""Guests on InspIRCd, whom the bot must know again with no account."""

from benchmarks.faults.kinds.base import Network
from tests.support.bot import CHANNEL, NICK, irc_network
from tests.support.irc_client import IrcClient
from tests.support.ircd import Inspircd
from tests.support.proxy import Proxy


class Irc(Network):
    name = "irc"
    faults = ("restart", "cut", "silence", "kick")
    in_room, seated = ("mara",), ("bob",)
    room, bot_address = CHANNEL, NICK
    loses_messages = True

    async def start(self):
        self.server = await self.enter_async_context(Inspircd(self.folder))
        self.link = await self.enter_async_context(Proxy(self.server.tls_port))
        await self.reconnect()

    def network(self):
        return irc_network(self.server, port=self.link.port)

    async def reconnect(self):
        for person in self.people:
            client = await self.enter_async_context(IrcClient(self.server.port, person))
            self.clients[person].append(client)
        await self.moderator.join(CHANNEL)

    def say(self, person, text, privately):
        """Prose is held if it comes soon after a whisper, so its sender then types `!send`."""
        super().say(person, text, privately)
        if not text.startswith("!"):
            super().say(person, "!send", privately)

    def is_served(self):
        """It may have the room under a second nick, until its dead link gives up the first."""
        return super().is_served() and self.moderator.members[CHANNEL] == {NICK, *self.in_room}

    async def kick(self):
        async with self.until_rejoined():
            self.moderator.raw(f"KICK {CHANNEL} {NICK}")
