"""Making pages away from the chat: on a thread and a connection of their own.

Each read is for an asker, such as a player or a published game. An asker has one read on the thread
at a time, and the rest wait behind that one, so askers take turns however much one of them wants.
"""

import asyncio
from collections.abc import Callable, Hashable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Self, TypeVar
from weakref import WeakValueDictionary

from relay.game.catalogue import Catalogue
from relay.web.pages import Page, PageRequest
from storage.database import Database

T = TypeVar("T")

MOST_WAITING = 32  # The most reads that one asker may have waiting.
# Waiting pages are limited in all, since each holds a connection that a seat may need.
MOST_PAGES_WAITING = 128


class Busy(Exception):
    """So many readers are waiting that this one is turned away."""


@dataclass
class _Share:
    """One asker's turn on the thread, and how many of their reads are waiting or running."""

    turn: asyncio.Lock = field(default_factory=asyncio.Lock)
    waiting: int = 0


class RenderPool:
    def __init__(self, db: Database, catalogue: Catalogue) -> None:
        """Take over a read-only connection, which is closed with the pool."""
        self.db = db
        self._catalogue = catalogue
        # More threads would make pages no faster, and would take more of the chat's time.
        self._thread = ThreadPoolExecutor(1, "pages")
        self._shares = WeakValueDictionary[Hashable, _Share]()  # Each lasts while it has a read.
        self._pages = asyncio.Semaphore(MOST_PAGES_WAITING)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)
        self.db.close()

    async def render(self, page: Page, asked: Mapping[str, str]) -> str:
        """Return a page's HTML, or raise `Busy`. The asker is the game or roll in its address."""
        if self._pages.locked():
            raise Busy
        request = PageRequest(self.db, self._catalogue, asked)
        async with self._pages:
            return await self.read(lambda: page(request), asked.get("game") or asked.get("roll"))

    async def read(self, work: Callable[[], T], asker: Hashable, never_busy: bool = False) -> T:
        """Run `work` on the thread in the asker's turn, or raise `Busy` if they have too many
        waiting. With `never_busy` it is not turned away, so the caller must bound such reads."""
        share = self._shares.setdefault(asker, _Share())
        if not never_busy and share.waiting >= MOST_WAITING:
            raise Busy
        share.waiting += not never_busy
        try:
            async with share.turn:
                return await asyncio.wrap_future(self.submit(work))
        finally:
            share.waiting -= not never_busy

    def submit(self, work: Callable[[], T]) -> Future[T]:
        """Queue `work` on the thread at once, without waiting for any asker's turn."""
        return self._thread.submit(self._in_one_transaction, work)

    def _in_one_transaction(self, work: Callable[[], T]) -> T:
        with self.db.transaction(writing=False):
            return work()
