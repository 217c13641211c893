"""The public story of a game as data, for pages and exports to set in their own ways."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime

from relay.table.game import Game
from relay.table.record import PUBLIC, LineKind, dice_of, facts_of
from storage import reading, record
from storage.record import Line

HEADINGS = (LineKind.SESSION, LineKind.SCENE)
_COMMENTED = re.compile(r'(.*) "([^"]*)"')
_CHARACTER_AND_PLAYER = re.compile(r"(.+) \(([^()]+)\)")


@dataclass(frozen=True, slots=True)
class Heading:
    number: int | None
    at: datetime
    kind: LineKind
    depth: int  # 2 for a scene within a session, and otherwise 1.
    title: str
    subtitle: str


@dataclass(frozen=True, slots=True)
class Prose:
    kind: LineKind
    speaker: str
    player: str  # Who spoke for a character; empty when people speak as themselves.
    lines: list[str]


@dataclass(frozen=True, slots=True)
class Entry:
    number: int | None
    at: datetime
    kind: LineKind
    text: str
    purpose: str
    dice: list[tuple[range, int]]
    success: bool | None
    struck: bool
    imported: bool


Passage = Heading | Prose | Entry


def whole(game: Game) -> Iterator[Passage]:
    return passages(game, record.forwards(game.db, game.id))


def passages(game: Game, lines: Iterable[Line]) -> Iterator[Passage]:
    in_session = False
    for line in PUBLIC.filter(lines):
        if line.number is None:
            yield _prose(line)
        elif is_heading(line):
            yield _heading(line, in_session)
            in_session |= line.kind == LineKind.SESSION
        else:
            yield entry(game, line)


def is_heading(line: Line) -> bool:
    return line.kind in HEADINGS and PUBLIC.sees(line) and not line.struck_by


def entry(game: Game, line: Line) -> Entry:
    text, purpose = _without_comment(line.text) if line.kind == LineKind.ROLL else (line.text, "")
    return Entry(
        line.number,
        moment(line),
        LineKind(line.kind),
        text,
        purpose,
        dice_of(line),
        success=facts_of(line).get("success"),
        struck=line.struck_by is not None,
        imported=game.is_imported(line),
    )


def moment(line: Line) -> datetime:
    return datetime.fromtimestamp(line.at, UTC)


def provenance(game: Game) -> str:
    """A sentence for a game that came from a file, whose rolls this bot cannot vouch for."""
    last = reading.open_entry_up_to(game.db, game.id, game.row.imported_up_to or 0)
    if last is None:
        return ""
    return f"The record up to #{last.number} was imported from a file, and not rolled by this bot."


def _heading(line: Line, in_session: bool) -> Heading:
    kind, title = LineKind(line.kind), facts_of(line)["title"]
    if kind is LineKind.SESSION:
        return Heading(line.number, moment(line), kind, 1, title, _without_comment(line.text)[1])
    return Heading(line.number, moment(line), kind, 1 + in_session, title, "")


def _prose(line: Line) -> Prose:
    kind, lines = LineKind(line.kind), line.text.split("\n")
    in_character = kind in (LineKind.SPEECH, LineKind.EMOTE)
    if in_character and (names := _CHARACTER_AND_PLAYER.fullmatch(line.speaker)):
        return Prose(kind, names[1], names[2], lines)
    return Prose(kind, line.speaker, "", lines)


def _without_comment(text: str) -> tuple[str, str]:
    commented = _COMMENTED.fullmatch(text)
    return (commented[1], commented[2]) if commented else (text, "")
