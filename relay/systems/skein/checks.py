"""Skein's ability rolls, in words."""

from dataclasses import replace

from adapters.messages import Phrase
from relay.game.check_forms import CheckForm, Purpose, bonus_in, shift_text, spaced
from relay.game.system import Checked, Checks, Situation
from relay.parsing.attempts import LARGEST_SHIFT, Attempt
from relay.parsing.names import parted_by_and
from relay.parsing.values import number_of
from relay.systems.skein.sheets import OPTIONS, Hero, ability
from relay.text.form import MORE
from relay.text.refusal import Refusal
from relay.text.wording import difficulty, phrase, verdict
from rules import skein
from rules.core import DiceSource
from rules.skein import AbilityKind, Roll, Sheet


class SkeinChecks(Checks[Sheet]):
    options = OPTIONS

    def fill(self, asked: CheckForm) -> str:
        form, name = asked.form, asked.rating("Ability")
        bonus, modifier, need = bonus_in(form), None, None
        if not asked.purpose.in_contest:
            need = form.number("Degree needed", range(1, LARGEST_SHIFT + 1), example="any")
        if asked.purpose is not Purpose.CALL and skein.kind_of(name) is AbilityKind.SKILL:
            with form.section(MORE):
                modifier = form.number("Modifier", skein.MODIFIERS, example="0", half=False)
            form.explain("Modifier", "Above 0 it is harder, and succeeds by more.")
        return spaced(
            name,
            f"{modifier:+}" if modifier else "",
            f"need {need}" if need else "",
            shift_text(bonus),
        )

    def resolve(self, character: Hero | None, typed: Attempt) -> Attempt:
        return resolve(character, typed)

    def require_able(self, now: Situation, character: Hero) -> None:
        skein.require_ready(character.sheet)

    def check(
        self, now: Situation, character: Hero | None, attempt: Attempt, dice: DiceSource
    ) -> Checked:
        roll = skein.roll(announced(character, attempt), now.house, dice)
        return Checked(describe(roll), verdict(roll.success), {"degree": roll.degree})


def resolve(hero: Hero | None, typed: Attempt) -> Attempt:
    """Return the attempt with its one ability's full name. Only a bare rating keeps `talent`."""
    if len(parted_by_and(typed.names, hero.sheet.ratings if hero else ())) != 1:
        raise Refusal(
            "one-ability", "A roll in Skein uses one ability. Name just one, such as Perception."
        )
    name = typed.names[0]
    if number_of(name) is not None:
        return typed
    options = {word: number for word, number in typed.options.items() if word != "talent"}
    return replace(typed, names=(ability(name, hero.sheet if hero else None),), options=options)


def announced(hero: Hero | None, attempt: Attempt) -> skein.Announcement:
    """Return the attempt as the rules take it, with the ability's score or the bare rating."""
    name, need = attempt.names[0], attempt.options.get("need") or None
    if hero and number_of(name) is None:
        return skein.attempt(hero.sheet, name, attempt.modifier, attempt.shift, need)
    kind = AbilityKind.TALENT if "talent" in attempt.options else AbilityKind.SKILL
    return skein.Announcement(int(name), kind, attempt.modifier, attempt.shift, need)


def named(attempt: skein.Announcement) -> str:
    """Return what was announced, in words."""
    modifier = f", {modifier_text(attempt.modifier)}" if attempt.modifier else ""
    need = f", need {attempt.need}" if attempt.need else ""
    name = attempt.ability or f"bare {attempt.kind} rating"
    moved = f"{difficulty(attempt.shift)} ({attempt.target})" if attempt.shift else ""
    return f"{name} {attempt.score}{moved}{modifier}{need}"


def describe(roll: Roll) -> Phrase:
    modifier = f"{roll.attempt.modifier:+}" if roll.attempt.modifier else ""
    double = f", and {roll.extra} more for the double" if roll.extra else ""
    rolled = f"{roll.pair[0]}+{roll.pair[1]}{modifier} = {roll.total}{double}"
    text = phrase("{}: {}. {}", named(roll.attempt), rolled, verdict(roll.success))
    if roll.reached is None:
        return text
    held = " (held)" if roll.held else ""
    return phrase("{}, {}degree {}{}", text, "" if roll.success else "only ", roll.reached, held)


def modifier_text(modifier: int) -> str:
    return f"{modifier:+} {'harder' if modifier > 0 else 'easier'}" if modifier else ""
