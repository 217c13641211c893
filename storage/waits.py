"""Who is awaited in which game, and when to remind them."""

from typing import NamedTuple

from sqlalchemy import select

from storage.database import Database, arg, kept
from storage.schema import waits


class WaitRow(NamedTuple):
    game_id: int
    key: str
    player_id: int
    since: float  # When the wait began, or when its last reminder was sent.
    reminders: int  # How many have been sent.
    due: float | None  # When the next one is, or None if there will be no more.
    began: float


@kept(waits)
def in_game(db: Database, game_id: int) -> list[WaitRow]:
    return db.select(WaitRow, waits, game_id=game_id)


def on_player(db: Database, player_id: int) -> list[WaitRow]:
    return db.select(WaitRow, waits, player_id=player_id)


def save(db: Database, wait: WaitRow) -> None:
    db.upsert(waits, **wait._asdict())


def drop(db: Database, wait: WaitRow) -> None:
    db.delete(waits, game_id=wait.game_id, key=wait.key, player_id=wait.player_id)


def players_due(db: Database, now: float) -> list[int]:
    """Return the ids of the players who have a wait with a reminder or a notice due."""
    due = db.rows(int, lambda: select(waits.c.player_id).where(waits.c.due <= arg("now")), now=now)
    return sorted(set(due))
