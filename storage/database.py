"""One connection, its transactions, and statements that are compiled only once.

SQLAlchemy builds each statement; the compiled SQL then goes straight to the driver, because
SQLAlchemy's own execution costs many times what SQLite does for queries as small as ours.
"""

import re
import sqlite3
from collections.abc import Callable, Hashable, Iterator, Mapping
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from functools import cache, wraps
from itertools import starmap, takewhile
from pathlib import Path
from types import NoneType
from typing import Any, NamedTuple, Self, TypeVar, cast

from sqlalchemy import (
    URL,
    ClauseElement,
    ColumnElement,
    Delete,
    Insert,
    NullPool,
    Table,
    Update,
    bindparam,
    create_engine,
)
from sqlalchemy.dialects import sqlite
from sqlalchemy.dialects.sqlite.base import SQLiteCompiler
from sqlalchemy.sql.compiler import SQLCompiler

from storage import tracking
from storage.log_index import LogIndex
from storage.memory import Memory
from storage.tracking import EVERYTHING, Reads, WriteJournal
from storage.usage import KEPT_WORK, STATEMENT_WORK, Usage

Row = TypeVar("Row")
Finder = TypeVar("Finder", bound=Callable[..., object])
Statement = Callable[[], ClauseElement]  # Called once, so it takes its values through `arg`.
arg = bindparam


class _Compiler(SQLiteCompiler):
    def get_from_hint_text(self, table: object, text: str | None) -> str | None:
        """Let `with_hint` say INDEXED BY, since SQLite with no statistics prefers a key."""
        return text


# The driver looks for an adapter for these values, and failing to find one is slow.
sqlite3.register_adapter(NoneType, lambda _: None)
sqlite3.register_adapter(bool, int)

_DIALECT = sqlite.dialect(paramstyle="named")
_DIALECT.statement_compiler = _Compiler
_BY_POSITION = sqlite.dialect(paramstyle="qmark")
_appending: dict[str, str] = {}


class _Compiled(NamedTuple):
    sql: str
    constants: dict[str, Any]
    writes_to: str | None  # A table's name.
    # The paths that it reads or writes: how each starts, and the `arg`s that give the rest.
    starts: frozenset[tracking.Path]
    key: tuple[str, ...]

    def paths(self, values: Mapping[str, Any]) -> list[tracking.Path]:
        key = tuple([values[name] for name in self.key])
        return [start + key for start in self.starts]


_compiled: dict[Hashable, _Compiled] = {}


class _Savepoint:
    def __init__(self, driver: sqlite3.Connection, memory: Memory) -> None:
        self._driver = driver
        self._memory = memory
        self._writes: list[int] = []  # The rows written before each open savepoint.

    def __enter__(self) -> None:
        self._driver.execute("SAVEPOINT step")
        self._writes.append(self._driver.total_changes)

    def __exit__(self, error: type[BaseException] | None, *_: object) -> None:
        writes = self._writes.pop()
        if error is None:
            self._driver.execute("RELEASE step")
            return
        if writes != self._driver.total_changes:  # Most refusals have written nothing.
            self._memory.forget()
        if self._driver.in_transaction:  # A full disk makes SQLite end the whole one by itself.
            self._driver.execute("ROLLBACK TO step")
            self._driver.execute("RELEASE step")


