"""The parts of the browser's seat, put together for the server and the service."""

from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, aclosing, asynccontextmanager
from dataclasses import dataclass

from adapters.events import Roster
from relay.config import Web
from relay.game.world import World
from relay.people.browsers import push_secret
from relay.web.connections import claim_descriptors
from relay.web.push.notifier import Notifier
from relay.web.push.sender import PushClient
from relay.web.render_pool import RenderPool
from relay.web.seat.reader import SeatReader, StreamReader
from relay.web.seat.routes import EngineQueue, Routes
from relay.web.seat.streams import Streams
from storage.database import Database
from storage.following import Follower
from storage.readonly import read_only


@dataclass(frozen=True)
class Seats:
    routes: Routes
    streams: Streams
    notifier: Notifier
    _with_presence: tuple[SeatReader, ...]

    def note(self, roster: Roster) -> None:
        """Take in news of who is in a room, for the list of who is here."""
        for reader in self._with_presence:
            reader.note(roster)


@asynccontextmanager
async def seats(world: World, engine: EngineQueue, settings: Web) -> AsyncIterator[Seats]:
    """Start all that serves browsers' seats, and stop it when the block ends."""
    path, catalogue, journal = world.db.path, world.catalogue, world.db.journal()
    with world.db.transaction():
        secret = push_secret(world.db)
    async with AsyncExitStack() as stack:

        async def pool(db: Database) -> RenderPool:
            return await stack.enter_async_context(RenderPool(db, catalogue))

        lines, panels = [SeatReader(await pool(read_only(path)), world) for _ in range(2)]
        news, states = [StreamReader(await pool(Follower(path, journal)), world) for _ in range(2)]
        # The other half of the connections is left for posts and pages.
        streams = Streams(news, states, most=claim_descriptors() // 2)
        async with aclosing(Notifier(PushClient(settings, secret), panels, engine.ask)) as notifier:
            routes = Routes(world, engine, lines, panels, streams, notifier)
            yield Seats(routes, streams, notifier, (panels, states))
