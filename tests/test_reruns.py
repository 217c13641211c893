"""CI reruns a failed test only if it needs a real server or browser."""

import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[1]
FAILING_ONCE = """
import pytest

tried = set()

@pytest.mark.parametrize("kind", [pytest.param("real", marks=pytest.mark.server), "ours"])
def test_once(kind):
    was_tried = kind in tried
    tried.add(kind)
    assert was_tried
"""


def test_a_race_in_our_own_code_fails_the_run(tmp_path):
    (file := tmp_path / "test_once.py").write_text(FAILING_ONCE)
    (command,) = (x for x in (ROOT / ".ci/run").read_text().splitlines() if "scripts/test" in x)
    options = ["-c", ROOT / "pyproject.toml", "-p", "tests.conftest", *command.split()[1:]]
    argv = [sys.executable, "-m", "pytest", *options, file]
    run = subprocess.run(argv, cwd=ROOT, capture_output=True, text=True)
    assert "1 failed, 1 passed, 1 rerun" in run.stdout and "test_once[ours] -" in run.stdout
