import pytest

from tests.support.venue import Venue


@pytest.fixture
async def venue(tmp_path):
    async with Venue(tmp_path) as venue:
        yield venue
