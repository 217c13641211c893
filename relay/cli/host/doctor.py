"""Trying everything that a configuration names, whether or not the bot is running."""

import asyncio
import os
import socket
from collections.abc import AsyncIterator
from contextlib import closing
from dataclasses import dataclass, replace
from enum import StrEnum
from http import HTTPStatus
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from adapters.events import Cause
from adapters.protocols import protocols
from relay.cli.host.trial import TrialResult, try_network
from relay.config import Config, Web
from relay.config.model import host_and_port
from storage import files, formats, key_folders, places
from storage.places import RoomRow


class Diagnosis(StrEnum):
    OK = "ok"
    WARNING = "warning"
    BROKEN = "BROKEN"


@dataclass(frozen=True, slots=True)
class Finding:
    verdict: Diagnosis
    subject: str
    detail: str
    advice: str = ""
    note: str = ""


async def examine(config: Config, seconds: float) -> AsyncIterator[Finding]:
    """Yield findings for the database, its backups, the ports and each network. The networks are
    tried at the same time, so together they take at most `seconds`."""
    running = files.is_claimed(config.database)
    yield (database := _database(config.database, running))
    invited = _invited_rooms(config.database) if database.verdict is Diagnosis.OK else []
    if config.backups:
        yield _backups(config.backups.folder)
    if web := config.web:
        yield _health(web, seconds) if running else _port("web", "web.listen", web.listen)
    if config.metrics and not running:
        yield _port("metrics", "metrics", config.metrics)
    trials = [
        asyncio.create_task(_network(config, name, invited, seconds)) for name in config.networks
    ]
    for trial in trials:
        for finding in await trial:
            yield finding


def finding_for(result: TrialResult, name: str, protocol: str) -> Finding:
    """Judge one try at a login or a room, on the network that the configuration calls `name`."""
    subject = f"{name}/{result.room}" if result.room else name
    if result.trouble is None:
        detail = "joined" if result.room else "connected"
        return Finding(Diagnosis.OK, subject, detail, note=result.note)
    playable = result.got_in and result.trouble.cause is not Cause.UNPROVEN
    verdict = Diagnosis.WARNING if playable else Diagnosis.BROKEN
    advice = protocols()[protocol].advice.on(result.trouble, f"networks.{name}")
    return Finding(verdict, subject, result.trouble.detail, advice, result.note)


async def _network(
    config: Config, name: str, invited: list[RoomRow], seconds: float
) -> list[Finding]:
    settings, key = config.networks[name], config.key_of(name)
    rooms = tuple(
        room.name for table in config.room_names() for room in table if room.network == key
    )
    folder = key_folders.network_folder(config.database, key)
    guests = tuple(room.name for room in invited if room.network == key and room.name not in rooms)
    findings = []
    for result in await try_network(settings, key, rooms, seconds, folder, guests):
        finding = finding_for(result, name, settings.protocol)
        findings.append(_as_invited(finding) if result.room in guests else finding)
    return findings


def _invited_rooms(path: Path) -> list[RoomRow]:
    """Return the rooms that invited the bot. An older format has none, and is left as it is."""
    if not path.exists() or formats.of(path) != formats.known()[-1]:
        return []
    with files.open_beside_bot(path, create=False) as db:
        return [room for room in places.current_rooms(db) if room.inviter]


def _as_invited(finding: Finding) -> Finding:
    """Return a finding for an invited room, whose trouble is not the host's to mend."""
    finding = replace(finding, subject=f"{finding.subject} (invited)")
    if finding.verdict is Diagnosis.OK:
        return finding
    advice = "That is for the room's operators. `tableside leave` takes the bot out of it."
    return replace(finding, verdict=Diagnosis.WARNING, advice=advice)


def _database(path: Path, running: bool) -> Finding:
    try:
        files.verify(path)
    except files.UnusableDatabase as error:
        return Finding(Diagnosis.BROKEN, "database", str(error))
    if not path.exists():
        return Finding(Diagnosis.OK, "database", f"{path} will be made at the first start")
    in_use = ", and a bot is using it" if running else ""
    return Finding(Diagnosis.OK, "database", f"{path} is sound{in_use}")


def _backups(folder: Path) -> Finding:
    """Check that the folder of daily backups can be written to, or made."""
    nearest = next(each for each in (folder, *folder.absolute().parents) if each.exists())
    if not (nearest.is_dir() and os.access(nearest, os.W_OK | os.X_OK)):
        advice = "Set backups.folder to a folder that the bot's user may write to."
        return Finding(Diagnosis.BROKEN, "backups", f"cannot write to {nearest}", advice)
    return Finding(Diagnosis.OK, "backups", f"{folder} can be written to")


def _port(subject: str, setting: str, address: str) -> Finding:
    """Check that an address to listen on is free, when no bot is running."""
    host, port = host_and_port(address)
    try:
        with socket.socket(socket.AF_INET6 if ":" in host else socket.AF_INET) as listener:
            listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
            listener.bind((host, port))
    except OSError as error:
        advice = f"Set {setting} to an address of this machine, with a free port above 1023."
        return Finding(Diagnosis.BROKEN, subject, f"{address}: {error.strerror}", advice)
    return Finding(Diagnosis.OK, subject, f"{address} is free")


def _health(web: Web, seconds: float) -> Finding:
    """Ask the running bot, which has the web port, whether it is healthy."""
    try:
        with closing(HTTPConnection(web.host, web.port, timeout=seconds)) as connection:
            connection.request("GET", "/healthz")
            status = connection.getresponse().status
    except (OSError, HTTPException):
        detail = f"the running bot does not answer on {web.listen}"
        return Finding(
            Diagnosis.BROKEN, "web", detail, "If web.listen has changed, restart the bot."
        )
    if status != HTTPStatus.OK:
        detail = f"/healthz on {web.listen} answers {status}"
        return Finding(Diagnosis.BROKEN, "web", detail, "The running bot's log says what is wrong.")
    return Finding(Diagnosis.OK, "web", f"the running bot is healthy on {web.listen}")
