"""What the subcommands share."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
    from relay.config import Basics
    from relay.table.world import World
    from storage.database import Database

ConfigFile = Annotated[
    Path | None,
    typer.Option(
        "--config",
        metavar="FILE",
        help="The configuration. Default: config.yaml here, or in your configuration folder.",
    ),
]
DatabaseFile = Annotated[
    Path | None,
    typer.Option("--db", metavar="FILE", help="The database, in place of the usual one."),
]


def fail(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(1)


@contextmanager
def plain_errors() -> Iterator[None]:
    """What the operator can mend gets a message, not a traceback."""
    from relay.config import BadConfig
    from storage.files import UnusableDatabase

    try:
        yield
    except (BadConfig, UnusableDatabase) as error:
        fail(str(error))
    except sqlite3.DatabaseError as error:
        fail(f"The database cannot be used: {error}.")


def basics(config: Path | None, db: Path | None) -> Basics:
    """The database and the prefix that `--db` or `--config` means."""
    from relay.config import Basics, default_file, load_basics

    if config and db:
        fail("Give --config or --db, not both.")
    if db:
        return Basics().model_copy(update={"database": db})
    file = config or default_file()
    with plain_errors():
        return load_basics(file) if config or file.exists() else Basics()


@contextmanager
def database(config: Path | None, db: Path | None, *, create: bool = False) -> Iterator[Database]:
    """The one that `--db` or `--config` means, which a running bot may be using too."""
    from storage.files import open_beside_bot

    with plain_errors(), open_beside_bot(basics(config, db).database, create=create) as opened:
        yield opened


@contextmanager
def world(config: Path | None, db: Path | None) -> Iterator[World]:
    """The games in that database."""
    from relay.catalogue import CATALOGUE
    from relay.table.world import World

    prefix = basics(config, db).prefix
    with database(config, db) as opened:
        yield World(opened, CATALOGUE, prefix)
