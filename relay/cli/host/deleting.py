"""Erasing a game at the host's word."""

from storage import erasure
from storage.database import Database


def delete_game(db: Database, game_id: int) -> None:
    """Erase a game, or begin to if a bot has the file and will go on. It commits."""
    with db.transaction():
        erasure.delete_game(db, game_id)
    erasure.finish_or_leave_to_bot(db)
