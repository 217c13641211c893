"""The ways to start the bot: from URLs, twice over, and in the demo."""

import re
import signal
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.support.bot import CHANNEL, JID, NICK, ROOM, TABLESIDE, Bot, irc_network
from tests.support.irc_client import IrcClient
from tests.support.ircd import Ngircd
from tests.support.processes import HOST, PATIENCE, Process, listening, until
from tests.support.prosody import PASSWORD, Prosody
from tests.support.xmpp_client import XmppClient

CHECKOUT = Path(__file__).parents[2]


@pytest.mark.server
async def test_room_urls_make_one_table(tmp_path):
    async with (
        Ngircd(tmp_path / "irc") as ircd,
        Prosody(tmp_path / "xmpp") as prosody,
        IrcClient(ircd.port, "mara") as mara,
        XmppClient(prosody, "ann") as ann,
    ):
        await mara.join(CHANNEL)
        await ann.join(ROOM)
        prosody.register(NICK)
        Path("both.crt").write_text(ircd.ca_file.read_text() + prosody.ca_file.read_text())
        environment = {
            "SSL_CERT_FILE": "both.crt",
            "TABLESIDE_XMPP_JID": JID,
            "TABLESIDE_XMPP_PASSWORD": PASSWORD,
            "TABLESIDE_XMPP_HOST": HOST,
            "TABLESIDE_XMPP_PORT": str(prosody.port),
        }
        urls = [f"ircs://{HOST}:{ircd.tls_port}/{CHANNEL}", f"xmpp:{ROOM}"]
        argv = [TABLESIDE, "serve", *urls, "--nick", "dice"]
        async with Process(argv, tmp_path, environment) as bot:
            await until(lambda: bot.output.count(": joined") == 2)
            mara.say(CHANNEL, "dice: roll 2d6")
            await ann.hears("#1 mara")
            ann.say(ROOM, "Well rolled.")
            await mara.hears("<ann> Well rolled")
            assert await bot.stop() == 0
    assert PASSWORD not in bot.output and "Well rolled" not in bot.output


@pytest.mark.server
async def test_a_second_serve_is_refused_until_the_first_is_gone(tmp_path):
    async with (
        Ngircd(tmp_path / "irc") as ircd,
        Bot(tmp_path / "bot", {"irc": irc_network(ircd)}, {"salt": [f"irc/{CHANNEL}"]}) as bot,
    ):
        Path("alias.db").symlink_to(bot.database)
        second = subprocess.run([*bot.argv, "--db", "alias.db"], capture_output=True, text=True)
        assert second.returncode == 1
        assert second.stderr.startswith("alias.db: another Tableside is already running")
        Path(f"{bot.database}.lock").unlink()
        for command in (bot.argv, [TABLESIDE, "restore", "copy.db", "--config", bot.config]):
            refused = subprocess.run(command, capture_output=True, text=True, timeout=PATIENCE)
            assert "another Tableside is already running" in refused.stderr
        await bot.crash()
        await bot.start()


async def test_the_demo_serves_what_it_prints_and_leaves_nothing(tmp_path):
    # Not scripts/demo itself, which may install things.
    argv = [sys.executable, "-m", "scripts.demo"]
    async with Process(argv, tmp_path, {"PYTHONPATH": str(CHECKOUT)}) as demo:
        try:
            await until(lambda: "Ctrl-C" in demo.output or demo.child.poll() is not None)
            irc_port, xmpp_port = map(int, re.findall(r"port (\d+), with", demo.output))
            folder = Path(re.search(r"--config (.*)", demo.output)[1]).parents[1]
            prosody = SimpleNamespace(port=xmpp_port, register=lambda _: None)
            async with IrcClient(irc_port, "mara") as mara, XmppClient(prosody, "ann") as ann:
                await mara.join(CHANNEL)
                await ann.join(ROOM)
                mara.say(CHANNEL, "!roll 2d6+1")
                await ann.hears("#1 mara")
        finally:
            status = await demo.stop(signal.SIGINT)
    assert status == 0
    assert not (folder.exists() or listening(irc_port) or listening(xmpp_port))


def test_help_imports_nothing_heavy():
    argv = [sys.executable, "-X", "importtime", TABLESIDE, "--help"]
    run = subprocess.run(argv, capture_output=True, text=True, check=True)
    imported = set(re.findall(r"(?m)\| +(\w+)$", run.stderr))
    assert "typer" in imported
    assert not imported & {"sqlalchemy", "pydantic", "slixmpp", "jinja2", "asyncio", "yaml"}
