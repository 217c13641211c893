"""The database as a file: opening, copying and claiming it."""

import fcntl
import logging
import os
import sqlite3
import sys
import time
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory, mkdtemp

from sqlalchemy.exc import DBAPIError

from storage import database_copies, formats, key_folders, lineage, stamps
from storage.database import Database
from storage.readonly import read_only

# The endings that SQLite adds to the database's name.
_SQLITES_FILES = ("", "-wal", "-shm", "-journal")
_REPLACED = ".replaced-"  # This marks the name of a folder that keeps replaced files.
_RESTORE = "Stop the bot and put a backup in its place with `tableside restore FILE`."
_ADVICE = {
    sqlite3.SQLITE_BUSY: "Another program is writing to it; try again when that has finished.",
    sqlite3.SQLITE_CORRUPT: _RESTORE,
    sqlite3.SQLITE_FULL: "Make room on the disk.",
    sqlite3.SQLITE_IOERR: "Check the disk, and that it has room.",
    sqlite3.SQLITE_NOTADB: "Check the path; if it is right, run `tableside restore` on a backup.",
}


class UnusableDatabase(Exception):
    """A database that cannot be used. The message says which file, and what to do about it."""


def open_database(path: Path, *, create: bool = True, adopt: bool = True) -> Database:
    """Open the database, bringing it to the current format. If the file is marked as a copy,
    `adopt` removes the mark and notes a restore; otherwise the mark stays."""
    found = _usable_format(path)
    if found is None and not create:
        raise UnusableDatabase(
            f"{path}: there is no database here. `tableside serve` makes one; "
            "to use another, give --config or --db."
        )
    with _reporting_errors(path), ExitStack() as on_failure:
        if found is None:
            _create_private(path)
        _keep_private(path)
        key_folders.keep_private(path)
        _set_aside(path, _stale_logs(path))
        is_copy = database_copies.is_marked(path)
        db = on_failure.enter_context(Database(path))
        if is_copy and adopt:
            _note_restore(db)
        if adopt or not is_copy:
            db.driver.execute("PRAGMA journal_mode = WAL")
        if found is None:
            formats.create(db)
        elif found != formats.known()[-1]:
            _upgrade(db, found)
        if found != formats.known()[-1]:
            lineage.name_installation(db)
        on_failure.pop_all()
        return db


@contextmanager
def open_claimed(path: Path) -> Iterator[Database]:
    """Open the database as its only bot. A file that is older than the last bot left it counts as
    restored."""
    with _reporting_errors(path):
        if _usable_format(path) is None:
            _create_private(path)  # The file must exist before the claim can lock it.
    with claim(path), open_database(path) as db:
        db.share_log()
        if database_copies.holds_mark(db) or stamps.of(db) < (stamps.remembered(path) or 0):
            _note_restore(db)
        yield db


def open_beside_bot(path: Path, *, create: bool) -> Database:
    """Open the database for a process that is not its bot. An older format is upgraded only if no
    bot is running, and otherwise this raises."""
    with _reporting_errors(path):
        if _usable_format(path) in formats.known()[:-1] or _stale_logs(path):
            with claim(path):  # The claim must outlast the connection.
                open_database(path, adopt=False).close()
        db = open_database(path, create=create, adopt=False)
        if not database_copies.is_marked(path):
            db.share_log()
        return db


def verify(path: Path) -> None:
    """Raise unless a bot could use this file, or make it. Nothing is changed."""
    found = _usable_format(path)
    with _reporting_errors(path):
        folder = next(folder for folder in _real(path).parents if folder.exists())
        for needed in (folder, path, stamps.lock_of(path)):
            if not folder.is_dir() or (needed.exists() and not os.access(needed, os.W_OK)):
                raise UnusableDatabase(f"{path}: cannot write to {needed}. Check its permissions.")
    if found is not None and not is_intact(path):
        raise UnusableDatabase(f"{path} is damaged. {_RESTORE}")


def is_intact(path: Path) -> bool:
    try:
        with closing(database_copies.peek(path)) as db:
            return db.execute("PRAGMA quick_check(1)").fetchall() == [("ok",)]
    except sqlite3.DatabaseError:
        return False


def is_part_of(database: Path, file: Path) -> bool:
    """Return whether `file` names the database, or its logs, its lock or its folder of keys."""
    logs = (_real(database, suffix) for suffix in _SQLITES_FILES)
    return _real(file) in (*logs, stamps.lock_of(database), key_folders.folder_of(database))


