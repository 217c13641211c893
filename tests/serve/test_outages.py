"""Lost links, restarts and stops: nothing is lost, and the bot comes back by itself."""

import sqlite3
import subprocess
from contextlib import closing
from uuid import uuid4

import pytest

from tests.support.bot import CHANNEL, NICK, ROOM, irc_network
from tests.support.ircd import Atheme, Inspircd
from tests.support.processes import until
from tests.support.prosody import DROP_WITHOUT_A_WORD
from tests.support.venue import numbers, pieces

pytestmark = pytest.mark.server

DAY = 24 * 3600


async def both_hear_a_roll(venue, number):
    venue.mara.say(CHANNEL, "!roll d20")
    await venue.mara.hears(f"#{number} mara")
    await venue.ann.hears(f"#{number} mara")


def rolls(bot):
    return [text for _, text in bot.record("kind = 'roll'")]


@pytest.mark.parametrize("lost", ["irc", "xmpp"])
async def test_results_and_prose_wait_in_order_through_an_outage_and_a_crash(venue, lost):
    bot, mara, ann = await venue.open(irc={"seconds_per_line": 0.02})
    link, speaker, room, listener = {
        "irc": (venue.irc_link, ann, ROOM, mara),
        "xmpp": (venue.xmpp_link, mara, CHANNEL, ann),
    }[lost]
    await venue.lose(link)
    for number in range(1, 21):
        speaker.say(room, f"prose {number}")
        speaker.say(room, "!roll d20")
    await speaker.hears("#20 ")
    await bot.crash()
    link.reopen()
    await bot.start()
    await bot.delivered()
    await listener.sync()
    heard = pieces(listener.texts())
    assert numbers(heard) == list(range(1, 21))
    assert [int(text.split()[-1]) for text in heard if "prose" in text] == list(range(1, 21))


async def test_a_line_with_no_receipt_repeats_with_the_same_number_and_result(venue):
    bot, mara, ann = await venue.open()
    venue.irc_link.deafen()
    ann.say(ROOM, "!roll d1000")
    first = await mara.hears("#1 .*")
    venue.irc_link.cut()
    assert (await mara.hears("#1 .*"))[0] == first[0]
    assert len(rolls(bot)) == 1


async def test_history_edits_and_resends_roll_nothing(venue):
    bot, mara, ann = await venue.open(Inspircd)
    await mara.ask(f"MODE {CHANNEL} +H 50:1d", r"\+H")
    await both_hear_a_roll(venue, 1)
    id = ann.say(ROOM, "!roll d20", id=uuid4().hex)
    await mara.hears("#2 ")
    await bot.delivered()
    await bot.crash()
    await bot.start()
    ann.say(ROOM, "!roll d20", id=id)
    ann.edit(ROOM, id, "!roll d100")
    ann.say(ROOM, "marker")
    await mara.hears("marker")
    await both_hear_a_roll(venue, 3)
    assert len(rolls(bot)) == 3
    assert mara.texts().count("<ann> !roll d20") == ann.texts().count("<mara> !roll d20") - 1 == 1


async def test_what_waits_too_long_expires(venue):
    bot, mara, ann = await venue.open()
    await venue.lose(venue.irc_link)
    for text in ("stale prose", "!roll d20 # ancient", "!roll d20 # old", "fresh prose"):
        ann.say(ROOM, text)
    await until(lambda: bot.query("SELECT 1 FROM outbox WHERE message LIKE '%fresh prose%'"))
    await bot.stop()
    with closing(sqlite3.connect(bot.database)) as db, db:
        for word, days in (("stale", 1.1), ("ancient", 14.1), ("old", 13.9)):
            db.execute("UPDATE outbox SET at = at - ? WHERE instr(message, ?)", (days * DAY, word))
    venue.irc_link.reopen()
    await bot.start()
    await bot.delivered()
    await mara.sync()
    result, note, prose = mara.texts()
    assert result.startswith("#2 ann")
    assert note.startswith("[I skipped 2 lines")
    assert prose == "<ann> fresh prose"


async def test_it_catches_up_from_the_archive_and_runs_a_late_command(venue):
    bot, mara, ann = await venue.open()
    ann.say(ROOM, "!game new Salt percentile")
    await mara.hears("opens Salt")
    await bot.delivered()
    await bot.crash()
    ann.say(ROOM, "Is anyone there?")
    ann.say(ROOM, "!roll d20")
    await ann.sync()
    await bot.start()
    await mara.hears(r"^<ann> \[late\] Is anyone there")
    await mara.hears("#1 ann")
    await bot.delivered()
    await bot.crash()
    await bot.start()
    await both_hear_a_roll(venue, 2)
    assert sum("Is anyone there" in text for text in mara.texts()) == 1


async def test_a_late_command_is_refused_if_play_has_moved_on(venue):
    bot, mara, ann = await venue.open()
    await venue.lose(venue.xmpp_link)
    ann.say(ROOM, "!roll d20")
    await ann.sync()
    mara.say(CHANNEL, "!roll d20")
    await mara.hears("#1 mara")
    await venue.regain(venue.xmpp_link)
    await ann.hears("ann.* did not run it")
    assert len(rolls(bot)) == 1


