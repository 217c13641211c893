"""The pace of the adapter's own questions to the server."""

import asyncio
from time import monotonic

CHORE_PATIENCE = 5  # In lines.


class Allowance:
    """As large as the one that delivery has for messages, and apart from it.

    No result waits behind a question, and with the default pacing the two together stay within
    a burst of ten and one line a second, which is where InspIRCd starts to hold a client back.
    """

    def __init__(self, burst: int, seconds_per_line: float) -> None:
        self.seconds_per_line = seconds_per_line
        self._burst = burst
        self._full_at = 0.0
        self._chores = asyncio.Lock()

    def spend(self, lines: int) -> None:
        """Count something that cannot wait. Servers charge some commands as several lines."""
        self._full_at = max(self._full_at, monotonic()) + lines * self.seconds_per_line

    async def take(self, lines: int = 1) -> None:
        """Wait for the next turn, ahead of all chores."""
        wait = self._affordable_at(lines) - monotonic()
        self.spend(lines)
        await asyncio.sleep(wait)

    async def take_spare(self, lines: int = 1) -> None:
        """Wait for a turn that nobody else wants, though not for ever."""
        async with self._chores:
            deadline = monotonic() + CHORE_PATIENCE * self.seconds_per_line
            while (wait := min(self._affordable_at(lines), deadline) - monotonic()) > 0:
                await asyncio.sleep(wait)
            await self.take(lines)

    def _affordable_at(self, lines: int) -> float:
        return self._full_at - max(self._burst - lines, 0) * self.seconds_per_line
