"""What follows `!roll`: dice, a skill, or nothing at all when a roll is owed."""

import re
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from relay.api import actors
from relay.api.command import Argument
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments import rollers
from relay.arguments.skills import OWN_ACTION, OwedMove, owed_roll
from relay.game.system import Action
from relay.parsing.prose import without_asides
from relay.parsing.text import plain, plain_in_place, tidy, visible
from relay.procedures.waits import pending
from relay.text.dice_text import explain
from relay.text.refusal import Misuse, Refusal
from rules import dice
from rules.dice import DiceError, DiceRequest, Names

_DIE = re.compile(r"(?<![a-z])d[0-9%]", re.IGNORECASE)
_BONUS_DIE = re.compile(r" (?:bonus|penalty) [0-9]*d[0-9]+", re.IGNORECASE)
_LONE_NUMBER = re.compile("[0-9]+[dD]?")  # Games of pools write three dice as `3d`.
_NEGATIVE = re.compile(r"-[0-9]{1,2}(?: [^\W\d]{3}.*)?")

Rolls = tuple[DiceRequest, ...]
Rollable = Rolls | Action[Any] | OwedMove


class DiceOrSkill(Argument[Rollable]):
    """Dice, whose comment needs no #. In a game it may be a skill, or nothing after a call."""

    label = "Dice or skill"
    usage = "DICE or SKILL"
    required = False
    verbatim = True  # Otherwise `((2d6+1)*2)` would be taken for an aside.

    def split_comment(self, text: str) -> tuple[str, str]:
        """Split a comment from a skill. Dice are left whole, since each roll takes its own
        comment."""
        is_dice = dice.starts_with_dice(plain_in_place(text))
        return (text, "") if is_dice else super().split_comment(text)

    def requests_in(self, text: str, names: Names) -> Rolls:
        """Return the rolls in the text, or none if it is not meant as dice."""
        marks = plain_in_place(text)
        if not dice.starts_with_dice(marks, names):
            return ()
        return tuple(_with_typed_comment(each, text) for each in dice.parse_all(marks, names))

    def amended(self, stored: str, typed: str, names: Names) -> str | None:
        """Return a macro's dice with what was typed after its name, or None if it has no dice."""
        if not dice.starts_with_dice(marks := plain_in_place(stored), names):
            return None
        return dice.amended(marks, plain_in_place(typed), names) if typed else stored

    def parse(self, draft: Draft, text: str) -> Rollable:
        """Return the roll that is owed, or else the dice, or else the check that the text names."""
        typed, text = visible(text), plain(text)
        if owed := owed_roll(draft, text):
            return owed
        if (
            _NEGATIVE.fullmatch(text)
            and draft.request.in_game
            and -1 in draft.game.system.sheets.ratings
        ):
            draft.take_part()
            return OWN_ACTION.parse(draft, text)  # In this game, `-1` is a bare rating.
        if _LONE_NUMBER.fullmatch(text) and draft.request.in_game and draft.command.name == "roll":
            self._refuse_unclear_number(text)
        rollers.require_no_check(draft.request, text)
        with rollers.reading(draft, actors.meant(draft.request), text) as names:
            if requests := self.requests_in(typed, names):
                return requests
        if not (text := tidy(without_asides(text))):
            waits = pending(draft.game) if draft.request.in_game and draft.request.member else []
            mine = next(
                (wait for wait in waits if wait.remind and draft.request.me.number in wait.on), None
            )
            raise Refusal("nothing-to-roll", mine.told(draft.game)) if mine else Misuse("usage")
        if _DIE.search(_BONUS_DIE.sub("", text)) and not _has_amounts(draft.request, text):
            raise Misuse(
                "dice-after-words", "Put the dice first, and any words after them, as in d20+5 adv."
            )
        if not draft.request.in_game:
            raise Misuse("not-dice", "That is not dice, and no game is open here to have skills.")
        draft.take_part()
        return OWN_ACTION.parse(draft, text)

    def completions(self, request: Request) -> Iterable[str]:
        return OWN_ACTION.completions(request)

    def _refuse_unclear_number(self, text: str) -> None:
        """Refuse a lone number if it is unclear as dice, and add that it may be a rating."""
        try:
            self.requests_in(text, {})
        except DiceError as error:
            if (number := text.rstrip("dD")) != text or error.readings:
                raise Refusal(
                    error.code, "{} For a rating, type !check {}.", explain(error), number
                ) from None


class SecretRoll(DiceOrSkill):
    required = True
    line_joiner = " # "  # Further lines may say what the roll is for.
    confidential = True


class RepeatedDice(DiceOrSkill):
    label = "Times, then dice"
    usage = "TIMES DICE"
    required = True

    def split_comment(self, text: str) -> tuple[str, str]:
        return text, ""

    def requests_in(self, text: str, names: Names) -> Rolls:
        times, _, rest = plain_in_place(text).partition(" ")
        if not times.isdecimal() or not rest.strip():
            raise Misuse("usage")
        rolls = text[len(times) :].strip()
        requests = super().requests_in(rolls, names)
        if not requests:
            raise Misuse("usage")
        repeats = dice.repeats_of(times)
        return tuple(replace(each, repeats=each.repeats * repeats) for each in requests)

    def amended(self, stored: str, typed: str, names: Names) -> str | None:
        times, _, rest = stored.partition(" ")
        rolls = super().amended(rest, typed, names)
        return rolls and f"{times} {rolls}"


def _has_amounts(request: Request, text: str) -> bool:
    """Return whether the text is a check with amounts, such as `str attack weapon 1d8`."""
    options = request.game.system.checks.options if request.in_game else ()
    if not any(each.takes_amount for each in options):
        return False
    return bool(request.game.system.checks.read(f"0 {text}").amounts)


def _with_typed_comment(request: DiceRequest, typed: str) -> DiceRequest:
    """Return the request with its comment as it was typed. The dice were read from a copy that had
    plain dashes and quotes."""
    if not request.comment or (at := plain_in_place(typed).rfind(request.comment)) < 0:
        return request
    return replace(request, comment=typed[at : at + len(request.comment)])
