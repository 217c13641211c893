"""Synapse, with a listed room that needs an invitation. All other rooms and chats are encrypted."""

import sqlite3
from contextlib import closing

from benchmarks.faults.kinds.base import Network, eventually
from tests.support.matrix_client import MatrixClient
from tests.support.processes import HOST
from tests.support.proxy import RequestWatcher
from tests.support.synapse import Synapse

SYNC_PAUSE_SECONDS = 0.5  # A sync for each single event would cost Synapse much of a run's time.


class Matrix(Network):
    name = "matrix"
    faults = ("restart", "cut", "silence", "kick", "lose_answer")
    moderator, inviter, seated = "eve", "max", ("finn",)
    room, invited_room = "#salt:localhost", "#pepper:localhost"

    async def start(self):
        self.server = await self.enter_async_context(Synapse(self.folder))
        self.link = await self.enter_async_context(RequestWatcher(self.server.port))
        self.bot_address = await self.server.register_bot("tableside")
        for person in self.people:
            client = await self.enter_async_context(MatrixClient(self.server, person))
            self.add_client(person, client)
        await self.client(self.inviter).create(self.invited_room, preset="private_chat")
        await self.client(self.moderator).create(
            self.room, encrypted=False, preset="private_chat", invite=[self.bot_address]
        )

    def network(self):
        return self.server.network(self.bot_address, homeserver=f"http://{HOST}:{self.link.port}")

    def begin_play(self):
        for person in self.people:
            self.client(person).sync_pause = SYNC_PAUSE_SECONDS

    async def invite_bot(self):
        await self.client(self.inviter).act_on(self.invited_room, "invite", self.bot_address)

    def edit(self, place, handle, text):
        self.client(place.person).edit(self.address(place), handle, text)

    def remove(self, place, handle, word):
        """In the listed room, its word is its reason, by which `said_without_bot` knows it."""
        reason = {"reason": word} if self.room_of(place) == self.room else {}
        self.client(place.person).retract(self.address(place), handle, **reason)

    def seen_by_server(self):
        listed = self.client(self.moderator).ids[self.room]
        with closing(sqlite3.connect(self.folder / "synapse.db", timeout=30)) as db:
            events = db.execute("SELECT json FROM event_json WHERE room_id != ?", [listed])
            return [event for (event,) in events]

    async def said_without_bot(self):
        said, is_member, page = [], False, {"end": "s0"}
        while "end" in page:
            query = {"from": page["end"], "dir": "f", "limit": 1000}
            page = await self.client(self.moderator).in_room("GET", self.room, "messages", **query)
            for event in page["chunk"]:
                if event.get("state_key") == self.bot_address:
                    is_member = event["content"]["membership"] == "join"
                elif not is_member:
                    said += (event["content"].get(key, "") for key in ("body", "reason"))
        return said

    async def cut(self):
        """A request that loses its link takes another, so the cut lasts until it is noticed."""
        async with self.until_rejoined():
            self.link.shut()
            await eventually(lambda: not self.is_served())
            self.link.reopen()

    async def silence(self):
        """With a sync under way, or the next might take a new link, and nothing be noticed."""
        await self.link.next_request(rb"GET \S+/sync\?(?!\S*full_state)")
        await super().silence()

    async def kick(self):
        async with self.until_rejoined():
            for action in ("kick", "invite"):
                await self.client(self.moderator).act_on(self.room, action, self.bot_address)

    async def lose_answer(self):
        await self.link.lose_answer(rb"PUT \S+/send/")
