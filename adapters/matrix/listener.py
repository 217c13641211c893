"""Turning the events of rooms into the events that the service is told of.

A message can arrive before its key. It then waits a little, and the rest of its room waits behind
it, so that the order holds. Other rooms do not wait.
"""

import logging
import re
from collections import deque
from datetime import UTC, datetime
from heapq import merge
from http import HTTPStatus
from time import monotonic, time
from typing import NamedTuple

from adapters.events import Incoming, Retraction, Unreadable
from adapters.matrix.context import SessionContext
from adapters.matrix.direct_chats import DirectChats
from adapters.matrix.encryption import ENCRYPTED
from adapters.matrix.homeserver import Declined, Json
from adapters.matrix.messages import speech_in
from adapters.matrix.room_state import RoomState
from adapters.troubles import Failure

KEY_SECONDS = 10.0
EVENT_ID = re.compile(r"\$[!-~]{1,254}")
ADVICE = (
    "Your client gave me no key for it. Let it encrypt for unverified devices, "
    "or type /discardsession."
)

log = logging.getLogger(__name__)


class Received(NamedTuple):
    """A room's event that is waiting to be reported."""

    room: RoomState
    table: str | None  # The room's name in the configuration, or None for a direct chat.
    event: Json
    late: bool
    at: float  # When its sync arrived, by `time.monotonic`.


class Listener:
    def __init__(self, context: SessionContext, chats: DirectChats) -> None:
        self._context = context
        self._chats = chats
        self._waiting: dict[str, deque[Received]] = {}

    @property
    def is_behind(self) -> bool:
        """Whether any event has yet to be reported, as when it waits for its key."""
        return bool(self._waiting)

    def add(self, received: Received) -> None:
        """Queue an event, unless it is a state event, the bot's own or an ignored sender's."""
        room, sender = received.room, received.event["sender"]
        said = "state_key" not in received.event and sender != room.me
        if said:
            self._context.encryption.note_presence(sender)
        if said and not self._context.reporter.ignores(sender, room.display_name(sender)):
            self._waiting.setdefault(room.id, deque()).append(received)

    async def report(self) -> None:
        """Report every queued event that is not held up by a missing key, in the order sent."""
        readable = [await self._take_ready(waiting) for waiting in self._waiting.values()]
        self._waiting = {id: waiting for id, waiting in self._waiting.items() if waiting}
        for received in merge(*readable, key=lambda each: each.event["origin_server_ts"]):
            try:
                await self._report(received)
            except Failure:
                raise
            # If this raised, every later connection would fail on the same event.
            except Exception:
                log.exception("Skipped a Matrix event that could not be read")

    async def _take_ready(self, waiting: deque[Received]) -> list[Received]:
        """Remove and return a queue's events, decrypted, up to one that may yet get its key."""
        readable = []
        while waiting:
            first = waiting[0]
            if _is_sealed(first.event):
                if opened := await self._context.encryption.decrypt(first.room.id, first.event):
                    first = first._replace(event=opened)
                elif monotonic() - first.at < KEY_SECONDS:
                    break
            readable.append(first)
            waiting.popleft()
        return readable

    async def _report(self, received: Received) -> None:
        """Report an event as unreadable, a retraction or a message. Ignore any other."""
        room, table, event, late, _ = received
        network, report = self._context.link.network, self._context.link.report
        user, id = event["sender"], event["event_id"]
        if table and table not in self._context.link.rooms:  # It was left while this waited.
            return
        sender, sent = room.person(user), _time_of(event) if late else None
        if _is_sealed(event):
            self._context.encryption.start_afresh_with(user)
            report(Unreadable(network, table, sender, ADVICE, id, sent))
        elif event["type"] == "m.room.redaction":
            target = str(event.get("redacts") or event["content"].get("redacts"))
            if (author := (await self._fetch(room, target)).get("sender")) == user:
                report(Retraction(network, table, sender, target))
            elif author and table and room.may_redact(user):
                report(Retraction(network, table, None, target))
        elif speech := speech_in(event, room):
            text, action, corrects, formatting = speech
            original = await self._fetch(room, corrects) if corrects else {}
            if original and not original["content"]:  # It is redacted, and its edits go with it.
                return
            self._chats.allow_invitation(user)
            report(
                Incoming(
                    network,
                    table,
                    sender,
                    text,
                    room.nick(room.me),
                    action,
                    edit=corrects is not None,
                    id=id,
                    late=sent,
                    original=corrects if original.get("sender") == user else None,
                    formatting=formatting,
                )
            )

    async def _fetch(self, room: RoomState, event_id: str) -> Json:
        """Return an event, which is empty if it is not in this room."""
        if not EVENT_ID.fullmatch(event_id):
            return {}
        try:
            found: Json = await self._context.server.get("rooms", room.id, "event", event_id)
        except Declined as declined:
            if declined.status == HTTPStatus.UNAUTHORIZED:
                raise
            return {}  # The sender chose the id, and a proxy may refuse it in any way.
        return found


def _is_sealed(event: Json) -> bool:
    """Return whether an event is still encrypted. A redacted one has nothing left to decrypt."""
    return event["type"] == ENCRYPTED and bool(event["content"])


def _time_of(event: Json) -> datetime:
    """Return when an event was sent, clamped to the past: the sender's server may give any time."""
    return datetime.fromtimestamp(min(max(event["origin_server_ts"] / 1000, 0), time()), UTC)