def back_up(db: Database, copy: Path) -> None:
    """Write a consistent copy, even while another process writes. It appears whole or not at
    all."""
    with _reporting_errors(copy):
        if copy.exists():
            raise UnusableDatabase(f"{copy} exists already; choose another name, or remove it.")
        database_copies.write(db, copy)


def back_up_with_keys(db: Database, copy: Path) -> None:
    """Back up the database and then the adapters' keys. In that order, the keys are new enough to
    decrypt any message that the copy has not yet received."""
    if (folder := key_folders.folder_of(copy)).exists() and not copy.exists():
        raise UnusableDatabase(f"{folder} exists already; choose another name, or remove it.")
    back_up(db, copy)
    with _reporting_errors(folder), ExitStack() as on_failure:
        on_failure.callback(copy.unlink)
        key_folders.back_up(db.path, copy)
        on_failure.pop_all()


def restore(backup: Path, path: Path) -> Path | None:
    """Put a backup in the database's place, without upgrading it. Return the folder that keeps what
    it replaced, if anything. Keys that are still there are newer than the backup's, and stay."""
    if os.access(path, os.F_OK) and not path.is_file():
        raise UnusableDatabase(f"{path} is not a file. Give the database's own name.")
    folder, prefix = _real(path).parent, f"{_real(path).name}."
    with claim(path), _reporting_errors(path):
        with TemporaryDirectory(".partial", prefix, folder) as scratch:
            _copy_backup(backup, copy := Path(scratch, "copy.db"))
            with Database(copy) as db:
                lineage.note_restore(db, time.time())
                stamp = stamps.of(db)
            if not key_folders.folder_of(path).exists():
                key_folders.back_up(backup, path)
            copy.rename(_incoming(path))
        # The old log must go too, or SQLite would write its pages into the backup's.
        kept = _set_aside(path, _present(path, _SQLITES_FILES))
        _incoming(path).rename(_real(path))
        stamps.remember(path, stamp)
    return kept


def rescue(db: Database, stale_logs: list[Path], *, is_readable: bool) -> Path | None:
    """Save what can be saved of an open database whose file was deleted or replaced. Return the
    copy, if one could be made."""
    with suppress(OSError, sqlite3.Error):
        kept = _set_aside(db.path, stale_logs)
        if is_readable:
            database_copies.write(
                db, copy := (kept or _new_replaced_folder(db.path)) / _real(db.path).name
            )
            return copy
    return None


def replaced_databases(path: Path) -> list[Path]:
    """Return the databases that restores and rescues have kept beside this one, oldest first."""
    folder, name = _real(path).parent, _real(path).name
    folders = (each for each in folder.iterdir() if each.name.startswith(f"{name}{_REPLACED}"))
    kept = (each / name for each in folders if os.access(each / name, os.R_OK))
    return sorted(kept, key=lambda file: file.stat().st_mtime_ns)


@contextmanager
def open_replaced(path: Path) -> Iterator[Database]:
    """Open one of `replaced_databases` for reading. One of an older format, or with stale logs,
    is opened as a scratch copy."""
    with _reporting_errors(path), ExitStack() as stack:
        if _usable_format(path) != formats.known()[-1] or _stale_logs(path):
            scratch = stack.enter_context(TemporaryDirectory(".partial", dir=path.parent))
            _copy_backup(path, copy := Path(scratch, "copy.db"))
            yield stack.enter_context(open_database(copy, adopt=False))
        else:
            yield stack.enter_context(read_only(path))