@pytest.mark.parametrize("down", ["irc", "xmpp"])
async def test_a_server_that_is_down_at_the_start_stops_nothing(venue, down):
    await venue.prepare()
    bot, mara, ann = venue.bot, venue.mara, venue.ann
    link, speaker, room, listener = {
        "irc": (venue.irc_link, ann, ROOM, mara),
        "xmpp": (venue.xmpp_link, mara, CHANNEL, ann),
    }[down]
    await link.__aexit__()
    await bot.launch()
    await bot.logs(f"{room}: joined")
    speaker.say(room, "!roll d20")
    await speaker.hears("#1 ")
    await bot.logs(f"WARNING {down}: ")
    await link.__aenter__()
    await listener.hears("#1 ")


async def test_the_game_goes_on_after_each_server_restarts(venue):
    bot, mara, ann = await venue.open()
    mara.say(CHANNEL, "!game new Salt percentile")
    await ann.hears("opens Salt")
    ann.say(ROOM, "!new Vex: Parkour, Fast Talk, Grit")
    await mara.hears("#1 ann creates Vex")
    await venue.prosody.stop()
    await venue.prosody.start()
    await ann.connect()
    await ann.join(ROOM)
    await bot.logs(f"{ROOM}: joined", times=2)
    await venue.ircd.stop()
    await venue.ircd.start()
    mara = await venue.on_irc("mara")
    await bot.logs(f"{CHANNEL}: joined", times=2)
    ann.say(ROOM, "!check parkour")
    await mara.hears("#2 Vex")
    mara.say(CHANNEL, "!hit Vex")  # Only the GM may.
    await ann.hears("#3 .*Vex")


async def test_it_returns_after_a_kick_or_being_dropped_without_a_word(venue):
    bot, mara, ann = await venue.open(quirk=DROP_WITHOUT_A_WORD)
    await mara.ask(f"KICK {CHANNEL} {NICK}", "KICK")
    ann.say(ROOM, "!roll d20")
    await mara.hears("#1 ann")
    await ann.kick(ROOM, NICK)
    await both_hear_a_roll(venue, 2)
    await bot.delivered()
    ann.say(ROOM, "drop")
    await ann.sync()
    await both_hear_a_roll(venue, 3)
    await bot.logs("dropped the bot without a word")


async def test_it_plays_under_another_nick_and_then_takes_its_own_back(venue):
    await venue.prepare()
    mara, ann = venue.mara, venue.ann
    on_irc, on_xmpp = await venue.on_irc(NICK), await venue.on_xmpp("squatter", room=None)
    await on_xmpp.join(ROOM, NICK)
    await venue.bot.start()
    await both_hear_a_roll(venue, 1)
    assert NICK not in (mara.heard.all[-1].nick, ann.heard.all[-1].nick)
    await on_irc.quit()
    await on_xmpp.leave(ROOM)
    await mara.sees(f" NICK :?{NICK}$")
    await ann.sees_leave(f"{NICK}2", ROOM)
    await both_hear_a_roll(venue, 2)
    assert mara.heard.all[-1].nick == ann.heard.all[-1].nick == NICK


async def test_a_channel_for_logged_in_users_needs_an_account(venue):
    await venue.prepare(Inspircd)
    bot, mara = venue.bot, venue.mara
    await venue.enter_async_context(Atheme(venue.ircd))
    owner = await venue.on_irc(NICK, room=None)
    await owner.register("secretpw")
    await owner.quit()
    await mara.ask(f"MODE {CHANNEL} +R", r"\+R")
    await bot.launch()
    await bot.logs("admits only logged-in users; give the bot an account")
    await bot.stop()
    logged_in = irc_network(venue.ircd, account=NICK, password="secretpw")
    bot.configure({"irc": logged_in}, {"salt": [f"irc/{CHANNEL}"]})
    await bot.start()
    mara.say(CHANNEL, "!roll d20")
    await mara.hears("#1 mara")


async def test_a_clean_stop_in_the_middle_of_a_letter_repeats_nothing(venue):
    pace = {"seconds_per_line": 0.05, "burst": 2}
    bot, mara, ann = await venue.open(irc=pace, xmpp=pace)
    words = [f"w{number}x{'y' * 90}" for number in range(100)]
    ann.say(ROOM, "\n".join(" ".join(words[at : at + 10]) for at in range(0, 100, 10)))
    for word in words[:40]:
        mara.say(CHANNEL, word)
    await mara.sync()
    await mara.hears("w10x")
    await ann.hears("w1x")
    assert await bot.stop() == 0
    await mara.sees("QUIT :.*Goodbye")
    await bot.start()
    await mara.hears("w99x")
    await until(lambda: "w39x" in ann.texts()[-1])
    assert " ".join(pieces(mara.texts())).replace("<ann> ", "").split() == words
    assert [text.removeprefix("<mara> ") for text in pieces(ann.texts())] == words[:40]


async def test_a_second_serve_is_refused_and_disturbs_nothing(venue):
    bot, _, _ = await venue.open()
    second = subprocess.run(bot.argv, capture_output=True, text=True, timeout=60)
    assert second.returncode == 1
    assert "already running" in second.stderr
    await both_hear_a_roll(venue, 1)


async def test_the_log_tells_of_a_network_with_no_rooms(venue):
    bot, _, _ = await venue.open(tables={})
    for times in (1, 2):
        await bot.logs("irc: connected", times)
        await bot.logs("xmpp: connected", times)
        venue.irc_link.cut()
        venue.xmpp_link.cut()
        await bot.logs("WARNING irc: ", times)
