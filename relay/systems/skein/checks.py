"""Skein's ability rolls and odds, in words."""

import re
from dataclasses import replace

from relay.commands.checks import read_side
from relay.parser import Attempt, Refusal, number_of
from relay.systems.skein.sheets import Hero, ability
from relay.table.game import Game
from relay.table.system import Chart, Checked, Checks
from relay.table.turn import Turn
from relay.table.wording import difficulty, fraction, odds, percent, verdict
from rules import skein
from rules.core import Dice
from rules.skein import ABILITIES, Kind, Roll, Sheet
from rules.skein.odds import best_modifier, by_modifier, opposed_chances, roll_chance


class SkeinChecks(Checks[Sheet]):
    def resolve(self, game: Game, character: Hero | None, typed: Attempt) -> Attempt:
        return resolve(typed)

    def require_able(self, game: Game, character: Hero) -> None:
        skein.require_ready(character.sheet)

    def check(self, game: Game, character: Hero | None, attempt: Attempt, dice: Dice) -> Checked:
        roll = skein.roll(announced(character, attempt), game.house, dice)
        return Checked(describe(roll), roll.success, {"degree": roll.degree})

    def odds(self, turn: Turn) -> None:
        house = turn.game.house
        sides = re.split(r"(?i) vs\.? ", turn.typed.args, maxsplit=1)
        ours, *theirs = (announced(*read_side(turn, side)) for side in sides)
        if theirs:
            chances = opposed_chances(ours, theirs[0], house)
            turn.facts["chance"] = fraction(chances.win)
            turn.reply(
                f"Odds for {named(ours)} against {named(theirs[0])}: win {odds(chances.win)}, "
                f"draw {percent(chances.draw)}, loss {percent(chances.loss)}."
            )
            return
        chance = roll_chance(ours, house)
        turn.facts["chance"] = fraction(chance)
        text = f"Odds of success with {named(ours)}: {odds(chance)}."
        if ours.need and ours.kind is Kind.SKILL:
            modifier, best = best_modifier(ours, house)
            turn.facts |= {"best_modifier": modifier, "best_chance": fraction(best)}
            advice = f" The best modifier is {_modifier(modifier) or 'none'}: {odds(best)}."
            text += advice if best else " No modifier reaches that degree."
        turn.reply(text)

    def charts(self, game: Game, character: Hero) -> list[Chart]:
        scores = character.sheet.scores
        skills = [name for name in scores if ABILITIES[name].kind is Kind.SKILL and scores[name]]
        best = sorted(skills, key=lambda name: -scores[name])[:3]
        if not best:
            return []
        prospects = {
            f"{name} {scores[name]}": by_modifier(skein.Attempt(scores[name]), game.house).values()
            for name in best
        }
        steps = tuple(f"{modifier:+}" if modifier else "0" for modifier in skein.MODIFIERS)
        axis = "Modifier: minus is easier, plus is harder"
        chances = {
            name: tuple(float(p.chance * 100) for p in each) for name, each in prospects.items()
        }
        degrees = {
            name: tuple(float(p.mean_degree) if p.mean_degree else None for p in each)
            for name, each in prospects.items()
        }
        return [
            Chart("Chance of success, by modifier", axis, steps, chances, top=100, unit="%"),
            Chart("Average degree of a success, by modifier", axis, steps, degrees, top=15),
        ]


def resolve(typed: Attempt) -> Attempt:
    if len(typed.names) != 1:
        raise Refusal("A roll in Skein uses one ability. Name just one, such as Perception.")
    name = typed.names[0]
    if number_of(name) is not None:
        return typed
    return replace(typed, names=(ability(name),), talent=False)


def announced(hero: Hero | None, attempt: Attempt) -> skein.Attempt:
    name, need = attempt.names[0], attempt.need or None
    if hero and name in ABILITIES:
        return skein.attempt(hero.sheet, name, attempt.modifier, attempt.shift, need)
    kind = Kind.TALENT if attempt.talent else Kind.SKILL
    return skein.Attempt(int(name), kind, attempt.modifier, attempt.shift, need)


def named(attempt: skein.Attempt) -> str:
    modifier = f", {_modifier(attempt.modifier)}" if attempt.modifier else ""
    need = f", need {attempt.need}" if attempt.need else ""
    name = attempt.ability or f"bare {attempt.kind} rating"
    moved = f"{difficulty(attempt.shift)} ({attempt.target})" if attempt.shift else ""
    return f"{name} {attempt.score}{moved}{modifier}{need}"


def describe(roll: Roll) -> str:
    modifier = f"{roll.attempt.modifier:+}" if roll.attempt.modifier else ""
    double = f", and {roll.extra} more for the double" if roll.extra else ""
    rolled = f"{roll.pair[0]}+{roll.pair[1]}{modifier} = {roll.total}{double}"
    text = f"{named(roll.attempt)}: {rolled}. {verdict(roll.success)}"
    if roll.reached is None:
        return text
    held = " (held)" if roll.held else ""
    return f"{text}, {'' if roll.success else 'only '}degree {roll.reached}{held}"


def _modifier(modifier: int) -> str:
    return f"{modifier:+} {'harder' if modifier > 0 else 'easier'}" if modifier else ""
