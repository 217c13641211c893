"""One tab of a player's story: the record as they may see it, and their inbox, in order of time.

A cursor names a place in both. Its part for the record is a bookmark (`bookmarks.py`), which tells
nothing of hidden entries. It also says whether it was a GM's, since a change of role changes the
whole history. Everything is read from storage, so a stream can resume from any cursor.
"""

import heapq
import re
from collections.abc import Iterable, Iterator, Mapping
from itertools import islice, takewhile
from operator import attrgetter
from typing import NamedTuple

from adapters import messages
from relay.archive import chronicle
from relay.game.bookmarks import START, bookmarks_of
from relay.game.record import LineKind, message_of
from relay.game.secrecy import View
from relay.game.side_scenes import tab_key
from relay.mail.inbox import RETRACTED
from relay.web import paging
from relay.web.seat.lines import Json, StoryItem, is_own, line_of
from relay.web.seat.viewer import Viewer
from storage import browsers, record
from storage.browsers import InboxRow, Position
from storage.record import Line

LINES_AT_ONCE = 100
CHARACTERS_AT_ONCE = 40_000  # As stored. One line alone may have more.
LINES_OF_LEAD = 20  # How many lines a page has before the one that it opens at.
MOST_COUNTED = 1000  # Unread lines are counted only this far.
UNREAD = "unread"  # In place of a bookmark, this names the first unread line.
_CURSOR = re.compile(r"([s0-9.]{1,30})-([0-9]{1,18})(-gm)?")
_END = Position(record.END - 1, record.END)
_time = attrgetter("at")


class BadCursor(Exception):
    """A cursor is not one that this viewer could have been given in their present role."""


class Placed(NamedTuple):
    item: StoryItem
    position: Position  # Just after the item, in both the record and the inbox.


class News(NamedTuple):
    position: Position
    event: Json | None
    more: bool


def position_at(viewer: Viewer, cursor: str) -> Position:
    """Return the position that a cursor names, or raise `BadCursor`."""
    parts = _CURSOR.fullmatch(cursor)
    if parts is None or bool(parts[3]) != viewer.gm:
        raise BadCursor
    seq = paging.seq_at(viewer.view, parts[1]) if viewer.view else 0
    if seq is None:
        raise BadCursor
    return Position(seq, int(parts[2]))


def latest(viewer: Viewer) -> Position:
    """Return the position at the end of the viewer's story."""
    return _position_of_newest(*_backwards(viewer, _END))


def history(viewer: Viewer, asked: Mapping[str, str]) -> Json:
    """Return the page of lines that a query asks for. `routes.py` describes both."""
    now = position_at(viewer, asked["now"]) if "now" in asked else latest(viewer)
    mark = _read_mark(viewer)
    unread = list(islice(_unread(viewer, mark, now), MOST_COUNTED))
    target: Placed | None = None
    if asked.get("at") == UNREAD:
        target = unread[0] if unread else None
    elif "at" in asked:
        target = _bookmarked(viewer, asked["at"])
    end = position_at(viewer, asked["upto"]) if "upto" in asked else now
    if "after" in asked:
        start = position_at(viewer, asked["after"])
    elif target:
        start = _back_from(viewer, target.position, LINES_OF_LEAD + 1)
    else:
        start = _back_from(viewer, end, LINES_AT_ONCE)
    page = list(_page_of(_forwards(viewer, start, end)))
    last = page[-1].position if page else start
    cursors = _cursors(viewer, page, start, end)
    return {
        "lines": _as_lines(viewer, page, cursors, mark),
        "earlier": cursors[start] if any(start) else None,
        "later": cursors[last] if any(_forwards(viewer, last, now)) else None,
        "target": line_of(viewer, target.item)["id"] if target and _is_shown(target.item) else None,
        "unread": len(unread),
        "skipped": any(not _is_after(item, start) for item, _ in unread),
        "cursor": cursors[end],
        "sight": viewer.sight,
    }


def news(viewer: Viewer, after: Position) -> News:
    """Return the next lines after a position, with the earlier lines that they change."""
    page = list(islice(_forwards(viewer, after), LINES_AT_ONCE))
    if not page:
        return News(after, None, more=False)
    cursors, last = _cursors(viewer, page), page[-1].position
    lines = _as_lines(viewer, page, cursors, _read_mark(viewer, unmarked=after))
    changed = [change for item, _ in page for change in _changed_by(viewer, item)]
    changed += _struck_unseen(viewer, after)
    event = {"lines": lines, "changed": changed, "cursor": cursors[last]}
    return News(last, event, more=len(page) == LINES_AT_ONCE)


