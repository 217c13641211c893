"""The database's formats, one for each migration, and the way from one to the next."""

import sqlite3
from contextlib import closing
from pathlib import Path

from storage.database import Database

MIGRATIONS = Path(__file__).with_name("migrations")
FOREIGN = "foreign"  # The format of a database that is not Tableside's.


def known() -> list[str]:
    """The oldest first."""
    return sorted(file.name.partition("_")[0] for file in MIGRATIONS.glob("versions/[0-9]*.py"))


def of(path: Path) -> str | None:
    """None if the file is missing or empty. Asking changes nothing."""
    if not path.exists():
        return None
    # A writer would fold a log that it found into the file; a reader would leave a new one behind.
    mode = "ro" if Path(f"{path.resolve()}-wal").exists() else "rw"
    with closing(sqlite3.connect(f"{path.resolve().as_uri()}?mode={mode}", uri=True)) as db:
        names = {name for (name,) in db.execute("SELECT name FROM sqlite_master")}
        if not names >= {"alembic_version", "players", "proofs"}:
            return FOREIGN if names else None
        (found,) = db.execute("SELECT max(version_num) FROM alembic_version").fetchone()
        return str(found or FOREIGN)


def migrate(db: Database) -> None:
    """All the way, or not at all."""
    from alembic import command
    from alembic.config import Config

    config = Config()
    config.set_main_option("script_location", str(MIGRATIONS).replace("%", "%%"))
    with db.engine.connect() as connection:
        # SQLite alters a table by dropping and rebuilding it, which must not cascade.
        connection.exec_driver_sql("PRAGMA foreign_keys = OFF")
        connection.exec_driver_sql("BEGIN IMMEDIATE")
        config.attributes["connection"] = connection
        command.upgrade(config, "head")
        if orphan := connection.exec_driver_sql("PRAGMA foreign_key_check").first():
            raise sqlite3.IntegrityError(f"rows of {orphan[0]} would refer to nothing")
        connection.commit()
