"""Ratings, and what a check attempts."""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Annotated, Any

from adapters.messages import Invocation
from relay.api import actors
from relay.api.command import Argument, Parameter
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import OpponentName, act_in_form, before_colon, present
from relay.arguments.check_fields import ask_for_check, show_odds
from relay.arguments.meters import Adjustment, setting
from relay.arguments.numbers import named_numbers
from relay.game.cast import MOST_SKILLS
from relay.game.check_forms import Purpose, spaced
from relay.game.game import Game
from relay.game.models import AnyCharacter
from relay.game.procedure import AnyProcedure, Move
from relay.game.system import Action
from relay.parsing.attempts import BONUS_DICE, Attempt, CheckWord
from relay.parsing.names import parted_by_and, pick
from relay.parsing.text import plain
from relay.parsing.values import number_of
from relay.procedures.waits import called_check, character_waits, owed_rolls
from relay.text.form import Alternative, Form
from relay.text.refusal import Misuse, Refusal
from rules.core import Illegal
from rules.dice import DiceError

_SIGNED = re.compile(r"[+-][0-9]{1,9}\b")
_BONUS = re.compile(rf"{_SIGNED.pattern}|[+-] ?[0-9]*d[0-9]", re.IGNORECASE)
_MODIFIER_AT_MOST = re.compile("([+-] ?[0-9]{1,2})?")
_BONUS_DIE = re.compile("[+-] ?[0-9]*[dD][0-9]+")
_PLUS_BEFORE_NAME = re.compile(r"^\+ ?(?=[^\W\d])")  # Some books write "roll +Cool".
_RATING = re.compile(r"[^\W\d][ =:]*+[0-9]")


class RatingList(Argument[list[Adjustment]]):
    """Ratings, and meters such as `HP 9/12`."""

    usage = "SKILL N, SKILL N"
    line_joiner = ", "
    confidential = True

    def __init__(self, *, first: bool = False) -> None:
        """`first` is for a new sheet, where `+2` can only be a signed rating."""
        super().__init__()
        self._first = first

    def parse(self, draft: Draft, text: str) -> list[Adjustment]:
        plus = self._first and -1 in draft.game.system.sheets.ratings
        return [setting(*each) for each in named_numbers(text, plus=plus)]

    def resembles(self, text: str) -> bool:
        """Return whether a rating follows a colon, as in `Guard: Spear 40`."""
        return _RATING.search(plain(text).partition(":")[2]) is not None

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        sheets, subject = draft.game.system.sheets, draft.subject
        known = sheets.scores(subject.sheet if subject else sheets.with_ratings({}))
        with form.section("Ratings and meters"):
            rows = form.pairs("Name", "Number", known, example="2, or 9/12")
        form.require(bool(rows) or parameter.optional, "Give at least one name and its number.")
        return ", ".join(f"{name} = {number}" for name, number in rows)


class Skills(Argument[Attempt]):
    """The skills of a check as they were typed. The game's rules find their full names on a
    sheet."""

    usage = "SKILL"
    if_missing = "Name a skill."

    def parse(self, draft: Draft, text: str) -> Attempt:
        allowed = draft.game.system.sheets.ratings
        typed = _read(draft.request, _PLUS_BEFORE_NAME.sub("", text))
        ratings = (
            rating for name in parted_by_and(typed.names) if (rating := number_of(name)) is not None
        )
        if len(typed.names) > MOST_SKILLS or not all(rating in allowed for rating in ratings):
            raise Refusal(
                "rating-out-of-range",
                f"Name at most {MOST_SKILLS} skills, "
                f"or ratings from {allowed[0]} to {allowed[-1]}.",
            )
        if typed.foe:
            foe = OpponentName().parse(draft, typed.foe)
            typed = replace(typed, foe=foe.name, foe_id=foe.id)
        return typed

    def completions(self, request: Request) -> Iterable[str]:
        character = actors.meant(request)
        return request.game.system.sheets.scores(character.sheet) if character else ()

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        """Ask for a check that the party, or the one of it that is ticked, is called to make."""
        party = [each for each in present(draft.request) if not each.npc]
        return ask_for_check(draft, form, Purpose.CALL, [draft.subject] if draft.subject else party)


