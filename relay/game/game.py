"""One game, or the record that a table keeps while it has none."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Unpack

from pydantic import TypeAdapter

from adapters import messages
from adapters.messages import Comment, Message, Name, Phrase
from relay.game import meters
from relay.game.cast import Cast
from relay.game.models import (
    CLOCK,
    GMS,
    MINUTE,
    SESSION,
    SIDE_SCENE,
    TABLE_RULES,
    AnyCharacter,
    Meter,
    SideScene,
    TableRules,
)
from relay.game.procedure import AnyProcedure, Data, Procedure, Setting, key_of
from relay.game.record import Facts, LineKind, Thrown, message_of, reference_to
from relay.game.state import GameState
from relay.game.system import Situation, System
from relay.parsing.text import fold
from relay.text.refusal import Refusal
from storage import games, people, record
from storage.database import Database
from storage.games import GameFields, GameRow, Member
from storage.record import Audience, Line

# Anyone can open a game with no room, so these bound what a stranger can store.
MOST_LINES_WITHOUT_ROOM = 200_000
MOST_LINES_ALONE = 2_000

HOST = Name("The host")  # The author of an entry that no member made.

_to_json = TypeAdapter(Any).serializer.to_json  # Several times as fast as the json module.


@dataclass(slots=True)
class Entry:
    """A result or a change that is about to go on the record."""

    kind: LineKind
    author: Name
    spans: Phrase
    at: float
    hidden: bool  # Whether it is for its author and the GMs alone.
    facts: Facts = field(default_factory=dict)
    dice: Thrown = field(default_factory=list)
    about: Line | None = None


class Game:
    """One game's state, people and record, as one message uses them.

    It is only a handle, which is cheap to make: the values themselves are in `storage.memory`.

    A handle is in the main story or in one side scene. Its new lines are for that scene's audience,
    and its turn order and procedures are that scene's, so no command needs to know which it is in.
    """

    def __init__(self, db: Database, row: GameRow, system: System | None) -> None:
        self.db = db
        self.row = row
        self.id = row.id
        self.name = row.name
        self._system = system
        # Whether it is a real game, and not the record that a table keeps while it has none.
        self.played = system is not None
        self.state = GameState(db, row.id)
        self.scene: int | None = None  # The number of its side scene. None in the main story.

    @property
    def system(self) -> System:
        assert self._system is not None
        return self._system

    def with_system(self, system: System) -> "Game":
        """Return this game under new rules, which must store the same kind of sheet."""
        game = Game(self.db, self.row, system)
        game.state, game.scene = self.state, self.scene
        return game

    def in_scene(self, scene: int | None) -> "Game":
        """Return a handle in this side scene, or in the main story, that shares this one's
        changes."""
        if scene == self.scene:
            return self
        game = self.with_system(self.system)
        game.cast, game.scene = self.cast, scene
        return game

    @property
    def scene_key(self) -> str:
        """The key of the things that each side scene has apart from the main story."""
        return str(self.scene or "")

    @property
    def side_scene(self) -> SideScene | None:
        return self.state.get(SIDE_SCENE, self.scene) if self.scene else None

    @cached_property
    def cast(self) -> Cast:
        return Cast(self.db, self.id, self.state, self.system.sheets)

    @property
    def house(self) -> Any:
        """The game's house rules, of the type that its system declares."""
        return self.state.get(self.system.house.kind)

    @property
    def table_rules(self) -> TableRules:
        rules = self.state.get(TABLE_RULES)
        assert rules is not None
        return rules

    @property
    def records_prose(self) -> bool:
        """Whether the house rules have prose recorded now."""
        if self.table_rules.record == "always":
            return True
        session = self.state.get(SESSION)
        return session is not None and session.running

    @property
    def minute(self) -> int:
        """The game's own time, in minutes since it began."""
        return self.state.get(MINUTE) or 0

    @property
    def situation(self) -> Situation:
        return Situation(self.house, self.minute, self._clocks_of_rules)

    @property
    def _clocks_of_rules(self) -> dict[str, Meter]:
        stored = (self.state.get(CLOCK, fold(each.name)) for each in self.system.clocks)
        return meters.keyed(filter(None, stored))

    @property
    def gms(self) -> tuple[int, ...]:
        """The member numbers of the game's GMs."""
        return self.state.get(GMS) or ()

    @property
    def clocks(self) -> dict[str, Meter]:
        return meters.keyed(self.state.all(CLOCK))

    def procedures(self) -> list[AnyProcedure]:
        """Return the procedures that wait in this scene."""
        return [each for each in self.all_procedures() if each.scene == self.scene]

    def all_procedures(self) -> list[AnyProcedure]:
        return sorted(self.state.all(self.system.procedure_kind), key=lambda each: each.number)

    def procedures_of(self, character: AnyCharacter) -> list[AnyProcedure]:
        """Return the character's own procedures in any scene, which leaves out the table's, such as
        contests."""
        kind, every = self.system.procedure_kind, self.system.procedure_rules.values()
        keys = (key_of(rules.name, character.id) for rules in every if not rules.prefix)
        return [procedure for key in keys if (procedure := self.state.get(kind, key))]

    def setting(self, procedure: Procedure[Data]) -> Setting[Data]:
        """Return the procedure with its characters, the house rules and the game's time."""
        cast = tuple(self.cast[role] for role in procedure.roles)
        return Setting(procedure, cast, self.house, self.minute, self._clocks_of_rules)

    def update(self, **values: Unpack[GameFields]) -> None:
        games.update(self.db, self.id, **values)
        self.row = self.row._replace(**values)
        self.state.changed = True

    def member(self, number: int) -> Member:
        member = games.member(self.db, self.id, number=number)
        assert member is not None
        return member

    def member_for(self, player_id: int) -> Member | None:
        return games.member(self.db, self.id, player_id=player_id)

    def enrol(self, player_id: int, nick: str, network: str) -> Member:
        """Return the player's membership of this game, adding one if they have none."""
        if member := self.member_for(player_id):
            return member
        people.update_player(self.db, player_id, stranger=False)
        return games.add_member(self.db, self.id, player_id, nick, network)

    def nick_owners(self, key: str) -> Mapping[str, int]:
        """Return, for each network, the number of the member who owns this folded nick there."""
        return games.nick_owners(self.db, self.id, key)

    def own_nick(self, owner: Member, key: str, network: str) -> None:
        """Make the member the owner of this folded nick on a network, in place of any other."""
        games.own_nick(self.db, owner, key, network)

    def seated(self) -> list[Member]:
        """Return the members who play from a private chat or a browser."""
        return games.seated(self.db, self.id) if self.played else []

    def has_stake(self, member: Member) -> bool:
        """Return whether the member is a GM or plays a character, and so has something to lose."""
        return self.played and (
            member.number in self.gms or bool(self.cast.played_by(member.number))
        )

    def roles_of(self, member: Member) -> list[str]:
        """Return what the member is here, such as GM and the names of their characters."""
        characters = [character.name for character in self.cast.played_by(member.number)]
        return ["GM", *characters] if member.number in self.gms else characters

    def answering_for(self, character: AnyCharacter) -> tuple[int, ...]:
        """Return the members who answer for a character: its player, or for an NPC the GMs, with
        any players who share it."""
        if character.player is not None:
            return (character.player,)
        if character.shared and self.table_rules.gm == "shared":
            players = (each.player for each in self.cast.of_players() if each.player)
            return tuple(dict.fromkeys([*self.gms, *players]))
        return self.gms

    def is_imported(self, line: Line) -> bool:
        """Return whether the line came from a game file, and was not played here."""
        return line.seq <= (self.row.imported_up_to or 0)

    def comment_in(self, seq: int | None) -> Comment | None:
        """Return the comment that ends this entry, unless it has been erased or is another side
        scene's."""
        line = record.find(self.db, self.id, seq=seq) if seq else None
        shown = line and line.number and line.scene in (None, self.scene)
        last = message_of(line).spans[-1] if line and shown else None
        return last if isinstance(last, Comment) else None

    def add_prose(
        self, message: Message, at: float, source: str | None = None, edit: bool = False
    ) -> Line:
        """Add a post, or with `edit` an edited one whose first wording the record never had."""
        assert message.speaker is not None
        author, stored = message.speaker.name, messages.dump(message)
        self._require_within_limits(seq := record.last_seq(self.db, self.id) + 1)
        head = (self.id, seq, LineKind.PROSE, self._audience, None, author.member, author.text)
        line = Line(*head, stored, at, source=source, scene=self.scene, edits=1 if edit else None)
        record.append(self.db, line)
        return line

    def add_entry(self, entry: Entry) -> tuple[Line, Message]:
        """Put an entry on the record, with every change and act since the last one."""
        audience = Audience.SECRET if entry.hidden else self._audience
        hidden = audience is not Audience.TABLE
        seq, number = record.next_entry(self.db, self.id, hidden)
        self._require_within_limits(seq)
        message = Message(entry.spans, entry=reference_to(hidden, number))
        line = Line(
            self.id,
            seq,
            entry.kind,
            audience,
            number,
            entry.author.member,
            entry.author.text,
            messages.dump(message),
            entry.at,
            _to_json(entry.facts).decode() if entry.facts else None,
            _to_json(entry.dice).decode() if entry.dice else None,
            about=entry.about.seq if entry.about else None,
            scene=self.scene,
        )
        record.append(self.db, line)
        if self.scene:
            self.state.rely_on(SIDE_SCENE, self.scene)
        if self.played:
            self.cast.record_as(line.seq)
        self.state.record_as(line.seq)
        return line, message

    @property
    def _audience(self) -> Audience:
        """Whom its new lines are for, unless they are secret."""
        return Audience.SCENE if self.scene else Audience.TABLE

    def _require_within_limits(self, seq: int) -> None:
        """Refuse a line past the limits on a game that has no room."""
        if self.row.table_id is None and seq > MOST_LINES_ALONE:
            if seq > MOST_LINES_WITHOUT_ROOM:
                raise Refusal(
                    "record-full",
                    f"A game with no room holds {MOST_LINES_WITHOUT_ROOM:,} lines, and this one "
                    "is full. To go on, !game close it, then !game open it in a room.",
                )
            if not games.member(self.db, self.id, number=2):
                raise Refusal(
                    "record-full-alone",
                    f"A game holds {MOST_LINES_ALONE:,} lines until someone else joins it. "
                    "Type !invite.",
                )
