"""The words for what the percentile rules forbid."""

from relay.systems.percentile.lookup import Hero
from relay.text.wording import count, listing
from rules.core import Illegal
from rules.percentile import Health
from rules.percentile import refusals as rules
from rules.percentile.refusals import Breach

_REASONS = {
    Breach.NO_STARTING_DICE: "{name} was not made with dice. !set changes a rating.",
    Breach.NO_SKILL_NAMED: "Name a skill. !sheet lists them.",
    Breach.NONE_TOO_LATE: "Only the first roll-off takes none. Name a skill, or !yield.",
    Breach.MISPLACED_YIELD: "Put yield last, after the skills to try first.",
    Breach.NOT_HIT: "{name} has not been hit. The GM calls for this roll with !hit.",
    Breach.ALREADY_HIT: "{name} still owes a roll for the last hit: !as {name}: stay",
    Breach.HIT_FIRST: "{name} has been hit, so whoever plays {name} must first type !stay {name}",
    Breach.RUNG_NEEDS_GM: "Only a GM sets the rung. Type !tend {name}",
    Breach.RECOVERY_BEGUN: "{name} has begun the recovery checks, so the rung stands.",
    Breach.RECOVERY_SETTLED: "{name}'s recovery is settled. The GM ends it with !discharge {name}",
    Breach.RECOVERY_UNSETTLED: "{name}'s recovery has no length until it settles. First make its "
    "checks, or type !recover {name}: none",
}
_HEALTH = {
    Health.CONSCIOUS: "{name} is conscious, so that is not needed.",
    Health.KNOCKED_OUT: "{name} is knocked out. Someone who can act must first type !tend {name}",
    Health.OVERDUE: "{name} was not tended within the hour. Now only a GM can, with !tend {name}",
    Health.RECOVERING: "{name} is recovering, and makes only the checks that a GM calls for. "
    "The GM can end that with !discharge {name}",
}


def explain(error: Illegal, hero: Hero | None) -> str:
    name = hero.name if hero else "That character"
    match error:
        case rules.Forbidden(reason):
            return _REASONS[reason].format(name=name)
        case rules.WrongHealth(health):
            return _HEALTH[health].format(name=name)
        case rules.Repeated(skill):
            return f"{skill} can serve only once in a check or a contest. Name another skill."
        case rules.StackTooBig(limit):
            return f"At this table a check stacks at most {count(limit, 'skill')}. Name fewer."
        case rules.NoTalentsLeft(limit):
            return (
                f"A character starts with {count(limit, 'talent')}. "
                "Another costs an advance: !advance talent NAME = SKILL"
            )
        case rules.NeedsColour(colour):
            return f"{name} first needs this setting's {colour} talent: !talent NAME = SKILL"
        case rules.AtCap(skill, cap):
            return f"{skill} is at the cap of {cap}, so the advance is kept. Try !advance new SKILL"
        case rules.SkillsFixed(skills):
            return f"The first check fixed this recovery to {listing(skills)}. Type !recover"
    raise error
