"""What the subcommands share."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, NoReturn, TypeVar

import typer

from relay.cli.progress import progress

if TYPE_CHECKING:
    from relay.config import Basics
    from relay.game.catalogue import Catalogue
    from relay.game.world import World
    from storage.database import Database

SomeBasics = TypeVar("SomeBasics", bound="Basics")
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
GameName = Annotated[str, typer.Argument(metavar="GAME", help="Its name or its id.")]
PlayerName = Annotated[
    str, typer.Argument(metavar="PLAYER", help="A nick, or an id from `tableside games`.")
]
RulesFolder = Annotated[
    Path | None,
    typer.Option(
        "--rules", metavar="FOLDER", exists=True, file_okay=False, help="A folder of rules files."
    ),
]


def fail(message: str) -> NoReturn:
    typer.echo(message, err=True)
    raise typer.Exit(1)


@contextmanager
def plain_errors() -> Iterator[None]:
    """Exit with a plain message, not a traceback, at any error that the host can mend."""
    from relay.config import BadConfig
    from relay.text.refusal import Refusal
    from storage.files import UnusableDatabase, explain

    try:
        yield
    except (BadConfig, Refusal, UnusableDatabase) as error:
        fail(str(error))
    except sqlite3.DatabaseError as error:
        fail(f"The database cannot be used: {explain(error)}")


def with_database(settings: SomeBasics, db: Path | None) -> SomeBasics:
    """Return the settings with the database that `--db` names, if it was given."""
    return settings.model_copy(update={"database": db}) if db else settings


def refuse_own_file(database: Path, file: Path) -> None:
    """Exit if `file` names the database, or one of the files that belong to it."""
    from storage.files import is_part_of

    if is_part_of(database, file):
        fail(f"{file} is the database itself, or one of its files. Choose another name.")


def _basics(config: Path | None, db: Path | None) -> Basics:
    """Return the settings from `--config`, or from the default file if it exists and neither option
    was given, or else the defaults. `--db` overrides the database."""
    from relay.config import Basics, default_file, load_basics

    if not config and not db and os.access(default_file(), os.F_OK):
        config = default_file()
    with plain_errors():
        return with_database(load_basics(config) if config else Basics(), db)


def catalogue(config: Path | None, folder: Path | None) -> Catalogue:
    """Return the catalogue of games, with the rules folder that `--rules` or `--config` names."""
    from relay.systems.installed import CATALOGUE

    return CATALOGUE.with_folder(folder or _basics(config, None).rules)


def database_path(config: Path | None, db: Path | None) -> Path:
    """Return the path of the database that `--db` or `--config` names."""
    return _basics(config, db).database


@contextmanager
def database(config: Path | None, db: Path | None, *, create: bool = False) -> Iterator[Database]:
    """Open the database that the options name, even while a bot is running on it."""
    from storage.files import open_beside_bot

    path = database_path(config, db)
    with plain_errors():
        with progress(f"Opening {path}"):  # An older format is upgraded first.
            opened = open_beside_bot(path, create=create)
        with opened:
            yield opened


@contextmanager
def world(config: Path | None, db: Path | None) -> Iterator[World]:
    """Open the database that the options name, and yield a `World` over its games."""
    from relay.config import Config
    from relay.game.world import World
    from relay.systems.installed import CATALOGUE

    basics = _basics(config, db)
    with database(None, basics.database) as opened:
        names = basics.network_names() if isinstance(basics, Config) else {}
        yield World(opened, CATALOGUE, basics.prefix, network_names=names)
