"""Play, by transcript; `tests/support/transcripts.py` gives the format."""

from pathlib import Path

import pytest

from tests.support import transcripts

CASES = [
    pytest.param(lines, id=f"{path.stem}: {title}")
    for path in sorted(Path(__file__).with_name("transcripts").glob("*.txt"))
    for title, lines in transcripts.cases_in(path)
]


@pytest.mark.parametrize("lines", CASES)
def test_transcript(table, lines):
    transcripts.check(table, lines)
