import pytest
from hypothesis import settings

from tests.support.discord_hosts import NOWHERE, point_at
from tests.support.table import Table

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


@pytest.fixture
def table(tmp_path, caplog):
    table = Table(tmp_path / "table.db")
    yield table
    table.db.close()
    assert not [
        r.getMessage() for r in caplog.get_records("call") if r.name == "relay.engine.outcome"
    ]
