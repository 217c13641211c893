"""What the subcommands share."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn

import typer

if TYPE_CHECKING:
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


@contextmanager
def database(config: Path | None, db: Path | None, *, create: bool = False) -> Iterator[Database]:
    """The one that `--db` or `--config` means, which a running bot may be using too."""
    from relay.config import database_in, default_database, default_file
    from storage.files import open_database

    with plain_errors():
        if config and db:
            fail("Give --config or --db, not both.")
        if db is None:
            file = config or default_file()
            db = database_in(file) if config or file.exists() else default_database()
        with open_database(db, create=create) as opened:
            yield opened
