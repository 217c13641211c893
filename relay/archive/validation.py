"""Whether a well-formed file holds a game that play could have made.

Anyone can work out a checksum, so a good one shows only that there was no accident.
"""

import json
import re
from collections import Counter
from collections.abc import Hashable, Iterable
from typing import Any

from pydantic import ValidationError

from adapters import messages
from adapters.messages import (
    NEWLINE,
    QUOTED,
    CommandRef,
    Comment,
    Dice,
    InlineRoll,
    Manner,
    Message,
    Name,
    Punctuation,
    Quote,
    Retry,
    RollOff,
    Speaker,
    Spoiler,
    UserText,
    Verdict,
    lines_in,
)
from adapters.rendering import PLAIN
from relay.archive.gamefile import Damaged, FiledChange, FiledLine, GameFile
from relay.archive.pack_validation import FiledParts, is_sound_list
from relay.game import meters, models, undoing
from relay.game.impacts import LastRoll
from relay.game.models import (
    Character,
    Handout,
    HiddenClock,
    Meter,
    Pack,
    RandomList,
    SideScene,
    TableMacro,
    TableRules,
    TurnOrder,
)
from relay.game.procedure import AnyProcedure, Procedure
from relay.game.record import LineKind, reference_to
from relay.game.state import Kind
from relay.game.system import System
from relay.parsing.names import is_title, new_name
from relay.parsing.text import fold, is_one_line, lines_of
from relay.text.refusal import Refusal
from storage.record import Audience
from storage.state import Change

LONGEST_MESSAGE = 100_000


def first_problem(error: ValidationError, within: str = "") -> Damaged:
    """Return the first of pydantic's errors as a `Damaged`, with its place in the file."""
    problem = error.errors()[0]
    place = ".".join(filter(None, [within, *map(str, problem["loc"])]))
    # The place is escaped, since its keys come from the file and it goes to a terminal.
    return Damaged(f"{ascii(place)[1:-1]}: {problem['msg']}")


