"""Prosody, with an archive for the room and for each account."""

from contextlib import suppress

from slixmpp.exceptions import IqError

from benchmarks.faults.kinds.base import Network
from tests.support.bot import JID, NICK, ROOM, xmpp_network
from tests.support.prosody import Prosody
from tests.support.proxy import Proxy
from tests.support.xmpp_client import XmppClient


class Xmpp(Network):
    name = "xmpp"
    faults = ("restart", "cut", "silence", "kick")
    in_room, seated = ("ann",), ("dee",)
    room, bot_address = ROOM, JID

    async def start(self):
        self.server = await self.enter_async_context(Prosody(self.folder, module="mam"))
        self.link = await self.enter_async_context(Proxy(self.server.tls_port))
        for person in self.people:
            client = await self.enter_async_context(XmppClient(self.server, person))
            self.clients[person].append(client)
        await self.moderator.join(ROOM)
        await self.moderator.configure(ROOM, whois="anyone")  # Or a direct chat is a stranger's.

    def network(self):
        return xmpp_network(self.server, port=self.link.port)

    async def reconnect(self):
        for person in self.people:
            await self.client(person).connect()
        await self.moderator.join(ROOM)

    def is_served(self):
        return super().is_served() and self.moderator.occupants[ROOM] == {NICK, *self.in_room}

    async def kick(self):
        async with self.until_rejoined():
            with suppress(IqError):  # A kill has just taken it out of the room.
                await self.moderator.kick(ROOM, NICK)
