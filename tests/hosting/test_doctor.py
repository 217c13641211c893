"""`tableside doctor`, against real servers."""

import asyncio
import re
import socket
from pathlib import Path
from subprocess import PIPE, STDOUT

import pytest
import yaml

from adapters.events import Cause, Trouble
from relay.cli.host.doctor import Diagnosis, finding_for
from relay.cli.host.trial import TrialResult
from tests.support.bot import JID, NICK, ROOM, TABLESIDE, Bot, irc_network, xmpp_network
from tests.support.ejabberd import shared_ejabberd
from tests.support.irc_client import IrcClient
from tests.support.ircd import ZNC_PASSWORD, Anope, Hybrid, Inspircd, Ngircd, Znc
from tests.support.processes import HOST, free_port
from tests.support.prosody import Prosody
from tests.support.venue import Venue
from tests.support.xmpp_client import XmppClient

WRONG = "not-the-password"


async def doctor(config, *options):
    """Its exit status, and all that it says about each subject."""
    child = await asyncio.create_subprocess_exec(
        TABLESIDE, "doctor", "--config", config, *options, stdout=PIPE, stderr=STDOUT
    )
    output = (await child.communicate())[0].decode()
    assert "Traceback" not in output and WRONG not in output, output
    findings = re.findall(r"(?m)^(ok|warning|BROKEN) +(\S+): (.*(?:\n +.*)?)", output)
    return child.returncode, {
        subject: " ".join(f"{verdict} {text}".split()) for verdict, subject, text in findings
    }


def configured(networks, rooms=(), **settings):
    values = {"database": "bot.db", "networks": networks, "tables": {r: [r] for r in rooms}}
    Path("config.yaml").write_text(yaml.safe_dump(values | settings))
    return "config.yaml"


def assert_found(findings, expected):
    assert findings.keys() == expected.keys()
    for subject, pattern in expected.items():
        assert re.match(pattern, findings[subject]), (subject, findings[subject])


@pytest.mark.server
async def test_it_tells_apart_what_stops_an_irc_bot(tmp_path):
    async with (
        Ngircd(tmp_path / "open") as ircd,
        Ngircd(tmp_path / "closed", password="sesame") as closed,
        IrcClient(ircd.port, "op") as op,
    ):
        for channel, mode in (("#ban", f"+b {NICK}!*@*"), ("#key", "+k a"), ("#invite", "+i")):
            await op.join(channel)
            await op.ask(f"MODE {channel} {mode}", " MODE ")
        await op.join("#open")
        networks = {
            "good": irc_network(ircd, port=ircd.port, tls=False),
            "down": irc_network(ircd, port=free_port()),
            "forged": irc_network(ircd, ca_file=str(closed.ca_file)),
            "closed": irc_network(closed, server_password=WRONG),
        }
        rooms = [f"good/#{name}" for name in ("open", "opne", "ban", "key", "invite")]
        status, findings = await doctor(configured(networks, [*rooms, "down/#untried"]))
    assert status == 1
    assert_found(
        findings,
        {
            "database": "ok .* will be made",
            "good": "ok",
            "good/#open": "warning .*everyone is a guest",
            "good/#opne": "warning .*misspelt .*under tables",
            "good/#ban": "BROKEN .*banned .*operators",
            "good/#key": "BROKEN .*key is missing .*networks.good.room_passwords",
            "good/#invite": "BROKEN .*invitation",
            "down": "BROKEN .*not accept connections .*networks.down.port",
            "forged": "BROKEN the certificate .*networks.forged.ca_file",
            "closed": "BROKEN .*Check the password under networks.closed",
        },
    )
    assert not Path("bot.db").exists()


