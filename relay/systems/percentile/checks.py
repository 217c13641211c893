"""Percentile checks and odds, in words."""

import re

from relay.commands.checks import read_side
from relay.parser import Attempt, Refusal, number_of
from relay.systems.percentile import lookup
from relay.systems.percentile.lookup import STAY_CONSCIOUS, Hero
from relay.table.game import Game
from relay.table.system import Checked, Checks
from relay.table.turn import Turn
from relay.table.wording import difficulty, fraction, odds, verdict
from rules import percentile
from rules.core import Dice
from rules.percentile import Check, Rung, Sheet
from rules.percentile.odds import contest_chance, recovery_chances, stack_chance
from rules.percentile.refusals import require_distinct


class PercentileChecks(Checks[Sheet]):
    def resolve(self, game: Game, character: Hero | None, typed: Attempt) -> Attempt:
        names = tuple(
            lookup.skill_or_talent(character, name)
            if character and number_of(name) is None
            else name
            for name in typed.names
        )
        require_distinct(name for name in names if number_of(name) is None)
        return Attempt(names, lookup.shift_of(typed))

    def require_able(self, game: Game, character: Hero) -> None:
        percentile.require_able(character.sheet, game.house, game.minute)

    def check(self, game: Game, character: Hero | None, attempt: Attempt, dice: Dice) -> Checked:
        sheet = character.sheet if character else Sheet()
        if talent := _talent_in(sheet, attempt):
            return Checked(f"talent {talent}: no roll needed. SUCCESS", success=True)
        skills = lookup.skills_or_ratings(attempt.names)
        check = percentile.check(sheet, skills, game.house, dice, attempt.shift)
        return Checked(describe(check), check.success)

    def odds(self, turn: Turn) -> None:
        text = turn.typed.args
        sides = re.split(r"(?i) vs\.? ", text, maxsplit=1)
        if text.lower().split()[0] == "recover":
            _recovery_odds(turn, text.partition(" ")[2])
        elif len(sides) == 2:
            _contest_odds(turn, *sides)
        else:
            _stack_odds(turn, text)


def describe(check: Check, unnamed: str = "bare rating") -> str:
    rolls = (
        f"{roll.skill or unnamed} {roll.rating}{difficulty(roll.shift)}: rolled {roll.die:02}, "
        f"{'' if roll.success else 'not '}under {roll.target}"
        for roll in check.rolls
    )
    return f"{'; '.join(rolls)}. {verdict(check.success)}"


def describe_stay(check: Check) -> str:
    return describe(check, unnamed=STAY_CONSCIOUS)


def _talent_in(sheet: Sheet, attempt: Attempt) -> str | None:
    talent = next((name for name in attempt.names if name in sheet.talents), None)
    if talent and attempt.names[1:]:
        raise Refusal(
            f"{talent} is a talent, which needs no roll and so does not stack: !use {talent}"
        )
    return talent


def _stack(turn: Turn, hero: Hero | None, attempt: Attempt) -> list[int]:
    skills = lookup.skills_or_ratings(attempt.names)
    return percentile.stack(hero.sheet if hero else Sheet(), skills, turn.game.house)


def _named(attempt: Attempt, ratings: list[int]) -> str:
    names = (name if number_of(name) is None else "bare rating" for name in attempt.names)
    return ", ".join(map("{} {}".format, names, ratings)) + difficulty(attempt.shift)


def _stack_odds(turn: Turn, text: str) -> None:
    hero, attempt = read_side(turn, text)
    if talent := _talent_in(hero.sheet if hero else Sheet(), attempt):
        turn.facts["chance"] = "1/1"
        turn.reply(f"{talent} is a talent. Unopposed, it just works.")
        return
    ratings = _stack(turn, hero, attempt)
    chance = stack_chance(ratings, attempt.shift)
    turn.facts["chance"] = fraction(chance)
    turn.reply(f"Odds of success with {_named(attempt, ratings)}: {odds(chance)}.")


def _recovery_odds(turn: Turn, text: str) -> None:
    if not text:
        raise turn.usage("Name the skills that the recovery would use.")
    hero, attempt = read_side(turn, text)
    if hero:
        for name in attempt.names:
            if number_of(name) is None:
                lookup.skill(hero, name)
    ratings, recovery = _stack(turn, hero, attempt), hero.sheet.recovery if hero else None
    start = recovery.rung if recovery and not recovery.settled else Rung.MONTHS
    chances = recovery_chances(ratings, start, attempt.shift)
    turn.facts["chances"] = list(map(fraction, chances.values()))
    ends = ", ".join(f"{rung} {odds(chance)}" for rung, chance in chances.items() if chance)
    turn.reply(f"A recovery from {start} with {_named(attempt, ratings)} settles at: {ends}.")


def _contest_odds(turn: Turn, ours: str, theirs: str) -> None:
    (first, first_ratings), (second, second_ratings) = _side(turn, ours), _side(turn, theirs)
    chance = contest_chance(
        [rating + first.shift for rating in first_ratings],
        [rating + second.shift for rating in second_ratings],
    )
    turn.facts["chance"] = fraction(chance)
    turn.reply(
        f"Odds that {_named(first, first_ratings)} beats {_named(second, second_ratings)}: "
        f"{odds(chance)}, if the side behind always goes on."
    )


def _side(turn: Turn, text: str) -> tuple[Attempt, list[int]]:
    hero, attempt = read_side(turn, "0" if text.lower() == "none" else text)
    sheet = hero.sheet if hero else Sheet()
    named = lookup.skills_or_ratings(sheet.talents.get(name, name) for name in attempt.names)
    return attempt, percentile.stack(sheet, named, percentile.House())
