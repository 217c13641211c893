"""The odds of any dice, and of a game's checks."""

import re
from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction
from typing import Annotated, Any

from relay.api import actors
from relay.api.command import Argument, Needs
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.reach import require_place
from relay.arguments import rollers
from relay.arguments.skills import ANY_ACTION
from relay.game.models import AnyCharacter
from relay.game.secrecy import Visibility
from relay.game.system import Action, Forecast
from relay.parsing.prose import without_asides
from relay.parsing.text import plain, tidy, unclosed
from relay.parsing.values import has_dice
from relay.referee.dice import DiceOrSkill, Rolls
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import decimal, fraction, odds
from rules import dice
from rules.core import Work

_DICE = DiceOrSkill()
OddsSubject = Rolls | list[Action[Any]] | Callable[[Work], Forecast]  # The last is a game's own.


class DiceOrSides(Argument[OddsSubject]):
    """Dice, or one action, or two with `vs` between."""

    label = "Dice or skill"
    usage = "DICE or SKILL"
    verbatim = True

    def split_comment(self, text: str) -> tuple[str, str]:
        return _DICE.split_comment(text)

    def parse(self, draft: Draft, text: str) -> OddsSubject:
        roller = actors.meant(draft.request)
        with rollers.reading(draft, roller, text) as names:
            if has_dice(plain(text)) and (rolls := _DICE.requests_in(text, names)):
                rollers.require_no_check(draft.request, plain(text))
                if roller and any(each.names for each in rolls):
                    actors.use(draft, roller)
                return rolls
        require_place(draft.request, Needs.GAME)
        if draft.game.system.odds is None:
            raise Refusal("no-odds", "This game has odds only for dice, as in !odds 2d6+1>=7")
        text = unclosed(tidy(without_asides(plain(text))))
        return self.in_game(draft, re.split(r"(?i) vs\.? ", text, maxsplit=1))

    def in_game(self, draft: Draft, sides: list[str]) -> OddsSubject:
        """Parse one side, or two."""
        unskilled = ("0" if side.lower() == "none" and sides[1:] else side for side in sides)
        return [ANY_ACTION.parse(draft, side) for side in unskilled]


@command("odds", "!odds 2d6+1>=7", "!odds 4d6kh3", needs=Needs.NOTHING, visibility=Visibility.ASKER)
def show_odds(draft: Draft, skill: Annotated[OddsSubject, DiceOrSides()]) -> None:
    """Gives the exact chance of a check or of any dice, and rolls nothing. For dice with no
    comparison, it gives their mean and spread."""
    work = Work()
    try:
        if callable(skill):
            forecast = skill(work)
        else:
            forecast = (
                _of_dice(skill, work) if isinstance(skill, tuple) else _of_sides(draft, skill, work)
            )
    finally:  # Odds that were given up have cost something too.
        draft.db.usage.charge(work.microseconds)
    tell_odds(draft, forecast)


def tell_odds(draft: Draft, forecast: Forecast) -> None:
    draft.facts |= forecast.facts
    draft.reply(forecast.text)


def require_may_weigh(draft: Draft, character: AnyCharacter | None) -> None:
    """Refuse a player odds that would give an NPC's numbers away. A GM gets them in private."""
    if character and character.secret:
        if not draft.request.is_gm:
            raise Refusal(
                "odds-of-npc", f"Those odds would give away {character.name}'s numbers. Ask the GM."
            )
        draft.guard.touch(character)


def _of_sides(draft: Draft, sides: list[Action[Any]], work: Work) -> Forecast:
    """Return the odds of one check, or of a contest if there are two sides."""
    rules, now = draft.game.system.odds, draft.game.situation
    assert rules is not None
    if len(sides) == 1:
        if (foe := sides[0].attempt.foe_id) is not None:
            now = replace(now, foe=draft.game.cast[foe])
            require_may_weigh(draft, now.foe)
        return rules.of_check(now, sides[0], work)
    if (forecast := rules.of_contest(now, sides[0], sides[1], work)) is None:
        raise Misuse("no-odds", "This game has no odds for one side against another.")
    return forecast


def _of_dice(rolls: Rolls, work: Work) -> Forecast:
    request = rolls[0]
    if rolls[1:]:
        raise Refusal("one-roll", "Ask for the odds of one roll at a time.")
    weighed = dice.odds(request, work)
    lead = f"Odds of {'each ' if request.repeats > 1 else ''}{request.notation}:"
    facts: dict[str, object] = {"exact": weighed.exact}
    if (chance := weighed.chance) is not None:
        facts["chance"] = fraction(chance, weighed.exact)
        return Forecast(f"{lead} {odds(chance, weighed.exact)}.", facts)
    mean, deviation = weighed.mean, weighed.deviation
    facts |= {"mean": fraction(mean, weighed.exact), "deviation": round(deviation, 4)}
    low, high = weighed.middle(Fraction(9, 10))
    ends = f"It runs from {min(weighed.totals)} to {max(weighed.totals)}, and"
    return Forecast(
        f"{lead} mean {'' if weighed.exact else 'about '}{decimal(mean)}, standard deviation "
        f"{decimal(deviation)}. {ends if weighed.exact else 'It explodes, but'} at least nine "
        f"rolls in ten give {low} to {high}.",
        facts,
    )