@pytest.mark.server
async def test_it_names_the_irc_setting_that_a_network_needs(tmp_path):
    async with Hybrid(tmp_path) as ircd, Anope(ircd), Znc(free_port()) as znc:
        login = {"account": NICK, "password": WRONG}
        networks = {
            "guest": irc_network(ircd, nick="a", seconds_per_line=2),
            "hasty": irc_network(ircd, nick="b", host="localhost"),
            "nosasl": irc_network(ircd, nick="c", port=ircd.port, tls=False, **login),
            "bouncer": irc_network(ircd, port=znc.port, tls=False, server_password=ZNC_PASSWORD),
        }
        status, findings = await doctor(configured(networks, ["guest/#salt"]))
    assert status == 1
    assert_found(
        findings,
        {
            "database": "ok",
            "guest": r"warning .*\+R .*networks.guest.account",
            "guest/#salt": "warning nobody is in",
            "hasty": "warning pacing is off.*networks.hasty.seconds_per_line",
            "nosasl": "BROKEN .*no SASL.*networks.nosasl.services",
            "bouncer": "BROKEN the bouncer is not connected",
        },
    )


@pytest.mark.server
async def test_it_tells_apart_what_stops_an_xmpp_bot(tmp_path):
    rooms = {name: f"{name}@rooms.localhost" for name in ("new", "ban", "locked", "masked")}
    async with (
        Prosody(tmp_path / "xmpp", occupant_ids=False) as prosody,
        Prosody(tmp_path / "other") as other,
        XmppClient(prosody, "owner") as owner,
    ):
        networks = {
            "good": xmpp_network(prosody),
            "down": xmpp_network(prosody, port=free_port()),
            "forged": xmpp_network(other, ca_file=str(prosody.ca_file)),
            "wrong": xmpp_network(prosody, port=prosody.port, password=WRONG),
        }
        for name in ("ban", "locked", "masked"):
            await owner.join(rooms[name])
        await owner.set_affiliation(rooms["ban"], JID, "outcast")
        await owner.configure(rooms["locked"], roomsecret="sesame")
        status, findings = await doctor(configured(networks, [f"good/{r}" for r in rooms.values()]))
        await owner.join(rooms["new"])
        created = [s["from"].bare for s in owner.stanzas.all if 'code="201"' in str(s)]
        assert rooms["new"] in created  # Doctor left no room behind.
    assert status == 1
    assert_found(
        findings,
        {
            "database": "ok",
            "good": "ok",
            "good/new@rooms.localhost": "warning .*misspelt .*under tables",
            "good/ban@rooms.localhost": "BROKEN .*banned",
            "good/locked@rooms.localhost": "BROKEN .*password .*networks.good.room_passwords",
            "good/masked@rooms.localhost": "BROKEN .*loses their character .*an admin .*whois",
            "down": "BROKEN .*accepts no connection .*networks.down.port",
            "forged": "BROKEN the certificate .*networks.forged.ca_file",
            "wrong": "BROKEN .*refused the JID or its password",
        },
    )


@pytest.mark.server
async def test_it_names_what_to_set_on_ejabberd():
    rooms = {name: f"{name}@rooms.localhost" for name in ("new", "default", "forgetful")}
    ejabberd = await shared_ejabberd()
    async with XmppClient(ejabberd, "owner") as owner:
        for name in ("default", "forgetful"):
            await owner.join(rooms[name])
        await owner.configure(rooms["forgetful"], whois="anyone", mam=False)
        networks = {"good": xmpp_network(ejabberd), "wrong": xmpp_network(ejabberd, password=WRONG)}
        networks["wrong"]["port"] = ejabberd.port
        _, findings = await doctor(configured(networks, [f"good/{r}" for r in rooms.values()]))
    assert_found(
        findings,
        {
            "database": "ok",
            "good": "ok",
            "good/new@rooms.localhost": "warning .*misspelt .*under tables",
            "good/default@rooms.localhost": "BROKEN .*an admin .*anonymous: false",
            "good/forgetful@rooms.localhost": "warning .*last few lines .*mod_mam",
            "wrong": "BROKEN .*: Invalid username or password",
        },
    )


