"""Exact chances, from the same comparisons and steps that play uses."""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import lru_cache
from math import prod

from rules.contest import Side
from rules.percentile.checks import DIE, is_under
from rules.percentile.contests import (
    Bid,
    Contest,
    SheetPair,
    challenge,
    give_orders,
    higher,
    prepare,
    score,
)
from rules.percentile.health import Recovery, Rung
from rules.percentile.house import House
from rules.percentile.injury import after_check
from rules.percentile.sheet import Sheet

# Only the gap between the two dice decides a roll-off: 199 cases in place of 10,000.
WAYS_TO_LEAD_BY = {gap: len(DIE) - abs(gap) for gap in range(1 - len(DIE), len(DIE))}


def stack_chance(ratings: Sequence[int], shift: int = 0) -> Fraction:
    """Return the chance that at least one die comes under its rating."""
    misses = prod(sum(not is_under(die, rating + shift) for die in DIE) for rating in ratings)
    return 1 - Fraction(misses, len(DIE) ** len(ratings))


def recovery_chances(
    ratings: Sequence[int], rung: Rung = Rung.MONTHS, shift: int = 0
) -> dict[Rung, Fraction]:
    """Return the chance of settling at each of the five rungs, months first, from `rung`."""
    success = stack_chance(ratings, shift)
    chances = dict.fromkeys(Rung, Fraction(0))
    recovery, reached = Recovery(rung), Fraction(1)
    while not recovery.settled:
        chances[after_check(recovery, success=False).rung] += reached * (1 - success)
        recovery, reached = after_check(recovery, success=True), reached * success
    chances[recovery.rung] += reached
    return chances


@lru_cache(maxsize=1024)
def roll_off_chance(lead: int) -> Fraction:
    """Return the chance that a side wins a roll-off, if it adds this much more than the other."""
    ways: Counter[Side | None] = Counter()
    for gap, count in WAYS_TO_LEAD_BY.items():
        ways[higher(gap + lead, 0)] += count
    del ways[None]  # Ties are rolled again.
    return Fraction(ways[Side.CHALLENGER], ways.total())


def contest_chance(challenger: Sequence[int], defender: Sequence[int]) -> Fraction:
    """Return the challenger's chance, if the side behind always goes on with its next rating."""
    sheets = _sheet(challenger), _sheet(defender)
    first, second = ([Bid(skill) for skill in s.skills] or [Bid(None)] for s in sheets)
    return _chance_from(give_orders(challenge(sheets[0], first, House()), second), sheets)


def _sheet(ratings: Sequence[int]) -> Sheet:
    return Sheet({str(place): rating for place, rating in enumerate(ratings)})


def _chance_from(contest: Contest, sheets: SheetPair) -> Fraction:
    """Return the challenger's chance of winning from here, on the orders that stand."""
    contest, due = prepare(contest, sheets)
    if not due:
        return Fraction(contest.winner is Side.CHALLENGER)
    wins = roll_off_chance(contest.sides[0].adds - contest.sides[1].adds)
    won, lost = (_chance_from(score(contest, side), sheets) for side in Side)
    return wins * won + (1 - wins) * lost
