"""What a commit wrote and what a computation read, to tell whether its result still holds.

Both are paths: a table's name, and then as many values of its primary key as are known. A write
outdates a read if either path starts with the other, so the empty path outdates everything.
`Database` notes every statement, by whole tables unless it knows better, so no caller has to.
"""

from collections import deque
from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import takewhile
from threading import Lock

Path = tuple[Hashable, ...]

EVERYTHING: Path = ()
COMMITS_KEPT = 1000


@dataclass(slots=True)
class Reads:
    """What a computation has read. A check says whether some value that it used is unchanged."""

    paths: set[Path] = field(default_factory=set)
    checks: dict[Hashable, Callable[[], bool]] = field(default_factory=dict)


def marks_of_reads(paths: Iterable[Path]) -> set[Path]:
    """Return a set that meets `marks_of_writes` only if one of those outdates one of these."""
    marks = set(paths)
    return marks | {(*path[:end], ...) for path in marks for end in range(len(path))}


def marks_of_writes(paths: Iterable[Path]) -> set[Path]:
    return {mark for p in paths for mark in ((*p, ...), *(p[:end] for end in range(len(p) + 1)))}


class WriteJournal:
    """The paths that one connection's latest commits wrote, for readers on other threads."""

    def __init__(self) -> None:
        self.ended = 0  # The number of the last commit that is over. They count from 1.
        self._commits = deque[tuple[int, set[Path]]](maxlen=COMMITS_KEPT)
        self._lock = Lock()

    @contextmanager
    def committing(self, written: set[Path]) -> Iterator[None]:
        """List a commit before the block makes it, so that no reader sees one that is unlisted."""
        with self._lock:
            self._commits.append((self.ended + 1, written))
        try:
            yield
        finally:
            self.ended += 1

    def since(self, number: int) -> set[Path]:
        """Return all that was written after a commit, with any commit that is under way."""
        with self._lock:
            if self._commits and self._commits[0][0] > number + 1:
                return {EVERYTHING}
            later = takewhile(lambda commit: commit[0] > number, reversed(self._commits))
            return set[Path]().union(*(written for _, written in later))
