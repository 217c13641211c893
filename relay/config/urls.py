"""A configuration from room URLs: they form one table."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from relay.config.model import BadConfig, Config, validate

_FORMS = "ircs://irc.example.org/#tavern or xmpp:tavern@rooms.example.org"
_XMPP = "TABLESIDE_XMPP_"


def from_urls(urls: Sequence[str], nick: str) -> Config:
    networks: dict[str, dict[str, Any]] = {}
    rooms = []
    for position, url in enumerate(urls, 1):
        try:
            name, settings, room = _xmpp(url) if url.lower().startswith("xmpp:") else _irc(url)
        except ValueError:
            # The URL is not repeated: it may hold a password.
            raise BadConfig(
                f"Room {position} is not a room's URL. Write it like {_FORMS}."
            ) from None
        if networks.get(name, settings) | {"nick": nick} != settings | {"nick": nick}:
            name = f"{name}-{settings['port']}"
        networks[name] = settings | {"nick": nick}
        rooms.append(f"{name}/{room}")
    table = rooms[0].partition("/")[2].lstrip("#").partition("@")[0]
    return validate({"networks": networks, "tables": {table: rooms}}, "The command line", Path())


def _irc(url: str) -> tuple[str, dict[str, Any], str]:
    parts = urlsplit(url, allow_fragments=False)
    channel = unquote(parts.path).strip("/")
    if (
        parts.scheme not in ("irc", "ircs")
        or not parts.hostname
        or not channel
        or parts.username
        or parts.query
    ):
        raise ValueError
    settings = {
        "protocol": "irc",
        "host": parts.hostname,
        "port": parts.port,
        "tls": parts.scheme == "ircs",
    }
    return (
        parts.hostname.replace(":", "-"),
        settings,
        channel if channel[0] in "#&" else f"#{channel}",
    )


def _xmpp(url: str) -> tuple[str, dict[str, Any], str]:
    given = {
        key: os.environ.get(_XMPP + key.upper()) for key in ("jid", "password", "host", "port")
    }
    if not given["jid"] or not given["password"]:
        raise BadConfig(f"An XMPP room needs an account: set {_XMPP}JID and {_XMPP}PASSWORD.")
    settings = {key: value for key, value in given.items() if value}
    return "xmpp", {"protocol": "xmpp", **settings}, unquote(urlsplit(url).path)
