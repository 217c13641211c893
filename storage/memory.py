"""The games in play, kept in memory so that a message reads almost nothing from the file.

Two sorts of value are kept. A game's things are read a whole kind at a time, and `storage.state`
writes each change to both the file and the memory. The results of functions marked `@kept`, which
find a game and its people, are dropped whenever their table is written.

Everything is dropped when a write is rolled back, and when another connection has committed. So
memory never holds what the file does not, and no writer has to remember it.
"""

from collections import defaultdict
from collections.abc import Hashable
from typing import Any

from storage.tracking import EVERYTHING, Path

LONGEST_JSON = 2_000_000  # Characters in all things. Past that, other games' are dropped.
MOST_RESULTS = 2_000  # For each table. Past that, its results are all dropped.
_LEAST_SIZE = 200  # So that kinds with no things are bounded too.

# Deleting one of their rows deletes or changes rows of other tables.
_PARENT_TABLES = ("games", "players", "holds")


class Things:
    """All of one game's things of one kind."""

    def __init__(self, stored: dict[str, str]) -> None:
        self.stored = stored  # As JSON, by key.
        self.size = _LEAST_SIZE + sum(map(len, stored.values()))
        self.summaries: dict[Hashable, Any] = {}  # Worked out from them all.


class Memory:
    def __init__(self) -> None:
        self.things: dict[tuple[int, str], Things] = {}  # By game and kind.
        self.results: dict[str, dict[Hashable, Any]] = defaultdict(dict)  # By table.
        self.written: set[Path] | None = None  # Since the last commit, if there is a journal.
        self._size = 0

    def clear(self) -> None:
        """Drop everything, after a write that may have changed anything."""
        if self.written is not None:
            self.written.add(EVERYTHING)
        self.forget()

    def forget(self) -> None:
        """Drop everything, though nothing has been written that was not noted."""
        self.things.clear()
        self.results.clear()
        self._size = 0

    def note_write(self, table: str, path: Path | None = None) -> None:
        """Drop the results that a write to this table may have outdated. With no path, it may have
        changed any row."""
        if self.written is not None:
            self.written.add((table,) if path is None else path)
        if table in _PARENT_TABLES:
            self.results.clear()
        else:
            self.results.pop(table, None)

    def keep_things(self, game_id: int, kind: str, things: Things) -> None:
        self._grow(game_id, things.size)
        self.things[game_id, kind] = things

    def write_thing(self, game_id: int, kind: str, key: str, value: str | None) -> None:
        """Follow a write to the file. None removes the thing."""
        if (things := self.things.get((game_id, kind))) is None:
            return
        growth = len(value or "") - len(things.stored.get(key, ""))
        if value is None:
            things.stored.pop(key, None)
        else:
            things.stored[key] = value
        things.size += growth
        things.summaries.clear()
        self._grow(game_id, growth)

    def keep_result(self, table: str, key: Hashable, result: object) -> None:
        if len(results := self.results[table]) >= MOST_RESULTS:
            results.clear()
        results[key] = result

    def _grow(self, game_id: int, size: int) -> None:
        """Make room by dropping other games' things, those read longest ago first.

        The game in hand is kept whole, or its kinds would push each other out within one message.
        """
        self._size += size
        while self._size > LONGEST_JSON and (
            oldest := next((key for key in self.things if key[0] != game_id), None)
        ):
            self._size -= self.things.pop(oldest).size
