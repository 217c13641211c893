"""Exact chances by brute force, to hold the rules against."""

from collections import Counter
from fractions import Fraction


class _Unscripted(Exception):
    pass


def outcomes(play, most_dice=None):
    """The chance of each value of `play(dice)`, found by playing every fall of the dice.

    Falls that need more than `most_dice` dice are left out.
    """
    ways = Counter()
    pending = [((), 1)]
    while pending:
        faces, one_in = pending.pop()
        try:
            ways[play(_replaying(faces)), one_in] += 1
        except _Unscripted as stop:
            (possible,) = stop.args
            if len(faces) != most_dice:
                pending += [((*faces, face), one_in * len(possible)) for face in possible]
    chances = Counter()
    for (value, one_in), count in ways.items():
        chances[value] += Fraction(count, one_in)
    return chances


def _replaying(faces):
    left = iter(faces)

    def dice(possible):
        face = next(left, None)
        if face is None:
            raise _Unscripted(possible)
        return face

    return dice
