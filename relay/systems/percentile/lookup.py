"""The skills and talents of a percentile sheet, by name."""

from collections.abc import Iterable

from relay.game.cast import MOST_SKILLS
from relay.game.models import Character
from relay.parsing.attempts import Attempt
from relay.parsing.names import matches, new_skill_name, parted_by_and, pick
from relay.parsing.text import fold
from relay.parsing.values import number_of
from relay.text.refusal import Refusal
from rules.percentile import Sheet

STAY_CONSCIOUS = "Stay Conscious"
BONUS_STEP = 5  # How far one tap moves a bonus in a form.
Hero = Character[Sheet]


def names(sheet: Sheet) -> list[str]:
    return [*sheet.skills, *sheet.talents]


def parted(hero: Hero | None, typed: Iterable[str]) -> list[str]:
    """Return the typed names, split at each "and" that is no part of a name on the sheet."""
    return parted_by_and(typed, names(hero.sheet) if hero else ())


def skill_or_talent(hero: Hero, typed: str) -> str:
    return _find(hero, typed, names(hero.sheet), "skill or talent")


def skill(hero: Hero, typed: str) -> str:
    """Return the full name of the skill meant, or refuse if it is a talent."""
    if not matches(typed, hero.sheet.skills) and (found := matches(typed, hero.sheet.talents)):
        raise Refusal(
            "talent-not-skill",
            f"{found[0]} is a talent. Name a skill, such as {hero.sheet.talents[found[0]]}.",
        )
    return _find(hero, typed, list(hero.sheet.skills), "skill")


def lent_name(skill: str, carer: Hero) -> str:
    """Return what a recovery calls a carer's skill."""
    return f"{skill} by {carer.name}"


def lent_ratings(carer: Hero) -> dict[str, int]:
    """Return a carer's ratings, by what a recovery calls each."""
    return {lent_name(skill, carer): rating for skill, rating in carer.sheet.skills.items()}


def skills_or_ratings(named: Iterable[str]) -> list[str | int]:
    return [name if (rating := number_of(name)) is None else rating for name in named]


def shift_of(typed: Attempt) -> int:
    """Return the attempt's whole bonus. In this game, +10 is another way to write `bonus 10`."""
    return typed.shift + typed.modifier


def fresh(typed: str, sheet: Sheet) -> str:
    """Return the name for a new skill or talent, or refuse if it is taken or the sheet is full."""
    if max(len(sheet.skills), len(sheet.talents)) >= MOST_SKILLS:
        raise Refusal(
            "sheet-full",
            f"A sheet holds at most {MOST_SKILLS} skills or talents. The GM can !unset one.",
        )
    return unused(typed, names(sheet))


def unused(typed: str, taken: Iterable[str]) -> str:
    """Return the typed name tidied, or refuse if it is taken or reserved."""
    if fold(typed) == fold(STAY_CONSCIOUS):
        raise Refusal(
            "stay-conscious", f"Everyone has {STAY_CONSCIOUS} already, and it never changes."
        )
    return new_skill_name(typed, taken, verbs=("new", "talent", "recover"))


def _find(hero: Hero, typed: str, known: list[str], what: str) -> str:
    """Return the one of `known` that was meant, or refuse. `what` is the refusal's noun for it."""
    if not matches(typed, known):
        if matches(typed, [STAY_CONSCIOUS]):
            raise Refusal(
                "stay-conscious",
                f"{STAY_CONSCIOUS} serves only to answer a hit, with !stay, and never improves.",
            )
        if typed[-1:].isnumeric() and " " in typed:
            raise Refusal(
                "unknown-option",
                "In this game a check can end only in bonus N or penalty N, with a whole number.",
            )
        if " or " in fold(typed):
            raise Refusal("or-between-skills", "Name one skill, or several with commas between.")
    return pick(typed, known, f"{hero.name} has no {what}")