class OwnAction(Argument[Action[Any]]):
    """`[NAME:] SKILL` by a character that the sender controls, or bare ratings by nobody. With no
    skill, it is the check that the GM has called for."""

    usage = "SKILL"
    required = False
    roll = ""  # The name of the rules file's roll that it is for.
    lead = ""  # What must go before its text for another command to make that roll.

    def parse(self, draft: Draft, text: str) -> Action[Any]:
        name, text = before_colon(text)
        typed = self.attempt(draft, text)
        bare = (
            typed.names
            and None not in map(number_of, typed.names)
            and not (name or draft.request.acting)
        )
        game, checks = draft.game, draft.game.system.checks
        character = None if bare else actors.actor(draft, name, _is_called)
        asked, _ = (character and called_check(game, character)) or (Attempt(), None)
        if as_called := not typed.names:
            if not asked.names:
                raise Misuse("missing-skill", self.if_missing or SKILLS.if_missing)
            typed = replace(typed, names=asked.names, options=asked.options | typed.options)
        if character and typed.names == asked.names:
            return Action(character, checks.resolve_answer(character, typed), as_called)
        return Action(character, checks.resolve(character, typed))

    def attempt(self, draft: Draft, text: str) -> Attempt:
        """Parse the attempt. After a call, `+1` or an option alone adds to the call, and so the
        attempt has no names."""
        options, word = draft.game.system.checks.options, text.partition(" ")[0].lower()
        endings = {CheckWord(word), CheckWord(word, takes_amount=True)}
        is_ending = _BONUS.match(text) or not endings.isdisjoint(options)
        if is_ending and _may_answer(draft) and actors.awaitable(draft.request, _is_called):
            typed = SKILLS.parse(draft, f"0 {text}")  # The 0 stands in for the called skill.
            if typed.names == ("0",):
                return replace(typed, names=())
        return SKILLS.parse(draft, text)

    def completions(self, request: Request) -> Iterable[str]:
        return SKILLS.completions(request)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        """Ask for a check and show its odds. Offer to make it in secret, or to call for it."""
        cast = act_in_form(draft, form, required=False)
        text = ask_for_check(draft, form, Purpose.CHECK, cast, self.roll)
        if not form.problem:
            with suppress(Illegal, Refusal, DiceError):
                show_odds(draft, form, self.parse(draft, text))
        name, whole = "".join(each.name for each in cast), spaced(self.lead, text)
        others = [Alternative("Roll in secret", Invocation("secret", {"dice": whole}, None, name))]
        if draft.request.is_gm and cast and not cast[0].npc:
            call = Invocation("call", {"characters": name, "skill": whole})
            others.append(Alternative("Call for it", call))
        if draft.game.system.contests and cast and not self.lead:
            others.append(Alternative("Challenge someone…", Invocation("vs"), asks=True))
        form.alternatives += others
        return text


class AnyAction(OwnAction):
    """An action for odds, where `NAME: SKILL` may be anyone's, as far as the sender knows the
    sheet."""

    required = True

    def parse(self, draft: Draft, text: str) -> Action[Any]:
        name, skills = before_colon(text)
        if not name and (meant := draft.game.cast.named(text)):
            with suppress(Refusal):  # An NPC called Priest must not hide the ability.
                return super().parse(draft, text)
            raise Refusal(
                "missing-skill", "Name a skill too, as in {}: SKILL, or give a bare rating.", meant
            )
        if not name or actors.controls(draft.request, whole := actors.find(draft, name)):
            return super().parse(draft, text)
        typed, other = self.attempt(draft, skills), draft.request.view.character(whole)
        if other.secret:
            seen, missing = (
                draft.request.view.ratings_seen(other),
                f"{other.name} has not been seen to roll",
            )
            typed = replace(
                typed, names=tuple(pick(n, seen, missing) for n in parted_by_and(typed.names, seen))
            )
        draft.focus_on(other)
        return Action(other, draft.game.system.checks.resolve(other, typed))

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return ask_for_check(draft, form, Purpose.CHECK, act_in_form(draft, form, required=False))


