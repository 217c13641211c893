"""Taking one member's name and words out of a game, and leaving their results.

Their prose goes as if retracted, and so do their comments. A `Name` span says whom it names, so
those are all found. In text from format 0001 a nick is a plain word, and it can be any word, so it
is looked for only in the entries that concern the member, and in letters that old. What other
people wrote is theirs, and is left alone.
"""

import json
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from adapters import messages
from adapters.messages import (
    NEWLINE,
    Choice,
    Comment,
    Dice,
    Name,
    Phrase,
    RollOff,
    Span,
    Speaker,
    UserText,
)
from relay.game.attendance import by_lasting_name
from relay.game.game import Game
from relay.game.models import GMS, TURN_ORDER
from relay.game.record import LineKind, facts_of, message_of
from relay.game.state import stored_json
from storage import erasure, games, record, state
from storage.games import Member
from storage.record import Line
from storage.state import Change

NOBODY = "someone"
_WITH_COMMENTS = ("character", "contest")  # A call or a contest keeps the comment that began it.


class Anonymiser:
    def __init__(self, game: Game, member: Member) -> None:
        self._game = game
        self._member = member
        self._lines = {line.seq: line for line in erasure.lines_naming(game.db, member)}
        own = [line for line in self._lines.values() if line.member == member.number]
        self._own = {line.seq for line in own}
        self._concerned: set[str] = set()  # The ids of entries' messages, which letters share.
        self._comments = {
            span
            for line in own
            for span in (messages.walk(message_of(line).spans) if line.number else ())
            if isinstance(span, Comment)
        }
        labels = (member.nick, *erasure.nicks_of(game.db, member), *(line.author for line in own))
        nicks = {re.split("[@~]", label)[0] for label in labels}
        self._label = self._pattern(nicks)
        # A number in a sentence is no nick, and a character keeps its name.
        self._in_wording = self._pattern(
            nick
            for nick in nicks
            if any(map(str.isalpha, nick)) and not (game.played and game.cast.named(nick))
        )

    @property
    def has_lines(self) -> bool:
        return bool(self._own)

    def rewrite_game(self) -> None:
        game, db = self._game, self._game.db
        concerned = self._own | self._rewrite_state()
        for line in erasure.lines_about_others(db, game.id):
            if line.about in concerned:  # An undo or a revelation repeats its entry.
                concerned.add(line.seq)
        for seq in sorted(concerned | self._lines.keys()):
            old = self._lines.get(seq) or record.find(db, game.id, seq=seq)
            if old and (new := self._line(old, seq in concerned)) != old:
                record.rewrite(db, new)
        erasure.drop_nicks(db, self._member)
        games.update_member(
            db, self._member, player_id=None, nick=NOBODY, network="", took_part=False, seat=None
        )

    def letter(self, stored: str) -> str | None:
        """A message outside the record, as it may be kept. None if it has their own words."""
        said = messages.load(stored)
        speakers = (each for each in (said.speaker, *said.spans) if isinstance(each, Speaker))
        if any(self._is_called(speaker.name) for speaker in speakers):
            return None
        typed = [span for span in said.spans if isinstance(span, UserText)]
        if said.speaker:  # A whisperer's own copy names those who got it.
            spans = self._spans(said.spans, self._is_called, concerned=False, words_too=False)
        elif len(typed) + said.spans.count(NEWLINE) == len(said.spans):  # From format 0001.
            spans = tuple(
                UserText(self._in_wording.sub(NOBODY, s.text)) if isinstance(s, UserText) else s
                for s in said.spans
            )
        else:
            concerned = not said.entry or said.id in self._concerned
            spans = self._spans(said.spans, self._is_called, concerned, words_too=False)
            if typed and spans != said.spans:  # A citation has them again, in its BBCode.
                return None
        return stored if spans == said.spans else messages.dump(replace(said, spans=spans))

    def _line(self, line: Line, concerned: bool) -> Line:
        if line.seq in self._own:
            line = line._replace(author=NOBODY)
        if line.kind == LineKind.PROSE:
            return line._replace(message="", source=None) if line.seq in self._own else line
        said, facts = message_of(line), facts_of(line)
        if concerned:
            self._concerned.add(said.id)
        number = self._member.number
        spans = self._spans(said.spans, lambda n: n.member == number, concerned, concerned)
        if isinstance(turn := facts.get("turn"), str):
            line = line._replace(facts=stored_json(facts | {"turn": self._place(turn)}))
        return line._replace(message=messages.dump(replace(said, spans=spans)))

    def _spans(
        self, spans: Phrase, is_theirs: Callable[[Name], bool], concerned: bool, words_too: bool
    ) -> Phrase:
        def each(spans: Phrase) -> Phrase:
            return tuple(one(span) for span in spans if not (concerned and self._goes(span)))

        def one(span: Span) -> Span:
            match span:
                case Name(member=None, character=None):  # As in the turn order.
                    if concerned and self._in_wording.fullmatch(span.text):
                        return Name(NOBODY)
                case Name() if is_theirs(span):
                    return Name(NOBODY, span.member)
                case str() if words_too:
                    return self._in_wording.sub(NOBODY, span)
                case Dice():
                    return replace(span, spans=each(span.spans))
                case RollOff():
                    return replace(span, first=each(span.first), second=each(span.second))
            return span

        return each(spans)

    def _goes(self, span: Span) -> bool:
        """Their comments, and the button for a turn that has their nick in its wait's key."""
        if isinstance(span, Choice) and span.invocation.command == "next":
            return bool(self._in_wording.fullmatch((span.invocation.wait or "").split(" ", 2)[-1]))
        return isinstance(span, Comment) and span in self._comments

    def _is_called(self, name: Name) -> bool:
        """A letter does not say which game its numbers belong to."""
        numbered = name.member in (self._member.number, None) and name.character is None
        return numbered and bool(self._label.fullmatch(name.text))

    def _rewrite_state(self) -> set[int]:
        """Its history too, or an undo would bring the name back. Returns the seqs of the entries
        whose changes concern the member."""
        db, game_id = self._game.db, self._game.id
        kinds = (TURN_ORDER.name, GMS.name, *_WITH_COMMENTS)
        changes = [each for kind in kinds for each in erasure.changes_of(db, game_id, kind)]
        comments = {
            comment
            for each in changes
            if each.seq in self._own and each.kind in _WITH_COMMENTS
            for comment in {*_comments_in(each, each.after)} - {*_comments_in(each, each.before)}
        }

        def rewritten(kind: str, path: str, stored: str | None) -> str | None:
            if stored and kind == TURN_ORDER.name:
                order = TURN_ORDER.load(stored)
                places = tuple(
                    each if each.character else replace(each, name=self._place(each.name))
                    for each in order.places
                )
                new = replace(order, places=places)
                return stored if new == order else TURN_ORDER.dump(new)
            for comment in comments if stored and kind in _WITH_COMMENTS else ():
                if path.endswith('"comment"]') and stored == stored_json(comment):
                    return '""'
                stored = re.sub(
                    f'("comment":){re.escape(stored_json(comment))}', r'\1""', stored or ""
                )
            return stored

        concerned = set()
        for old in changes:
            before, after = (rewritten(old.kind, old.path, x) for x in (old.before, old.after))
            if (new := old._replace(before=before, after=after)) != old:
                erasure.rewrite_change(db, new)
            if new != old or old.kind == GMS.name or old.path == '["player"]':
                concerned.add(old.seq)
        for thing in state.in_game(db, game_id):
            if (value := rewritten(thing.kind, "", thing.value)) != thing.value:
                state.write(db, game_id, thing.kind, thing.key, value)
        return concerned

    def _place(self, name: str) -> str:
        """A name in the turn order. With its number, it still stands for the member."""
        number = self._member.number
        if not self._label.fullmatch(name) or self._game.cast.named(name):
            return name
        return f"{NOBODY}~{number}" if by_lasting_name(self._game, name) in (number, None) else name

    def _pattern(self, nicks: Iterable[str]) -> re.Pattern[str]:
        """Any label of theirs, such as `ada` or `ada@libera~3`."""
        either = "|".join(map(re.escape, sorted(nicks, key=len, reverse=True))) or "(?!)"
        label = rf"(?:{either})(?:@[\w.-]*\w)?(?:~{self._member.number})?"
        return re.compile(rf"(?<![\w@~]){label}(?![\w@~])", re.IGNORECASE)


def _comments_in(change: Change, side: str | None) -> Iterator[str]:
    def within(key: str, value: Any) -> Iterator[str]:
        if key == "comment" and isinstance(value, str) and value:
            yield value
        for item in value.items() if isinstance(value, dict) else ():
            yield from within(*item)

    return within(["", *json.loads(change.path)][-1], json.loads(side or "null"))
