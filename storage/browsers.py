"""What browser seats need kept: links, private messages, and how far each player has read."""

from collections.abc import Iterator
from itertools import starmap
from typing import NamedTuple

from sqlalchemy import Delete, func, select

from storage.database import Database, arg, kept
from storage.schema import inbox, links, read_marks, unseated

_theirs = inbox.c.player_id == arg("player")
_in_game = inbox.c.game_id.is_(None) | (inbox.c.game_id == arg("game"))


class BrowserLink(NamedTuple):
    hash: str
    player_id: int | None
    expires: float


class InboxRow(NamedTuple):
    player_id: int
    number: int
    game_id: int | None
    kind: str
    message: str
    at: float
    author_id: int | None = None
    source: str | None = None
    about: int | None = None
    tab: str | None = None


class Position(NamedTuple):
    """A place in one player's story: the last line of the record, and of their inbox."""

    seq: int
    number: int


def add_link(db: Database, new: BrowserLink) -> None:
    db.append(links, new)


def link(db: Database, digest: str) -> BrowserLink | None:
    return db.find(BrowserLink, links, hash=digest)


def drop_link(db: Database, digest: str) -> None:
    db.delete(links, hash=digest)


def drop_links_of(db: Database, player_id: int) -> None:
    db.delete(links, player_id=player_id)


def last_number(db: Database, player_id: int) -> int:
    """Return the number of the newest row in a player's inbox, or 0."""
    return db.value(lambda: select(func.max(inbox.c.number)).where(_theirs), player=player_id) or 0


def add(db: Database, row: InboxRow) -> None:
    db.append(inbox, row)


def trim(db: Database, keep: int, grown_since: float) -> None:
    """Cut to its newest `keep` rows each kind in an inbox that has grown since this time."""
    grown = db.run(
        lambda: (
            select(inbox.c.player_id, inbox.c.kind)
            .with_hint(inbox, "INDEXED BY ix_inbox_at")
            .where(inbox.c.at >= arg("since"))
        ),
        since=grown_since,
    )
    for player_id, kind in set(grown):
        db.run(_trimming, player=player_id, kind=kind, keep=keep)


def _trimming() -> Delete:
    """Return a statement that deletes all but the newest rows of one kind in a player's inbox."""
    of_kind = select(inbox.c.number).where(_theirs, inbox.c.kind == arg("kind")).correlate(None)
    oldest = of_kind.order_by(inbox.c.number.desc()).offset(arg("keep"))
    return inbox.delete().where(_theirs, inbox.c.number.in_(oldest))


def drop(db: Database, row: InboxRow) -> None:
    db.delete(inbox, player_id=row.player_id, number=row.number)


def from_source(db: Database, source: str) -> list[InboxRow]:
    """Return every player's rows that came from one message."""
    return db.select(InboxRow, inbox, source=source)


def expire(db: Database, now: float, kept_since: float) -> None:
    """Delete the links that have expired, and the inbox rows from before `kept_since`."""
    db.run(lambda: links.delete().where(links.c.expires <= arg("now")), now=now)
    db.run(lambda: inbox.delete().where(inbox.c.at < arg("since")), since=kept_since)


def forwards(db: Database, player_id: int, game_id: int | None, after: int) -> Iterator[InboxRow]:
    """Yield a player's rows after a number, oldest first: one game's, and those of no game."""
    rows = db.run(
        lambda: (
            select(inbox)
            .where(_theirs, _in_game, inbox.c.number > arg("after"))
            .order_by(inbox.c.number)
        ),
        player=player_id,
        game=game_id,
        after=after,
    )
    return starmap(InboxRow, rows)


def backwards(db: Database, player_id: int, game_id: int | None, last: int) -> Iterator[InboxRow]:
    """Yield a player's rows up to a number, newest first: one game's, and those of no game."""
    rows = db.run(
        lambda: (
            select(inbox)
            .where(_theirs, _in_game, inbox.c.number <= arg("last"))
            .order_by(inbox.c.number.desc())
        ),
        player=player_id,
        game=game_id,
        last=last,
    )
    return starmap(InboxRow, rows)


@kept(read_marks)
def marks_of(db: Database, game_id: int, player_id: int) -> dict[str, Position]:
    """Return how far a player has read in each tab of a game that they have marked."""
    rows = db.select(lambda *row: row[2:], read_marks, game_id=game_id, player_id=player_id)
    return {tab: Position(seq, number) for tab, seq, number in rows}


def mark_read(db: Database, game_id: int, player_id: int, tab: str, position: Position) -> None:
    """Move a player's read mark in one tab forward. It never moves back."""
    seq, number = map(max, marks_of(db, game_id, player_id).get(tab, position), position)
    db.upsert(read_marks, game_id=game_id, player_id=player_id, tab=tab, seq=seq, number=number)


def is_unseated(db: Database, game_id: int, player_id: int) -> bool:
    """Return whether a GM has taken this player's seat, and they have not joined since."""
    return bool(db.find(lambda *_: True, unseated, game_id=game_id, player_id=player_id))


def set_unseated(db: Database, game_id: int, player_id: int, value: bool) -> None:
    (db.upsert if value else db.delete)(unseated, game_id=game_id, player_id=player_id)
