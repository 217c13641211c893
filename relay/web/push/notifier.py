"""From the alerts of a commit to notifications on a player's devices.

An alert waits a moment. A page that is being looked at says so in that time, and the alert is
dropped. Otherwise each of the player's subscriptions gets a task of its own, so that a slow or dead
push service delays nothing else. Every try reads the subscription and the seat afresh, so nothing
is sent after either has ended.

When the bot stops, whatever is waiting gets one last try. Nothing is stored, so a crash loses it,
but the story has all that it told of, and a wait has its reminders.
"""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from contextlib import suppress
from functools import partial
from http import HTTPStatus
from operator import attrgetter
from typing import Any

from aiohttp import ClientError

from relay.engine.browsing import Unsubscribed
from relay.engine.outcome import log_bug
from relay.game import seating
from relay.game.alerts import Alert, Reason
from relay.game.world import World
from relay.web.push.endpoints import host_of
from relay.web.push.sender import Notification, Sender
from relay.web.seat.reader import Reader
from storage import people, subscriptions, waits
from storage.subscriptions import Subscription

GRACE_SECONDS = 2
RETRY_SECONDS = (2, 30, 300)
LAST_TRY_SECONDS = 2
_GONE = (HTTPStatus.NOT_FOUND, HTTPStatus.GONE)
_TEXTS = {
    Reason.WAIT: "The game waits on you.",
    Reason.REMINDER: "The game still waits on you.",
    Reason.OVERDUE: "A player has not answered their reminders.",
    Reason.WHISPER: "You have a whisper.",
    Reason.POST: "There is a new post.",
}

log = logging.getLogger(__name__)


class Notifier:
    def __init__(
        self, sender: Sender, reader: Reader, ask: Callable[[Unsubscribed], Awaitable[object]]
    ) -> None:
        self.sender = sender
        self._reader = reader
        self._ask = ask
        self._waiting: dict[tuple[int, int | None], set[Reason]] = {}  # By player and game.
        self._sending: set[tuple[str, Alert]] = set()  # With the session.
        self._tasks: set[asyncio.Task[None]] = set()
        self._failing: set[str | None] = set()  # The services that the log has warned of.
        self._stopping: asyncio.Future[None] = asyncio.Future()

    def notify(self, alerts: Iterable[Alert]) -> None:
        for player_id, game_id, reason in alerts:
            if (player_id, game_id) not in self._waiting:
                self._start(self._after_grace(player_id, game_id))
            self._waiting.setdefault((player_id, game_id), set()).add(reason)

    def note_reading(self, player_id: int, game_id: int) -> None:
        self._waiting.get((player_id, game_id), set()).clear()

    async def aclose(self) -> None:
        self._stopping.set_result(None)
        with suppress(TimeoutError):
            async with asyncio.timeout(LAST_TRY_SECONDS):
                while self._tasks:
                    await asyncio.wait(self._tasks)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        await self.sender.close()

    def _start(self, work: Coroutine[Any, Any, None]) -> None:
        self._tasks.add(task := asyncio.create_task(work))
        task.add_done_callback(self._finished)

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._tasks.remove(task)
        if not task.cancelled() and isinstance(error := task.exception(), Exception):
            log_bug(error)

    async def _after_grace(self, player_id: int, game_id: int | None) -> None:
        await asyncio.wait([self._stopping], timeout=GRACE_SECONDS)
        reasons = self._waiting.pop((player_id, game_id))
        # A post that comes with something more pressing needs no notification of its own.
        for reason in reasons - {Reason.POST} or reasons:
            alert = Alert(player_id, game_id, reason)
            for session in await self._due(alert):
                if (session, alert) not in self._sending:
                    self._sending.add((session, alert))
                    self._start(self._deliver(session, alert))

    async def _due(self, alert: Alert) -> dict[str, tuple[Subscription, Notification]]:
        due = await self._reader.read(partial(_notifications, alert), unlimited=True)
        return {to.session: (to, what) for to, what in due if self.sender.allows(to)}

    async def _deliver(self, session: str, alert: Alert) -> None:
        try:
            for pause in (0, *RETRY_SECONDS):
                await asyncio.wait([self._stopping], timeout=pause)
                due = (await self._due(alert)).get(session)
                if due is None or await self._is_settled(*due) or self._stopping.done():
                    return
        finally:
            self._sending.remove((session, alert))

    async def _is_settled(self, to: Subscription, notification: Notification) -> bool:
        """Tries once. False if another try may do better."""
        host = host_of(to.endpoint)
        try:
            status = await self.sender.send(to, notification)
        except (ClientError, TimeoutError) as error:
            self._warn(host, type(error).__name__)  # Its text would give away the endpoint.
            return False
        if status in _GONE:
            await asyncio.shield(self._ask(Unsubscribed(to.session, to.endpoint)))
        elif status < HTTPStatus.MULTIPLE_CHOICES:
            self._failing.discard(host)
        else:
            self._warn(host, f"status {status}")
        return status != HTTPStatus.TOO_MANY_REQUESTS and status < HTTPStatus.INTERNAL_SERVER_ERROR

    def _warn(self, host: str | None, why: str) -> None:
        if host not in self._failing:
            self._failing.add(host)
            log.warning("The push service %s did not take a notification (%s)", host, why)


def _notifications(alert: Alert, world: World) -> list[tuple[Subscription, Notification]]:
    wanting = [
        each
        for each in subscriptions.of_player(world.db, alert.player_id)
        if each.posts or alert.reason is not Reason.POST
    ]
    notification = _worded(alert, world) if wanting else None
    return [(each, notification) for each in wanting] if notification else []


def _worded(alert: Alert, world: World) -> Notification | None:
    """None if the player is not to have it."""
    player_id, game_id, reason = alert
    player = people.player(world.db, id=player_id)
    if player is None or (reason is Reason.WAIT and player.is_away(world.clock())):
        return None
    if reason is Reason.REMINDER:  # One reminder speaks for all of a player's games.
        rows = sorted(waits.on_player(world.db, player_id), key=attrgetter("began"))
        seated = (row.game_id for row in rows if seating.seat_at(world, player_id, row.game_id))
        game_id = next(seated, None)
    if seat := seating.seat_at(world, player_id, game_id):
        title, page = seat[0].name, f"{game_id}/"
    elif reason is Reason.WHISPER:  # It is in the lobby.
        title, page = "Tableside", "0/"
    elif reason is Reason.OVERDUE:  # It may be of several games, and each of them shows it.
        title, page = "Tableside", ""
    else:
        return None
    subject = Reason.WAIT if reason is Reason.REMINDER else reason
    return Notification(title, _TEXTS[reason], page, page + subject, reason is not Reason.POST)
