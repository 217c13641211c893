"""Making pages away from the chat: on a thread and a connection of their own."""

import asyncio
from collections.abc import Callable, Mapping
from concurrent.futures import Future, ThreadPoolExecutor
from pathlib import Path
from typing import Self, TypeVar

from relay.game.catalogue import Catalogue
from relay.web.pages import Page, PageRequest
from storage.reading import read_only

T = TypeVar("T")

MOST_WAITING = 64


class Busy(Exception):
    """So many readers are waiting that this one is turned away."""


class RenderPool:
    def __init__(self, database: Path, catalogue: Catalogue) -> None:
        self.db = read_only(database)
        self._catalogue = catalogue
        # More threads would make pages no faster, and would take more of the chat's time.
        self._thread = ThreadPoolExecutor(1, "pages")
        self._waiting = 0

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *_: object) -> None:
        await asyncio.to_thread(self._thread.shutdown, cancel_futures=True)
        self.db.close()

    async def render(self, page: Page, asked: Mapping[str, str]) -> str:
        return await self.read(lambda: page(PageRequest(self.db, self._catalogue, asked)))

    async def read(self, work: Callable[[], T], unlimited: bool = False) -> T:
        """An unlimited read is never turned away, so something else must bound their number."""
        if not unlimited and self._waiting >= MOST_WAITING:
            raise Busy
        self._waiting += not unlimited
        try:
            return await asyncio.wrap_future(self.submit(work))
        finally:
            self._waiting -= not unlimited

    def submit(self, work: Callable[[], T]) -> Future[T]:
        return self._thread.submit(self._at_one_moment, work)

    def _at_one_moment(self, work: Callable[[], T]) -> T:
        with self.db.transaction(writing=False):
            return work()