class Validation:
    def __init__(self, file: GameFile, system: System) -> None:
        self._file = file
        self._system = system
        self._kinds = system.kinds
        self._parts = FiledParts(file.parts)
        self._members = range(1, len(file.members) + 1)
        self._characters = range(1, file.counters.get(system.sheets.kind.name, 0) + 1)
        self._scenes = range(1, file.counters.get(models.SIDE_SCENE.name, 0) + 1)
        self._procedure_numbers = range(1, file.counters.get(system.procedure_kind.name, 0) + 1)

    def run(self) -> None:
        """Check the whole file, and raise `Damaged` at the first fault."""
        file = self._file
        _require(_is_name(file.name), "name", "is no name for a game")
        _require(file.counters.keys() <= self._kinds.keys(), "counters", "has an unknown name")
        for index, member in enumerate(file.members):
            _require(member.number == index + 1, f"members.{index}", "is numbered out of turn")
            _require_plain(member.nick, f"members.{index}")
        for index, part in enumerate(file.parts):
            _require_plain(part.value, f"parts.{index}")
        self._check_record()
        self._check_history(self._load_state())
        self._check_acts()

    def _check_record(self) -> None:
        entries: Counter[bool] = Counter()  # Hidden entries are numbered apart from open ones.
        for index, line in enumerate(self._file.lines):
            place, prose = f"lines.{index}", line.kind is LineKind.PROSE
            entries[line.hidden] += not prose
            expected = (index + 1, None if prose else entries[line.hidden])
            _require((line.seq, line.number) == expected, place, "is numbered out of turn")
            _require(line.member is None or line.member in self._members, place, "has no speaker")
            secret, for_scene = line.audience is Audience.SECRET, line.audience is Audience.SCENE
            _require(not (prose and secret), place, "is secret, which only an entry can be")
            _require(line.scene is not None or not for_scene, place, "is for a scene, but in none")
            _require(
                for_scene or secret or not line.scene, place, "is in a scene, but for everyone"
            )
            _require(line.scene is None or line.scene in self._scenes, place, "is in no scene")
            self._check_edits(line, place)
            _require_plain([line.author, line.facts], place)
            if line.message is not None or not prose:
                self._check_message(line, f"{place}.message")
            _require(self._may_be_about(line), place, "is about a line that it cannot be about")
            possible = all(low <= face <= high for low, high, face in line.dice or ())
            _require(possible, place, "has a die showing a face that it lacks")
            _require(_has_its_facts(line), place, "lacks a fact that belongs to it")
            if line.struck_by:
                undo = self._entry(line.struck_by)
                struck = undo is not None and undo.kind is LineKind.UNDO and undo.seq > line.seq
                _require(struck and not prose, place, "is struck by no later undo")
        _require_distinct(
            (line.message["id"] for line in self._file.lines if line.message), "lines"
        )

    def _check_message(self, line: FiledLine, place: str) -> None:
        try:
            message = messages.load(json.dumps(line.message))
        except (LookupError, TypeError, ValueError):
            raise Damaged(f"{place} is no message") from None
        match message:
            case Message(spans=(_, *_) as spans, game=None, id=str(), answers=None, scene=None) if (
                line.number
            ):
                numbered = message.entry == reference_to(line.hidden, line.number)
                _require(numbered and message.speaker is None, place, "passes for another line")
                fitting = all(map(self._fits_entry, spans))
            case Message(
                spans=(_, *_) as spans, entry=None, game=None, id=str(), answers=None, scene=None
            ):
                _require(self._is_speaker(message.speaker, line), place, "has the wrong speaker")
                fitting = all(map(_fits_post, lines_in(spans)))
            case _:
                raise Damaged(f"{place} is no message")
        _require(fitting, place, "holds a span that does not belong there")
        _require(bool(re.fullmatch("[0-9a-f]{16}", message.id)), place, "has no id")
        assert line.message is not None
        # Chat marks each line of a post as part of it, but puts only one number on an entry.
        filed = [span for span in line.message["spans"] if line.number or span != NEWLINE]
        _require_plain([filed, line.message.get("speaker")], place)
        length = len(PLAIN.phrase(message.spans))
        _require(0 < length <= LONGEST_MESSAGE, place, "is empty, or too long")

    def _fits_entry(self, span: object) -> bool:
        match span:
            case str() | Quote(text=str()) | Punctuation(text=", " | "."):
                return True
            case Comment(text=str(), spoiler=bool(), member=int(member)):
                return member == messages.THE_GAME or member in self._members
            case Verdict(text=str(), success=bool() | None):
                return True
            case CommandRef(verb=str(verb)):
                return bool(re.fullmatch(r"[^\W\d_]\w*", verb))
            case Retry(reference=str(reference)):
                return bool(re.fullmatch("[#s][0-9]{1,10}", reference))
            case Dice(spans=tuple(spans), totals=tuple(totals), success=bool() | None):
                return all(type(total) is int for total in totals) and self._fit_inside(spans)
            case RollOff(tuple(first), tuple(second), str(), winner, None | (int(), int())):
                sided = winner is None or (type(winner) is int and winner in (0, 1))
                return sided and self._fit_inside(first + second)
        return self._is_mention(span)

    def _fit_inside(self, spans: Iterable[object]) -> bool:
        """Return whether these spans may stand within dice or a roll-off, which do not nest."""
        return all(not isinstance(s, Dice | RollOff) and self._fits_entry(s) for s in spans)

    def _is_mention(self, span: object) -> bool:
        """Return whether a span is a `Name` whose member and character, if any, are the game's."""
        match span:
            case Name(
                str(), int() | None as member, int() | None as character, bool(), bool(), None
            ):
                known = character is None or character in self._characters
                return known and (member is None or member in self._members)
        return False

    def _is_speaker(self, speaker: object, line: FiledLine) -> bool:
        match speaker:
            case Speaker(Name() as name, character, Manner.SAYS | Manner.ACTS):
                if character and not (self._is_mention(character) and _fits_label(character.text)):
                    return False
                own = (name.text, name.member) == (line.author, line.member)
                return own and self._is_mention(name) and isinstance(character, Name | None)
        return False

    def _check_edits(self, line: FiledLine, place: str) -> None:
        most = (line.edits or 0) if line.message else 0
        possible = len(line.earlier) <= most and (line.kind is LineKind.PROSE or not line.edits)
        _require(possible, place, "has edits that it cannot have")
        for index, wording in enumerate(line.earlier):
            earlier = line.model_copy(update={"message": wording})
            self._check_message(earlier, f"{place}.earlier.{index}")

    def _may_be_about(self, line: FiledLine) -> bool:
        """Return whether `about` names an earlier line that this one could undo, reveal or roll
        for."""
        if line.about is None:
            return True
        if line.about >= line.seq:
            return False
        other = self._file.lines[line.about - 1]
        if line.kind is LineKind.UNDO:
            return other.struck_by == line.seq
        secret_roll = other.kind is LineKind.ROLL and other.hidden
        return line.kind is LineKind.ROLL and (secret_roll or other.kind is LineKind.PROSE)

    def _load_state(self) -> dict[tuple[str, str], object]:
        """Check the game's present things, and return their values by kind and key."""
        things = self._file.things
        _require_distinct(((thing.kind, thing.key) for thing in things), "things")
        loaded = [
            self._load(thing.kind, thing.key, thing.value, f"things.{index}.value")
            for index, thing in enumerate(things)
        ]
        cast = {each.id: each for each in loaded if isinstance(each, Character)}
        names = {thing.key: thing.value for thing in things if thing.kind == models.NAME.name}
        named = {fold(character.name): character.id for character in cast.values()}
        _require(names == named and len(named) == len(cast), "things", "misnames its characters")
        for index, (thing, value) in enumerate(zip(things, loaded, strict=True)):
            chosen = (value,) if thing.kind == models.PLAYING.name else ()
            needed = value.roles if isinstance(value, Procedure) else chosen
            if isinstance(value, SideScene):
                needed = tuple(stay.character for stay in value.stays)
            _require(cast.keys() >= set(needed), f"things.{index}", "needs a missing character")
        return {(thing.kind, thing.key): value for thing, value in zip(things, loaded, strict=True)}

    def _check_history(self, state: dict[tuple[str, str], object]) -> None:
        """Play the changes backwards from the present, and refuse a piece that its thing lacks."""
        changes = self._file.changes
        _require_distinct(((c.seq, c.kind, c.key, *c.path) for c in changes), "changes")
        for index, change in sorted(enumerate(changes), key=lambda each: -each[1].seq):
            place, thing = f"changes.{index}", (change.kind, change.key)
            _require(self._entry(change.seq) is not None, place, "belongs to no entry")
            _require(change.kind in self._kinds, place, "is of an unknown kind")
            _require_plain([change.key, change.path], place)
            if not (row := change.as_row()).only_relies:
                value, redone = state.get(thing), row._replace(before=row.after)
                # The first call only checks `after`, by putting it in as if it were `before`.
                self._revert(value, change, redone, change.after, f"{place}.after")
                state[thing] = self._revert(value, change, row, change.before, f"{place}.before")

    def _revert(
        self, value: object, change: FiledChange, row: Change, piece: object, place: str
    ) -> object:
        """Return the thing's `value` with `row.before` put back, or raise `Damaged`. `piece` is
        that same side of the change, as the file has it."""
        if not change.path:
            return None if piece is None else self._load(change.kind, change.key, piece, place)
        kind = self._kinds[change.kind]
        _require_plain(piece, place)
        value = kind.default if value is None else value
        inner = kind.as_json(value) if kind.parts and value is not None else None
        for key in change.path:
            if not isinstance(inner, dict) or key not in inner:
                raise Damaged(f"{place} is no piece of its {kind.name}")
            inner = inner[key]
        try:
            value = undoing.reverted(kind, value, row)
        except ValidationError as error:
            raise first_problem(error, within=place) from None
        fits = self._fits(kind, change.key, value)
        _require(fits, place, f"is no {kind.name} that this game can have")
        return value

    def _check_acts(self) -> None:
        acts = self._file.acts
        _require_distinct(((act.character, act.seq) for act in acts), "acts")
        for index, act in enumerate(acts):
            place = f"acts.{index}"
            _require(self._entry(act.seq) is not None, place, "belongs to no entry")
            _require(act.character in self._characters, place, "needs a missing character")
            _require_plain([act.ratings, act.renamed], place)

    def _entry(self, seq: int) -> FiledLine | None:
        """Return the entry at this seq, or None if that is prose or past the end."""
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
        """Return whether play could have stored this value under this kind and key."""
        match value:
            case Character(id=number, name=name, player=player):
                numbered = key == str(number) and number in self._characters
                numbered &= all(self._fits(kind, *each) for each in value.meters.items())
                return numbered and _is_name(name) and (player is None or player in self._members)
            case Procedure():
                return key == value.key and self._is_possible(value)
            case LastRoll():
                return key.split()[:1] == [str(value.character)] and self._is_amendable(value)
            case Meter(name=name):
                return key == fold(name) and _is_name(name) and meters.is_sound(value)
            case TurnOrder(places=places, turn=turn):
                owned = all(self._is_mention(Name(p.name, p.member, p.character)) for p in places)
                return owned and turn in range(len(places)) and not places[turn].done
            case RandomList(name=name):
                return key == fold(name) and is_sound_list(value)
            case Pack(number=number, name=name, digest=digest):
                numbered = 1 <= number <= self._file.counters.get(kind.name, 0)
                return key == fold(name) and numbered and is_title(name) and self._parts.has(digest)
            case SideScene(number=number, name=name, stays=stays):
                numbered = key == str(number) and number in self._scenes
                cast = bool(stays) and all(each.character in self._characters for each in stays)
                return (
                    numbered and cast and _is_name(name) and not (value.revealed and value.present)
                )
            case HiddenClock(meter=meter, scene=scene):
                return self._fits(kind, key, meter) and (scene is None or scene in self._scenes)
            case Handout(name=name, text=text, post=post):
                lines = self._file.lines[post - 1 : post] if post else ()
                posted = post is None or (post > 0 and any(not each.number for each in lines))
                return key == fold(name) and _is_name(name) and posted and _is_page(text)
            case TableRules(characters=each):
                return each > 0
            case TableMacro(name=name):
                return key == name and self._fits_entry(CommandRef(name))
        if kind is models.ASKED:
            seqs = range(1, len(self._file.lines) + 1)
            named = all(n in self._characters for ask in value for n in ask.characters)
            named &= all(ask.by is None or ask.by in self._members for ask in value)
            return named and all(ask.seq in seqs and (ask.prose or 1) in seqs for ask in value)
        if kind in (models.GMS, models.BANNED):
            return all(member in self._members for member in value)
        if kind in (models.NAME, models.PLAYING):
            return value in self._characters
        return kind is not models.SHEET_PART and not (isinstance(value, int) and value < 0)

    def _is_amendable(self, last: LastRoll) -> bool:
        """Return whether amending this roll would put back only what a result can change."""
        system = self._system
        whole = (models.CLOCK.name, system.procedure_kind.name)
        in_pieces = {
            system.sheets.kind.name: ("sheet", "meters"),
            models.RANDOM_LIST.name: ("left",),
        }
        for piece in last.changed:
            if piece.kind in whole and not piece.path:
                kind = self._kinds[piece.kind]
                try:
                    if piece.before and not self._fits(kind, piece.key, kind.load(piece.before)):
                        return False
                except ValidationError:
                    return False
            elif not (
                piece.before and piece.path and piece.path[0] in in_pieces.get(piece.kind, ())
            ):
                return False
        return last.character in self._characters and self._entry(max(last.seq, 1)) is not None

    def _is_possible(self, procedure: AnyProcedure) -> bool:
        """Return whether play could have stored this procedure."""
        rules, roles = self._system.rules_of(procedure), procedure.roles
        numbered = procedure.number in (self._procedure_numbers if rules.prefix else roles)
        filled = len(roles) == len(set(roles)) == rules.size
        filled &= all(role in self._characters for role in roles)
        filled &= procedure.scene is None or procedure.scene in self._scenes
        return numbered and filled and rules.is_possible(procedure.data)


