"""The words for what Skein's rules forbid."""

from relay.systems.skein.sheets import Hero, still_to_pick
from rules.core import Illegal
from rules.skein import PICKS, POINTS
from rules.skein import refusals as rules


def explain(error: Illegal, hero: Hero | None) -> str:
    name = hero.name if hero else "That character"
    match error:
        case rules.WrongTotal(total):
            mend = f"Take away {total - POINTS}" if total > POINTS else f"Add {POINTS - total}"
            return f"Those attributes add up to {total}, and must make {POINTS}. {mend}."
        case rules.AttributeOutOfRange(attribute, value, least, most):
            ceiling = "" if most is None else f" and at most {most}"
            return f"{attribute} is {value}, but an attribute here is at least {least}{ceiling}."
        case rules.NoAttributes():
            return f"{name} has no attributes to pick from. A GM gives ratings with !set."
        case rules.WrongCount(None, given, _):
            return (
                f"You named {given}. Name nine abilities with commas between, "
                "or go bit by bit: !pick full A, B"
            )
        case rules.WrongCount(tier, _, room) if tier:
            return (
                f"!pick {tier} has room for {room} more. "
                f"To replace those picks, name exactly {PICKS[tier]}."
            )
        case rules.AlreadyPicked(ability, None):
            return f"{ability} is named twice. The nine picks are all different."
        case rules.AlreadyPicked(ability, tier):
            return (
                f"{ability} is already picked at {tier}. Choose another, or !pick all nine again."
            )
        case rules.NotReady(missing):
            return f"{name} cannot act before picking {still_to_pick(missing)}. See !help pick."
        case rules.ModifierOutOfRange():
            return (
                "A modifier goes from -5 (easier) to +5 (harder). For more, use bonus or penalty."
            )
        case rules.SkillsOnly(talent):
            return (
                f"{talent or 'That'} is a talent, so it takes no modifier (use bonus N or "
                "penalty N) and no training (use !advance)."
            )
        case rules.AtMaximum(ability, maximum):
            return f"{ability} is at its maximum of {maximum}, so nothing is spent. Choose another."
    raise error
