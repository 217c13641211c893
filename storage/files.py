"""The database as a file: opening, upgrading, copying and claiming it."""

import fcntl
import os
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from sqlalchemy.exc import DBAPIError

from storage.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")


class UnusableDatabase(Exception):
    """Says which file, and what to do about it."""


def open_database(path: Path, *, create: bool = True) -> Database:
    """Open the file, bringing it to the current format."""
    with _blaming(path):
        if not path.exists():
            if not create:
                raise UnusableDatabase(f"{path}: there is no database here; check the path.")
            _create_private(path)
        db = Database(path)
        try:
            _bring_up_to_date(db)
        except BaseException:
            db.close()
            raise
        return db


def back_up(db: Database, copy: Path) -> None:
    """A consistent copy, even while another process writes. It appears whole or not at all."""
    if copy.exists():
        raise UnusableDatabase(f"{copy} exists already; choose another name, or remove it.")
    partial = copy.with_name(f"{copy.name}.{os.getpid()}.partial")
    with _blaming(copy):
        _create_private(partial)
        try:
            with closing(sqlite3.connect(partial)) as target:
                db.driver.backup(target)
            partial.rename(copy)
        finally:
            partial.unlink(missing_ok=True)


@contextmanager
def claim(path: Path) -> Iterator[None]:
    """Be the only bot on this database. The claim ends with the process, however it ends."""
    # Not the database itself: closing a second descriptor would drop SQLite's own locks.
    lock = Path(f"{path.resolve()}.lock")
    with _blaming(path):
        _create_private(lock)
        handle = lock.open()
    with handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UnusableDatabase(
                f"{path}: another Tableside is already running on this database. "
                "Stop it, or use another file."
            ) from None
        yield


def _bring_up_to_date(db: Database) -> None:
    known = sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/*.py"))
    found = _revision(db)
    if found is not None and found not in known:
        raise UnusableDatabase(
            f"{db.path} was written by a newer release of Tableside (format {found}). "
            "It is untouched; upgrade Tableside to open it."
        )
    _keep_private(db.path)
    db.driver.execute("PRAGMA journal_mode = WAL")
    if found == known[-1]:
        return
    if found is not None:
        # An upgrade that failed may have left one, which play since then would have outdated.
        copy = db.path.with_name(f"{db.path.name}.format-{found}.backup")
        copy.unlink(missing_ok=True)
        back_up(db, copy)
    _migrate(db)


def _revision(db: Database) -> str | None:
    names = {name for (name,) in db.driver.execute("SELECT name FROM sqlite_master")}
    if not names:
        return None
    if not names >= {"alembic_version", "players"}:
        raise UnusableDatabase(f"{db.path} is some other program's database; choose another file.")
    return str(db.driver.execute("SELECT version_num FROM alembic_version").fetchone()[0])


def _migrate(db: Database) -> None:
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with db.engine.connect() as connection:
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        connection.commit()


def _create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


def _keep_private(path: Path) -> None:
    """A copy put back from a backup may have come with looser permissions."""
    for file in (Path(f"{path.resolve()}{suffix}") for suffix in ("", "-wal", "-shm")):
        if file.exists() and file.stat().st_mode & 0o077 and file.stat().st_uid == os.getuid():
            file.chmod(0o600)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, DBAPIError) as error:
        cause = getattr(error, "strerror", None) or getattr(error, "orig", error)
        raise UnusableDatabase(f"{path}: {cause}. Check the path and its permissions.") from error
