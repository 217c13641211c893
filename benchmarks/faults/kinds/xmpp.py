"""Prosody, with an archive for each room and account. One seat's chat is encrypted with OMEMO."""

from collections import Counter
from contextlib import suppress

from slixmpp.exceptions import IqError

from benchmarks.faults.kinds.base import Network
from tests.support.bot import JID, NICK, ROOM, xmpp_network
from tests.support.prosody import Prosody
from tests.support.proxy import Proxy
from tests.support.xmpp_client import XmppClient
from tests.support.xmpp_omemo import OmemoClient

# After a restart, the bot can match a change only to one page of an archive, which has 50 messages.
# This leaves room for those that are on their way.
NEWEST_CHANGEABLE = 35


class Xmpp(Network):
    name = "xmpp"
    faults = ("restart", "cut", "silence", "kick")
    moderator, inviter, seated = "ann", "lou", ("cy", "dee")
    encrypts = "dee"
    room, invited_room, bot_address = ROOM, "pepper@rooms.localhost", JID

    def __init__(self, folder):
        super().__init__(folder)
        self._said = Counter()  # By room, and under None in private.
        self._archived_before = {}  # By each message's id.

    async def start(self):
        self.server = await self.enter_async_context(Prosody(self.folder, module="mam"))
        self.link = await self.enter_async_context(Proxy(self.server.tls_port))
        for person in self.people:
            client = (OmemoClient if person == self.encrypts else XmppClient)(self.server, person)
            self.add_client(person, await self.enter_async_context(client))
        await self.client(self.encrypts).make_keys()
        for client, room in self._runners():
            await client.join(room)
            await client.configure(room, whois="anyone")  # Or a direct chat is a stranger's.

    def _runners(self):
        yield self.client(self.moderator), self.room
        yield self.client(self.inviter), self.invited_room

    def network(self):
        return xmpp_network(self.server, port=self.link.port)

    async def reconnect(self):
        for person in self.people:
            await self.client(person).connect()
        for client, room in self._runners():
            await client.join(room)

    async def invite_bot(self):
        self.client(self.inviter).invite(self.invited_room, JID)

    async def take_seats(self, invitation):
        await self.client(self.encrypts).learn(JID)
        await super().take_seats(invitation)

    def say(self, place, text, *extras):
        client = self.client(place.person)
        send = client.encrypt if place.person == self.encrypts else client.say
        id, room = send(self.address(place), text, *extras), self.room_of(place)
        self._archived_before[id] = self._archived(room)
        self._said[room] += 1
        return id

    def _archived(self, room):
        """Return how many messages a room's archive has, or with None the bot's own."""
        heard = (m for person in self.people for m in self.client(person).heard.all)
        return self._said[room] + sum(m.room == room for m in heard)

    def can_change(self, place, handle, word):
        since = self._archived(self.room_of(place)) - self._archived_before[handle]
        return since < NEWEST_CHANGEABLE and bool(self._id_to_retract(place, handle))

    def edit(self, place, handle, text):
        self.say(place, text, f"<replace xmlns='urn:xmpp:message-correct:0' id='{handle}'/>")

    def remove(self, place, handle, word):
        id = self._id_to_retract(place, handle)
        self.say(place, "Retracted.", f"<retract xmlns='urn:xmpp:message-retract:1' id='{id}'/>")

    def _id_to_retract(self, place, handle):
        """In a room it is the room's id, which comes with the message's reflection."""
        if not self.room_of(place):
            return handle
        for stanza in reversed(self.client(place.person).stanzas.all):
            if stanza.xml.get("id") == handle:
                return stanza.xml.find("{urn:xmpp:sid:0}stanza-id").get("id")
        return None

    def seen_by_server(self):
        return [str(stanza) for stanza in self.client(self.encrypts).stanzas.all]

    def is_served(self):
        return super().is_served() and all(
            client.occupants[room] == {NICK, client.name} for client, room in self._runners()
        )

    async def kick(self):
        async with self.until_rejoined():
            with suppress(IqError):  # A kill has just taken it out of the room.
                await self.client(self.moderator).kick(ROOM, NICK)
