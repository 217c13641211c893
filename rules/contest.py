"""What the contests of every game share."""

from enum import IntEnum

from rules.core import Illegal


class Side(IntEnum):
    """Also the index into any pair that holds one thing for each side."""

    CHALLENGER = 0
    DEFENDER = 1

    @property
    def other(self) -> "Side":
        return Side(1 - self)


class ContestOver(Illegal):
    """Nobody is awaited, so nobody can answer or yield."""
