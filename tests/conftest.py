import gc

import pytest
from hypothesis import settings

from tests.support.discord_hosts import NOWHERE, point_at
from tests.support.table import Table

gc.set_threshold(20_000)  # As the bot has it.
point_at(NOWHERE)
settings.register_profile("seeded", derandomize=True, database=None, deadline=None)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--server-reruns", type=int, help="how often to rerun a failed server test")


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(config, items):
    for item in items:
        if (reruns := config.getoption("server_reruns")) and item.get_closest_marker("server"):
            item.add_marker(pytest.mark.flaky(reruns=reruns))
        # One worker runs all that needs Synapse, so that it is started only once.
        if "matrix" in item.nodeid or "Synapse" in item.nodeid:
            item.add_marker(pytest.mark.xdist_group("synapse"))
    if hasattr(config, "workerinput"):
        items[:] = _interleaved(items)


def _interleaved(items):
    """Spread the tests that wait on servers evenly among those that compute, to keep every core
    busy. The former go by file from the last, since those of `web` and `serve` are the longest."""
    computing = [item for item in items if not item.get_closest_marker("server")]
    waiting = [item for item in items if item.get_closest_marker("server")]
    waiting.sort(key=lambda item: item.path, reverse=True)
    places = {item: at / len(kind) for kind in (computing, waiting) for at, item in enumerate(kind)}
    return sorted(items, key=places.get)


def pytest_collection_finish():
    gc.freeze()  # Tests that collect garbage then need not walk through every module and test.


@pytest.fixture
def table(tmp_path, caplog):
    table = Table(tmp_path / "table.db")
    yield table
    table.db.close()
    assert not [
        r.getMessage() for r in caplog.get_records("call") if r.name == "relay.engine.outcome"
    ]