def _copy_backup(backup: Path, copy: Path) -> None:
    """Copy a backup, and raise unless a bot could use the copy."""
    _create_private(copy)
    with _reporting_errors(backup):
        backup.open("rb").close()  # If the file is unreadable, this says why, and SQLite would not.
        try:
            with (
                # Opened as immutable, a backup can be read in a read-only folder.
                closing(database_copies.peek(backup, without_log="mode=ro&immutable=1")) as source,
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
    """Lock the database, so that no other bot can run on it. The claim ends with the process,
    however that ends.

    Both the database and its `.lock` file are locked, since either may be deleted. Close every
    connection before the claim ends: closing a second descriptor of the database drops SQLite's own
    locks.
    """
    with ExitStack() as held:
        with _reporting_errors(path):
            _create_private(stamps.lock_of(path))
            # Outside Linux, where people may still practise, an flock on the database would shut
            # SQLite out of it.
            locked = [stamps.lock_of(path), *([path] if sys.platform == "linux" else [])]
            if not _lock(locked, fcntl.LOCK_EX, held):
                raise UnusableDatabase(
                    f"{path}: another Tableside is already running on this database. "
                    "Stop it, or use another file."
                )
        yield


def is_claimed(path: Path) -> bool:
    """Return whether a bot has the `.lock` file. The database itself is not opened, since closing
    it again would drop the locks of a connection that this process has."""
    with suppress(OSError), ExitStack() as held:
        return not _lock([stamps.lock_of(path)], fcntl.LOCK_SH, held)
    return False


def explain(error: Exception) -> str:
    """Return why a database could not be read or written, and what to do about it."""
    code = getattr(getattr(error, "orig", error), "sqlite_errorcode", 0)
    primary = code & 0xFF  # The higher bits hold SQLite's extended code.
    return f"{_cause(error)}. {_ADVICE.get(primary, 'Check the path and its permissions.')}"


def _real(path: Path, suffix: str = "") -> Path:
    """Return the path with its symbolic links resolved and `suffix` added."""
    # Path.resolve raises at a loop of links, and what it raises is no OSError.
    return Path(os.path.realpath(path) + suffix)


def _note_restore(db: Database) -> None:
    """Note that the database was restored, and remember its stamp as the current one."""
    lineage.note_restore(db, time.time())
    stamps.remember(db.path, stamps.of(db))


def _present(path: Path, suffixes: Iterable[str]) -> list[Path]:
    """Return the files that exist among the database's name with each of these suffixes."""
    return [file for suffix in suffixes if (file := _real(path, suffix)).exists()]


def _lock(files: list[Path], kind: int, held: ExitStack) -> bool:
    """Lock those of the files that exist, and return whether they were free."""
    try:
        for file in filter(Path.exists, files):
            fcntl.flock(held.enter_context(file.open("rb")), kind | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _stale_logs(path: Path) -> list[Path]:
    """Return the log files left by the previous database, if a copy was put in its place by
    hand."""
    return _present(path, ("-wal", "-shm")) if database_copies.is_marked(path) else []


def _set_aside(path: Path, files: list[Path]) -> Path | None:
    """Move the files, if there are any, into a new folder beside the database, and return it."""
    kept = _new_replaced_folder(path) if files else None
    for file in files:
        file.rename(f"{kept}/{file.name}")
    return kept


def _new_replaced_folder(path: Path) -> Path:
    """Create and return a folder beside the database, in which to keep replaced files."""
    return Path(mkdtemp(prefix=_real(path, _REPLACED).name, dir=_real(path).parent))


def _incoming(path: Path) -> Path:
    """Return where a restore keeps the backup while it moves the old files away."""
    return _real(path, ".restoring")


def _usable_format(path: Path) -> str | None:
    """Return the file's format, or None if a new database may be made there. Raise if the format is
    unknown, or if a database that should be there is missing."""
    with _reporting_errors(path):
        found = formats.of(path)
        if found is None and _incoming(path).exists():
            raise UnusableDatabase(f"{path}: `tableside restore` was interrupted. Run it again.")
        if found is None and stamps.remembered(path) is not None:
            last = [
                f" The newest copy beside it is {file}." for file in replaced_databases(path)[-1:]
            ]
            raise UnusableDatabase(
                f"{path} is missing or empty, but a bot has played here. Put a backup in its place "
                f"with `tableside restore FILE`.{''.join(last)} "
                f"To start again with no games, delete {stamps.lock_of(path)}."
            )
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
    """Back up a database of the format `found` beside itself, and then migrate it."""
    copy = db.path.with_name(f"{db.path.name}.format-{found}.backup")
    logging.getLogger(__name__).warning(
        "Upgrading %s, which takes a while if it is large. The old format is kept in %s.",
        db.path,
        copy.name,
    )
    # A failed upgrade may have left a backup, which is out of date if play went on since.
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
    """Create a file and its folder for their owner alone. A file that exists is only touched."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    path.touch(mode=0o600)


def _keep_private(path: Path) -> None:
    """Make the database's files private to their owner, since a copy put back from a backup may
    have come with looser permissions."""
    for file in (_real(path, suffix) for suffix in _SQLITES_FILES):
        if file.exists() and file.stat().st_mode & 0o077 and file.stat().st_uid == os.getuid():
            file.chmod(0o600)


@contextmanager
def _reporting_errors(path: Path) -> Iterator[None]:
    """Turn an error from the disk or from SQLite into an `UnusableDatabase` that names this
    path."""
    try:
        yield
    except (OSError, sqlite3.Error, DBAPIError) as error:
        raise UnusableDatabase(f"{path}: {explain(error)}") from error


def _cause(error: Exception) -> object:
    """Return an error's cause, without the path or the SQL that the libraries add."""
    return getattr(error, "strerror", None) or getattr(error, "orig", error)
