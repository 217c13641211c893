"""The database as a file: opening, copying and claiming it."""

import fcntl
import os
import sqlite3
import time
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy.exc import DBAPIError

from storage import formats, keys, mail
from storage.checkpoints import leave_to_bot
from storage.database import Database

_SQLITES_FILES = ("", "-wal", "-shm", "-journal")  # What it adds to the database's name.
_RESTORE = "Stop the bot and put a backup in its place with `tableside restore FILE`."
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another program is writing to it; try again when that has finished.",
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_FULL: "Make room on the disk.",
    sqlite3.SQLITE_IOERR: "Check the disk, and that it has room.",
    sqlite3.SQLITE_NOTADB: "Check the path; if it is right, run `tableside restore` on a backup.",
}


class UnusableDatabase(Exception):
    """Says which file, and what to do about it."""


def open_database(path: Path, *, create: bool = True) -> Database:
    """Open the file, bringing it to the current format."""
    found = _usable_format(path)
    if found is None and not create:
        raise UnusableDatabase(
            f"{path}: there is no database here. `tableside serve` makes one; "
            "to use another, give --config or --db."
        )
    with _blaming(path), ExitStack() as on_failure:
        if found is None:
            _create_private(path)
        _keep_private(path)
        keys.keep_private(path)
        db = on_failure.enter_context(Database(path))
        db.driver.execute("PRAGMA journal_mode = WAL")
        if found is None:
            formats.create(db)
        elif found != formats.known()[-1]:
            _upgrade(db, found)
        on_failure.pop_all()
        return db


def open_beside_bot(path: Path, *, create: bool) -> Database:
    """For a process that has no claim: it never changes the format under a bot that has one."""
    with ExitStack() as stack:
        if _usable_format(path) in formats.known()[:-1]:
            stack.enter_context(claim(path))
        db = open_database(path, create=create)
    with _blaming(path):
        leave_to_bot(db)
    return db


def verify(path: Path) -> None:
    """Raise unless a bot could use this file, or make it. Changes nothing."""
    found = _usable_format(path)
    with _blaming(path):
        folder = next(folder for folder in _real(path).parents if folder.exists())
        for needed in (folder, path, _lock_of(path)):
            if not folder.is_dir() or (needed.exists() and not os.access(needed, os.W_OK)):
                raise UnusableDatabase(f"{path}: cannot write to {needed}. Check its permissions.")
    if found is not None and not is_intact(path):
        raise UnusableDatabase(f"{path} is damaged. {_RESTORE}")


def is_intact(path: Path) -> bool:
    try:
        with closing(sqlite3.connect(path)) as db:
            return db.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def is_part_of(database: Path, file: Path) -> bool:
    """Whether the name is the database's own, or kept for its logs, its lock or its keys."""
    logs = (_real(database, suffix) for suffix in _SQLITES_FILES)
    return _real(file) in (*logs, _lock_of(database), keys.folder_of(database))


def back_up(db: Database, copy: Path) -> None:
    """A consistent copy, even while another process writes. It appears whole or not at all."""
    with _blaming(copy):
        if copy.exists():
            raise UnusableDatabase(f"{copy} exists already; choose another name, or remove it.")
        partial = copy.with_name(f"{copy.name}.{os.getpid()}.partial")
        _create_private(partial)
        try:
            with closing(sqlite3.connect(partial)) as target:
                db.driver.backup(target)
            partial.rename(copy)
        finally:
            partial.unlink(missing_ok=True)


def back_up_with_keys(db: Database, copy: Path) -> None:
    """The keys go second, so they can read whatever the copy has yet to hear."""
    if (folder := keys.folder_of(copy)).exists() and not copy.exists():
        raise UnusableDatabase(f"{folder} exists already; choose another name, or remove it.")
    back_up(db, copy)
    with _blaming(folder):
        keys.back_up(db.path, copy)


def restore(backup: Path, path: Path) -> Path | None:
    """Put a backup in the database's place, in the format that it has. Returns the folder that
    keeps what it replaced, if anything. Keys that are still there are newer, so they stay."""
    if os.access(path, os.F_OK) and not path.is_file():
        raise UnusableDatabase(f"{path} is not a file. Give the database's own name.")
    folder, prefix = _real(path).parent, f"{_real(path).name}."
    with claim(path), _blaming(path):
        with TemporaryDirectory(".partial", prefix, folder) as scratch:
            _copy_backup(backup, copy := Path(scratch, "copy.db"))
            with Database(copy) as db, db.transaction():
                mail.note_restore(db, time.time())
            if not keys.folder_of(path).exists():
                keys.back_up(backup, path)
            copy.rename(_incoming(path))
        # The old log must go too, or SQLite would write its pages into the backup's.
        old = [file for suffix in _SQLITES_FILES if (file := _real(path, suffix)).exists()]
        kept = Path(mkdtemp(prefix=f"{prefix}replaced-", dir=folder)) if old else None
        for file in old:
            file.rename(f"{kept}/{file.name}")
        _incoming(path).rename(_real(path))
    return kept


