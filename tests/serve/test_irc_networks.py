"""The whole bot on IRC servers that lack SASL, read slowly, or stand behind a bouncer."""

import asyncio
import time
from contextlib import AsyncExitStack

import pytest

from tests.support.bot import CHANNEL, NICK, Bot, irc_network
from tests.support.club import CODE, OnIrc, restart
from tests.support.ircd import ZNC_PASSWORD, Anope, Hybrid, Ngircd, Znc
from tests.support.processes import until
from tests.support.proxy import Proxy

pytestmark = pytest.mark.server


@pytest.fixture
async def enter():
    async with AsyncExitStack() as stack:
        yield stack.enter_async_context


def bot_on(server, folder, **settings):
    network = irc_network(server, **settings)
    return Bot(folder / "bot", {"irc": network}, {"salt": [f"irc/{CHANNEL}"]})


async def player(enter, server, nick):
    client = await enter(OnIrc(server.port, nick))
    await client.join(CHANNEL)
    return client


async def guest_with_a_character(enter, server, bot):
    """Returns the GM and the guest, once the bot has saved when both signed on."""
    mara, cy = [await player(enter, server, nick) for nick in ("mara", "cy")]
    await mara.plays("!game new Salt percentile", "opens Salt")
    await cy.plays("!new Vex: Parkour, Fast Talk, Grit", "creates Vex")
    await until(lambda: cy.times_heard("tskey-"))
    await until(lambda: len(bot.query("SELECT 1 FROM marks WHERE name LIKE '%guest:%'")) == 2)
    await bot.delivered()
    await asyncio.sleep(1.05 - time.time() % 1)  # Sign-on times are whole seconds.
    return mara, cy


async def assert_only_the_gm_is_known(mara, twin):
    assert "Vex" not in (await twin.asks("!whoami", ".+"))[0]
    await mara.plays("!session start", "#\\d+ ")
    await mara.asks("!whisper Vex: the door is trapped", ".+")
    await mara.plays("!roll d6 # marker", "marker")
    await twin.hears("marker")
    assert not twin.times_heard("trapped")


async def test_a_twin_of_a_guest_gets_nothing_across_a_restart(enter, tmp_path):
    server = await enter(Ngircd(tmp_path))
    bot = await enter(bot_on(server, tmp_path))
    mara, cy = await guest_with_a_character(enter, server, bot)
    await restart(bot)
    await cy.asks("!whoami", "Vex")

    await bot.delivered()
    await bot.stop()
    await cy.quit()
    twin = await player(enter, server, "cy")
    await bot.start()
    await assert_only_the_gm_is_known(mara, twin)


async def test_behind_znc_a_result_waits_for_the_network_and_a_twin_gets_nothing(enter, tmp_path):
    server = await enter(Ngircd(tmp_path))
    upstream = await enter(Proxy(server.port))
    znc = await enter(Znc(upstream.port))
    bot = bot_on(server, tmp_path, port=znc.port, tls=False, server_password=ZNC_PASSWORD)
    mara, cy = await guest_with_a_character(enter, server, await enter(bot))

    upstream.silence_clients()
    mara.post("!roll d20 # across the gap")
    await until(lambda: bot.query("SELECT 1 FROM outbox"))
    upstream.shut()
    await bot.logs("the bouncer is not connected")
    await cy.quit()
    twin = await player(enter, server, "cy")
    upstream.reopen()
    await twin.hears("across the gap")
    await assert_only_the_gm_is_known(mara, twin)


async def test_a_player_who_shuts_out_a_bot_with_no_account_is_told_in_the_room(enter, tmp_path):
    server = await enter(Hybrid(tmp_path))
    await enter(Anope(server))
    bot = await enter(bot_on(server, tmp_path))
    mara, cy = [await player(enter, server, nick) for nick in ("mara", "cy")]
    await cy.register("a-long-password")
    await cy.ask("MODE cy +R", "MODE")
    await mara.plays("!game new Salt percentile", "opens Salt")
    await cy.plays("!new Vex: Parkour, Fast Talk, Grit", "creates Vex")
    mara.write("!whisper cy: the door is trapped")
    await cy.hears(rf"/mode cy -R.*/accept {NICK}")
    await mara.reads("wait")

    await cy.ask("MODE cy -R", "MODE")
    await cy.reads("the door is trapped")
    await bot.delivered()


async def test_the_rest_of_a_seats_pasted_whisper_does_not_reach_the_table(enter, tmp_path):
    server = await enter(Ngircd(tmp_path))
    await enter(bot_on(server, tmp_path))
    mara, cy = await player(enter, server, "mara"), await enter(OnIrc(server.port, "cy"))
    await mara.plays("!game new Salt percentile", "opens Salt")
    await cy.asks((await mara.asks("!invite", CODE))[0], "You have a seat")
    for line in ("Hello.", "!whisper mara: I steal", "the gem", "!roll d6", "and run", "!roll d8"):
        cy.write(line)
    await mara.hears("d8")
    await cy.reads("I am holding that")
    assert mara.times_heard("Hello.") and mara.times_heard("d6")
    assert not mara.times_heard("the gem") and not mara.times_heard("and run")
    cy.write("!send private")
    await mara.reads("whispers> and run")
    assert "the gem" not in " ".join(mara.texts())
