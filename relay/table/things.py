"""A game's state. Every change passes through here, which is how one `!undo` serves them all."""

from functools import cached_property, lru_cache
from typing import Any, Generic, TypeVar

from pydantic import TypeAdapter

from storage import state
from storage.database import Database

T = TypeVar("T")


class Kind(Generic[T]):
    """One sort of thing, and the frozen type of its values."""

    def __init__(self, name: str, of: type[T]) -> None:
        self.name = name
        self._type = of

    @cached_property
    def _adapter(self) -> TypeAdapter[T]:
        return TypeAdapter(self._type)

    def load(self, stored: str) -> T:
        value: T = _load(self._adapter, stored)
        return value

    def dump(self, value: T) -> str:
        return self._adapter.dump_json(value).decode()


@lru_cache(maxsize=1024)
def _load(adapter: TypeAdapter[Any], stored: str) -> Any:
    return adapter.validate_json(stored)


class Things:
    def __init__(self, db: Database, game_id: int) -> None:
        self._db = db
        self._game_id = game_id
        self.unrecorded: dict[tuple[str, str], tuple[str | None, str | None]] = {}

    def get(self, kind: Kind[T], key: object = "") -> T | None:
        stored = state.read(self._db, self._game_id, kind.name, str(key))
        return None if stored is None else kind.load(stored)

    def all(self, kind: Kind[T]) -> list[T]:
        return [kind.load(t.value) for t in state.read_all(self._db, self._game_id, kind=kind.name)]

    def put(self, kind: Kind[T], value: T | None, key: object = "") -> None:
        """None removes. An equal value counts as a change too, which guards it against undo."""
        self.write(kind.name, str(key), None if value is None else kind.dump(value))

    def write(self, kind: str, key: str, stored: str | None) -> None:
        first = self.unrecorded.get((kind, key))
        before = first[0] if first else state.read(self._db, self._game_id, kind, key)
        state.write(self._db, self._game_id, kind, key, stored)
        self.unrecorded[kind, key] = (before, stored)

    def record_as(self, seq: int) -> None:
        for (kind, key), (before, after) in self.unrecorded.items():
            state.add_change(self._db, state.Change(self._game_id, seq, kind, key, before, after))
        self.unrecorded.clear()

    def next_number(self, kind: Kind[T]) -> int:
        number = state.counters_of(self._db, self._game_id).get(kind.name, 0) + 1
        state.set_counter(self._db, self._game_id, kind.name, number)
        return number
