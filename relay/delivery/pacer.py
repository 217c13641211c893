"""One connection's allowance of lines, shared out in turn."""

import asyncio
import math
import time
from itertools import count

LINGER_SECONDS = 0.25
SPARE_SHARE = 0.8  # With less than this much of the burst left, results share lines.


class Pacer:
    def __init__(self, burst: int, seconds_per_line: float) -> None:
        self.seconds_per_line = seconds_per_line
        self.linger = min(LINGER_SECONDS, seconds_per_line)
        self._burst = burst
        self._full_at = 0.0
        self._waiting: dict[str | None, asyncio.Future[None]] = {}
        self._last_turn: dict[str | None, int] = {}
        self._turns = count(1)
        self._timer: asyncio.TimerHandle | None = None

    @property
    def allowance(self) -> float:
        """How many lines could go now."""
        if not self.seconds_per_line:
            return math.inf
        return self._burst - max(0, self._full_at - time.monotonic()) / self.seconds_per_line

    @property
    def strained(self) -> bool:
        return self.allowance < self._burst * SPARE_SHARE

    def take(self, room: str | None) -> bool:
        """Take a line if that needs no waiting. None stands for all private chats."""
        if self._waiting or self.allowance < 1:
            return False
        self._spend(room)
        return True

    async def turn(self, room: str | None) -> None:
        """Wait for a line. Whoever was served longest ago goes first."""
        if self.take(room):
            return
        granted = self._waiting[room] = asyncio.get_running_loop().create_future()
        if self._timer is None:
            self._grant()
        await granted

    def _spend(self, room: str | None) -> None:
        self._full_at = max(self._full_at, time.monotonic()) + self.seconds_per_line
        self._last_turn[room] = next(self._turns)

    def _grant(self) -> None:
        self._timer = None
        while self._waiting and self.allowance >= 1:
            room = min(self._waiting, key=lambda waiter: self._last_turn.get(waiter, 0))
            if not (granted := self._waiting.pop(room)).cancelled():
                self._spend(room)
                granted.set_result(None)
        if self._waiting:
            delay = (1 - self.allowance) * self.seconds_per_line
            self._timer = asyncio.get_running_loop().call_later(delay, self._grant)
