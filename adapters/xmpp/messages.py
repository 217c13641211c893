"""What a message says, whoever sent it and wherever."""

from datetime import datetime
from hashlib import sha256
from typing import NamedTuple
from uuid import uuid4
from xml.etree.ElementTree import Element

from adapters.xmpp.stanzas import (
    CLIENT,
    DELAY,
    MESSAGE,
    STANZA_IDS,
    attribute,
    bot_mark,
    element,
    has,
    is_from_bot,
    moment,
)

_SHORTEST_RANDOM_ID = 16

# A body beside one of these is a stand-in for older clients, not something that was typed.
_NOT_SPEECH = (
    "{urn:xmpp:message-retract:1}*",
    "{urn:xmpp:fasten:0}apply-to",  # Earlier retraction and moderation.
    "{urn:xmpp:reactions:0}reactions",
    "{jabber:x:conference}x",  # An invitation.
)


class Speech(NamedTuple):
    text: str
    action: bool
    edit: bool


def compose(to: str, kind: str, text: str) -> Element:
    id = uuid4().hex
    return element(
        MESSAGE,
        element(f"{CLIENT}body", text=text),
        element("{urn:xmpp:styling:0}unstyled"),
        element(f"{STANZA_IDS}origin-id", id=id),  # Some rooms replace the id itself.
        bot_mark(),
        to=to,
        type=kind,
        id=id,
    )


def speech_in(message: Element) -> Speech | None:
    """What a person typed, if anything."""
    if message.get("type") in ("error", "headline") or is_from_bot(message):
        return None
    if any(has(message, path) for path in _NOT_SPEECH):
        return None
    body = _unquoted_body(message)
    text = body.removeprefix("/me ")
    edit = has(message, "{urn:xmpp:message-correct:0}replace")
    return Speech(text, action=text != body, edit=edit) if text.strip() else None


def _unquoted_body(message: Element) -> str:
    body = message.findtext(f"{CLIENT}body", "")
    quote = message.find("{*}fallback[@for='urn:xmpp:reply:0']/{*}body")
    if quote is None:
        return body
    try:
        start, end = int(quote.get("start", 0)), int(quote.get("end", len(body)))
    except ValueError:
        return body
    return body[:start] + body[end:] if 0 <= start <= end else body


def senders_id(message: Element) -> str:
    return attribute(message, f"{STANZA_IDS}origin-id", "id") or message.get("id", "")


def fingerprint(message: Element, place: str, sender: str) -> str | None:
    """An id that stays the same when a client sends its message again.

    Some clients count from 1 in every session, and to mistake a new message for an old one would
    lose it. So a short id is no id, and a long one counts only with the same text.
    """
    id = senders_id(message)
    if len(id) < _SHORTEST_RANDOM_ID:
        return None
    parts = (place, sender, id, message.findtext(f"{CLIENT}body", ""))
    return sha256("\0".join(parts).encode()).hexdigest()


def stored_at(message: Element, own_server: str) -> datetime | None:
    """When our server put the message aside, if the bot was offline."""
    stamps = [
        delay.get("stamp", "")
        for delay in message.iterfind(f"{DELAY}delay")
        if delay.get("from") == own_server
    ]
    return moment(stamps[-1]) if stamps else None  # The server's comes after any of the sender's.
