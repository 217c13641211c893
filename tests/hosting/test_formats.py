"""What a release stored opens whole in every later one."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from storage import formats, games, mail, record
from tests.support import transcripts
from tests.support.table import Table

KEPT = Path(__file__).with_name("formats")
EACH_FORMAT = pytest.mark.parametrize("version", formats.known())


@pytest.fixture
def table(version):
    table = Table(Path(shutil.copy(KEPT / f"{version}.db", "opened.db")))
    yield table
    table.db.close()


def as_stored(version, sql):
    with closing(sqlite3.connect(shutil.copy(KEPT / f"{version}.db", "stored.db"))) as db:
        return db.execute(sql).fetchall()


@EACH_FORMAT
def test_every_line_and_waiting_letter_is_there(version, table):
    assert as_stored(version, "SELECT version_num FROM alembic_version") == [(version,)]
    lines = [line for row in games.matching(table.db) for line in record.forwards(table.db, row.id)]
    stored = as_stored(version, "SELECT game_id, seq, number, text FROM lines ORDER BY 1, 2")
    assert sorted((x.game_id, x.seq, x.number, x.text) for x in lines) == stored != []
    letters = [(letter.player_id, letter.text) for letter in mail.newer_than(table.db, 0)]
    assert letters == as_stored(version, "SELECT player_id, text FROM outbox ORDER BY id") != []


@EACH_FORMAT
def test_every_stored_value_passes_the_checks_of_an_import(version, table, shell):
    played = [row for row in games.matching(table.db) if row.system]
    for row in played:
        shell("export", row.id, "--db", table.path, "--output", "game.json")
        shell("import", "game.json", "--db", "elsewhere.db")
    assert played


@pytest.mark.parametrize(
    ("version", "lines"),
    [
        pytest.param(version, lines, id=f"{version}: {title}")
        for version in formats.known()
        for title, lines in transcripts.cases_in(KEPT / f"{version}.txt")
    ],
)
def test_play_goes_on(version, lines, table):
    table.practice.world.web_url = "https://dice.example.org"
    transcripts.check(table, lines)
