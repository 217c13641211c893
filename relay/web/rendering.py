"""The templates, the one stylesheet, and the small wordings that they share."""

import hashlib
import re
from base64 import b64encode
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from relay.archive.chronicle import Heading, Prose
from relay.table.wording import count

_TEMPLATES = Path(__file__).with_name("templates")
# Inside each page, so that a saved or exported one needs nothing else.
_STYLE = (_TEMPLATES / "style.css").read_text(encoding="utf-8")
POLICY = (
    "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
    f"style-src 'sha256-{b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'"
)
_QUOTE_OR_VERDICT = re.compile(r'("[^"]*"|\b(?:SUCCESS|FAILURE|WINS|DRAW)\b)')


def _pieces(result: str) -> Iterator[tuple[str, str]]:
    """Each with its role. What users wrote is in quotes, so it never passes for a verdict."""
    for index, piece in enumerate(_QUOTE_OR_VERDICT.split(result)):
        if index % 2 == 0:
            yield "plain", piece
        else:
            yield "quote" if piece.startswith('"') else "verdict", piece.strip('"')


def _day(at: datetime) -> str:
    return f"{at.day} {at:%B %Y}"


_environment = Environment(
    loader=FileSystemLoader(_TEMPLATES),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
_environment.globals |= {"style": _STYLE, "policy": POLICY}
_environment.filters |= {
    "pieces": _pieces,
    "counted": count,
    "day": _day,
    "moment": lambda at: f"{_day(at)}, {at:%H:%M:%S} UTC",
}
_environment.tests |= {
    "heading": lambda passage: isinstance(passage, Heading),
    "prose": lambda passage: isinstance(passage, Prose),
}
template = _environment.get_template
