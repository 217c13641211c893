"""A game's record and prose, and the one filter for who may see what."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from relay.table.wording import label
from storage.record import Line

Facts = dict[str, Any]


class LineKind(StrEnum):
    # Prose, which has no number.
    PROSE = "prose"
    ACTION = "action"
    SPEECH = "speech"  # A character's, as is an emote.
    EMOTE = "emote"
    # Entries of the record.
    ROLL = "roll"
    CHANGE = "change"
    SCENE = "scene"
    SESSION = "session"
    UNDO = "undo"

    @property
    def acted_out(self) -> bool:
        return self in (LineKind.ACTION, LineKind.EMOTE)


@dataclass(frozen=True, slots=True)
class Viewer:
    member: int | None = None
    gm: bool = False

    def sees(self, line: Line) -> bool:
        return not line.hidden or self.gm or (self.member == line.member is not None)

    def filter(self, lines: Iterable[Line]) -> Iterator[Line]:
        return filter(self.sees, lines)


PUBLIC = Viewer()


def reference(entry: Line) -> str:
    return f"{'s' if entry.hidden else '#'}{entry.number}"


def reference_in(text: str) -> tuple[bool, int, str] | None:
    """`12`, `#12` or `s3` at the start: whether it is hidden, its number, and what follows."""
    match = re.match(r"#? ?([sS]?)([0-9]{1,12})(?!\w)[:,]?", text)
    return (bool(match[1]), int(match[2]), text[match.end() :].strip()) if match else None


def facts_of(entry: Line) -> Facts:
    facts: Facts = json.loads(entry.facts or "{}")
    return facts


def dice_of(entry: Line) -> list[tuple[range, int]]:
    """Each die's faces, and the one that it showed."""
    return [(range(low, high + 1), face) for low, high, face in json.loads(entry.dice or "[]")]


def as_chat(line: Line) -> str:
    if line.number is None:
        speaker = label(line.speaker, LineKind(line.kind).acted_out)
        return "\n".join(speaker + text for text in line.text.split("\n"))
    return f"{reference(line)} {'[struck] ' if line.struck_by else ''}{line.text}"