@dataclass(frozen=True)
class OwedMove:
    """A procedure's move that a bare `!roll` makes, such as the roll for a hit."""

    procedure: AnyProcedure
    move: Move


def owed_roll(draft: Draft, text: str) -> OwedMove | Action[Any] | None:
    """Return what `!roll` means here with nothing after it, or with only a bonus such as `+2` or
    `+d4`. Return None if the text is more than that, or if no roll is owed.

    A move such as the roll for a hit comes before a called check, whichever of the sender's
    characters owes it. A check that a procedure only waits for comes last. Among several who owe
    the same, the sender's usual character comes first.
    """
    is_modifier = _MODIFIER_AT_MOST.fullmatch(text)
    if not ((is_modifier or _BONUS_DIE.fullmatch(text)) and _may_answer(draft)):
        return None
    if not is_modifier and BONUS_DICE not in draft.game.system.checks.options:
        return None
    moves = {
        character.id: (OwedMove(procedure, wait.roll), wait.answers[0].command)
        for character in actors.awaitable(draft.request, lambda *_: True)
        for wait, procedure in reversed(owed_rolls(draft.game, character))
        if callable(wait.roll)
    }
    if moves:
        owed, verb = moves[actors.actor(draft, awaited=lambda _, each: each.id in moves).id]
        if text:
            raise Refusal(
                "modifier-on-owed-roll", f"The roll that is owed takes that as !{verb} {text}"
            )
        return owed
    if actors.awaitable(draft.request, _is_called):
        return OWN_ACTION.parse(draft, text)
    if not actors.awaitable(draft.request, lambda *each: bool(_awaited_check(*each))):
        return None
    character = actors.actor(draft, awaited=lambda *each: bool(_awaited_check(*each)))
    awaited, bonus = _awaited_check(draft.game, character), SKILLS.parse(draft, f"0 {text}")
    assert awaited is not None
    attempt = replace(awaited, modifier=bonus.modifier, dice=bonus.dice)
    return Action(character, draft.game.system.checks.resolve(character, attempt), as_called=True)


def _read(request: Request, text: str) -> Attempt:
    """Read a check, even one whose endings follow its foe, as in `sword at Goblin adv`."""
    read = request.game.system.checks.read
    typed = read(text)
    if typed.foe and text.endswith(typed.foe) and not request.view.matching(typed.foe):
        name = next(iter(read(typed.foe).names), "")
        if name and typed.foe.startswith(name) and request.view.matching(name):
            before = text.removesuffix(typed.foe).rstrip()[: -len("at")]
            return read(f"{before}{typed.foe.removeprefix(name).strip(', ')} at {name}")
    return typed


def _awaited_check(game: Game, character: AnyCharacter) -> Attempt | None:
    return next((wait.check for wait in character_waits(game, character) if wait.check), None)


def _may_answer(draft: Draft) -> bool:
    """Return whether this command could answer a wait, as a secret roll never does."""
    request = draft.request
    return request.in_game and request.member is not None and not draft.guard.declared_private


def _is_called(game: Game, character: AnyCharacter) -> bool:
    return called_check(game, character) is not None


SKILLS = Skills()
OWN_ACTION = OwnAction()
ANY_ACTION = AnyAction()
Ratings = Annotated[Sequence[Adjustment], RatingList()]
FirstRatings = Annotated[Sequence[Adjustment], RatingList(first=True)]