def has_unread(viewer: Viewer) -> bool:
    """Return whether anyone else's line is among the first batch past the viewer's read mark.
    What every tab shows counts only for the main story."""
    mark = _read_mark(viewer)
    since = islice(_forwards(viewer, mark), LINES_AT_ONCE)
    items = (item for item, _ in since if not (viewer.scene and _is_for_every_tab(item)))
    return any(_is_unread(viewer, item, mark) for item in items)


def _read_mark(viewer: Viewer, unmarked: Position = _END) -> Position:
    """Return how far the viewer has read. Before a first visit, none of the main story counts as
    unread, and all of a side scene does."""
    return viewer.marks.get(tab_key(viewer.scene), Position(0, 0) if viewer.scene else unmarked)


def _last_row_read(viewer: Viewer) -> int:
    """Return the number of the last inbox row that the viewer has read in any tab of the game."""
    return max((mark.number for mark in viewer.marks.values()), default=0)


def _is_for_every_tab(item: StoryItem) -> bool:
    return isinstance(item, InboxRow) and item.tab is None


def _is_unread(viewer: Viewer, item: StoryItem, mark: Position) -> bool:
    """Return whether an item is someone else's words that the viewer has read in no tab."""
    if _is_for_every_tab(item):
        mark = mark._replace(number=max(mark.number, _last_row_read(viewer)))
    return _is_shown(item) and _is_after(item, mark) and not is_own(viewer, item)


def _unread(viewer: Viewer, mark: Position, end: Position) -> Iterator[Placed]:
    """Yield other people's lines after the read mark, up to and including `end`."""
    since = _forwards(viewer, mark, end)
    return (each for each in since if _is_unread(viewer, each.item, mark))


def _is_shown(item: StoryItem) -> bool:
    """Return whether an item has words to show, as a retracted line or a notice of one has not."""
    return not item.retracted if isinstance(item, Line) else item.kind != RETRACTED


def _is_after(item: StoryItem, position: Position) -> bool:
    return item.seq > position.seq if isinstance(item, Line) else item.number > position.number


def _as_lines(
    viewer: Viewer, page: list[Placed], cursors: Mapping[Position, str], mark: Position
) -> list[Json]:
    """Return the JSON of the items that have words to show."""
    lines = []
    for item, position in page:
        if _is_shown(item):
            unread = _is_unread(viewer, item, mark)
            lines.append(line_of(viewer, item) | {"unread": unread, "cursor": cursors[position]})
    return lines


def _bookmarked(viewer: Viewer, bookmark: str) -> Placed:
    """Return the line that a bookmark names, or raise `BadCursor`."""
    seq = viewer.view and paging.seq_at(viewer.view, bookmark)
    if not (line := seq and record.find(viewer.world.db, viewer.game_id or 0, seq=seq)):
        raise BadCursor
    rows, _ = _backwards(viewer, _END)
    return Placed(line, Position(line.seq, next((r.number for r in rows if r.at < line.at), 0)))


def _page_of(placed: Iterable[Placed], count: int = LINES_AT_ONCE) -> Iterator[Placed]:
    """Yield as many of the first items as a page holds, which is at least one."""
    size = 0
    for index, each in enumerate(islice(placed, count)):
        size += len(each.item.message)
        if index and size > CHARACTERS_AT_ONCE:
            return
        yield each


def _back_from(viewer: Viewer, end: Position, count: int) -> Position:
    """Return where the page starts that ends at `end`, and has at most this many items."""
    page = list(_page_of(_steps_back(viewer, end), count))
    return _position_of_newest(*_backwards(viewer, page[-1].position if page else end))


def _steps_back(viewer: Viewer, end: Position) -> Iterator[Placed]:
    """Yield the items up to `end`, newest first, each with the position just before it."""
    items: Iterable[StoryItem] = heapq.merge(*_backwards(viewer, end), key=_time, reverse=True)
    seq, number = end
    for item in items:
        seq, number = (item.seq - 1, number) if isinstance(item, Line) else (seq, item.number - 1)
        yield Placed(item, Position(seq, number))


