"""The IRC adapter: one session after another, for ever."""

import asyncio
import logging
from time import monotonic

from adapters.base import Adapter, Link, Outgoing, retry_delays, settled
from adapters.events import Cause
from adapters.irc import timings
from adapters.irc.contacts import MAX_CONTACTS
from adapters.irc.me import text_budget
from adapters.irc.session import Session
from adapters.irc.settings import IrcSettings
from adapters.irc.troubles import Failure, IrcTroubles

log = logging.getLogger(__name__)


class IrcAdapter(Adapter):
    multiline = False

    def __init__(self, settings: IrcSettings, link: Link) -> None:
        self._settings = settings
        self._link = link
        self._troubles = IrcTroubles(link)
        self._session: Session | None = None
        self._awaited: set[tuple[str, str]] = set()  # For the next session to look out for.
        self._held_own_nick = False

    async def run(self) -> None:
        delays = retry_delays()
        while True:
            session = self._session = Session(self._settings, self._link, self._troubles)
            failure = await self._attend(session)
            if monotonic() - session.registered_at >= timings.STABLE:
                delays = retry_delays()
            if session.registered_at <= monotonic():
                self._troubles.clear(None)
            self._troubles.report(None, failure.cause, failure.detail)
            rejected = failure.cause in (Cause.PASSWORD, Cause.BANNED)
            await asyncio.sleep(timings.AFTER_REJECTION if rejected else next(delays))

    @property
    def connected(self) -> bool:
        return self._live is not None

    def in_room(self, room: str) -> bool:
        session = self._live
        return session is not None and session.presence.in_room(room)

    def budget(self, to: str) -> int:
        if session := self._live:
            return session.me.budget(to)
        return text_budget(f"{self._settings.nick}___", "", to)

    async def find(self, proof: str, last_address: str) -> str | None:
        session = self._live
        nick = await session.find(proof, last_address) if session else None
        if session and session.connected:
            return nick
        if len(self._awaited) < MAX_CONTACTS:
            self._awaited.add((last_address, proof))
        return None

    def send(self, message: Outgoing) -> asyncio.Future[bool]:
        session = self._live
        return session.send(message) if session else settled(False)

    @property
    def _live(self) -> Session | None:
        return self._session if self._session and self._session.connected else None

    async def _attend(self, session: Session) -> Failure:
        try:
            return await session.run(self._awaited, may_have_ghost=self._held_own_nick)
        except Exception:
            log.exception("A bug ended the connection to %s", self._link.network)
            return Failure(Cause.OTHER, "the connection ended on an internal error")
        finally:
            if session.registered_at <= monotonic():
                self._held_own_nick |= session.me.has_own_nick
                self._awaited.update(session.contacts.known())
