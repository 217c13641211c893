"""Percentile checks, in words."""

from adapters.messages import Phrase
from relay.game.check_forms import CheckForm, bonus_in, shift_text, spaced
from relay.game.system import Checked, Checks, Situation
from relay.parsing.attempts import Attempt
from relay.parsing.values import number_of
from relay.systems.percentile import lookup
from relay.systems.percentile.lookup import Hero
from relay.text.form import Labels
from relay.text.refusal import Refusal
from relay.text.wording import difficulty, phrase, verdict
from rules import percentile
from rules.core import DiceSource
from rules.percentile import Check, Sheet
from rules.percentile.refusals import require_distinct


class PercentileChecks(Checks[Sheet]):
    def fill(self, asked: CheckForm) -> str:
        skill, bonus = asked.rating("Skill"), bonus_in(asked.form, lookup.BONUS_STEP)
        heading = "Then, whenever behind" if asked.purpose.in_contest else "Stack it with"
        others = Labels({name: label for name, label in asked.names.items() if name != skill})
        stack = [skill, *asked.form.several(heading, others, folded=True)]
        return spaced(", ".join(stack), shift_text(bonus))

    def resolve(self, character: Hero | None, typed: Attempt) -> Attempt:
        names = tuple(
            lookup.skill_or_talent(character, name)
            if character and number_of(name) is None
            else name
            for name in lookup.parted(character, typed.names)
        )
        require_distinct(name for name in names if number_of(name) is None)
        return Attempt(names, lookup.shift_of(typed))

    def require_able(self, now: Situation, character: Hero) -> None:
        percentile.require_colour(character.sheet, now.house)

    def check(
        self, now: Situation, character: Hero | None, attempt: Attempt, dice: DiceSource
    ) -> Checked:
        sheet = character.sheet if character else Sheet()
        if talent := talent_in(sheet, attempt):
            return Checked(
                phrase("talent {}: no roll needed. {}", talent, verdict(True)), verdict(True)
            )
        skills = lookup.skills_or_ratings(attempt.names)
        check = percentile.check(sheet, skills, now.house, dice, attempt.shift)
        return Checked(describe(check), verdict(check.success))


def describe(check: Check, unnamed: str = "bare rating") -> Phrase:
    rolls = (
        f"{roll.skill or unnamed} {roll.rating}{difficulty(roll.shift)}: rolled {roll.die:02}, "
        f"{'' if roll.success else 'not '}under {roll.target}"
        for roll in check.rolls
    )
    return phrase("{}. {}", "; ".join(rolls), verdict(check.success))


def talent_in(sheet: Sheet, attempt: Attempt) -> str | None:
    """Return the talent that the attempt names, if any, or refuse if it is in a stack."""
    talent = next((name for name in attempt.names if name in sheet.talents), None)
    if talent and attempt.names[1:]:
        raise Refusal(
            "talent-in-stack",
            f"{talent} is a talent, which needs no roll and so does not stack: !use {talent}",
        )
    return talent
