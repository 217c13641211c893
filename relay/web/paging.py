"""Cutting a chronicle into pages, each costing the same however long the game is."""

import heapq
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from relay.archive.chronicle import (
    HEADINGS,
    is_heading,
    passage_lines,
    sentence_of,
    session_at,
    story_lines,
)
from relay.game.bookmarks import START, bookmark_of, line_at
from relay.game.record import LineKind
from relay.game.secrecy import View
from storage import record
from storage.record import Line

LINES_ON_A_PAGE = 120
HEADINGS_ON_A_PAGE = 40


@dataclass(frozen=True)
class Excerpt:
    """The lines of one page, with the bookmarks of the pages beside it."""

    lines: list[Line]
    carried: list[Line]  # The headings from earlier pages that its first line comes under.
    earlier: str | None  # The bookmark that the page before ends before.
    later: str | None  # The bookmark that the next page starts from.


def seq_at(view: View, bookmark: str) -> int | None:
    """Return the seq that a bookmark names, or None if it names no line for this viewer."""
    if (line := line_at(view, bookmark)) is None:
        return 0 if bookmark == START else None
    return (sentence_of(view, line) or line).seq  # A roll shown inside prose is at that prose.


def story_excerpt(view: View, seq: int, backwards: bool) -> Excerpt:
    """Return the page of the story that starts at `seq`, or with `backwards` ends just before
    it."""
    before = passage_lines(view, story_lines(record.backwards(view.game.db, view.game.id, seq)))
    onwards = passage_lines(view, story_lines(record.forwards(view.game.db, view.game.id, seq)))
    return _excerpt(view, before, onwards, LINES_ON_A_PAGE, backwards)


def contents_excerpt(view: View, seq: int, backwards: bool) -> Excerpt:
    """Return a page of headings, placed as `story_excerpt` places a page of the story."""
    before = heapq.merge(*(_headings_before(view, kind, seq) for kind in HEADINGS), reverse=True)
    return _excerpt(view, before, headings(view, seq), HEADINGS_ON_A_PAGE, backwards)


def headings(view: View, start: int = 0) -> Iterator[Line]:
    """Yield the standing headings that the viewer sees, in order from this seq."""
    game = view.game
    of_each_kind = (record.forwards_of(game.db, game.id, kind, start) for kind in HEADINGS)
    return filter(is_heading, view.lines(heapq.merge(*of_each_kind)))


def _excerpt(
    view: View, before: Iterator[Line], onwards: Iterator[Line], size: int, backwards: bool
) -> Excerpt:
    """Take `size` lines from `onwards`, or with `backwards` from `before`, which runs newest first.
    There is a page on either side if that side's iterator has a line left."""
    lines = sorted(islice(before if backwards else onwards, size))
    previous, following = next(before, None), next(onwards, None)
    return Excerpt(
        lines,
        carried=_carried(view, lines[0]) if lines else [],
        earlier=bookmark_of(view, lines[0]) if previous and lines else None,
        later=bookmark_of(view, following) if following else None,
    )


def _carried(view: View, first: Line) -> list[Line]:
    """Return the session and scene headings that a page's first line comes under."""
    session = session_at(view, first.seq)
    latest = next(_headings_before(view, LineKind.SESSION, first.seq), None)
    scene = next(_headings_before(view, LineKind.SCENE, first.seq), None)
    if is_heading(first):
        return [session] if session and first.kind == LineKind.SCENE else []
    if latest and scene and scene.seq < latest.seq:
        scene = None
    return [line for line in (session, scene) if line]


def _headings_before(view: View, kind: LineKind, seq: int) -> Iterator[Line]:
    return filter(
        is_heading, view.lines(record.backwards_of(view.game.db, view.game.id, kind, seq))
    )
