"""The story of a game as one viewer may read it, for pages and exports to set in their own ways.

A passage is a heading, a line of prose or an entry. Dice that were rolled inside prose take their
places in its sentence, and their entry is then no passage of its own. It is one again if the prose
is retracted, or has no place for some of the dice, as when they were typed in an aside.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from adapters.messages import (
    Comment,
    Dice,
    InlineRoll,
    Manner,
    Name,
    Phrase,
    Retry,
    RollOff,
    Speaker,
    lines_in,
    revised,
)
from relay.game import side_scenes
from relay.game.models import SESSION
from relay.game.record import LineKind, facts_of, message_of, reference
from relay.game.secrecy import View
from relay.roster.attendance import in_chronicle
from relay.text import dice_text
from storage import acts, readonly, record, state
from storage.record import Line

HEADINGS = (LineKind.SESSION, LineKind.SCENE)


@dataclass(frozen=True, slots=True)
class Heading:
    number: int | None
    at: datetime
    kind: LineKind
    depth: int  # 2 for a scene within a session, and otherwise 1.
    title: str
    subtitle: Comment | None


@dataclass(frozen=True, slots=True)
class ChronicleEntry:
    number: int | None
    hidden: bool
    reference: str
    at: datetime
    kind: LineKind
    spans: Phrase
    purpose: Comment | None  # A roll's comment, which is taken out of `spans`.
    dice: list[tuple[range, int]]
    success: bool | None
    struck: bool
    imported: bool

    @property
    def total(self) -> int | None:
        """The entry's total, if it has just one and that is not simply the face of its one die."""
        totals = [total for span in self.spans if isinstance(span, Dice) for total in span.totals]
        return totals[0] if len(totals) == 1 and totals != [face for _, face in self.dice] else None

    @property
    def left_out(self) -> set[int]:
        """The places in `dice` of those that were dropped or rerolled, and so do not count."""
        return dice_text.left_out(_own_words(self.spans), [face for _, face in self.dice])

    @property
    def has_roll_off(self) -> bool:
        return any(isinstance(span, RollOff) for span in self.spans)


@dataclass(frozen=True, slots=True)
class ChronicleProse:
    speaker: Speaker
    lines: list[Phrase]
    roll: ChronicleEntry | None  # The entry whose `Dice` spans stand in the lines.
    earlier: tuple["ChronicleProse", ...] = ()  # What it said before its author rolled and edited.

    @property
    def name(self) -> str:
        return (self.speaker.character or self.speaker.name).text

    @property
    def player(self) -> str:
        """The name of whoever spoke for a character, or "" if they spoke as themselves."""
        return self.speaker.name.text if self.speaker.character else ""

    @property
    def acted_out(self) -> bool:
        return self.speaker.manner is Manner.ACTS


Passage = Heading | ChronicleProse | ChronicleEntry


def whole(view: View) -> Iterator[Passage]:
    """Yield every passage of the game that the viewer may read, each post in its last wording."""
    every = passages(view, story_lines(record.forwards(view.game.db, view.game.id)))
    return (replace(p, earlier=()) if isinstance(p, ChronicleProse) else p for p in every)


