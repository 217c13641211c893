"""Percentile odds, in words."""

from dataclasses import replace
from typing import Annotated

from relay.api import actors
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.characters import before_colon
from relay.arguments.skills import SKILLS, AnyAction
from relay.commands.actions.odds import tell_odds
from relay.game.secrecy import Visibility
from relay.game.system import Action, Forecast, Odds, Situation
from relay.parsing.attempts import Attempt
from relay.parsing.values import number_of
from relay.systems.percentile import carers, lookup
from relay.systems.percentile.checks import talent_in
from relay.systems.percentile.injuries import injury_of
from relay.text.wording import difficulty, fraction, odds
from rules import percentile
from rules.core import Work
from rules.percentile import House, Rung, Sheet
from rules.percentile.odds import contest_chance, recovery_chances, stack_chance

_CONTEST_WORK = 30_000  # The cost of the longest contest. A check costs too little to count.


class HealingSkills(AnyAction):
    """The skills of a recovery. A carer's are put on a copy of the patient's sheet."""

    usage = "SKILLS"
    if_missing = "Name the skills that the recovery would use."

    def parse(self, draft: Draft, text: str) -> Action[Sheet]:
        name, skills = before_colon(text)
        if not carers.BY_CARER.fullmatch(skills):
            return super().parse(draft, text)
        patient = actors.find(draft, name) if name else actors.actor(draft)
        if draft.request.is_gm:
            draft.guard.touch(patient)
        seen, typed = draft.request.view.character(patient), SKILLS.parse(draft, skills)
        named, loans = carers.recovery_skills(draft, seen, typed)
        lent = {name: loan.rating for name, loan in loans.items()}
        sheet = Sheet(lent | carers.lent_already(draft, patient) | seen.sheet.skills)
        return Action(replace(seen, sheet=sheet), Attempt(tuple(named), lookup.shift_of(typed)))


class PercentileOdds(Odds[Sheet]):
    def of_check(self, now: Situation, action: Action[Sheet], work: Work) -> Forecast:
        if talent := talent_in(_sheet(action), action.attempt):
            return Forecast(f"{talent} is a talent. Unopposed, it just works.", {"chance": "1/1"})
        ratings = _stack(action, now.house)
        chance = stack_chance(ratings, action.attempt.shift)
        text = f"Odds of success with {_named(action.attempt, ratings)}: {odds(chance)}."
        return Forecast(text, {"chance": fraction(chance)})

    def of_contest(
        self, now: Situation, ours: Action[Sheet], theirs: Action[Sheet], work: Work
    ) -> Forecast:
        first, second = _entries(ours), _entries(theirs)
        work.done += _CONTEST_WORK
        chance = contest_chance(
            [rating + ours.attempt.shift for rating in first],
            [rating + theirs.attempt.shift for rating in second],
        )
        return Forecast(
            f"Odds that {_named(ours.attempt, first)} beats {_named(theirs.attempt, second)}: "
            f"{odds(chance)}, if the side behind always goes on.",
            {"chance": fraction(chance)},
        )


@command(
    "odds recover", "!odds recover 45", title="Odds of a recovery", visibility=Visibility.ASKER
)
def recovery_odds(draft: Draft, skills: Annotated[Action[Sheet], HealingSkills()]) -> None:
    """Gives the exact chance of each length of recovery."""
    hero, attempt = skills.character, skills.attempt
    for name in attempt.names:
        if hero and number_of(name) is None:
            lookup.skill(hero, name)  # This refuses a talent.
    ratings = _stack(skills, draft.game.house)
    may_know = hero and (draft.request.is_gm or not hero.secret)
    recovery = injury_of(draft.game, hero).data.recovery if hero and may_know else None
    start = recovery.rung if recovery and not recovery.settled else Rung.MONTHS
    chances = recovery_chances(ratings, start, attempt.shift)
    ends = ", ".join(f"{rung} {odds(chance)}" for rung, chance in chances.items() if chance)
    text = f"A recovery from {start} with {_named(attempt, ratings)} settles at: {ends}."
    tell_odds(draft, Forecast(text, {"chances": list(map(fraction, chances.values()))}))


def _sheet(action: Action[Sheet]) -> Sheet:
    return action.character.sheet if action.character else Sheet()


def _stack(action: Action[Sheet], house: House) -> list[int]:
    return percentile.stack(_sheet(action), lookup.skills_or_ratings(action.attempt.names), house)


def _entries(action: Action[Sheet]) -> list[int]:
    """Return a side's ratings in a contest, where a talent is its skill and no stack is too big."""
    sheet = _sheet(action)
    named = lookup.skills_or_ratings(sheet.talents.get(name, name) for name in action.attempt.names)
    return percentile.stack(sheet, named, House())


def _named(attempt: Attempt, ratings: list[int]) -> str:
    names = (name if number_of(name) is None else "bare rating" for name in attempt.names)
    return ", ".join(map("{} {}".format, names, ratings)) + difficulty(attempt.shift)
