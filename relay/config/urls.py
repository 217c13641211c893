"""A configuration from room URLs: they form one table."""

import os
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from relay.config.errors import BadConfig, validate
from relay.config.model import Config

_SOURCE = "The command line"
_FORMS = "'ircs://irc.example.org/#tavern' or xmpp:tavern@rooms.example.org"
_VARIABLES = {key: f"TABLESIDE_XMPP_{key.upper()}" for key in ("jid", "password", "host", "port")}


class _Room(NamedTuple):
    network: str
    settings: dict[str, Any]
    name: str


def from_urls(urls: Sequence[str], nick: str) -> Config:
    networks: dict[str, dict[str, Any]] = {}
    rooms = []
    for position, url in enumerate(urls, 1):
        try:
            network, settings, room = _xmpp(url) if url.lower().startswith("xmpp:") else _irc(url)
        except ValueError:
            # The URL is not repeated: it may hold a password.
            fix = f"write room {position} like {_FORMS}. A password needs a configuration file."
            raise BadConfig(_SOURCE, fix) from None
        settings["nick"] = nick
        if networks.get(network, settings) != settings:
            network = f"{network}-{settings['port']}"
        networks[network] = settings
        rooms.append(f"{network}/{room}")
    table = rooms[0].partition("/")[2].lstrip("#").partition("@")[0]
    try:
        return validate(Config, {"networks": networks, "tables": {table: rooms}}, Path())
    except BadConfig as error:
        raise BadConfig(_SOURCE, *dict.fromkeys(map(_as_given, error.faults))) from None


def _irc(url: str) -> _Room:
    parts = urlsplit(url, allow_fragments=False)
    channel = unquote(parts.path).strip("/")
    extras = "@" in parts.netloc or parts.query or re.search("[ ,]", channel)
    if parts.scheme not in ("irc", "ircs") or not parts.hostname or not channel or extras:
        raise ValueError
    tls = parts.scheme == "ircs"
    port = parts.port or (6697 if tls else 6667)
    settings = {"protocol": "irc", "host": parts.hostname, "port": port, "tls": tls}
    name = channel if channel[0] in "#&" else f"#{channel}"
    return _Room(parts.hostname.replace(":", "-"), settings, name)


def _xmpp(url: str) -> _Room:
    parts = urlsplit(url)
    if parts.netloc or ":" in parts.path or parts.query not in ("", "join"):
        raise ValueError
    given = {key: value for key, name in _VARIABLES.items() if (value := os.environ.get(name))}
    if not given.keys() >= {"jid", "password"}:
        needed = f"{_VARIABLES['jid']} and {_VARIABLES['password']}"
        raise BadConfig(_SOURCE, f"an XMPP room needs an account; set {needed}.")
    return _Room("xmpp", {"protocol": "xmpp", **given}, unquote(parts.path))


def _as_given(fault: str) -> str:
    """Name the option or variable that was typed, since there are no keys."""
    keys, _, fix = fault.partition(": ")
    key = keys.rpartition(".")[2]
    given = "--nick" if key == "nick" else keys.startswith("networks.xmpp.") and _VARIABLES.get(key)
    return f"{given}: {fix}" if given else fix
