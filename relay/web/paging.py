"""Cutting a chronicle into pages, each costing the same however long the game is.

A bookmark is `12` for entry #12, or `12.3` for the third line of prose after it. A line's seq
would be simpler, but the gaps between those would show where the secrets are.
"""

import heapq
import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from relay.archive.chronicle import HEADINGS, is_heading
from relay.table.game import Game
from relay.table.record import PUBLIC, LineKind
from storage import reading, record
from storage.record import Line

LINES_ON_A_PAGE = 120
HEADINGS_ON_A_PAGE = 40
_BOOKMARK = re.compile(r"([0-9]{1,9})(?:\.([1-9][0-9]{0,8}))?")


@dataclass(frozen=True)
class Leaf:
    lines: list[Line]
    carried: list[Line]  # The headings from earlier pages that its first line comes under.
    earlier: str | None  # The bookmark that the page before ends before.
    later: str | None  # The bookmark that the next page starts from.


def seq_at(game: Game, bookmark: str) -> int | None:
    if not (parts := _BOOKMARK.fullmatch(bookmark)):
        return None
    entry = record.find(game.db, game.id, hidden=False, number=int(parts[1]))
    if entry is None and int(parts[1]):
        return None
    seq = entry.seq if entry else 0
    return reading.seq_of_prose(game.db, game.id, seq, int(parts[2]) - 1) if parts[2] else seq


def story_leaf(game: Game, seq: int, backwards: bool) -> Leaf:
    """The lines that start at `seq`, or those just before it."""
    before = PUBLIC.filter(record.backwards(game.db, game.id, seq))
    onwards = PUBLIC.filter(record.forwards(game.db, game.id, seq))
    return _leaf(game, before, onwards, LINES_ON_A_PAGE, backwards)


def contents_leaf(game: Game, seq: int, backwards: bool) -> Leaf:
    before = heapq.merge(*(_headings_before(game, kind, seq) for kind in HEADINGS), reverse=True)
    return _leaf(game, before, headings(game, seq), HEADINGS_ON_A_PAGE, backwards)


def headings(game: Game, start: int = 0) -> Iterator[Line]:
    of_each_kind = (record.forwards_of(game.db, game.id, kind, start) for kind in HEADINGS)
    return filter(is_heading, heapq.merge(*of_each_kind))


def _leaf(
    game: Game, before: Iterator[Line], onwards: Iterator[Line], size: int, backwards: bool
) -> Leaf:
    lines = sorted(islice(before if backwards else onwards, size))
    previous, following = next(before, None), next(onwards, None)
    return Leaf(
        lines,
        carried=_carried(game, lines[0]) if lines else [],
        earlier=_bookmark(game, lines[0]) if previous and lines else None,
        later=_bookmark(game, following) if following else None,
    )


def _bookmark(game: Game, line: Line) -> str:
    if line.number:
        return str(line.number)
    entry = reading.open_entry_up_to(game.db, game.id, line.seq)
    prose = reading.count_prose(game.db, game.id, entry.seq if entry else 0, line.seq)
    return f"{entry.number if entry else 0}.{prose}"


def _carried(game: Game, first: Line) -> list[Line]:
    session = next(_headings_before(game, LineKind.SESSION, first.seq), None)
    scene = next(_headings_before(game, LineKind.SCENE, first.seq), None)
    if is_heading(first):
        return [session] if session and first.kind == LineKind.SCENE else []
    if session and scene and scene.seq < session.seq:
        return [session]
    return [line for line in (session, scene) if line]


def _headings_before(game: Game, kind: LineKind, seq: int) -> Iterator[Line]:
    return filter(is_heading, record.backwards_of(game.db, game.id, kind, seq))