class Database:
    """One connection to the file, for one thread at a time."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.engine = create_engine(
            URL.create("sqlite", database=str(path)),
            poolclass=NullPool,
            # The driver's own transactions let DDL and savepoints survive a rollback.
            connect_args={
                "isolation_level": None,
                "check_same_thread": False,
                "timeout": 10,
                "cached_statements": 512,
            },
        )
        self._pooled = self.engine.raw_connection()
        self.driver = cast(sqlite3.Connection, self._pooled.driver_connection)
        self.driver.execute("PRAGMA foreign_keys = ON")
        self.driver.execute("PRAGMA synchronous = FULL")
        self.driver.execute("PRAGMA secure_delete = ON")
        # A savepoint's journal would otherwise spill to a file, with whatever secrets it holds.
        self.driver.execute("PRAGMA temp_store = MEMORY")
        # In KiB, and half the default. The system caches the file too, and games are in `Memory`.
        self.driver.execute("PRAGMA cache_size = -1000")
        self._memory = Memory()
        self._savepoint = _Savepoint(self.driver, self._memory)
        self._syncing = True
        self._version: int | None = None  # It changes when another connection commits.
        self._others_wrote = False
        self.usage = Usage(self.driver)
        self.on_closing = ExitStack()
        self._index: LogIndex | None = None
        self._journal: WriteJournal | None = None
        self.reads: Reads | None = None  # While it is set, all that is read is noted there.

    def journal(self) -> WriteJournal:
        """Return the journal of this connection's commits, which is kept from the first call."""
        if self._journal is None:
            self._memory.written, self._journal = {EVERYTHING}, WriteJournal()
        return self._journal

    def note_read(self, *path: Hashable) -> None:
        if self.reads:
            self.reads.paths.add(path)

    @contextmanager
    def noting(self, reads: Reads | None) -> Iterator[None]:
        """Note the block's reads there and nowhere else. With None, the caller notes them."""
        outer, self.reads = self.reads, reads
        try:
            yield
        finally:
            self.reads = outer

    def share_log(self) -> LogIndex:
        """Make this connection's transactions safe beside other programs' checkpoints.

        Close it after the process's other connections: closing any descriptor of one of SQLite's
        files drops every lock that the process has on that file.
        """
        if self._index is None:
            self.driver.execute("PRAGMA schema_version").fetchall()  # The first read opens the log.
            file = Path(f"{self.path.resolve()}-shm")
            self._index = LogIndex(self.on_closing.enter_context(file.open("rb")))
        return self._index

    def wait_for_writers(self, seconds: float) -> None:
        """Set how long to wait for a locked database."""
        self.driver.execute(f"PRAGMA busy_timeout = {seconds * 1000:.0f}")

    def changed_by_others(self) -> bool:
        """Return whether another connection has committed since this was last asked."""
        if not self.driver.in_transaction:  # Else it was looked at when that began.
            self._look_for_others()
        changed, self._others_wrote = self._others_wrote, False
        return changed

    def _look_for_others(self) -> None:
        """Drop what is in memory if another connection has committed since the last look."""
        is_first = self._version is None
        if self._has_new_version():
            self._memory.clear()
            self._others_wrote |= not is_first

    def _has_new_version(self) -> bool:
        (version,) = self.driver.execute("PRAGMA data_version").fetchone()
        last, self._version = self._version, version
        return bool(version != last)

    @property
    def memory(self) -> Memory:
        """What is kept of the file. Outside a transaction, none of that can be trusted."""
        if not self.driver.in_transaction:
            self._memory.forget()
        return self._memory

    def close(self) -> None:
        with self.on_closing:
            self._pooled.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @contextmanager
    def transaction(self, *, writing: bool = True, synced: bool = True) -> Iterator[None]:
        """Run the block as one transaction.

        One that only reads sees one moment, and holds up no writer. One that is not synced outlives
        the process, but a power cut undoes it unless a synced one has followed.
        """
        if synced != self._syncing:
            self.driver.execute(f"PRAGMA synchronous = {'FULL' if synced else 'NORMAL'}")
            self._syncing = synced
        self.driver.execute("BEGIN IMMEDIATE" if writing else "BEGIN")
        barred = None
        try:
            if writing:
                barred = self._guard_restart()
            self._look_for_others()
            yield
            with self._listing():
                self.driver.execute("COMMIT")
        except BaseException:
            self._memory.forget()
            self.driver.rollback()
            raise
        finally:
            if barred:
                barred.close()

    def _listing(self) -> AbstractContextManager[None]:
        """Return the context for a commit, which lists its writes in any journal."""
        if not (self._journal and (written := self._memory.written)):
            return nullcontext()
        self._memory.written = set()
        return self._journal.committing(written)

    def _guard_restart(self) -> ExitStack | None:
        """If the write just begun will start the log again, begin it anew with checkpoints barred.

        Before SQLite 3.51.3, a checkpoint that starts during such a write loses later commits
        (the WAL-reset bug of sqlite.org/wal.html). It would have had nothing to copy.
        """
        if not (self._index and self._index.is_spent()):
            return None
        self.driver.rollback()  # A checkpoint may be waiting for the write lock.
        with ExitStack() as barred:
            barred.enter_context(self._index.barring_checkpoints())
            self.driver.execute("BEGIN IMMEDIATE")
            return barred.pop_all()

    def vacuum(self) -> None:
        """Rebuild the file, outside a transaction. It may start the log again, as any write may."""
        with self._index.barring_checkpoints() if self._index else nullcontext():
            self.driver.execute("VACUUM")

    def savepoint(self) -> AbstractContextManager[None]:
        """Return a context that undoes its own writes if it raises."""
        return self._savepoint

    def run(self, statement: Statement, /, **values: object) -> sqlite3.Cursor:
        """Execute a statement with these values for its `arg`s. It is compiled only once."""
        assert statement.__closure__ is None, "a cached statement cannot capture variables"
        return self._execute(statement.__code__, statement, values)

    def value(self, statement: Statement, /, **values: object) -> Any:
        """Return the first column of a statement's first row, or None."""
        row = self.run(statement, **values).fetchone()
        return row[0] if row else None

    def rows(self, row: Callable[..., Row], statement: Statement, /, **values: object) -> list[Row]:
        """Return a statement's rows, each passed to `row` as its arguments."""
        return list(starmap(row, self.run(statement, **values)))

    def select(self, row: Callable[..., Row], table: Table, /, **equal: object) -> list[Row]:
        """Return the rows of a table whose columns equal these values."""
        return list(starmap(row, self._equal(table, equal)))

    def find(self, row: Callable[..., Row], table: Table, /, **equal: object) -> Row | None:
        """Return the first row of a table whose columns equal these values, or None."""
        found = self._equal(table, equal).fetchone()
        return row(*found) if found else None

    def insert(self, table: Table, /, **values: object) -> int:
        """Insert a row, and return its id in a table that has ids."""
        self.usage.charge_row(values.values())
        cursor = self._execute(
            ("insert", table.name, *values),
            lambda: table.insert().values({name: arg(name) for name in values}),
            values,
        )
        return cursor.lastrowid or 0

    def append(self, table: Table, row: tuple[object, ...]) -> int:
        """Insert a whole row, in the order of the table's columns."""
        if (sql := _appending.get(table.name)) is None:
            sql = _appending[table.name] = str(table.insert().compile(dialect=_BY_POSITION))
        self.usage.work += STATEMENT_WORK
        self.usage.charge_row(row)
        cursor = self.driver.execute(sql, row)
        self._memory.note_write(table.name, _path_of(table, row) if self._journal else None)
        return cursor.lastrowid or 0

    def upsert(self, table: Table, /, **values: object) -> None:
        """Insert a row, or update the one that has its primary key."""

        def statement() -> ClauseElement:
            insert = sqlite.insert(table).values({name: arg(name) for name in values})
            fresh = {name: insert.excluded[name] for name in values}
            return insert.on_conflict_do_update(index_elements=list(table.primary_key), set_=fresh)

        self.usage.charge_row(values.values())
        self._execute(("upsert", table.name, *values), statement, values)

    def update(self, table: Table, equal: Mapping[str, object], /, **values: object) -> None:
        """Set these values in the rows whose columns match `equal`."""
        self.usage.charge_row(values.values())
        self._execute(
            ("update", table.name, tuple(equal), *values),
            lambda: (
                table.update()
                .where(*_matching(table, equal, "old_"))
                .values({name: arg(name) for name in values})
            ),
            {f"old_{name}": value for name, value in equal.items()} | values,
        )

    def delete(self, table: Table, /, **equal: object) -> None:
        self._execute(
            ("delete", table.name, *equal),
            lambda: table.delete().where(*_matching(table, equal)),
            equal,
        )

    def _equal(self, table: Table, equal: dict[str, object]) -> sqlite3.Cursor:
        return self._execute(
            ("select", table.name, *equal),
            lambda: table.select().where(*_matching(table, equal)),
            equal,
        )

    def _execute(
        self, key: Hashable, statement: Statement, values: dict[str, object]
    ) -> sqlite3.Cursor:
        """Run and charge for a statement, which is compiled only the first time for its key."""
        if (compiled := _compiled.get(key)) is None:
            compiled = _compiled[key] = _compile(statement(), is_plain=isinstance(key, tuple))
        sql, constants, writes_to, _, _ = compiled
        self.usage.charge(STATEMENT_WORK)
        cursor = self.driver.execute(sql, constants | values if constants else values)
        if writes_to and cursor.rowcount:
            self._memory.note_write(writes_to, compiled.paths(values)[0] if self._journal else None)
        elif self.reads:
            self.reads.paths.update(compiled.paths(values))
        return cursor


