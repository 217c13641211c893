"""The order of work, its syncs, and what happens when the file lets the bot down."""

import asyncio
import os
import shutil
import sqlite3
from contextlib import closing
from datetime import UTC, datetime

import pytest

from adapters.events import Bookmark, Gone, Incoming, Person
from storage import checkpoints, mail
from storage.checkpoints import Checkpoints, Replaced
from storage.files import back_up, open_beside_bot, open_database
from tests.support.processes import until
from tests.support.working import NET, ROOM, working


@pytest.fixture
def path(tmp_path):
    return tmp_path / "bot.db"


def paste(bot):
    for number in range(100):
        bot.say("ann", f"!roll 200d6 # n{number}n")


def place_of(bot, fragment):
    return next(index for index, text in enumerate(bot.heard.all) if fragment in text)


async def test_a_paste_keeps_its_own_order_and_lets_another_roll_pass(path):
    async with working(path, before=lambda bot: (paste(bot), bot.say("bob", "!d20 # mine"))) as bot:
        await bot.hears("n99n")
    assert place_of(bot, "mine") < 15
    places = [place_of(bot, f"n{number}n") for number in range(100)]
    assert places == sorted(places)


async def test_ordinary_play_keeps_the_order_of_arrival(path):
    def play(bot):
        for number, nick in enumerate("aaaaaaaabcabbbbbbbca"):
            bot.say(nick, f"!roll d20 # n{number}n")

    async with working(path, before=play) as bot:
        await bot.hears("n19n")
    assert [place_of(bot, f"n{number}n") for number in range(20)] == list(range(20))


def an_evening(bot, late=None):
    bot.say("mara", "!game new Salt", late)
    bot.say("ann", "!new Vex: Cool 1", late)
    for _ in range(40):
        bot.say("mara", "The rain goes on. " * 20, late)
    bot.say("mara", "!set Vex: Cool 3", late)
    bot.say("ann", "!roll 2d6+cool", late)


async def test_a_catch_up_keeps_its_order(path):
    async with working(path, before=lambda bot: an_evening(bot, datetime.now(UTC))) as bot:
        assert "Cool(3)" in await bot.hears("2d6+Cool")


async def test_what_was_held_for_a_locked_database_keeps_its_order(path):
    async with working(path, before=lambda bot: bot.db.wait_for_writers(0)) as bot:
        with closing(sqlite3.connect(path, isolation_level=None, timeout=30)) as other:
            other.execute("BEGIN IMMEDIATE")
            an_evening(bot)
            bot.worker.submit(Incoming(NET, None, Person("cy", "cy", ("guest:cy",)), "hi", "bot"))
            for _ in range(2):  # The second is for cy, so all before that is held too.
                await bot.hears("I cannot save")
        assert "Cool(3)" in await bot.hears("2d6+Cool")


async def test_nothing_passes_a_departure(path):
    def play(bot):
        paste(bot)
        bot.worker.submit(Gone("guest:ann"))
        bot.say("ann", "!roll d6 # a stranger's")

    async with working(path, before=play) as bot:
        await bot.hears("stranger")
        assert await bot.worker.proofs_of(1) == []
    with open_database(path) as db:
        by_member = db.driver.execute("SELECT count(*) FROM lines GROUP BY member").fetchall()
    assert by_member == [(100,), (1,)]


async def test_a_bookmark_and_a_look_up_wait_for_what_came_before(path, monkeypatch):
    rolled = []

    def note(*_):
        rolled.append(bot.db.driver.execute("SELECT count(*) FROM lines").fetchone()[0])

    async with working(path) as bot:
        monkeypatch.setattr(mail, "set_mark", note)
        monkeypatch.setattr(bot.worker, "_look_up", note)
        paste(bot)
        bot.worker.submit(Bookmark(NET, ROOM, "cursor"))
        await bot.worker.proofs_of(1)
    assert rolled == [100, 100]


async def test_a_roll_costs_one_sync(path, monkeypatch):
    monkeypatch.setattr("relay.app.worker.TICK_SECONDS", 3600)
    async with working(path) as bot:
        with open_beside_bot(path, create=False) as reader:
            for _ in range(10):
                bot.say("ann", "!roll d20")
                await bot.hears("d20")
                await until(lambda: not mail.newer_than(reader, 0))
        assert bot.syncs == 10


async def test_a_message_that_does_not_fit_on_the_disk_fails_alone(path, caplog):
    def play(bot):
        (pages,) = bot.db.driver.execute("PRAGMA page_count").fetchone()
        bot.db.driver.execute(f"PRAGMA max_page_count = {pages + 1}")
        bot.say("bob", "!roll d20 # before")
        bot.say("ann", "!roll d6 # a long story of her own\n" * 100)
        bot.say("bob", "!roll d20 # after")

    async with working(path, before=play) as bot:
        await bot.hears("after")
        assert not bot.worker.stalled
    before, refusal, after = bot.heard.all
    assert before.startswith("#1 ") and after.startswith("#2 ")
    assert refusal.startswith("ann, I could not save your message")
    assert "could not be saved" in caplog.text


@pytest.mark.parametrize(
    "harm",
    [
        lambda path, copy: path.unlink(),
        lambda path, copy: copy.replace(path),
        lambda path, copy: shutil.copyfile(copy, path),
        lambda path, copy: path.write_bytes(b"junk" * 9999),
        lambda path, copy: path.with_name("bot.db-wal").unlink(),
    ],
    ids=["deleted", "replaced", "overwritten", "spoilt", "log deleted"],
)
async def test_play_stops_when_the_file_is_no_longer_ours(path, harm, caplog):
    copy = path.with_name("copy.db")
    async with working(path, before=lambda bot: back_up(bot.db, copy)) as bot:
        for _ in range(2):  # By the second, the checkpoint at the start is over.
            bot.say("ann", "!roll d6")
            await bot.hears("d6")
        await asyncio.sleep(0.02)  # A file's time moves in steps of a few milliseconds.
        harm(path, copy)
        bot.say("ann", "!roll d20")
        await bot.hears("My database is gone")
        bot.say("ann", "!roll d20")
    assert bot.worker.stalled and len(bot.heard.all) == 3
    assert caplog.text.count("was deleted, replaced or changed") == 1


@pytest.mark.parametrize("harm", ["earlier copy", "spoilt page"])
def test_a_touch_is_told_from_a_change_that_keeps_the_size(path, monkeypatch, harm):
    monkeypatch.setattr(checkpoints, "DELAY_SECONDS", 0)
    with open_database(path) as db:
        schedule, copies = Checkpoints(db), []
        for moment, value in enumerate("abc"):
            mail.set_mark(db, "name", value)
            schedule.ask()
            schedule.run_if_due()
            copies.append(path.read_bytes())
            os.utime(path, (moment, moment))
            path.chmod(0o400 | 0o200 * (moment != 1))
            schedule.require_same_files()
        spoilt = copies[-1][:-4096] + b"junk" * 1024
        assert path.write_bytes(copies[-2] if harm == "earlier copy" else spoilt) == len(copies[-1])
        with pytest.raises(Replaced):
            schedule.require_same_files()
