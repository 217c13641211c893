"""The open streams, and waking those that a commit may have news for.

Nothing is handed to a stream. Once woken, it reads storage from where it had got to, as its own
player, and sends what it finds. So it checks its session and its seat before every line, a slow
browser holds up no memory, and a secret that its player may not see makes it send nothing at all.

Lines are read on one thread and the panels on another, a moment later, so that a roll never waits
for a sheet. A stream keeps the state that it last sent, works out again only the parts of it that a
commit has outdated (`memo.py`), and sends the difference (`patches.py`).
"""

import asyncio
import json
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from time import thread_time
from typing import TypeVar

from aiohttp import web

from relay.engine.outcome import log_bug
from relay.web.seat import panels, patches, story
from relay.web.seat.lines import Json
from relay.web.seat.memo import Memo
from relay.web.seat.reader import StreamReader
from relay.web.seat.viewer import NoSeat, NoSession, Viewer
from storage.browsers import Position

T = TypeVar("T")

MOST_STREAMS_EACH = 12
HEARTBEAT_SECONDS = 20.0
PANEL_DELAY_SECONDS = 0.1
PANEL_SHARE = 0.05  # One stream's share of the panels' thread, so a huge cast is read less often.
WRITE_SECONDS = 60


class Full(Exception):
    """The server holds as many streams as it may."""


@dataclass(eq=False)
class Stream:
    session: str
    player_id: int
    game_id: int | None
    scene: str
    gm: bool
    position: Position
    tabs: set[int] = field(default_factory=set)  # All of the player's games.
    news: asyncio.Event = field(default_factory=asyncio.Event)
    stale: asyncio.Event = field(default_factory=asyncio.Event)  # Set if its panels may be old.
    closing: asyncio.Event = field(default_factory=asyncio.Event)
    why: str = ""  # Why it is closing, as the `end` event gives it.
    panel_delay: float = 0
    state: Json | None = None  # As last sent.
    memo: Memo = field(default_factory=Memo)

    def close(self, why: str) -> None:
        self.why = why
        self.closing.set()


_Step = Callable[[Stream, web.StreamResponse], Awaitable[None]]