def _cursors(viewer: Viewer, page: list[Placed], *others: Position) -> dict[Position, str]:
    """Return the cursor of each of a page's positions, and of any others."""
    positions = [*others, *(position for _, position in page)]
    view, role = viewer.view, "-gm" if viewer.gm else ""
    bookmarks = {}
    if view:
        held = {item.seq: item for item, _ in page if isinstance(item, Line)}
        seqs = {seq for seq, _ in positions}
        lines = (held.get(seq) or record.find(view.game.db, view.game.id, seq) for seq in seqs)
        bookmarks = bookmarks_of(view, filter(None, lines))
    return {each: f"{bookmarks.get(each.seq, START)}-{each.number}{role}" for each in positions}


def _position_of_newest(rows: Iterator[InboxRow], lines: Iterator[Line]) -> Position:
    return Position(next((line.seq for line in lines), 0), next((row.number for row in rows), 0))


def _forwards(viewer: Viewer, after: Position, end: Position = _END) -> Iterator[Placed]:
    """Yield the viewer's lines and inbox rows after a position and up to `end`, oldest first."""
    db, game, tab = viewer.world.db, viewer.game_id, viewer.tab
    rows = _rows_shown(viewer, browsers.forwards(db, viewer.player.id, game, after.number))
    lines = chronicle.passage_lines(tab.view, tab.forwards(after.seq + 1)) if tab else iter(())
    lines = takewhile(lambda line: line.seq <= end.seq, lines)
    rows = takewhile(lambda row: row.number <= end.number, rows)
    items: Iterable[StoryItem] = heapq.merge(lines, rows, key=_time)
    seq, number = after
    for item in items:
        seq, number = (item.seq, number) if isinstance(item, Line) else (seq, item.number)
        yield Placed(item, Position(seq, number))


def _backwards(viewer: Viewer, end: Position) -> tuple[Iterator[InboxRow], Iterator[Line]]:
    """Return the viewer's inbox rows and lines up to and including `end`, each newest first."""
    db, game, tab = viewer.world.db, viewer.game_id, viewer.tab
    rows = _rows_shown(viewer, browsers.backwards(db, viewer.player.id, game, end.number))
    lines = chronicle.passage_lines(tab.view, tab.backwards(end.seq + 1)) if tab else iter(())
    return rows, lines


def _rows_shown(viewer: Viewer, rows: Iterator[InboxRow]) -> Iterator[InboxRow]:
    tab, read = viewer.tab, _last_row_read(viewer)
    return (row for row in rows if tab is None or tab.has(row, read))


def _changed_by(viewer: Viewer, item: StoryItem) -> Iterator[Json]:
    """Yield the earlier lines that this item strikes, reveals or takes away, as they now are."""
    view = viewer.view
    if isinstance(item, Line):
        assert view
        for line in view.lines(_referred_to(view, item)):
            shown = chronicle.sentence_of(view, line) or line
            yield {"id": message_of(shown).id, "line": line_of(viewer, shown)}
    elif item.kind == RETRACTED:
        left = _left_of(view, item.about) if view and item.about else None
        yield {"id": messages.load(item.message).id, "line": left and line_of(viewer, left)}


def _struck_unseen(viewer: Viewer, after: Position) -> Iterator[Json]:
    """Yield the viewer's lines that were struck by undos that they cannot see. The undo of a
    player's secret roll is for the GMs, but the player must learn that the roll is struck."""
    if view := viewer.view:
        for undo in record.forwards_of(view.game.db, view.game.id, LineKind.UNDO, after.seq + 1):
            if not view.sees(undo):
                yield from _changed_by(viewer, undo)


def _referred_to(view: View, line: Line) -> Iterator[Line]:
    """Yield the chain of entries that a line is about. The undo of a revealed roll is about the
    revelation, which is about the secret."""
    while line.about and (earlier := record.find(view.game.db, line.game_id, seq=line.about)):
        if earlier.number:
            yield earlier
        line = earlier


def _left_of(view: View, prose_seq: int) -> Line | None:
    """Return a post as it now is, or once it is removed, any roll in it that the viewer sees."""
    if (post := record.find(view.game.db, view.game.id, seq=prose_seq)) and view.sees(post):
        return post
    line = record.find(view.game.db, view.game.id, seq=prose_seq + 1)
    return line if line and line.about == prose_seq and view.sees(line) else None