def _copy_backup(backup: Path, copy: Path) -> None:
    """Raises unless a bot could use it."""
    _create_private(copy)
    # As immutable, it can be read in a folder that may not be written to.
    mode = "mode=ro" if _real(backup, "-wal").exists() else "mode=ro&immutable=1"
    with _blaming(backup):
        backup.open("rb").close()  # SQLite would not say why it cannot.
        try:
            with (
                closing(sqlite3.connect(f"{_real(backup).as_uri()}?{mode}", uri=True)) as source,
                closing(sqlite3.connect(copy)) as target,
            ):
                source.backup(target)
        except sqlite3.DatabaseError as error:
            if error.sqlite_errorcode not in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
                raise
    if not is_intact(copy) or (found := formats.of(copy)) is None:
        raise UnusableDatabase(f"{backup} is damaged, or is no database. Choose another backup.")
    _require_known(backup, found)


@contextmanager
def claim(path: Path) -> Iterator[None]:
    """Be the only bot on this database. The claim ends with the process, however it ends."""
    with _blaming(path):
        _create_private(_lock_of(path))
        handle = _lock_of(path).open()
    with handle:
        try:
            fcntl.flock(handle, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise UnusableDatabase(
                f"{path}: another Tableside is already running on this database. "
                "Stop it, or use another file."
            ) from None
        yield


def is_claimed(path: Path) -> bool:
    try:
        with _lock_of(path).open() as handle:
            fcntl.flock(handle, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except OSError as error:
        return isinstance(error, BlockingIOError)
    return False


def explain(error: Exception) -> str:
    """Why a database could not be read or written, and what to do."""
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    primary = code & 0xFF  # The other bits tell apart the kinds of each.
    return f"{_cause(error)}. {_ADVICE.get(primary, 'Check the path and its permissions.')}"


def _real(path: Path, suffix: str = "") -> Path:
    # Path.resolve raises at a loop of links, and what it raises is no OSError.
    return Path(os.path.realpath(path) + suffix)


def _lock_of(path: Path) -> Path:
    # Not the database itself: closing a second descriptor would drop SQLite's own locks.
    return _real(path, ".lock")


def _incoming(path: Path) -> Path:
    """Where a restore keeps the backup while it moves the old files away."""
    return _real(path, ".restoring")


def _usable_format(path: Path) -> str | None:
    with _blaming(path):
        found = formats.of(path)
        if found is None and _incoming(path).exists():
            raise UnusableDatabase(f"{path}: `tableside restore` was interrupted. Run it again.")
    _require_known(path, found)
    return found


def _require_known(path: Path, found: str | None) -> None:
    if found == formats.FOREIGN:
        raise UnusableDatabase(f"{path} is some other program's database; choose another file.")
    if found is not None and found not in formats.known():
        raise UnusableDatabase(
            f"{path} was written by a newer release of Tableside (format {found}). "
            "It is untouched; upgrade Tableside to open it."
        )


def _upgrade(db: Database, found: str) -> None:
    copy = db.path.with_name(f"{db.path.name}.format-{found}.backup")
    # An upgrade that failed may have left one, which play since then would have outdated.
    copy.unlink(missing_ok=True)
    back_up(db, copy)
    try:
        formats.migrate(db)
    except Exception as error:
        raise UnusableDatabase(
            f"{db.path} could not be upgraded: {_cause(error)}. "
            "It is unchanged, so the release that wrote it still opens it."
        ) from error


def _create_private(path: Path) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


def _keep_private(path: Path) -> None:
    """A copy put back from a backup may have come with looser permissions."""
    for file in (_real(path, suffix) for suffix in _SQLITES_FILES):
        if file.exists() and file.stat().st_mode & 0o077 and file.stat().st_uid == os.getuid():
            file.chmod(0o600)


@contextmanager
def _blaming(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, sqlite3.Error, DBAPIError) as error:
        raise UnusableDatabase(f"{path}: {explain(error)}") from error


def _cause(error: Exception) -> object:
    """Without the path or the SQL that the libraries add."""
    return getattr(error, "strerror", None) or getattr(error, "orig", error)
