"""Arithmetic, and the checks on it that are made both before a roll and during it."""

import operator
from collections.abc import Callable, Sequence
from typing import NamedTuple

from rules.dice.errors import DiceError, Reason
from rules.dice.limits import MAX_NUMBER, MAX_SIDES
from rules.dice.tree import Explode, Reroll

FATE_FACES = range(-1, 2)

_OPERATIONS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
}
_COMPARISONS: dict[str, Callable[[int, int], bool]] = {
    "=": operator.eq,
    "<>": operator.ne,
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}


class Condition(NamedTuple):
    """A comparison whose target has been worked out."""

    sign: str
    target: int

    def matches(self, value: int) -> bool:
        return _COMPARISONS[self.sign](value, self.target)


def default_condition(modifier: Reroll | Explode, faces: range) -> Condition:
    return Condition("=", faces[0] if isinstance(modifier, Reroll) else faces[-1])


def calculate(left: int, sign: str, right: int) -> int:
    if sign == "/" and right == 0:
        raise DiceError(Reason.DIVISION_BY_ZERO)
    return bounded(_OPERATIONS[sign](left, right))


def bounded(number: int) -> int:
    if abs(number) > MAX_NUMBER:
        raise DiceError(Reason.TOO_LARGE)
    return number


def quantity(number: int) -> int:
    if number < 0:
        raise DiceError(Reason.NEGATIVE_COUNT)
    return number


def faces_of(sides: int) -> range:
    if not 1 <= sides <= MAX_SIDES:
        raise DiceError(Reason.BAD_SIDES)
    return range(1, sides + 1)


def require_ending(faces: range, roll_again: Sequence[Condition]) -> None:
    """Refuses a die on which every face means rolling again."""
    # A verdict changes only at a target, so these few faces stand for all of a d1000000's.
    samples = {faces[0]} | {each.target + step for each in roll_again for step in (0, 1)}
    if all(any(each.matches(face) for each in roll_again) for face in samples if face in faces):
        raise DiceError(Reason.ENDLESS)
