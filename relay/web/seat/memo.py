"""The parts of one stream's state, each kept until something that it read is written.

Nothing lists what a part depends on: the connection notes each read (`storage/tracking.py`), and so
do the clock and the rooms' presence below. A memo is one viewer's, so it can show nobody else's.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Self, TypeVar, TypeVarTuple

from adapters.events import Person, Roster
from relay.people.presence import Place, Presence
from relay.web.seat.viewer import Viewer
from storage.database import Database
from storage.following import Follower
from storage.tracking import Path, Reads, marks_of_reads

T = TypeVar("T")
Arguments = TypeVarTuple("Arguments")


@dataclass(slots=True)
class _KeptPart:
    """A value, with what was read for it and for the parts inside it."""

    value: Any
    marks: set[Path]
    checks: dict[Hashable, Callable[[], bool]]
    inner: dict[Hashable, "_KeptPart"]


class Parts:
    """Calls the functions that make the parts of a viewer's state.

    A function may use only its arguments, which must be hashable, and what it reads through the
    viewer that it is given. Nobody may change what it returns.
    """

    def __init__(self, viewer: Viewer) -> None:
        self._viewer = viewer

    def __call__(self, make: Callable[[Viewer, *Arguments], T], *arguments: *Arguments) -> T:
        return make(self._viewer, *arguments)


class Memo(Parts):
    """Gives what each function returned last time, if that still holds."""

    def __init__(self) -> None:
        self._basis: object = None
        self._position = 0
        self._written: set[Path] = set()
        self._old: dict[
            Hashable, _KeptPart
        ] = {}  # Last time's, within the part that is being made.
        self._new: dict[Hashable, _KeptPart] = {}

    @contextmanager
    def of(self, viewer: Viewer) -> Iterator[Self]:
        """Answer for this viewer during the block. Parts that it does not ask for are dropped."""
        db, basis = viewer.world.db, viewer.basis
        assert isinstance(db, Follower)
        self._old, self._new = self._new if basis == self._basis else {}, {}
        self._written = db.written_since(self._position) if self._old else set()
        self._viewer, self._basis, self._position = viewer, basis, db.position
        yield self
        del self._viewer
        self._old, self._written = {}, set()

    def __call__(self, make: Callable[[Viewer, *Arguments], T], *arguments: *Arguments) -> T:
        part = self._old.get(key := (make, arguments))
        if not (part and self._holds(part)):
            # A copy, since what a viewer has cached would not be noted as read.
            viewer = self._viewer.at(self._viewer.scene)
            part = self._made(lambda: make(viewer, *arguments), part)
        self._new[key] = part
        value: T = part.value
        return value

    def _holds(self, part: _KeptPart) -> bool:
        if not part.marks.isdisjoint(self._written):
            return False
        return not part.checks or all(check() for check in part.checks.values())

    def _made(self, make: Callable[[], object], old: _KeptPart | None) -> _KeptPart:
        outer, reads = (self._old, self._new), Reads()
        self._old, self._new = old.inner if old else {}, {}
        with self._viewer.world.db.noting(reads):
            part = _KeptPart(make(), marks_of_reads(reads.paths), reads.checks, self._new)
        self._old, self._new = outer
        for each in part.inner.values():
            part.marks |= each.marks
            part.checks |= each.checks
        return part


def noted_clock(db: Database, clock: Callable[[], float]) -> Callable[[], float]:
    """Return the clock, made so that a part that reads it holds only until the next minute."""

    def now() -> float:
        time = clock()
        if db.reads:
            db.reads.checks[now] = lambda: clock() // 60 == time // 60
        return time

    return now


class NotedPresence(Presence):
    """Presence, made so that a part that looks at a room holds only until its next roster."""

    def __init__(self, db: Database) -> None:
        super().__init__()
        self._db = db
        self._rosters: dict[Place, int] = {}

    def update(self, roster: Roster) -> tuple[list[Person], list[Person]]:
        place = roster.network, roster.room
        self._rosters[place] = self._rosters.get(place, 0) + 1
        return super().update(roster)

    def people(self, place: Place) -> list[Person] | None:
        return super().people(self._noted(place))

    def holding(self, places: Iterable[Place], key: str) -> Iterator[tuple[str, Person]]:
        return super().holding(map(self._noted, places), key)

    def _noted(self, place: Place) -> Place:
        if reads := self._db.reads:
            count = self._rosters.get(place)
            reads.checks[place] = lambda: self._rosters.get(place) == count
        return place