def _require(holds: bool, place: str, otherwise: str) -> None:
    if not holds:
        raise Damaged(f"{place} {otherwise}")


def _require_distinct(keys: Iterable[Hashable], place: str) -> None:
    _require(max(Counter(keys).values(), default=1) == 1, place, "lists something twice")


def _require_plain(value: object, place: str) -> None:
    """Refuse any text in the value that has a line break or a control character. All text may end
    up in chat, where the parser would have taken those out."""
    texts, values = [], [value]
    for each in values:  # The list grows by what each value holds.
        if isinstance(each, str):
            texts.append(each)
        elif isinstance(each, dict):
            texts += each
            values += each.values()
        elif isinstance(each, list):
            values += each
    _require(is_one_line("".join(texts)), place, "holds a line break or a control character")


def _is_page(stored: str) -> bool:
    """Return whether this is a handout's text: a stored message of prose, with no speaker."""
    try:
        page = messages.load(stored)
        _require_plain([span for span in json.loads(stored)["spans"] if span != NEWLINE], "")
        is_bare = page == Message(page.spans, id=page.id) and len(stored) <= 10 * LONGEST_MESSAGE
        return is_bare and bool(page.spans) and all(map(_fits_post, lines_in(page.spans)))
    except (LookupError, TypeError, ValueError, AttributeError, Damaged):
        return False


