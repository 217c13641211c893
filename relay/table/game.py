"""One game, or the record that a table keeps while it has none."""

from __future__ import annotations

import json
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from relay.parser import Refusal
from relay.table.cast import Cast
from relay.table.record import Facts, LineKind, Viewer
from relay.table.things import Things
from relay.table.values import GMS, MINUTE, Character, Contest
from storage import games, people, record
from storage.database import Database
from storage.games import GameRow, Member
from storage.record import Line

if TYPE_CHECKING:
    from relay.table.system import System

# Anyone can open a game with no room, so these bound what a stranger can store.
MOST_LINES_WITHOUT_ROOM = 200_000
MOST_LINES_ALONE = 2_000

Thrown = Sequence[tuple[int, int, int]]  # Each die's lowest face, highest face and result.


class Game:
    """Good for one transaction."""

    def __init__(self, db: Database, row: GameRow, system: System | None) -> None:
        self.db = db
        self.row = row
        self.id = row.id
        self.name = row.name
        self._system = system
        self.things = Things(db, row.id)
        self.changed = False

    @property
    def played(self) -> bool:
        """False for a table's own record."""
        return self._system is not None

    @property
    def system(self) -> System:
        assert self._system is not None
        return self._system

    @cached_property
    def cast(self) -> Cast:
        return Cast(self.things, self.system.sheets)

    @property
    def house(self) -> Any:
        return self.things.get(self.system.house.kind) or self.system.house.default

    @property
    def minute(self) -> int:
        return self.things.get(MINUTE) or 0

    @property
    def gms(self) -> tuple[int, ...]:
        return self.things.get(GMS) or ()

    def contests(self) -> list[Contest[Any]]:
        return sorted(self.things.all(self.system.contests.kind), key=lambda c: c.number)

    def sides(self, contest: Contest[Any]) -> tuple[Character[Any], Character[Any]]:
        return self.cast[contest.sides[0]], self.cast[contest.sides[1]]

    def update(self, **values: Any) -> None:
        games.update(self.db, self.id, **values)
        self.row = self.row._replace(**values)
        self.changed = True

    def member(self, number: int) -> Member:
        member = games.member(self.db, self.id, number=number)
        assert member is not None
        return member

    def member_for(self, player_id: int) -> Member | None:
        return games.member(self.db, self.id, player_id=player_id)

    def enrol(self, player_id: int, nick: str, network: str) -> Member:
        if member := self.member_for(player_id):
            return member
        people.update_player(self.db, player_id, stranger=False)
        return games.add_member(self.db, self.id, player_id, nick, network)

    def seated(self) -> list[Member]:
        return games.seated(self.db, self.id) if self.played else []

    def has_stake(self, member: Member) -> bool:
        """Whether they would lose a chair or a character along with their identity."""
        return self.played and (
            member.number in self.gms or bool(self.cast.played_by(member.number))
        )

    def roles_of(self, member: Member) -> list[str]:
        characters = [character.name for character in self.cast.played_by(member.number)]
        return ["GM"] * (member.number in self.gms) + characters

    def answering_for(self, character: Character[Any]) -> tuple[int, ...]:
        return self.gms if character.player is None else (character.player,)

    def viewer(self, member: Member) -> Viewer:
        return Viewer(member.number, member.number in self.gms)

    def is_imported(self, line: Line) -> bool:
        return line.seq <= (self.row.imported_up_to or 0)

    def add_prose(self, kind: LineKind, member: int, speaker: str, text: str, at: float) -> None:
        line = Line(self.id, self._next_seq(), kind, False, None, member, speaker, text, at)
        record.append(self.db, line)

    def add_entry(
        self,
        kind: LineKind,
        member: int | None,
        speaker: str,
        text: str,
        at: float,
        *,
        hidden: bool = False,
        facts: Facts | None = None,
        dice: Thrown = (),
    ) -> Line:
        """Put an entry on the record, with every change made since the last."""
        entry = Line(
            self.id,
            self._next_seq(),
            kind,
            hidden,
            record.last_number(self.db, self.id, hidden) + 1,
            member,
            speaker,
            text,
            at,
            json.dumps(facts) if facts else None,
            json.dumps(dice) if dice else None,
        )
        record.append(self.db, entry)
        self.changed |= bool(self.things.unrecorded)
        self.things.record_as(entry.seq)
        return entry

    def _next_seq(self) -> int:
        seq = record.last_seq(self.db, self.id) + 1
        if self.row.table_id is None and seq > MOST_LINES_ALONE:
            if seq > MOST_LINES_WITHOUT_ROOM:
                raise Refusal(
                    f"A game with no room holds {MOST_LINES_WITHOUT_ROOM:,} lines, and this one "
                    "is full. To go on, !game close it, then !game open it in a room."
                )
            if not games.member(self.db, self.id, number=2):
                raise Refusal(
                    f"A game holds {MOST_LINES_ALONE:,} lines until someone else joins it. "
                    "Type !invite."
                )
        return seq
