"""Whoever asks for many reads at once waits for their own, and holds up nobody else's."""

import asyncio
import threading
from contextlib import asynccontextmanager

import pytest

from relay.people import browsers
from relay.systems.installed import CATALOGUE
from relay.web.render_pool import MOST_PAGES_WAITING, MOST_WAITING, Busy, RenderPool
from relay.web.seat.reader import SeatReader
from storage import people
from storage.readonly import read_only


@pytest.fixture
async def pool(table):
    async with RenderPool(read_only(table.path), CATALOGUE) as pool:
        yield pool


@asynccontextmanager
async def stalled(pool):
    """Hold up the pool's thread until all that the block started is waiting for it."""
    released = threading.Event()
    pool.submit(released.wait)
    try:
        yield
        await asyncio.sleep(0)
    finally:
        released.set()


def refused(results):
    return sum(isinstance(each, Busy) for each in results)


async def test_all_of_a_players_browsers_have_one_share(table, pool):
    world, order = table.practice.world, []
    table.play("<ann> !roll d6\n<bob> !roll d6")
    with world.db.transaction():
        for session, player in (("phone", 1), ("laptop", 1), ("other", 2)):
            browsers.log_in(world.db, session, people.player(world.db, id=player), 0)
    reader = SeatReader(pool, world)

    def read(session):
        return reader.as_viewer(session, None, "", lambda viewer: order.append(session))

    await asyncio.gather(read("phone"), read("laptop"))
    order.clear()
    async with stalled(pool):
        flood = asyncio.gather(*map(read, ["phone", "laptop"] * 40), return_exceptions=True)
        other = asyncio.create_task(read("other"))
    await other
    assert refused(await flood) == 80 - MOST_WAITING
    assert order.index("other") == 1


@pytest.mark.parametrize(
    ("games", "served"), [(["a"] * 200, MOST_WAITING), (range(200), MOST_PAGES_WAITING)]
)
async def test_published_games_have_a_share_each_and_a_limit_in_all(pool, games, served):
    async with stalled(pool):
        pages = (pool.render(lambda request: "", {"game": str(each)}) for each in games)
        flood = asyncio.gather(*pages, return_exceptions=True)
    assert refused(await flood) == 200 - served
