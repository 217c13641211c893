"""What a run needs of each kind of room and seat, and what the chat networks have in common."""

import asyncio
from abc import ABC, abstractmethod
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager

from tests.support.processes import until

PACE = {"seconds_per_line": 0.02}  # Fast, but with backlogs and packed lines for faults to hit.


async def eventually(condition):
    """Only the run's own time limit ends it. Many wait at once, so each looks seldom."""
    return await until(condition, seconds=None, every=0.1)


class Kind(AsyncExitStack, ABC):
    """Each of `faults` names a method, which returns once that fault has passed."""

    name: str
    faults: tuple[str, ...]
    in_room: tuple[str, ...] = ()
    seated: tuple[str, ...]
    loses_messages = False  # Those typed while the bot is away.
    shows_own_posts = False

    def __init__(self, folder):
        super().__init__()
        self.folder = folder / self.name
        self.bot = None
        self.link = None  # The proxy between the bot and this kind.
        self.away = False  # Its people cannot send just now.

    @property
    def people(self):
        return self.in_room + self.seated

    @abstractmethod
    async def start(self):
        """Its server, its link and its people. The bot is not running yet."""

    @abstractmethod
    def configure(self, settings):
        """Add itself to the bot's configuration."""

    @abstractmethod
    async def take_seats(self, invitation): ...

    @abstractmethod
    def is_served(self):
        """Whether a fault would find the bot there. Otherwise it would test nothing."""

    @abstractmethod
    def say(self, person, text, privately): ...

    @abstractmethod
    def heard(self, person, privately):
        """All that the bot has said to them, or to their room."""

    async def said_without_bot(self):
        """What was said in the room while the bot was no member, and is not for it to read."""
        return []


class Network(Kind):
    """One person is in its room, and another has a seat in a private chat."""

    room: str
    bot_address: str

    def __init__(self, folder):
        super().__init__(folder)
        self.clients = defaultdict(list)  # A person may have a new one after a restart.

    @abstractmethod
    def network(self):
        """Its section of the bot's configuration."""

    def configure(self, settings):
        settings["networks"][self.name] = self.network() | PACE
        settings["tables"]["salt"].append(f"{self.name}/{self.room}")

    def client(self, person):
        return self.clients[person][-1]

    @property
    def moderator(self):
        return self.client(self.in_room[0])

    async def take_seats(self, invitation):
        for person in self.seated:
            self.say(person, f"!join {invitation.rpartition('/')[2]}", privately=True)
            await eventually(lambda person=person: self.heard(person, privately=True))

    def is_served(self):
        return self.bot.child.poll() is None and self.bot.in_room(self.room)

    def say(self, person, text, privately):
        self.client(person).say(self.bot_address if privately else self.room, text)

    def heard(self, person, privately):
        return [text for client in self.clients[person] for text in client.texts(privately)]

    async def cut(self):
        async with self.until_rejoined():
            self.link.cut()

    async def silence(self):
        async with self.until_rejoined():
            self.link.silence()
        self.link.cut_silent()

    async def restart(self):
        """The bot is kept out until the people are back, so that nothing need be excused for having
        been said to an empty room. What they sent before has been acknowledged."""
        async with self.until_rejoined():
            self.away = True
            await asyncio.gather(*(self.client(person).sync() for person in self.people))
            await self.server.stop()
            self.link.shut()
            await self.server.start()
            await self.reconnect()
            self.away = False
            self.link.reopen()

    async def reconnect(self):
        """Bring the people back after a restart, if their clients do not see to that."""

    @asynccontextmanager
    async def until_rejoined(self):
        def joins():
            return self.bot.output.count(f"{self.room}: joined")

        before = joins()
        yield
        await eventually(lambda: joins() > before)
