"""Which characters have had a name, by the changes on a game's record."""

from sqlalchemy import func, select

from storage.database import Database, arg
from storage.schema import changes, things


def holders(db: Database, game_id: int, kind: str, key: str) -> list[int]:
    """Return the ids of the characters that have had a name, in the order in which they first took
    it. Struck entries count, so nobody's place in that order ever changes."""
    db.note_read(things.name, game_id, kind, key)  # The name is written whenever it is taken.
    with db.noting(None):
        return _holders(db, game_id, kind, key)


def _holders(db: Database, game_id: int, kind: str, key: str) -> list[int]:
    return db.rows(
        int,
        lambda: (
            select(changes.c.after)
            .with_hint(changes, "INDEXED BY ix_changes_thing")
            .where(changes.c.game_id == arg("game"), changes.c.kind == arg("kind"))
            .where(changes.c.key == arg("key"), changes.c.after.is_not(None))
            .group_by(changes.c.after)
            .order_by(func.min(changes.c.seq))
        ),
        game=game_id,
        kind=kind,
        key=key,
    )
