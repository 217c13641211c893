"""What a run needs of each kind of room and seat, and what the chat networks have in common."""

import asyncio
from abc import ABC, abstractmethod
from collections import defaultdict
from contextlib import AsyncExitStack, asynccontextmanager

from benchmarks.faults.places import CHAT, INVITED, ROOM, SEAT, Place
from tests.support.processes import until

PACE = {"seconds_per_line": 0.02}  # Fast, but with backlogs and packed lines for faults to hit.


async def eventually(condition):
    """Only the run's own time limit ends it. Many wait at once, so each looks seldom."""
    return await until(condition, seconds=None, every=0.1)


class Screen(dict):
    """What a client shows, by id. `gone` has what has been removed from it."""

    def __init__(self):
        super().__init__()
        self.gone = []

    def pop(self, id, default=None):
        if id in self:
            self.gone.append(self[id])
        return super().pop(id, default)


class Kind(AsyncExitStack, ABC):
    """Each of `faults` names a method, which returns once that fault has passed."""

    name: str
    faults: tuple[str, ...]
    seated: tuple[str, ...]
    shows_own_posts = False

    def __init__(self, folder):
        super().__init__()
        self.folder = folder / self.name
        self.bot = None
        self.link = None  # The proxy between the bot and this kind.
        self.away = False  # Its people cannot send just now.
        self.places = [Place(self.name, person, SEAT) for person in self.seated]

    @property
    def people(self):
        return list(dict.fromkeys(place.person for place in self.places))

    def place(self, person, sorts=(ROOM, SEAT)):
        """Return the person's place of the first of these sorts that they have."""
        theirs = {each.sort: each for each in self.places if each.person == person}
        return next(theirs[sort] for sort in sorts if sort in theirs)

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
    def say(self, place, text):
        """Return what the sender's client knows the message by."""

    def begin_play(self):
        """The games are open, and nobody waits on each answer any more."""

    def can_change(self, place, handle, word):
        """Whether the author of a post could edit or remove it just now."""
        return True

    @abstractmethod
    def edit(self, place, handle, text): ...

    @abstractmethod
    def remove(self, place, handle, word): ...

    @abstractmethod
    def heard(self, place):
        """All that the bot has said there."""

    @abstractmethod
    def shown(self, place):
        """What is on the screen there, once edits and removals have been applied."""

    @abstractmethod
    def gone(self, place):
        """What has been removed from the screen there."""

    def absences(self, place, faults):
        """When the bot was away from a place that does not keep everything for it."""
        return []

    async def said_without_bot(self):
        """What was said in the room while the bot was no member, and is not for it to read."""
        return []

    def seen_by_server(self):
        """What the server has handled for its encrypted chats, as it saw it."""
        return []


class Network(Kind):
    """One person runs its listed room, another its invited room, and the rest have seats."""

    moderator: str
    inviter: str
    room: str
    invited_room: str
    bot_address: str

    def __init__(self, folder):
        super().__init__(folder)
        self.clients = defaultdict(list)  # A person may have a new one after a restart.
        for sort in (ROOM, CHAT):
            self.places.append(Place(self.name, self.moderator, sort))
            self.places.append(Place(self.name, self.inviter, sort, INVITED))

    @abstractmethod
    def network(self):
        """Its section of the bot's configuration."""

    @abstractmethod
    async def invite_bot(self): ...

    def configure(self, settings):
        settings["networks"][self.name] = self.network() | PACE | {"invitations": "operators"}
        settings["tables"]["salt"].append(f"{self.name}/{self.room}")

    def add_client(self, person, client):
        client.screen = Screen()
        self.clients[person].append(client)

    def client(self, person):
        return self.clients[person][-1]

    def room_of(self, place):
        """None for a private chat."""
        room = self.invited_room if place.table == INVITED else self.room
        return room if place.sort == ROOM else None

    def address(self, place):
        return self.room_of(place) or self.bot_address

    async def take_seats(self, invitation):
        for seat in map(self.place, self.seated):
            self.say(seat, f"!join {invitation.rpartition('/')[2]}")
            await eventually(lambda seat=seat: self.heard(seat))

    def is_served(self):
        return self.bot.child.poll() is None and self.bot.in_room(self.room)

    def say(self, place, text):
        return self.client(place.person).say(self.address(place), text)

    def heard(self, place):
        return self._texts(place, lambda client: client.heard.all)

    def shown(self, place):
        return self._texts(place, lambda client: client.screen.values())

    def gone(self, place):
        return self._texts(place, lambda client: client.screen.gone)

    def _texts(self, place, messages_of):
        room, clients = self.room_of(place), self.clients[place.person]
        return [m.text for client in clients for m in messages_of(client) if m.room == room]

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