def _fits_post(line: tuple[object, ...]) -> bool:
    """Return whether these spans may make one line of a post."""
    return all(map(_fits_prose, line[1:] if line[:1] == (QUOTED,) else line))


def _fits_prose(span: object) -> bool:
    match span:
        case UserText(str(), bool(), bool(), bool(), bool(), str(link)):
            return bool(re.fullmatch(r"(?ai:https?)://\S+", link))
        case UserText(str(), bool(), bool(), bool(), bool(), None) | Spoiler(text=str()):
            return True
        case InlineRoll(text=str(), index=int(index)):
            return index >= 0
    return False


def _fits_label(name: str) -> bool:
    return bool(re.fullmatch('[^<>"]{0,200}', name))


def _is_name(name: str) -> bool:
    try:
        return lines_of(name) == [new_name(name)] == [name]
    except Refusal:
        return False


def _has_its_facts(line: FiledLine) -> bool:
    """Return whether the facts that are read back, such as a heading's title, are well formed."""
    facts = line.facts or {}
    if line.kind in (LineKind.SCENE, LineKind.SESSION):
        return isinstance(facts.get("title"), str)
    deferred = facts.get("deferred", {})
    if not isinstance(deferred, dict) or any(type(n) is not int for n in deferred.values()):
        return False
    tried = facts.get("tried", [])
    named = isinstance(tried, list) and all(isinstance(each, str) for each in tried)
    return named and (not tried or "success" in facts)
