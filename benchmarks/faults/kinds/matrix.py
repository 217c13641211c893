"""Synapse, with a room that needs an invitation, and encrypted direct chats."""

from benchmarks.faults.kinds.base import Network, eventually
from tests.support.matrix_client import MatrixClient
from tests.support.processes import HOST
from tests.support.proxy import RequestWatcher
from tests.support.synapse import Synapse


class Matrix(Network):
    name = "matrix"
    faults = ("restart", "cut", "silence", "kick", "lose_answer")
    in_room, seated = ("eve",), ("finn",)
    room = "#salt:localhost"

    async def start(self):
        self.server = await self.enter_async_context(Synapse(self.folder))
        self.link = await self.enter_async_context(RequestWatcher(self.server.port))
        self.bot_address = await self.server.register_bot("tableside")
        for person in self.people:
            self.clients[person].append(
                await self.enter_async_context(MatrixClient(self.server, person))
            )
        await self.moderator.create(
            self.room, encrypted=False, preset="private_chat", invite=[self.bot_address]
        )

    def network(self):
        return self.server.network(self.bot_address, homeserver=f"http://{HOST}:{self.link.port}")

    async def said_without_bot(self):
        said, is_member, page = [], False, {"end": "s0"}
        while "end" in page:
            query = {"from": page["end"], "dir": "f", "limit": 1000}
            page = await self.moderator.in_room("GET", self.room, "messages", **query)
            for event in page["chunk"]:
                if event.get("state_key") == self.bot_address:
                    is_member = event["content"]["membership"] == "join"
                elif "body" in event["content"] and not is_member:
                    said.append(event["content"]["body"])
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
                await self.moderator.act_on(self.room, action, self.bot_address)

    async def lose_answer(self):
        await self.link.lose_answer(rb"PUT \S+/send/")
