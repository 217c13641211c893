"""Which characters acted in each entry of the record, and which of an NPC's ratings it showed."""

import json
from collections.abc import Iterator, Sequence
from itertools import starmap
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Select, func, select

from storage.database import Database, arg
from storage.schema import acts, lines

_whose = (acts.c.game_id == arg("game")) & (acts.c.character == arg("character"))
_that_stand = (
    select(acts)
    .join(lines, (lines.c.game_id == acts.c.game_id) & (lines.c.seq == acts.c.seq))
    .where(acts.c.game_id == arg("game"), lines.c.struck_by.is_(None))
)
_standing = _that_stand.where(acts.c.character == arg("character"))


class ActRow(NamedTuple):
    game_id: int
    character: int
    seq: int
    acted: bool
    ratings: str | None
    renamed: str | None


def add(db: Database, act: ActRow) -> None:
    db.append(acts, act)


def acted_in(db: Database, game_id: int, character: int, seq: int) -> bool:
    act = db.find(ActRow, acts, game_id=game_id, character=character, seq=seq)
    return bool(act and act.acted)


def in_game(db: Database, game_id: int) -> Iterator[ActRow]:
    rows = db.run(
        lambda: (
            select(acts).where(acts.c.game_id == arg("game")).order_by(acts.c.character, acts.c.seq)
        ),
        game=game_id,
    )
    return starmap(ActRow, rows)


def by(character: ColumnElement[int]) -> Select[Any]:
    """Return a query for a character's acts in the entries that stand."""
    return _that_stand.where(acts.c.character == character, acts.c.acted)


def has_acted(db: Database, game_id: int, character: int) -> bool:
    """Return whether the character has acted in an entry that stands."""
    with db.noting(None):
        first = db.rows(
            ActRow, lambda: by(arg("character")).limit(1), game=game_id, character=character
        )
    return bool(_noted(db, game_id, character, first))


def _noted(db: Database, game_id: int, character: int, found: list[ActRow]) -> list[ActRow]:
    """Return standing acts, and note what could change them: another act of the character's, or the
    undo of one of these. No other line matters, since an undo is never taken back."""
    db.note_read(acts.name, game_id, character)
    for act in found:
        db.note_read(lines.name, game_id, act.seq)
    return found


def first_that_acted(db: Database, game_id: int, characters: Sequence[int], most: int) -> list[int]:
    """Return the first of these characters that have acted in an entry that stands."""

    def statement() -> Select[int]:
        each = func.json_each(arg("ids")).table_valued("value")
        return select(each.c.value).where(by(each.c.value).exists()).limit(arg("most"))

    return db.rows(int, statement, game=game_id, ids=json.dumps(characters), most=most)


def of_ratings(db: Database, game_id: int, character: int) -> list[ActRow]:
    """Return the standing acts that settle which of an NPC's ratings are known, the oldest first.

    Those are every renaming, and the last act to show each set of ratings. The search hops along an
    index, so an NPC that has rolled ten thousand times costs no more than another.
    """
    with db.noting(None):
        found = _of_ratings(db, game_id, character)
    return _noted(db, game_id, character, found)


def _of_ratings(db: Database, game_id: int, character: int) -> list[ActRow]:
    whose = {"game": game_id, "character": character}
    found = db.rows(ActRow, lambda: _standing.where(acts.c.renamed > ""), **whose)
    ratings = ""
    while ratings := db.value(
        lambda: select(func.min(acts.c.ratings)).where(_whose, acts.c.ratings > arg("last")),
        last=ratings,
        **whose,
    ):
        found += db.rows(
            ActRow,
            lambda: (
                _standing.where(acts.c.ratings == arg("ratings"))
                .order_by(acts.c.seq.desc())
                .limit(1)
            ),
            ratings=ratings,
            **whose,
        )
    return sorted(set(found))
