"""The seat in the browsers that are not Chromium."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.processes import isolated

pytestmark = pytest.mark.server

ROOT = Path(__file__).parents[2]


@pytest.mark.parametrize("engine", ["Firefox", "WebKit"])
def test_a_player_joins_rolls_by_taps_and_plays_on_after_a_restart(engine, tmp_path):
    if os.geteuid() != 0 and subprocess.run(isolated("true")).returncode:
        pytest.skip("this user may not make a network namespace")
    visit = isolated(sys.executable, "-m", "tests.web.engine_visit", engine, tmp_path)
    assert subprocess.run(visit, cwd=ROOT).returncode == 0