@pytest.mark.server
async def test_an_xmpp_server_that_keeps_nothing_is_a_warning(tmp_path):
    async with Prosody(tmp_path / "xmpp", module=None) as prosody:
        status, findings = await doctor(configured({"net": xmpp_network(prosody)}, [f"net/{ROOM}"]))
    assert status == 0
    expected = {"net": "warning .*dying link .*smacks", f"net/{ROOM}": "warning nobody is in"}
    assert_found(findings, {"database": "ok"} | expected)


@pytest.mark.server
async def test_an_xmpp_server_without_pep_is_a_warning(tmp_path):
    async with Prosody(tmp_path / "xmpp", pep=False) as prosody:
        status, findings = await doctor(configured({"net": xmpp_network(prosody)}))
    assert status == 0 and not Path("bot.db.keys").exists()
    assert_found(findings, {"database": "ok", "net": "warning .*no PEP.* for pep"})


@pytest.mark.parametrize(
    ("protocol", "room", "key"),
    [("irc", None, "networks.net.host"), ("xmpp", None, "net.jid"), ("xmpp", ROOM, "tables")],
)
def test_a_failed_look_up_points_to_the_name_at_fault(protocol, room, key):
    trouble = Trouble("net", room, Cause.DNS, "no address was found")
    finding = finding_for(TrialResult(room, False, trouble), "net", protocol)
    assert finding.verdict is Diagnosis.BROKEN
    assert "spelling" in finding.advice and key in finding.advice


async def test_a_silent_server_a_taken_port_and_a_wrong_file_are_broken():
    Path("wrong.db").write_text("Not a database at all.")
    with socket.create_server((HOST, 0)) as silent:
        port = silent.getsockname()[1]
        networks = {"irc": {"protocol": "irc", "host": HOST, "port": port, "tls": False}}
        own = {"backups": {"folder": "wrong.db/daily"}, "metrics": f"{HOST}:{free_port()}"}
        config = configured(networks, web={"listen": f"{HOST}:{port}"}, **own)
        status, findings = await doctor(config, "--timeout", "1", "--db", "wrong.db")
    assert status == 1
    assert_found(
        findings,
        {
            "database": "BROKEN .*not a database",
            "backups": "BROKEN cannot write to .*wrong.db .*backups.folder",
            "web": "BROKEN .*in use .*web.listen",
            "metrics": "ok .* is free",
            "irc": "BROKEN no answer in 1 s",
        },
    )


@pytest.mark.server
async def test_it_leaves_the_messages_that_wait_for_the_bot(tmp_path):
    async with Prosody(tmp_path / "xmpp") as prosody, XmppClient(prosody, "ann") as ann:
        bot = Bot(tmp_path / "bot", {"xmpp": xmpp_network(prosody)}, {})
        ann.say(JID, "!roll 2d6")
        await ann.sync()
        assert (await doctor(bot.config))[0] == 0
        async with bot:
            await ann.hears("2d6", private=True)


@pytest.mark.server
async def test_it_does_not_disturb_a_running_bot(tmp_path):
    async with Venue(tmp_path) as venue:
        bot, mara, ann = await venue.open(Inspircd, web={"listen": f"{HOST}:{free_port()}"})
        await ann.befriend(JID)
        log, earlier = bot.output, len(ann.stanzas.all)
        status, findings = await doctor(bot.config)
        assert status == 0
        assert "misspelt" not in str(findings)
        assert "a bot is using it" in findings["database"] and "healthy" in findings["web"]
        await ann.sees_leave(f"{NICK}_", ROOM)
        ann.say(ROOM, "!roll 2d6")
        await mara.hears("#1 ann")
        ann.say(JID, "!roll 3d6")
        await ann.hears("3d6", private=True)
        assert bot.output == log
        left = [str(s["from"]) for s in ann.stanzas.all[earlier:] if s["type"] == "unavailable"]
        assert left == [f"{ROOM}/{NICK}_"]