class Streams:
    def __init__(self, lines: StreamReader, panels: StreamReader, most: int) -> None:
        self._lines = lines
        self._panels = panels
        self._most = most
        self._count = 0
        self._of_player: dict[int, list[Stream]] = defaultdict(list)  # Each has the oldest first.
        self._with_tab: dict[int, set[Stream]] = defaultdict(set)

    def wake(self, games: Iterable[int], players: Iterable[int]) -> None:
        """Have the streams of these games and players look for news."""
        for game in games:
            for stream in self._with_tab.get(game, ()):
                stream.stale.set()
                if stream.game_id == game:
                    stream.news.set()
        for player in players:
            for stream in self._of_player.get(player, ()):
                stream.stale.set()
                stream.news.set()

    def wake_all(self) -> None:
        self.wake((), self._of_player)

    def online(self, game_id: int | None) -> set[int]:
        """Return the ids of the players who have this game open in a browser."""
        streams = self._with_tab.get(game_id or 0, ())
        return {stream.player_id for stream in streams if stream.game_id == game_id}

    def close_all(self) -> None:
        for streams in self._of_player.values():
            for stream in streams:
                stream.close("restart")

    @contextmanager
    def holding(self, stream: Stream) -> Iterator[None]:
        """Count a stream as open for the length of the block, or raise `Full`.

        If a player has too many, the oldest is closed, since it may be long dead.
        """
        if self._count >= self._most:
            raise Full
        own, here = self._of_player[stream.player_id], [stream.game_id] if stream.game_id else []
        own.append(stream)
        self._count += 1
        for old in own[:-MOST_STREAMS_EACH]:
            old.close("replaced")
        self._set_tabs(stream, here)
        self.wake(here, [stream.player_id])
        try:
            yield
        finally:
            self._count -= 1
            self._set_tabs(stream, ())
            own.remove(stream)
            if not own:
                del self._of_player[stream.player_id]
            self.wake(here, ())

    async def serve(self, stream: Stream, response: web.StreamResponse) -> None:
        """Send a stream's events until it is closed, or its browser has gone."""
        steps = (self._send_lines, self._send_panels)
        try:
            async with asyncio.TaskGroup() as group:
                tasks = [group.create_task(_repeat(step, stream, response)) for step in steps]
                while not await _is_set_within(HEARTBEAT_SECONDS, stream.closing):
                    await _send(response, "heartbeat", {})
                for task in tasks:
                    task.cancel()
            await _send(response, "end", {"why": stream.why})
        except* (ConnectionError, TimeoutError):
            response.force_close()
        except* Exception as errors:  # It is too late for a response that says so.
            log_bug(errors.exceptions[0])

    async def _send_lines(self, stream: Stream, response: web.StreamResponse) -> None:
        """Wait to be woken, then send the next batch of the story, if there is one."""
        await stream.news.wait()
        stream.news.clear()
        news = await self._read(self._lines, stream, lambda v: story.news(v, stream.position))
        stream.position = news.position
        if news.more:
            stream.news.set()
        if news.event:
            await _send(response, "lines", news.event)

    async def _send_panels(self, stream: Stream, response: web.StreamResponse) -> None:
        """Wait until the panels may be old, then send what has changed in their state."""
        await stream.stale.wait()
        await asyncio.sleep(stream.panel_delay)
        stream.stale.clear()
        online = self.online(stream.game_id)
        read = partial(_timed_state, online, stream.memo)
        state, seconds = await self._read(self._panels, stream, read)
        stream.panel_delay = max(PANEL_DELAY_SECONDS, seconds / PANEL_SHARE)
        self._set_tabs(stream, (tab["id"] for tab in state["games"]))
        sent, stream.state = stream.state, state
        if sent is None:
            await _send(response, "state", state)
        elif changes := patches.between(sent, state):
            await _send(response, "patch", {"changes": changes})

    async def _read(self, reader: StreamReader, stream: Stream, work: Callable[[Viewer], T]) -> T:
        """Read as the stream's viewer. Raise `BadCursor` if their player or role has changed."""

        def as_before(viewer: Viewer) -> T:
            if (viewer.player.id, viewer.gm) != (stream.player_id, stream.gm):
                raise story.BadCursor
            return work(viewer)

        return await reader.as_viewer(stream.session, stream.game_id, stream.scene, as_before)

    def _set_tabs(self, stream: Stream, games: Iterable[int]) -> None:
        """Make these the games whose news wakes the stream."""
        old, stream.tabs = stream.tabs, set(games)
        for game in stream.tabs - old:
            self._with_tab[game].add(stream)
        for game in old - stream.tabs:
            self._with_tab[game].remove(stream)
            if not self._with_tab[game]:
                del self._with_tab[game]


def _timed_state(online: set[int], memo: Memo, viewer: Viewer) -> tuple[Json, float]:
    """Return the state of the panels, and the seconds of CPU that it took."""
    start = thread_time()
    with memo.of(viewer):
        return panels.state(viewer, online, memo), thread_time() - start


async def _repeat(step: _Step, stream: Stream, response: web.StreamResponse) -> None:
    """Run a step again and again, and close the stream once its viewer may not go on."""
    try:
        while True:
            await step(stream, response)
    except NoSession:
        stream.close("session")
    except NoSeat:
        stream.close("seat")
    except story.BadCursor:
        stream.close("reload")


async def _is_set_within(seconds: float, event: asyncio.Event) -> bool:
    with suppress(TimeoutError):
        async with asyncio.timeout(seconds):
            await event.wait()
    return event.is_set()


async def _send(response: web.StreamResponse, name: str, data: Json) -> None:
    cursor = f"id: {data['cursor']}\n" if "cursor" in data else ""
    text = json.dumps(data, separators=(",", ":"))
    async with asyncio.timeout(WRITE_SECONDS):
        await response.write(f"event: {name}\n{cursor}data: {text}\n\n".encode())
