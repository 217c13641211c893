"""Characters as arguments, and the one rule for where a name ends.

A name ends at a colon. Where one is required and the colon is left out, it is the longest start of
the text that names a character. Where it may be left out, the sender's own character is meant.
"""

import re
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import Annotated, TypeVar

from relay.api import actors
from relay.api.command import Argument, Parameter
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game import secrecy, side_scenes
from relay.game.models import AnyCharacter
from relay.game.record import message_of
from relay.parsing.attempts import attempt_of
from relay.parsing.names import (
    LONGEST_NAME,
    has_words,
    matches,
    new_name,
    parted_by_and,
    parted_unless,
    require_no_number,
)
from relay.parsing.text import loose, plain, split_at, tidy
from relay.parsing.values import items_of
from relay.procedures import turns
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import echo
from storage import record

T = TypeVar("T")
FEW_NPCS = 8  # A form folds away a longer list of them.
LINES_RECALLED = 200  # How far back a form looks for NPCs that have only spoken.
_TIME_OF_DAY = re.compile(r"[^:]*[0-9]:[0-9]")  # The first colon is that of `10:30`.


def before_colon(text: str) -> tuple[str, str]:
    """Split `NAME: rest` into its two parts. With no colon, the name is empty."""
    name, rest = split_at(text, ":") or ("", text)
    return tidy(plain(name)), rest


