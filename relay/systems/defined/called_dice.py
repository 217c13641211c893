"""The checks of a game with no rolls: any dice that are typed or called, such as `2d6+cool>=7`."""

import re
from dataclasses import replace

from adapters.messages import Verdict
from relay.game.check_forms import CheckForm
from relay.game.system import Checked, Checks, Situation
from relay.parsing.attempts import Attempt
from relay.parsing.text import plain
from relay.parsing.values import has_dice
from relay.systems.defined.attempts import with_signed_rating
from relay.systems.defined.boards import Hero
from relay.systems.defined.sheets import DefinedSheets
from relay.text.dice_text import describe
from relay.text.refusal import Refusal
from relay.text.wording import verdict
from rules.core import DiceSource
from rules.defined.sheets import Sheet
from rules.dice import Names, amended, parse, roll


class CalledDice(Checks[Sheet]):
    def __init__(self, sheets: DefinedSheets) -> None:
        self._sheets = sheets

    def read(self, text: str) -> Attempt:
        return with_signed_rating(text, ())

    def fill(self, asked: CheckForm) -> str:
        """Ask for dice, a rating to add to them and a total to reach."""
        form = asked.form
        dice = form.text("Dice", start="2d6", required=True, half=True)
        added = form.choice("Plus", asked.names, required=False, half=True) if asked.names else ""
        need = form.number("Total needed", self._sheets.ratings, example="none")
        ending = (added and f"+{added}") + ("" if need is None else f">={need}")
        form.require("#" not in plain(dice), "Leave # out of “Dice”.")
        has_target = re.search("[<>=≤≥]", plain(dice))
        form.require(not (ending and has_target), "Give the target only under “Total needed”.")
        return dice + ending

    def resolve_answer(self, character: Hero, typed: Attempt) -> Attempt:
        """Leave the attempt as typed, since it names the very dice that were called for."""
        return typed

    def resolve(self, character: Hero | None, typed: Attempt) -> Attempt:
        """Return the attempt with all of its dice as its one name, or refuse it if it has none."""
        if character and character.npc:
            raise Refusal(
                "npc-has-no-checks", "This game has no checks for an NPC. Roll its dice with !roll."
            )
        # In `2d6+1`, the `+1` has been read as a modifier, so it goes back on the dice.
        text = ", ".join(typed.names) + (f"{typed.modifier:+}" if typed.modifier else "")
        _require_one_roll(text, self._names(character))
        return replace(typed, names=(text,), modifier=0)

    def check(
        self, now: Situation, character: Hero | None, attempt: Attempt, dice: DiceSource
    ) -> Checked:
        (text,), names = attempt.names, self._names(character)
        _require_one_roll(text, names)  # A call may be older than the rules or the sheet.
        if bonus := attempt.modifier + attempt.shift:
            text = amended(text, f"{bonus:+}", names)
        request = parse(text, names)
        (outcome,) = outcomes = roll(request, dice)
        success = outcome.success
        result = Verdict(str(outcome.total), None) if success is None else verdict(success)
        return Checked((describe(request, outcomes),), result, {"total": outcome.total})

    def _names(self, character: Hero | None) -> Names:
        return self._sheets.numbers(character) if character else {}


def _require_one_roll(text: str, names: Names) -> None:
    if not has_dice(text):
        raise Refusal(
            "missing-dice", "This game has no rules to say which dice. Give them, as in 2d6+cool."
        )
    request = parse(text, names)
    if request.comment or request.repeats > 1:
        raise Refusal(
            "one-roll", "Give one roll, such as 2d6+cool>=7, with a # before any comment."
        )