def kept(table: Table) -> Callable[[Finder], Finder]:
    """Keep a function's results in memory until the one table that it reads is written.

    The function takes the database first, and its callers must not change what it returns.
    """
    name = table.name

    def decorate(read: Finder) -> Finder:
        @wraps(read)
        def from_memory(db: Database, *values: Hashable, **named: Hashable) -> object:
            db.usage.charge(KEPT_WORK)
            if db.reads:
                db.note_read(name)
            key = (read, values, *named.items()) if named else (read, values)
            try:
                return db.memory.results[name][key]
            except KeyError:
                with db.usage.exempt():  # A budget must not depend on who asked before.
                    result = read(db, *values, **named)
            db.memory.keep_result(name, key, result)
            return result

        return cast(Finder, from_memory)

    return decorate


def is_outage(error: BaseException) -> bool:
    """Return whether the error is a locked, full, unwritable or damaged database."""
    code = getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) & 0xFF
    if isinstance(error, sqlite3.OperationalError):
        return code != sqlite3.SQLITE_ERROR
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _matching(
    table: Table, equal: Mapping[str, object], prefix: str = ""
) -> list[ColumnElement[bool]]:
    return [table.c[name] == arg(prefix + name) for name in equal]


def _compile(statement: ClauseElement, *, is_plain: bool) -> _Compiled:
    """Compile a statement. A plain one is on one table, and names each `arg` after its column."""
    compiled = cast(SQLCompiler, statement.compile(dialect=_DIALECT))
    binds = compiled.bind_names.items()
    constants = {name: bind.value for bind, name in binds if not bind.required}
    table = statement.table if isinstance(statement, Insert | Update | Delete) else None
    sql, given = str(compiled), {name for bind, name in binds if bind.required and is_plain}
    if not isinstance(table, Table):
        # A word that names no table does no harm, since nothing writes to it.
        words = re.findall(r'(?:FROM|JOIN) "?(\w+)|(\w+)"?\.', sql)
        starts = frozenset((after or before,) for after, before in words)
        key = _key_among(cast(Any, statement).get_final_froms()[0], given) if given else ()
        return _Compiled(sql, constants, None, starts, key)
    if isinstance(statement, Delete) and _is_referred_to(table):
        return _Compiled(sql, constants, table.name, frozenset([EVERYTHING]), ())
    if isinstance(statement, Update):  # It may move a row to another key.
        key = _key_among(table, given - {f"old_{name}" for name in given}, "old_")
    else:
        key = _key_among(table, given)
    return _Compiled(sql, constants, table.name, frozenset([(table.name,)]), key)


def _key_among(table: Table, names: set[str], prefix: str = "") -> tuple[str, ...]:
    """Return the names that give the first columns of the table's primary key."""
    return tuple(takewhile(names.__contains__, (prefix + c.name for c in table.primary_key)))


def _is_referred_to(table: Table) -> bool:
    """Return whether deleting one of the table's rows may change another table."""
    others = table.metadata.tables.values()
    return any(key.ondelete and key.references(table) for t in others for key in t.foreign_keys)


def _path_of(table: Table, row: tuple[object, ...]) -> tracking.Path:
    """Return the path of a whole row. It lacks an id that SQLite is to choose."""
    key = row[: _key_length(table)]
    return (table.name,) if None in key else (table.name, *key)


@cache
def _key_length(table: Table) -> int:
    return sum(1 for _ in takewhile(lambda column: column.primary_key, table.columns))
