"""Rules files: those that ship, and those in the host's folder.

The folders are looked at afresh whenever a game is chosen, so a new file needs no restart. A file
that is wrong is set aside with its fault. No running game depends on one, since each game stores
its own copy of the lines, and its system is made from that.
"""

import re
from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache
from pathlib import Path

import yaml

from relay.game.system import System
from relay.parsing.text import fold, lines_of, visible
from relay.text.refusal import Refusal
from relay.text.wording import Wording, phrase

LONGEST_FILE = 40_000  # Characters.
MOST_LINES = 1_500
ENDINGS = (".yaml", ".yml")

Lines = tuple[str, ...]
# Makes a system from its name, its file's lines, and the words that no roll may be called.
Maker = Callable[[str, Lines, Collection[str]], System]

_FENCE = re.compile(r"^```\w*", re.MULTILINE)  # A code fence that was copied along with the file.
_NO_BREAK_SPACE = str.maketrans("\u00a0\u2007\u202f", "   ")


class BadRules(Refusal):
    """What is wrong with a rules file, and on which line if that is known."""

    def __init__(self, line: int | None, text: Wording, *values: Wording) -> None:
        cause = Refusal("bad-rules", text, *values).spans
        super().__init__("bad-rules", phrase("Line {}: {}", line, cause) if line else cause)


@dataclass(frozen=True)
class Library:
    make: Maker
    # The shipped folder, and then any of the host's. A later file replaces one with its name.
    folders: Sequence[Path]

    @property
    def shipped(self) -> "Library":
        return replace(self, folders=self.folders[:1])

    @property
    def hosts(self) -> "Library":
        return replace(self, folders=self.folders[1:])

    def files(self) -> Iterator[tuple[str, Path]]:
        """Yield the name of each file's game, and its path."""
        for folder in self.folders:
            for path in sorted(folder.glob("[!.]*")):
                if path.suffix.lower() in ENDINGS:
                    yield fold(path.stem), path

    def read(self, path: Path, reserved: frozenset[str]) -> System | BadRules:
        """Return a file's system, or its fault. No roll may have a name in `reserved`. The file is
        read again only once it has changed."""
        try:
            status = path.stat()
        except OSError as error:
            return _unreadable(error)
        return _read(self.make, path, reserved, (status.st_ctime_ns, status.st_size))

    def heading(self, shipped: Path) -> System:
        """Return a system with a shipped file's name, title and other names, and none of its
        rules."""
        return _heading(self.make, shipped)


def is_name(name: str) -> bool:
    """Return whether a system may have this name."""
    return re.fullmatch(r"[^\W_][\w -]{0,39}", name) is not None


def lines_in(text: str) -> Lines:
    """Return a file's lines as a game stores them: indented, and with no control characters."""
    lines = _FENCE.sub("", visible(text).translate(_NO_BREAK_SPACE)).rstrip().splitlines()
    if len(text) > LONGEST_FILE or len(lines) > MOST_LINES:
        raise _too_long()
    for number, line in enumerate(lines, 1):
        if re.match(r" *\t\s*[^\s#]", line):
            raise BadRules(number, "It is indented with a tab. Indent with spaces.")
    # `lines_of` strips what it cleans, so a dot stands in front to keep the indentation.
    cleaned = "\n".join(" ".join(lines_of(f".{line}"))[1:] for line in lines)
    return tuple(cleaned.rstrip().split("\n"))


@lru_cache(maxsize=256)
def _read(make: Maker, path: Path, reserved: frozenset[str], version: object) -> System | BadRules:
    """Read a file. `version` is there only so that the cache misses once the file changes."""
    try:
        if not is_name(name := fold(path.stem)):
            raise BadRules(None, "Its name is the game's, so use only letters, digits and hyphens.")
        if not path.is_file():
            raise BadRules(None, "It is not a file. Give one that ends in .yaml.")
        if path.stat().st_size > 4 * LONGEST_FILE:  # A character takes at most four bytes.
            raise _too_long()
        # YAML's reader works out the encoding, and ends what it decodes with a NUL.
        text = yaml.reader.Reader(path.read_bytes()).buffer.removesuffix("\0")
        return make(name, lines_in(text), reserved)
    except OSError as error:
        return _unreadable(error)
    except yaml.YAMLError:
        return BadRules(None, "It is not plain text in UTF-8. Save it as that.")
    except BadRules as fault:
        return fault


@cache
def _heading(make: Maker, path: Path) -> System:
    lines = re.findall(r"(?m)^(?:title|also):.*", path.read_text(encoding="utf-8"))
    return make(fold(path.stem), tuple(lines), ())


def _unreadable(error: OSError) -> BadRules:
    return BadRules(None, f"{error.strerror}. Check its path and its permissions.")


def _too_long() -> BadRules:
    limit = f"{LONGEST_FILE:,} characters and {MOST_LINES:,} lines"
    return BadRules(None, f"A rules file holds at most {limit}. Move long lists to !draw set.")
