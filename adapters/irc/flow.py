"""Flow control, which keeps the bot from getting so far ahead that the server hangs up.

Servers slow a fast client by leaving its lines unread, and drop it when too much has piled up:
1,024 bytes on ircu, 2,560 on ircd-hybrid, 20 lines on Solanum. They read in order, so an echo or a
PONG shows that everything before it has been read. A line that would pass the limits waits here for
such a sign.
"""

import asyncio
from collections import deque
from collections.abc import Callable
from typing import NamedTuple

from adapters.base import Window
from adapters.token_bucket import TokenBucket

MOST_BYTES = 900  # Leaves room for PINGs and PONGs, which never wait.
MOST_LINES = 8
# The pause between lines after each successive disconnection for flooding. The last repeats.
SECONDS_AFTER_A_FLOOD = (0.5, 1.0, 2.0, 4.0, 8.0)


class Mark(NamedTuple):
    """A position in the bot's output, as the lines and bytes written up to it."""

    lines: int = 0
    size: int = 0


class Limits:
    """The limits on sending.

    They outlive a connection, or what flooded one would flood the next.
    """

    def __init__(self, seconds_per_line: float) -> None:
        self.apply = seconds_per_line > 0  # Whether the limits are in force.
        self.size = MOST_BYTES
        self.pace = TokenBucket(1, 0)
        self._configured = seconds_per_line
        self.window = self._window()

    def _window(self) -> Window:
        """Return the window for delivery, which is only just wider than the limits.

        Lines then wait in delivery and not here, so that a roll's result can overtake them.
        """
        if not self.apply:
            return Window()
        return Window(self.size + 100, overhead=60, bytes_per_second=10)

    def slow_down(self) -> None:
        """Tighten the limits, after the server has dropped the bot for flooding."""
        now = max(self.pace.seconds_per_line, self._configured / 2)
        slower = next((s for s in SECONDS_AFTER_A_FLOOD if s > now), SECONDS_AFTER_A_FLOOD[-1])
        self.apply, self.size, self.pace = True, MOST_BYTES // 2, TokenBucket(2, slower)
        self.window = self._window()


class Flow:
    def __init__(self, limits: Limits) -> None:
        self.written = self._read = Mark()
        self.blocked = asyncio.Event()  # Set when the next line must wait to hear from the server.
        self._limits = limits
        self._limited = False
        self._waiting: deque[tuple[int, Callable[[], object]]] = deque()
        self._timer: asyncio.TimerHandle | None = None

    @property
    def seconds_to_read(self) -> float:
        """How long the slowest server, ircu, would take to read what is still unread."""
        lines, size = self._unread
        return 2 * lines + size / 120 if self._limited else 0

    def start(self) -> None:
        """Start applying the limits. Call this at the welcome: until then no PING is answered."""
        self._read, self._limited = self.written, self._limits.apply

    def when_free(self, size: int, write: Callable[[], object]) -> None:
        """Call `write` in its turn, once `size` more bytes fit within the limits."""
        self._waiting.append((size, write))
        if len(self._waiting) == 1:
            self._release()

    def count(self, data: bytes) -> Mark:
        """Record data as written, and return the mark at its end."""
        lines = data.count(b"\n")
        self._limits.pace.spend(lines)
        self.written = Mark(self.written.lines + lines, self.written.size + len(data))
        return self.written

    def confirm(self, mark: Mark) -> None:
        """Record that the server has read up to a mark, and release the lines that now fit."""
        self._read = max(self._read, mark)
        self._release()

    def close(self) -> None:
        """Release every waiting write, so that each finds that the connection has ended."""
        self._limited = False
        self._release()

    @property
    def _unread(self) -> tuple[int, int]:
        return self.written.lines - self._read.lines, self.written.size - self._read.size

    def _release(self) -> None:
        """Make the waiting writes, in order, until one must wait for the server or the pace."""
        if self._timer:
            self._timer.cancel()
        while self._waiting:
            size, write = self._waiting[0]
            if self._limited and size:
                lines, unread = self._unread
                if lines >= MOST_LINES or (unread and unread + size > self._limits.size):
                    self.blocked.set()
                    return
                if wait := self._limits.pace.seconds_until(1):
                    self._timer = asyncio.get_running_loop().call_later(wait, self._release)
                    return
            self._waiting.popleft()
            write()
