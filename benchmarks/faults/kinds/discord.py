"""The stand-in for Discord, with the real discord.py in the bot."""

from contextlib import asynccontextmanager
from time import monotonic

from benchmarks.faults.kinds.base import Network, eventually
from benchmarks.faults.places import Absence
from tests.support import discord_guild, discord_hosts, discord_server
from tests.support.proxy import RequestWatcher


class Discord(Network):
    name = "discord"
    faults = ("restart", "cut", "silence", "hide_channel", "lose_answer", "resume", "end_session")
    moderator, inviter, seated = "gus", "ned", ("hal",)
    bot_address = discord_guild.BOT["id"]

    async def start(self):
        self.server = await self.enter_async_context(discord_server.Discord())
        self._failed_resumes = []  # When each ended in a login instead.
        self.link = await self.enter_async_context(RequestWatcher(self.server.port))
        self.room, self.invited_room = self.server.room, self.server.add_channel("pepper")
        for person in self.people:
            options = {"moderator": person == self.inviter, "greeted": False}
            self.add_client(person, discord_guild.Person(self.server, person, **options))

    def network(self):
        return self.server.network()

    async def invite_bot(self):
        self.client(self.inviter).say(self.invited_room, f"<@{self.bot_address}> join")

    def edit(self, place, handle, text):
        self.server.edit(handle, text)

    def remove(self, place, handle, word):
        self.server.delete(handle)

    def absences(self, place, faults):
        """The history has no edits or deletions. A session that is resumed has them all."""
        harmless = {"lose_answer", "resume"}
        if self.room_of(place) != self.room:
            harmless.add("hide_channel")
        return [
            Absence(f.start, f.end, only_changes=True)
            for f in faults
            if f.name not in harmless
            or (f.name == "resume" and any(f.start <= at <= f.end for at in self._failed_resumes))
        ]

    @property
    def program(self):
        return discord_hosts.program(self.link.port)

    async def hide_channel(self):
        async with super().until_rejoined():
            self.server.deny(discord_guild.VIEW)
            await eventually(lambda: not self.is_served())
            self.server.deny(0)

    async def lose_answer(self):
        await self.link.lose_answer(rb"POST \S+/(messages|webhooks/)")

    async def resume(self):
        """The bot resumes a session at most once a minute, and otherwise starts a new one."""
        async with self.until_rejoined():
            await self.server.drop()
        if self.server.logins:
            self._failed_resumes.append(monotonic())

    async def end_session(self):
        async with self.until_rejoined():
            await self.server.end_sessions()

    @asynccontextmanager
    async def until_rejoined(self):
        """A resumed session never left the room. Each fault has a new day's count of logins."""
        self.server.logins = self.server.resumes = 0
        yield
        await eventually(lambda: self.server.logins or self.server.resumes)
