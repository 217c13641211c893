"""The templates, the chronicle's stylesheet, and the small wordings that they share."""

import hashlib
from base64 import b64encode
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from relay.archive.chronicle import ChronicleProse, Heading
from relay.game.secrecy import Visibility
from relay.parsing.text import LONGEST_MESSAGE, MOST_LINES
from relay.systems.installed import VERBS
from relay.text.wording import count
from relay.web.html_renderer import HTML
from relay.web.static_files import STATIC, STATIC_VERSION, modules_of

_TEMPLATES = Path(__file__).with_name("templates")
# The stylesheet goes inside each page, so that a saved or exported one needs nothing else.
_STYLE = (STATIC / "style.css").read_text(encoding="utf-8")
POLICY = (
    "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; "
    f"style-src 'sha256-{b64encode(hashlib.sha256(_STYLE.encode()).digest()).decode()}'"
)

# The commands of which the table sees nothing. A seat's page asks before it sends any other while
# its player is whispering.
_PRIVATE_COMMANDS = [
    name
    for name, command in VERBS.shared.items()
    if command.visibility is Visibility.PRIVATE and not command.in_the_open
]


def _face(die: tuple[range, int]) -> str:
    """Return a die's face as text. A die numbered from zero shows all its digits, as in 03."""
    faces, face = die
    return str(face).zfill(len(str(faces[-1])) if faces[0] == 0 else 0)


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
_environment.globals |= {"style": _STYLE, "policy": POLICY, "html": HTML, "version": STATIC_VERSION}
_environment.globals |= {"private_commands": _PRIVATE_COMMANDS, "modules_of": modules_of}
_environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
_environment.globals |= {"longest_message": LONGEST_MESSAGE, "most_lines": MOST_LINES}
_environment.filters |= {
    "face": _face,
    "counted": count,
    "day": _day,
    "moment": lambda at: f"{_day(at)}, {at:%H:%M:%S} UTC",
}
_environment.tests |= {
    "heading": lambda passage: isinstance(passage, Heading),
    "prose": lambda passage: isinstance(passage, ChronicleProse),
}
template = _environment.get_template
