"""Why a roll is refused."""

from enum import Enum, auto

from rules.core import Illegal


class Reason(Enum):
    EMPTY = auto()
    UNKNOWN_TEXT = auto()  # 2d6q
    UNFINISHED = auto()  # d20 +
    UNBALANCED = auto()  # (d6
    DETACHED = auto()  # 2d6 3
    DICE_IN_COMMENT = auto()  # 2d6 fire + d4
    FRACTION = auto()  # 1.5d6
    BAD_SIDES = auto()
    BAD_REPEATS = auto()
    NEGATIVE_COUNT = auto()
    DOUBLED_MODIFIER = auto()  # d6!!!
    ENDLESS = auto()
    DIVISION_BY_ZERO = auto()
    TOO_LONG = auto()
    TOO_DEEP = auto()
    TOO_LARGE = auto()
    TOO_MANY_DICE = auto()
    TOO_MANY_RESULTS = auto()


class DiceError(Illegal):
    """`text` is the part at fault, where there is one. It is the user's own, and unsanitised."""

    def __init__(self, reason: Reason, text: str = "") -> None:
        super().__init__(reason, text)
        self.reason = reason
        self.text = text
