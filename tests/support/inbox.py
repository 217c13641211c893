"""Things heard, and a way to wait for the next one."""

import asyncio
from time import monotonic

from tests.support.processes import PATIENCE


class Inbox:
    def __init__(self):
        self.all = []
        self._times = []
        self._read = 0
        self._grew = asyncio.Event()

    def add(self, item):
        self.all.append(item)
        self._times.append(monotonic())
        self._grew.set()

    def timed(self):
        """Everything, each after the monotonic time at which it came."""
        return zip(self._times, self.all, strict=True)

    def skip(self):
        """Count everything heard so far as read."""
        self._read = len(self.all)

    async def next(self, wanted=lambda _: True, seconds=PATIENCE):
        """The first unread item that is wanted. It and all before it then count as read."""
        start = self._read
        try:
            async with asyncio.timeout(seconds):
                while True:
                    while self._read < len(self.all):
                        self._read += 1
                        if wanted(item := self.all[self._read - 1]):
                            return item
                    self._grew.clear()
                    await self._grew.wait()
        except TimeoutError:
            raise AssertionError(f"it never came; heard {self.all[start:][-30:]}") from None