def story_lines(lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the lines that belong in a chronicle, which leaves out notes and asks."""
    return (line for line in lines if line.kind != LineKind.NOTE)


def passages(view: View, lines: Iterable[Line]) -> Iterator[Passage]:
    """Yield the passages that these lines make for the viewer."""
    after_session = False  # Whether a session's heading is among the passages so far.
    for line in passage_lines(view, lines):
        if line.kind == LineKind.PROSE:
            prose, earlier = _prose(view, line), view.earlier_wordings(line)
            yield replace(prose, earlier=_as_typed(prose, earlier)) if earlier else prose
        elif is_heading(line):
            yield _heading(line, after_session and session_at(view, line.seq) is not None)
            after_session |= line.kind == LineKind.SESSION
        else:
            yield entry(view, line)


def passage_lines(view: View, lines: Iterable[Line]) -> Iterator[Line]:
    """Yield the lines that the viewer sees, except rolls that are shown inside their prose."""
    return (line for line in view.lines(lines) if not sentence_of(view, line))


def sentence_of(view: View, line: Line) -> Line | None:
    """Return the prose in which this entry is shown, or None if it stands by itself."""
    if line.kind != LineKind.ROLL or line.about is None:
        return None
    prose = record.find(view.game.db, view.game.id, seq=line.about)
    if prose is None or prose.kind != LineKind.PROSE or not view.sees(prose):
        return None
    return prose if _with_dice(message_of(prose).spans, line) else None


def is_heading(line: Line) -> bool:
    """Return whether a line opens a session or a scene. Once struck, or in a side scene, it is an
    ordinary entry."""
    return line.kind in HEADINGS and not (line.struck_by or line.scene)


def session_at(view: View, seq: int) -> Line | None:
    """Return the heading of the session that was running just before this seq, if one was."""
    last = _last_change(view, SESSION.name, "", seq)
    return last if last and is_heading(last) else None


def entry(view: View, line: Line) -> ChronicleEntry:
    """Return an entry as a passage. The caller must have checked that the viewer sees it."""
    spans = (*_tag(view, line), *_with_chronicle_names(view, message_of(line).spans))
    purpose = _closing_comment(spans) if line.kind == LineKind.ROLL else None
    return ChronicleEntry(
        line.number,
        line.hidden,
        reference(line),
        moment(line),
        LineKind(line.kind),
        spans[:-1] if purpose else spans,
        purpose,
        view.dice(line),
        success=facts_of(line).get("success"),
        struck=line.struck_by is not None,
        imported=view.game.is_imported(view.origin(line)),
    )


def cited(view: View, line: Line) -> ChronicleEntry:
    """Return an entry to be read away from the story, with the purpose that the story gave it."""
    alone = entry(view, line)
    if alone.purpose or alone.kind is not LineKind.ROLL:
        return alone
    rolls = [span for span in alone.spans if isinstance(span, Dice)]
    if len(rolls) == 1 and (purpose := _closing_comment(rolls[0].spans)):
        bare = replace(rolls[0], spans=rolls[0].spans[:-1])
        spans = tuple(bare if span is rolls[0] else span for span in alone.spans)
        return replace(alone, spans=spans, purpose=purpose)
    asking = next((each for each in _answered(view, line) if each and view.sees(each)), None)
    return replace(alone, purpose=asking and _closing_comment(message_of(asking).spans))


def moment(line: Line) -> datetime:
    return datetime.fromtimestamp(line.at, UTC)


def provenance(view: View) -> str:
    """Return a sentence saying which entries came from a file, or "" if none did. This bot cannot
    vouch for those rolls."""
    game = view.game
    last = readonly.open_entry_up_to(game.db, game.id, game.row.imported_up_to or 0)
    if last is None:
        return ""
    return f"The record up to #{last.number} was imported from a file, and not rolled by this bot."


def _tag(view: View, line: Line) -> Phrase:
    """Return the name of the line's side scene, unless that is the one being read."""
    return () if line.scene == view.game.scene else side_scenes.tag(view.game, line.scene)


def _last_change(view: View, kind: str, key: str, before: int) -> Line | None:
    """Return the last entry before this seq that changed a thing, if the viewer sees it."""
    seq = state.last_change(view.game.db, view.game.id, kind, key, before)
    line = record.find(view.game.db, view.game.id, seq=seq) if seq else None
    return line if line and view.sees(line) else None


def _answered(view: View, roll: Line) -> Iterator[Line | None]:
    """Yield the entries that asked for a roll: a contest's challenge, or the hit before a check."""
    game = view.game
    for change in state.changes_by(game.db, game.id, roll.seq):
        if change.kind != game.system.procedure_kind.name or change.before is None:
            continue
        procedure = game.system.procedure_kind.load(change.before)
        if began := procedure.comment_in:
            if change.after:  # A last move has the comment already, and a lapse is no answer.
                yield record.find(game.db, game.id, seq=began)
        elif "success" in facts_of(roll) and any(
            acts.acted_in(game.db, game.id, each, roll.seq) for each in procedure.roles
        ):
            last = _last_change(view, change.kind, change.key, roll.seq)
            yield last if last and last.kind != LineKind.ROLL else None


def _own_words(spans: Phrase) -> str:
    """Return the bot's own text in the spans, without anything that users named or typed."""
    return "".join(
        span if isinstance(span, str) else _own_words(span.spans)
        for span in spans
        if isinstance(span, str | Dice | RollOff)
    )


def _heading(line: Line, in_session: bool) -> Heading:
    kind, title = LineKind(line.kind), facts_of(line)["title"]
    if kind is LineKind.SESSION:
        subtitle = _closing_comment(message_of(line).spans)
        return Heading(line.number, moment(line), kind, 1, title, subtitle)
    return Heading(line.number, moment(line), kind, 1 + in_session, title, None)


def _prose(view: View, line: Line) -> ChronicleProse:
    """Return prose as a passage, with its dice in place if the viewer sees their roll."""
    said = message_of(line)
    said = replace(said, spans=(*_tag(view, line), *said.spans))
    assert said.speaker is not None
    speaker = replace(said.speaker, name=in_chronicle(view.game, said.speaker.name))
    if any(isinstance(span, InlineRoll) for span in said.spans):
        roll = record.find(view.game.db, view.game.id, seq=line.seq + 1)
        is_its_roll = roll and roll.kind == LineKind.ROLL and roll.about == line.seq
        if roll and is_its_roll and view.sees(roll) and (spans := _with_dice(said.spans, roll)):
            return ChronicleProse(speaker, lines_in(spans), entry(view, roll))
    return ChronicleProse(speaker, lines_in(said.spans), None)


def _as_typed(prose: ChronicleProse, wordings: list[Line]) -> tuple[ChronicleProse, ...]:
    """Return a post's earlier wordings as passages, whose dice are shown without their results."""
    return tuple(replace(prose, lines=lines_in(message_of(w).spans), roll=None) for w in wordings)


def _with_chronicle_names(view: View, spans: Phrase) -> Phrase:
    return revised(spans, lambda s: in_chronicle(view.game, s) if isinstance(s, Name) else s)


def _with_dice(prose: Phrase, roll: Line) -> Phrase | None:
    """Return the prose with each result in its place, or None unless there is a place for each."""
    rolled = message_of(roll).spans
    dice = [span for span in rolled if isinstance(span, Dice)]
    places = [span.index for span in prose if isinstance(span, InlineRoll)]
    if not dice or places != list(range(len(dice))):
        return None
    retry = tuple(span for span in rolled if isinstance(span, Retry))
    dice[-1] = replace(dice[-1], spans=dice[-1].spans + retry)
    return tuple(dice[span.index] if isinstance(span, InlineRoll) else span for span in prose)


def _closing_comment(spans: Phrase) -> Comment | None:
    """Return the comment that ends the spans, if it is their only one. With two, as when a GM
    remarks on a roll while revealing it, neither speaks for the whole."""
    comments = [span for span in spans if isinstance(span, Comment)]
    return comments[0] if len(comments) == 1 and spans[-1] is comments[0] else None
