"""What every set of rules shares."""

from collections.abc import Callable

# Draws one of the given faces: `dice(range(1, 7))` is a d6.
Dice = Callable[[range], int]


class Illegal(Exception):
    """The rules forbid this. Subclasses carry the facts; the caller finds the words."""
