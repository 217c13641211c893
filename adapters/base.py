"""What every network adapter does."""

import re
from abc import ABC, abstractmethod
from asyncio import Future, get_running_loop
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import ClassVar

from adapters.events import Event


@dataclass(frozen=True, slots=True)
class Link:
    """An adapter's part in the service."""

    network: str  # Goes into every event, and into proofs that hold on one network only.
    rooms: tuple[str, ...]  # As `Settings.room_name` spells them.
    bookmarks: Mapping[str, str]  # The last `Bookmark` cursor saved for each room.
    report: Callable[[Event], None]  # Only queues, so it is safe in any handler.
    trial: bool = False  # Only to see if it works: take no message that is meant for the bot.


@dataclass(frozen=True, slots=True)
class Outgoing:
    to: str  # A room, or an address that `find` has just returned.
    text: str  # Within `budget`.
    private: bool = False


class Adapter(ABC):
    """One connection. It never paces or repeats what it is given: delivery does that."""

    multiline: ClassVar[bool]  # Whether one message may hold line breaks.

    @abstractmethod
    async def run(self) -> None:
        """Stay connected and in the rooms until cancelled, then say goodbye."""

    @property
    @abstractmethod
    def connected(self) -> bool:
        """Whether the bot is logged in now."""

    @abstractmethod
    def in_room(self, room: str) -> bool:
        """Whether the bot is in the room now. A `Roster` follows each change."""

    @abstractmethod
    def budget(self, to: str) -> int:
        """How many bytes of UTF-8 one message to this room or address can carry."""

    @abstractmethod
    async def find(self, proof: str, last_address: str) -> str | None:
        """An address that is online and holds the proof right now, `last_address` if it does."""

    @abstractmethod
    def send(self, message: Outgoing) -> Future[bool]:
        """Send at once. The receipt is True when the server has it, False if it may be lost."""


def settled(taken: bool) -> Future[bool]:
    """A receipt that needs no waiting for."""
    receipt = get_running_loop().create_future()
    receipt.set_result(taken)
    return receipt


def wildcards(pattern: str, flags: int = 0) -> re.Pattern[str]:
    """With * and ? alone. Not fnmatch, for which the brackets in a nick are a set."""
    return re.compile(re.escape(pattern).replace(r"\*", ".*").replace(r"\?", "."), flags)


def retry_delays() -> Iterator[float]:
    """Seconds to wait before each new attempt: quick at first, then polite, for ever."""
    yield from repeat(1, 12)
    yield from (2, 4, 8, 15)
    yield from repeat(30)