def leading_name(request: Request, text: str) -> tuple[str, str]:
    """Split off the longest start of the text that names one character, if any does."""
    words, view = text.split(), request.view
    for cut in range(min(len(words), LONGEST_NAME // 2), 0, -1):
        start = " ".join(words[:cut]).rstrip(",")
        if len(view.matching(start)) == 1:
            return start, " ".join(words[cut:])
    return "", text


def present(request: Request) -> list[AnyCharacter]:
    """Return the characters in play in the sender's scene that the sender knows of."""
    game, view = request.game, request.view
    return [c for c in game.cast.in_play() if view.knows(c) and side_scenes.is_present(game, c)]


def others_met(request: Request, but_for: Sequence[AnyCharacter]) -> list[str]:
    """Return the names of those in the scene whom the sender could act against. That includes an
    NPC that they have lately heard speak, or see in the turn order, under its present name."""
    game, view, names = request.game, request.view, [each.name for each in present(request)]
    if not view.gm:
        recent = islice(record.backwards(game.db, game.id), LINES_RECALLED)
        speakers = (message_of(line).speaker for line in view.lines(recent))
        heard = {each.character.text for each in speakers if each and each.character}
        if order := turns.current(game):
            heard |= {each.name for each in order.places}
        names += [c.name for c in game.cast.in_play() if c.secret and c.name in heard]
    return [name for name in dict.fromkeys(names) if all(c.name != name for c in but_for)]


def ask_for_actor(
    draft: Draft, form: Form, *, required: bool = True, awaited: actors.IsAwaited | None = None
) -> AnyCharacter | None:
    """Ask which of the characters that the sender controls is meant, unless there is only one."""
    request = draft.request
    own = {each.name: each for each in present(request) if actors.controls(request, each)}
    waiting = actors.awaitable(request, awaited) if awaited else []
    usual = next(iter(waiting), None) or actors.default(request)
    if usual and list(own) == [usual.name]:
        form.take_picked(own)
        return draft.focus_on(usual)
    if not (own or required):
        return None
    name = form.choice("Character", own, start=usual.name if usual else "", required=required)
    return draft.focus_on(own[name]) if name else None


def act_in_form(draft: Draft, form: Form, *, required: bool = True) -> list[AnyCharacter]:
    """Ask who acts, for a command whose arguments do not say. Return that character, if any."""
    if actor := ask_for_actor(draft, form, required=required):
        draft.act_as(actor)
    return [actor] if actor else []


class _Name(Argument[T]):
    usage = "NAME"
    label = "Character"
    is_character = True
    listed = True
    separator = ": "
    harmless = True

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        name, rest = before_colon(text)
        if not name:
            name, rest = leading_name(draft.request, rest)
        return (name, rest) if name else (rest, "")

    def completions(self, request: Request) -> Iterable[str]:
        return (each.name for each in request.game.cast.in_play() if request.view.knows(each))

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        name = super().fill(draft, form, parameter)
        if character := draft.game.cast.named(name) if name else None:
            draft.focus_on(character)
        return name


class AnyName(_Name[AnyCharacter]):
    """Anyone's character, for a command that leaves its sheet closed."""

    def parse(self, draft: Draft, text: str) -> AnyCharacter:
        return draft.focus_on(actors.find(draft, text))


class LivingName(AnyName):
    """Anyone's character that is still in play."""

    def parse(self, draft: Draft, text: str) -> AnyCharacter:
        return actors.living(super().parse(draft, text))


class OpponentName(_Name[AnyCharacter]):
    usage = "OPPONENT"

    def parse(self, draft: Draft, text: str) -> AnyCharacter:
        try:
            opponent = actors.find(draft, text)
        except Refusal as refusal:
            if draft.request.is_gm:
                raise
            advice = "For an NPC that has not rolled yet, type its whole name."
            raise Refusal(refusal.code, "{} {}", refusal.spans, advice) from None
        return actors.living(opponent)


class LivingNames(_Name[list[AnyCharacter]]):
    """A GM's list, where `all` means every player's character in the scene."""

    usage = "NAME[, NAME]"
    if_missing = "Name at least one character."
    offers_npcs = True

    def parse(self, draft: Draft, text: str) -> list[AnyCharacter]:
        if text.lower() in ("all", "everyone"):
            party = draft.game.cast.of_players()
            found = [each for each in party if side_scenes.is_present(draft.game, each)]
        else:
            items = list(dict.fromkeys(items_of(text)))
            typed = dict.fromkeys(parted_unless(items, draft.request.view.matching))
            found = [actors.living(actors.find(draft, name)) for name in typed]
        if not found:
            raise Misuse("missing-argument", self.if_missing)
        return list({character.id: character for character in found}.values())

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        cast = present(draft.request)
        party = [each.name for each in cast if not each.npc]
        names = form.several("Who", party, start=() if party[1:] or self.offers_npcs else party)
        npcs = [each.name for each in cast if each.npc and self.offers_npcs]
        names += form.several("NPCs", npcs, folded=len(npcs) > FEW_NPCS)
        form.require(bool(names) or parameter.optional, "Tick at least one character.")
        if len(names) == 1:
            draft.focus_on(next(each for each in cast if each.name in names))
        return ", ".join(names)


class PartyNames(LivingNames):
    """A GM's list, for a command that is meant for players' characters."""

    offers_npcs = False


class ControlledName(_Name[AnyCharacter]):
    """A character that the sender controls, for a command that reads or changes its sheet. After
    `!as`, it need not be named again."""

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        if draft.request.acting and not before_colon(text)[0]:
            return draft.request.acting.name, text
        return super().take(draft, text)

    def parse(self, draft: Draft, text: str) -> AnyCharacter:
        return actors.use(draft, actors.controlled(draft, text))

    def completions(self, request: Request) -> Iterable[str]:
        return (each.name for each in request.game.cast.in_play() if actors.controls(request, each))


class ActorName(ControlledName):
    """The character that acts: the one named, or else the sender's own. If `awaited` is given, a
    character for which it is true is preferred, and a name needs no colon."""

    required = False

    def __init__(self, awaited: actors.IsAwaited | None = None) -> None:
        super().__init__()
        self._awaited = awaited

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        """Split off the name, if there is one. Where it needs no colon, a first word that could be
        an awaited character's skill is not taken for a name."""
        name, rest = before_colon(text)
        if name or self._awaited is None:
            return name, rest
        own = actors.awaitable(draft.request, self._awaited)
        scores = draft.game.system.sheets.scores
        words = ["all", "none", *(skill for each in own for skill in scores(each.sheet))]
        first = next(iter(parted_by_and(attempt_of(rest).names[:1], words)), "")
        return ("", rest) if matches(first, words) else leading_name(draft.request, rest)

    def parse(self, draft: Draft, text: str) -> AnyCharacter:
        return actors.actor(draft, text, self._awaited)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        actor = ask_for_actor(draft, form, awaited=self._awaited)
        return actor.name if actor else ""


class SpeakerName(ActorName):
    """A character's name before free text, whose own colons end no name, as in `Listen: I know`."""

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        name, rest = before_colon(text)
        in_first_line = name and before_colon(text.partition("\n")[0])[0]
        return (name, rest) if in_first_line and self._is_meant(draft, name, text) else ("", text)

    def parse(self, draft: Draft, text: str) -> AnyCharacter:
        request = draft.request
        voice = (
            None if text or request.acting or request.incoming.persona else actors.voice(request)
        )
        return actors.use(draft, voice) if voice else super().parse(draft, text)

    def _is_meant(self, draft: Draft, name: str, text: str) -> bool:
        """Return whether the words before a colon name the speaker, and refuse if that is
        unclear."""
        cast = draft.game.cast
        if exact := cast.named(name):  # After `!as`, another's name only addresses them.
            return draft.request.acting is None or draft.request.acting.id == exact.id
        if draft.request.acting or _TIME_OF_DAY.match(plain(text)):
            return False
        known = filter(draft.request.view.knows, cast.resembling(name))
        if named := [each for each in known if has_words(each.name, name)]:
            return self._is_enough(draft, name, named)
        public = secrecy.view(draft.game)  # The refusal may be said in a room.
        if near := next(filter(public.knows, cast.a_slip_from(name)), None):
            raise Refusal(
                "unknown-character",
                "This game has no character {}. Did you mean {}?",
                echo(name),
                near,
            )
        if draft.request.is_gm:
            raise Refusal(
                "unknown-character",
                "This game has no character {}. If that is part of the text, put a name from "
                "!party and a colon before it. For someone new, first type !npc NAME.",
                echo(name),
            )
        return False

    def _is_enough(self, draft: Draft, words: str, named: list[AnyCharacter]) -> bool:
        """Return whether some words of a character's name will do for all of it. They may only
        address that character, so they never choose another speaker than the usual one."""
        is_whole = any(loose(words) == loose(each.name) for each in named)
        if is_whole or named == [actors.default(draft.request)]:
            return True
        if not (
            character := next(
                (each for each in named if actors.controls(draft.request, each)), None
            )
        ):
            return False
        draft.guard.touch(character)
        raise Refusal(
            "speaker-cut-short",
            "To speak as {}, type that whole name. If {} is part of the text, put the speaker's "
            "name and a colon before it.",
            character,
            echo(words),
        )


class OwnerName(SpeakerName):
    """The owner of a note, read as a speaker's name is. It may be dead or retired."""

    def parse(self, draft: Draft, text: str) -> AnyCharacter:
        return actors.use(draft, actors.controlled(draft, text)) if text else actors.actor(draft)

    def _is_meant(self, draft: Draft, name: str, text: str) -> bool:
        """Take a whole name as meant even after `!as`, or a note on an NPC could go on a sheet that
        the table sees."""
        return bool(draft.game.cast.named(name)) or super()._is_meant(draft, name, text)

    def _is_enough(self, draft: Draft, words: str, named: list[AnyCharacter]) -> bool:
        """Accept any whole words of the name, since a note addresses nobody."""
        return True


class NewName(Argument[str]):
    """A name for something that is being made."""

    usage = "NAME"
    label = "Name"
    separator = ": "

    def __init__(self, usage: str = "", *, or_ends_at: str = "") -> None:
        """`or_ends_at` holds the marks, best first, that may end the name if no colon does."""
        super().__init__(usage)
        self._marks = f":{or_ends_at}"

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        for mark in self._marks:
            if parts := split_at(text, mark):
                return parts
        if "," in text or text[-1:].isdigit():
            raise Misuse("missing-colon", "Start with a name and a colon.")
        return text, ""

    def parse(self, draft: Draft, text: str) -> str:
        return require_no_number(new_name(text))


Living = Annotated[AnyCharacter, LivingName()]
Several = Annotated[list[AnyCharacter], LivingNames()]
Party = Annotated[list[AnyCharacter], PartyNames()]
Controlled = Annotated[AnyCharacter, ControlledName()]
Actor = Annotated[AnyCharacter, ActorName()]
