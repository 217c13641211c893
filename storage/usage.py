"""What a connection has been asked to do, counted so that the same job always costs the same.

A unit of work is about a microsecond of CPU, with what Python does around each statement and with
each row. Bytes are those of the rows that are written, with an allowance for the file's layout.
"""

import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from math import inf

STATEMENT_WORK = 15
ROW_WORK = 5
KEPT_WORK = 5  # For a look-up that memory may answer, whether or not it does.
CHARACTERS_IN_A_UNIT = 40  # Of a row that is read or written.
STEPS_COUNTED_TOGETHER = 1000  # Of SQLite's virtual machine.
STEPS_WORK = 40
DIE_WORK = 15

ROW_BYTES = 100  # Its numbers, and its part of the indexes.
LONG_ROW_BYTES = 900  # SQLite puts the rest of such a row on pages of its own.
PAGE_BYTES = 4096


class OverBudget(Exception):
    """More has been asked for than was allowed."""


class Usage:
    """Running totals of a connection's work, bytes written and dice, with optional limits."""

    def __init__(self, driver: sqlite3.Connection) -> None:
        self.work = self.written = self.dice = 0
        self.most_work: float = inf
        self.most_written: float = inf
        self.most_dice: float = inf
        driver.row_factory = self._read
        # It only counts: to interrupt a statement would end the whole transaction.
        driver.set_progress_handler(self._stepped, STEPS_COUNTED_TOGETHER)

    def charge(self, work: int) -> None:
        """Add some work, and raise `OverBudget` if a limit has been passed."""
        self.work += work
        if self.work > self.most_work or self.written > self.most_written:
            raise OverBudget

    def charge_die(self) -> None:
        """Charge for a die that is about to be drawn."""
        if self.dice >= self.most_dice:
            raise OverBudget
        self.dice += 1
        self.charge(DIE_WORK)

    def exempt(self) -> AbstractContextManager[None]:
        """Return a context whose work is left out of the totals and the limits.

        It is for work that no message should pay for, such as erasing a long record.
        """
        return _Exemption(self)

    def charge_row(self, values: Iterable[object]) -> None:
        """Charge for a row that is about to be written."""
        size = ROW_BYTES + size_of("".join([value for value in values if type(value) is str]))
        self.written += size if size < LONG_ROW_BYTES else size + PAGE_BYTES
        self.charge(size // CHARACTERS_IN_A_UNIT)

    def _read(self, _: sqlite3.Cursor, row: tuple[object, ...]) -> tuple[object, ...]:
        """Charge for a row that has been read, and return it as it is. This is the row factory."""
        length = 0
        for value in row:
            if type(value) is str:
                length += len(value)
        self.charge(ROW_WORK + length // CHARACTERS_IN_A_UNIT)
        return row

    def _stepped(self) -> None:
        self.work += STEPS_WORK


class _Exemption:
    def __init__(self, usage: Usage) -> None:
        self._usage = usage

    def __enter__(self) -> None:
        usage = self._usage
        self._before = usage.work, usage.written, usage.most_work, usage.most_written
        usage.most_work = usage.most_written = inf

    def __exit__(self, *_: object) -> None:
        usage = self._usage
        usage.work, usage.written, usage.most_work, usage.most_written = self._before


def size_of(text: str) -> int:
    """Return the text's length in bytes of UTF-8."""
    return len(text) if text.isascii() else len(text.encode(errors="replace"))
