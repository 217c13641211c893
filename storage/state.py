"""A game's things, and what each entry of the record changed in them."""

from collections.abc import Collection, Iterator
from typing import NamedTuple

from sqlalchemy import exists, func, select, text

from storage import record
from storage.anonymity import TURN_ORDER, turn_order_without
from storage.database import Database, arg
from storage.memory import Things
from storage.schema import IS_CHANGE, changes, counters, lines, things


class Thing(NamedTuple):
    game_id: int
    kind: str
    key: str
    value: str


class Change(NamedTuple):
    game_id: int
    seq: int
    kind: str
    key: str
    path: str
    before: str | None
    after: str | None

    @property
    def only_relies(self) -> bool:
        """Whether the entry changed nothing in the thing, and only needs it to exist."""
        return self.before is None and self.after is None

    def without(self, members: Collection[int]) -> "Change":
        """Return the change without these members' names."""
        if not members or self.kind != TURN_ORDER:
            return self
        before, after = (turn_order_without(side, members) for side in (self.before, self.after))
        return self._replace(before=before, after=after)


def of_kind(db: Database, game_id: int, kind: str, key: str | None = None) -> Things:
    """Return all of a game's things of one kind, from memory if they are there. A caller that will
    look at only one gives its key."""
    memory = db.memory
    if db.reads:
        db.note_read(things.name, game_id, kind, *(() if key is None else (key,)))
    if (found := memory.things.get((game_id, kind))) is None:
        with db.usage.exempt(), db.noting(None):  # Neither may depend on who asked before.
            rows = db.select(Thing, things, game_id=game_id, kind=kind)
        found = Things({row.key: row.value for row in rows})
        memory.keep_things(game_id, kind, found)
    return found


def in_game(db: Database, game_id: int) -> list[Thing]:
    return db.select(Thing, things, game_id=game_id)


def write(db: Database, game_id: int, kind: str, key: str, value: str | None) -> None:
    """Store a thing, or with None delete it. Any other writer of things must clear the memory."""
    if value is None:
        db.delete(things, game_id=game_id, kind=kind, key=key)
    else:
        db.upsert(things, game_id=game_id, kind=kind, key=key, value=value)
    db.memory.write_thing(game_id, kind, key, value)


def counters_of(db: Database, game_id: int) -> dict[str, int]:
    """Return the last number that each kind of thing has been given. No undo lowers one."""
    return dict(db.select(lambda _, kind, last: (kind, last), counters, game_id=game_id))


def set_counter(db: Database, game_id: int, name: str, value: int) -> None:
    db.upsert(counters, game_id=game_id, name=name, value=value)


def add_change(db: Database, change: Change) -> None:
    db.append(changes, change)


def changes_by(db: Database, game_id: int, seq: int) -> list[Change]:
    """Return what the entry at this seq changed."""
    members = record.being_forgotten(db, game_id)
    return [each.without(members) for each in db.select(Change, changes, game_id=game_id, seq=seq)]


_of_thing = (
    changes.c.game_id == arg("game_id"),
    changes.c.kind == arg("kind"),
    changes.c.key == arg("key"),
)
_stands = exists().where(
    lines.c.game_id == changes.c.game_id,
    lines.c.seq == changes.c.seq,
    lines.c.struck_by.is_(None),
    lines.c.kind != "undo",
)
_standing_later = (
    select(changes.c.seq)
    .where(*_of_thing, changes.c.seq > arg("seq"), _stands)
    .distinct()
    .order_by(changes.c.seq.desc())
    .limit(arg("most"))
)


def pieces_changed(db: Database, change: Change) -> Iterator[str]:
    """Yield every path that was ever changed in the same thing, by hopping along an index."""
    path = ""
    while path := db.value(
        lambda: select(func.min(changes.c.path)).where(
            *_of_thing, text(IS_CHANGE), changes.c.path > arg("path")
        ),
        **change._replace(path=path)._asdict(),
    ):
        yield path


def later_on_thing(db: Database, change: Change, most: int) -> list[int]:
    """Return the seqs of the latest entries that stand and have since touched the same thing."""
    return db.rows(int, lambda: _standing_later, **change._asdict(), most=most)


def last_change(db: Database, game_id: int, kind: str, key: str, before: int) -> int | None:
    """Return the seq of the last entry before this seq that changed a thing, and stands."""
    seq: int | None = db.value(
        lambda: (
            select(changes.c.seq)
            .where(*_of_thing, changes.c.seq < arg("seq"), text(IS_CHANGE), _stands)
            .order_by(changes.c.seq.desc())
            .limit(1)
        ),
        game_id=game_id,
        kind=kind,
        key=key,
        seq=before,
    )
    return seq


def later_on_piece(db: Database, change: Change, most: int) -> list[int]:
    """Return the seqs of the latest entries that stand and have since changed the same piece."""
    return db.rows(
        int,
        lambda: _standing_later.where(text(IS_CHANGE), changes.c.path == arg("path")).with_hint(
            changes, "INDEXED BY ix_changes_piece"
        ),
        **change._asdict(),
        most=most,
    )
