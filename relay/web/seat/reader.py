"""Reading the games for browsers, on a thread and a connection apart from the engine's."""

import asyncio
from collections.abc import Callable, Hashable
from dataclasses import replace
from typing import Any, TypeVar

from adapters.events import Roster
from relay.game.world import World
from relay.web.render_pool import RenderPool
from relay.web.seat.memo import NotedPresence, noted_clock
from relay.web.seat.viewer import Viewer, viewer

T = TypeVar("T")


class SeatReader:
    def __init__(self, pool: RenderPool, world: World) -> None:
        self._pool = pool
        self._world = replace(world, db=pool.db)
        # Each session's player as last read, so that all their browsers share one turn in the pool.
        self._players: dict[str | None, int] = {}

    def note(self, roster: Roster) -> None:
        """Apply a roster to the reader's own presence. The engine's is on another thread."""
        self._pool.submit(lambda: self._world.presence.update(roster))

    async def read(
        self, work: Callable[[World], T], asker: Hashable = None, never_busy: bool = False
    ) -> T:
        return await self._pool.read(lambda: work(self._world), asker, never_busy)

    async def as_viewer(
        self,
        session: str | None,
        game_id: int | None,
        scene: str,
        work: Callable[[Viewer], T],
    ) -> T:
        """Run `work` on the reader's thread, as this session's viewer at this game and scene.

        It raises `Busy` if that player has too many reads waiting.
        """

        def read(world: World) -> T:
            looking = viewer(world, session, game_id, scene)
            self._players[session] = looking.player.id
            return work(looking)

        return await self.read(read, self._players.get(session, session))


class StreamReader(SeatReader):
    """A reader for streams. Those that one commit wakes are read in one turn and one transaction,
    though each as its own viewer."""

    def __init__(self, pool: RenderPool, world: World) -> None:
        super().__init__(pool, replace(world, clock=noted_clock(pool.db, world.clock)))
        self._world.presence = NotedPresence(pool.db)
        self._waiting: dict[int | None, list[Callable[[World], Any]]] = {}  # By game.
        self._turns: dict[int | None, asyncio.Task[list[Any]]] = {}

    async def as_viewer(
        self, session: str | None, game_id: int | None, scene: str, work: Callable[[Viewer], T]
    ) -> T:
        """As for any reader, but never `Busy`, since a stream has one read at a time."""
        if not (reads := self._waiting.setdefault(game_id, [])):
            self._turns[game_id] = asyncio.create_task(self._read_all(game_id))
        reads.append(lambda world: work(viewer(world, session, game_id, scene)))
        place = len(reads) - 1
        result: T | Exception = (await asyncio.shield(self._turns[game_id]))[place]
        if isinstance(result, Exception):
            raise result
        return result

    async def _read_all(self, game_id: int | None) -> list[Any]:
        reads, _ = self._waiting.pop(game_id), self._turns.pop(game_id)
        return await self.read(
            lambda w: [_outcome(each, w) for each in reads], game_id, never_busy=True
        )


def _outcome(read: Callable[[World], T], world: World) -> T | Exception:
    """Return what a read returns or raises, so that one stream's end is not the others'."""
    try:
        return read(world)
    except Exception as error:
        return error
