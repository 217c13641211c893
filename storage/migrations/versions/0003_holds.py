"""What 0.3.0 stores beyond format 0002."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    _create_holds()


def _create_holds() -> None:
    op.create_table(
        "holds",
        sa.Column("id", sa.Integer(), primary_key=True),
        _reference("player_id", "players", "CASCADE", nullable=False, index=True),
        sa.Column("room", sa.Text(), nullable=False),
        sa.Column("at", sa.Float(), nullable=False, index=True),
        _reference("command_game_id", "games", "SET NULL"),
        sa.Column("readers", sa.Text(), nullable=False),
        _reference("game_id", "games", "CASCADE"),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("action", sa.Boolean(), nullable=False),
        sa.Column("source", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_table(
        "continuations",
        _reference("player_id", "players", "CASCADE", primary_key=True),
        sa.Column("network", sa.Text(), primary_key=True),
        sa.Column("room", sa.Text(), primary_key=True),
        sa.Column("until", sa.Float(), nullable=False),
        sa.Column("marks", sa.Text(), nullable=False),
        _reference("hold_id", "holds", "SET NULL", index=True),
        sqlite_with_rowid=False,
    )


def _reference(name: str, table: str, on_delete: str, **options: Any) -> sa.Column[int]:
    key = sa.ForeignKey(f"{table}.id", ondelete=on_delete)
    return sa.Column(name, sa.Integer(), key, **options)
