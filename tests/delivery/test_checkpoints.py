import os
import shutil
import sqlite3
from contextlib import closing

import pytest

from storage import checkpoints, mail
from storage.checkpoints import Checkpoints, Replaced
from storage.files import back_up, open_beside_bot, open_database


@pytest.fixture
def db(tmp_path, monkeypatch):
    monkeypatch.setattr(checkpoints, "DELAY_SECONDS", 0)
    with open_database(tmp_path / "bot.db") as db:
        yield db


def on_disk(db):
    return b"".join(
        file.read_bytes() for file in db.path.parent.glob("bot.db*") if "shm" not in file.name
    )


def write_and_delete(db, text):
    for value in (text, ""):
        with db.transaction():
            mail.set_mark(db, "name", value)


def test_deleted_text_leaves_the_disk_at_the_start_and_then_only_when_asked(db):
    schedule = Checkpoints(db)
    write_and_delete(db, "xyzzy" * 5000)
    schedule.run_if_due()
    assert b"xyzzy" not in on_disk(db)
    write_and_delete(db, "xyzzy")
    schedule.run_if_due()
    assert b"xyzzy" in on_disk(db)
    schedule.ask()
    schedule.run_if_due()
    assert b"xyzzy" not in on_disk(db)


def test_a_reader_only_puts_it_off(db):
    schedule = Checkpoints(db)
    db.wait_for_writers(600)
    write_and_delete(db, "xyzzy")
    with closing(sqlite3.connect(db.path, isolation_level=None)) as reader:
        reader.execute("BEGIN")
        reader.execute("SELECT * FROM marks").fetchall()
        schedule.run_if_due()
        assert b"xyzzy" in on_disk(db)
    schedule.run_if_due()
    assert b"xyzzy" not in on_disk(db)
    assert db.driver.execute("PRAGMA busy_timeout").fetchone() == (600_000,)


def checkpoint(db, mode):
    """As another program would. Returns whether it was refused."""
    with closing(sqlite3.connect(db.path, timeout=0)) as other:
        return bool(other.execute(f"PRAGMA wal_checkpoint({mode})").fetchone()[0])


def write(db, value):
    with db.transaction():
        mail.set_mark(db, "name", value)


@pytest.mark.parametrize("mode", ["passive", "full", "restart", "truncate"])
@pytest.mark.parametrize("held_back", [False, True])
def test_another_programs_checkpoint_is_not_taken_for_a_new_file(db, mode, held_back):
    schedule = Checkpoints(db)
    schedule.run_if_due()
    with closing(sqlite3.connect(db.path, isolation_level=None)) as reader:
        mail.set_mark(db, "long", "x" * 50_000)
        if held_back:
            reader.execute("BEGIN")
            reader.execute("SELECT * FROM marks").fetchall()
        write(db, "newer")
        os.utime(db.path, (0, 0))
        schedule.require_same_files()
        checkpoint(db, mode)
    assert db.path.stat().st_mtime > 0
    write(db, "newest")
    schedule.require_same_files()
    os.utime(db.path, (1, 1))
    schedule.require_same_files()


def test_a_backup_written_over_the_file_is_noticed_beside_a_checkpoint_and_left_whole(tmp_path):
    path, copy = tmp_path / "bot.db", tmp_path / "copy.db"
    with open_database(path) as db:
        schedule = Checkpoints(db)
        back_up(db, copy)
        write(db, "later")
        checkpoint(db, "passive")
        write(db, "only in the log")
        shutil.copyfile(copy, path)
        with pytest.raises(Replaced):
            schedule.require_same_files()
    assert path.read_bytes() == copy.read_bytes()


def test_no_checkpoint_starts_during_a_write_that_restarts_the_log(db):
    with open_beside_bot(db.path, create=False) as shell:
        write(shell, "first")
        with shell.transaction():
            assert not checkpoint(db, "passive")
        with shell.transaction():
            assert checkpoint(db, "passive")
            mail.set_mark(shell, "name", "second")
        assert not checkpoint(db, "passive")


def test_the_file_alone_soon_has_every_change(db, monkeypatch):
    monkeypatch.setattr(checkpoints, "LONGEST_LAG", 0)
    schedule = Checkpoints(db)
    schedule.run_if_due()
    write(db, "xyzzy")
    for _ in range(2):
        schedule.run_if_due()
    assert b"xyzzy" in (settled := db.path.read_bytes())
    for _ in range(3):
        schedule.run_if_due()
    assert db.path.read_bytes() == settled, "an idle bot writes nothing"
