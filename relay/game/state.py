"""A game's state, as frozen values stored by kind and key.

Every change passes through here. The next entry of the record takes the changes made since the
last, each cut down to the smallest piece that differs, and so one `!undo` serves every command.
"""

import json
from collections.abc import Callable, Collection, Hashable, Iterator, Set
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from storage import state
from storage.database import Database

THING_WORK = 6  # What reading one thing costs a budget.

T = TypeVar("T")
Summary = TypeVar("Summary")
Path = tuple[str, ...]  # The keys that lead to one piece of a value. Empty for all of it.
Parts = Callable[[Path], Set[Hashable]]


class Kind(Generic[T]):
    """One sort of thing, and the frozen type of its values.

    `public` says that the table may be told of a change to one. With `parts`, a value is undone
    piece by piece: two changes stand in each other's way only if they have a part in common.
    """

    def __init__(
        self,
        name: str,
        of: type[T],
        *,
        public: bool = False,
        parts: Parts | None = None,
        default: T | None = None,
    ) -> None:
        self.name = name
        self.public = public
        self.parts = parts
        self.default = default  # The value of a thing that is not stored.
        self._type = of

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self._type)

    def load(self, stored: str) -> T:
        value: T = _load(self._adapter, stored)
        return value

    def dump(self, value: T) -> str:
        return self._adapter.dump_json(value).decode()

    def as_json(self, value: T) -> Any:
        return self._adapter.dump_python(value, mode="json")


@lru_cache(maxsize=2048)
def _load(adapter: TypeAdapter[Any], stored: str) -> Any:
    return adapter.validate_json(stored)


@dataclass(frozen=True)
class Edit:
    """A change to one thing that no entry has recorded yet. None means no such thing."""

    kind: Kind[Any]
    key: str
    before: Any
    after: Any

    @cached_property
    def pieces(self) -> list[tuple[Path, str | None, str | None]]:
        """The path of each piece that differs, with its JSON before and after."""
        kind, sides = self.kind, (self.before, self.after)
        if kind.parts and None not in sides:
            differences = _differences(*map(kind.as_json, sides))
            return [(path, stored_json(old), stored_json(new)) for path, old, new in differences]
        before, after = (None if side is None else kind.dump(side) for side in sides)
        return [] if before == after else [((), before, after)]


class GameState:
    """One game's things, with the changes to them that await the next entry."""

    def __init__(self, db: Database, game_id: int) -> None:
        self._db = db
        self._game_id = game_id
        self.unrecorded: dict[tuple[str, str], Edit] = {}
        self.changed = False  # Whether the game's row or its recorded state has changed through it.

    def get(self, kind: Kind[T], key: object = "") -> T | None:
        """Return one thing, or its kind's default if there is none."""
        self._db.usage.charge(THING_WORK)
        key = str(key)
        stored = state.of_kind(self._db, self._game_id, kind.name, key).stored.get(key)
        return kind.default if stored is None else kind.load(stored)

    def all(self, kind: Kind[T]) -> list[T]:
        """Return every thing of a kind, in the order of their keys."""
        stored = state.of_kind(self._db, self._game_id, kind.name).stored
        self._db.usage.charge(THING_WORK * len(stored))
        return [kind.load(stored[key]) for key in sorted(stored)]

    def keys(self, kind: Kind[T]) -> Collection[str]:
        return state.of_kind(self._db, self._game_id, kind.name).stored.keys()

    def count(self, kind: Kind[T]) -> int:
        return len(state.of_kind(self._db, self._game_id, kind.name).stored)

    def size(self, kind: Kind[T]) -> int:
        """Return about how many characters all the things of a kind take."""
        return state.of_kind(self._db, self._game_id, kind.name).size

    def summary(self, kind: Kind[T], summarise: Callable[..., Summary], *more: Hashable) -> Summary:
        """Return what a function makes of a whole kind, by key, and of any more arguments. It runs
        again only after a change."""
        if reads := self._db.reads:  # Most changes to a kind leave its summaries as they were.
            with self._db.noting(None):
                was = self.summary(kind, summarise, *more)
            key = (self._game_id, kind, summarise, more)
            reads.checks[key] = lambda: self.summary(kind, summarise, *more) == was
            return was
        things = state.of_kind(self._db, self._game_id, kind.name)
        if (call := (summarise, *more)) not in things.summaries:
            loaded = {key: kind.load(stored) for key, stored in things.stored.items()}
            things.summaries[call] = summarise(loaded, *more)
        summary: Summary = things.summaries[call]
        return summary

    def put(self, kind: Kind[T], value: T | None, key: object = "") -> None:
        """Store a thing, or with None remove it."""
        key = str(key)
        first = self.unrecorded.get((kind.name, key))
        if first and first.before is None and first.after is None:  # It was only relied on.
            first = None
        before = first.before if first else self.get(kind, key)
        value = kind.default if value is None else value
        stored = None if value is None or value == kind.default else kind.dump(value)
        state.write(self._db, self._game_id, kind.name, key, stored)
        self.unrecorded[kind.name, key] = Edit(kind, key, before, value)

    def rely_on(self, kind: Kind[T], key: object = "") -> None:
        """Stop any undo from removing or replacing this thing while the next entry stands."""
        self.unrecorded.setdefault((kind.name, str(key)), Edit(kind, str(key), None, None))

    def record_as(self, seq: int) -> None:
        """Store the changes as those of the entry at this seq.

        An edit that changed nothing is stored as if by `rely_on`.
        """
        edits, self.unrecorded = self.unrecorded.values(), {}
        for edit in edits:
            for path, before, after in edit.pieces or [((), None, None)]:
                row = (
                    self._game_id,
                    seq,
                    edit.kind.name,
                    edit.key,
                    stored_json(path),
                    before,
                    after,
                )
                state.add_change(self._db, state.Change(*row))
        self.changed |= any(edit.pieces for edit in edits)

    def next_number(self, kind: Kind[T]) -> int:
        """Return a number for a new thing of this kind, which is never given again."""
        number = state.counters_of(self._db, self._game_id).get(kind.name, 0) + 1
        state.set_counter(self._db, self._game_id, kind.name, number)
        return number


def _differences(old: Any, new: Any, path: Path = ()) -> Iterator[tuple[Path, Any, Any]]:
    """Yield the path, old value and new value of each smallest piece that differs.

    A mapping whose keys differ changes as a whole, so that an undo restores their order too.
    """
    if not (isinstance(old, dict) and isinstance(new, dict)):
        if old != new:
            yield path, old, new
    elif list(old) != list(new):
        yield path, old, new
    else:
        for key in old:
            yield from _differences(old[key], new[key], (*path, key))


def stored_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))
