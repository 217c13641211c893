"""Whether a well-formed file holds a game that play could have made.

Anyone can work out a checksum, so a good one shows only that there was no accident.
"""

import json
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from pydantic import ValidationError

from relay.archive.gamefile import Damaged, FiledLine, GameFile
from relay.parser import Refusal, fold, lines_of
from relay.table import values
from relay.table.names import new_name
from relay.table.record import LineKind
from relay.table.system import System
from relay.table.things import Kind
from relay.table.values import Character, Contest, RandomList, TurnOrder

_PROSE = (LineKind.PROSE, LineKind.ACTION, LineKind.SPEECH, LineKind.EMOTE)


def kinds_of(system: System) -> dict[str, Kind[Any]]:
    own = (system.sheets.kind, system.contests.kind, system.house.kind)
    return {kind.name: kind for kind in (*values.SHARED_KINDS, *own)}


def first_problem(error: ValidationError, within: str = "") -> Damaged:
    problem = error.errors()[0]
    place = ".".join(filter(None, [within, *map(str, problem["loc"])]))
    # Escaped, since the keys come from the file and this goes to a terminal.
    return Damaged(f"{ascii(place)[1:-1]}: {problem['msg']}")


class Vetting:
    def __init__(self, file: GameFile, system: System) -> None:
        self._file = file
        self._system = system
        self._kinds = kinds_of(system)
        self._members = range(1, len(file.members) + 1)
        self._characters = range(1, file.counters.get(system.sheets.kind.name, 0) + 1)
        self._contests = range(1, file.counters.get(system.contests.kind.name, 0) + 1)

    def run(self) -> None:
        """Raises `Damaged` at the first fault."""
        file = self._file
        _require(_is_name(file.name), "name", "is no name for a game")
        _require(file.counters.keys() <= self._kinds.keys(), "counters", "has an unknown name")
        for index, member in enumerate(file.members):
            _require(member.number == index + 1, f"members.{index}", "is numbered out of turn")
            _require_plain(member.nick, f"members.{index}")
        self._record()
        self._state()
        self._history()

    def _record(self) -> None:
        entries: Counter[bool] = Counter()
        for index, line in enumerate(self._file.lines):
            place, prose = f"lines.{index}", line.kind in _PROSE
            entries[line.hidden] += not prose
            expected = (index + 1, None if prose else entries[line.hidden])
            _require((line.seq, line.number) == expected, place, "is numbered out of turn")
            _require(line.member is None or line.member in self._members, place, "has no speaker")
            _require(not (prose and line.hidden), place, "is hidden, which only an entry can be")
            # Chat puts its speaker's label on each line of prose, but only one number on an entry.
            text = line.text.split("\n") if prose else line.text
            _require_plain([line.speaker, text, line.facts], place)
            possible = all(low <= face <= high for low, high, face in line.dice or ())
            _require(possible, place, "has a die showing a face that it lacks")
            _require(_has_its_facts(line), place, "lacks a fact that belongs to it")
            if line.struck_by:
                undo = self._entry(line.struck_by)
                struck = undo is not None and undo.kind is LineKind.UNDO and undo.seq > line.seq
                _require(struck and not prose, place, "is struck by no later undo")

    def _state(self) -> None:
        things = self._file.things
        _require_distinct(((thing.kind, thing.key) for thing in things), "things")
        loaded = [
            self._load(thing.kind, thing.key, thing.value, f"things.{index}.value")
            for index, thing in enumerate(things)
        ]
        cast = {each.id: each for each in loaded if isinstance(each, Character)}
        names = {thing.key: thing.value for thing in things if thing.kind == values.NAME.name}
        named = {fold(character.name): character.id for character in cast.values()}
        _require(names == named and len(named) == len(cast), "things", "misnames its characters")
        for index, (thing, value) in enumerate(zip(things, loaded, strict=True)):
            chosen = (value,) if thing.kind == values.PLAYING.name else ()
            needed = value.sides if isinstance(value, Contest) else chosen
            _require(cast.keys() >= set(needed), f"things.{index}", "needs a missing character")

    def _history(self) -> None:
        changes = self._file.changes
        _require_distinct(((each.seq, each.kind, each.key) for each in changes), "changes")
        for index, change in enumerate(changes):
            place = f"changes.{index}"
            _require(self._entry(change.seq) is not None, place, "belongs to no entry")
            _require(change.kind in self._kinds, place, "is of an unknown kind")
            _require_plain(change.key, place)
            for side, value in {"before": change.before, "after": change.after}.items():
                if value is not None:
                    self._load(change.kind, change.key, value, f"{place}.{side}")

    def _entry(self, seq: int) -> FiledLine | None:
        lines = self._file.lines
        return lines[seq - 1] if seq <= len(lines) and lines[seq - 1].number else None

    def _load(self, kind_name: str, key: str, filed: object, place: str) -> object:
        _require(kind_name in self._kinds, place, "is of an unknown kind")
        _require_plain([key, filed], place)
        kind = self._kinds[kind_name]
        try:
            value = kind.load(json.dumps(filed))
        except ValidationError as error:
            raise first_problem(error, within=place) from None
        _require(self._fits(kind, key, value), place, f"is no {kind.name} that this game can have")
        return value

    def _fits(self, kind: Kind[Any], key: str, value: Any) -> bool:
        match value:
            case Character(id=number, name=name, player=player):
                numbered = key == str(number) and number in self._characters
                return numbered and _is_name(name) and (player is None or player in self._members)
            case Contest(number=number, sides=(first, second), state=state):
                numbered = key == str(number) and number in self._contests
                return numbered and first != second and state.awaited is not None
            case TurnOrder(places=places, turn=turn):
                return turn in dict(places)
            case RandomList(name=name, weights=weights):
                return key == fold(name) and min((w for _, w in weights), default=0) > 0
        if kind is values.GMS:
            return all(gm in self._members for gm in value)
        if kind in (values.NAME, values.PLAYING):
            return value in self._characters
        return not (isinstance(value, int) and value < 0)


def _require(holds: bool, place: str, otherwise: str) -> None:
    if not holds:
        raise Damaged(f"{place} {otherwise}")


def _require_distinct(keys: Iterable[Hashable], place: str) -> None:
    _require(max(Counter(keys).values(), default=1) == 1, place, "lists something twice")


def _require_plain(value: object, place: str) -> None:
    """All text may end up in chat, so it holds nothing that the parser would have taken out."""
    if isinstance(value, str):
        padded = f".{value}."
        _require(lines_of(padded) == [padded], place, "holds a line break or a control character")
    elif isinstance(value, dict):
        _require_plain([*value, *value.values()], place)
    elif isinstance(value, list):
        for item in value:
            _require_plain(item, place)


def _is_name(name: str) -> bool:
    try:
        return lines_of(name) == [new_name(name)] == [name]
    except Refusal:
        return False


def _has_its_facts(line: FiledLine) -> bool:
    facts = line.facts or {}
    if line.kind in (LineKind.SCENE, LineKind.SESSION):
        return isinstance(facts.get("title"), str)
    tried = facts.get("tried", [])
    named = isinstance(tried, list) and all(isinstance(each, str) for each in tried)
    return named and (not tried or "success" in facts)
