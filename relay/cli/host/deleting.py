"""Erasing a game at the host's word."""

from storage import games, search
from storage.database import Database


def delete_game(db: Database, game_id: int) -> None:
    """Erase a game to the end. Call it outside a transaction."""
    with db.transaction():
        games.erase(db, game_id)
    search.sweep_all(db)
