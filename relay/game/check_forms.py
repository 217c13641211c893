"""What a game is told when it asks for a check in a form, and the fields that most games share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import Enum, auto

from relay.parsing.attempts import LARGEST_SHIFT
from relay.text.form import Form, Labels

_BARE = "#"  # The value of the choice of a bare rating. No name can hold this mark.


class Purpose(Enum):
    CHECK = auto()
    CALL = auto()
    CHALLENGE = auto()
    ANSWER = auto()

    @property
    def in_contest(self) -> bool:
        return self in (Purpose.CHALLENGE, Purpose.ANSWER)


@dataclass(frozen=True)
class CheckForm:
    """A form that is asking for a check, with what its reader may choose from."""

    form: Form
    purpose: Purpose
    names: Labels  # The ratings of those who will roll, each with its label.
    ratings: range  # The numbers that a bare rating may be.
    meters: Sequence[str] = ()
    foes: Sequence[str] = ()
    roll: str = ""  # The name of a rules file's roll, if the command has chosen that.

    def rating(self, label: str, names: Mapping[str, str] | None = None) -> str:
        """Ask for one of the names, or outside a contest for a bare rating."""
        bare = {} if self.purpose.in_contest else {_BARE: "A bare rating"}
        name = self.form.choice(label, Labels({**(names or self.names), **bare}))
        if name != _BARE:
            return name
        number = self.form.number("Rating", self.ratings, required=True)
        return "" if number is None else str(number)


def bonus_in(form: Form, step: int = 1) -> int:
    """Ask for a bonus, which is a penalty if it is negative."""
    within = range(-LARGEST_SHIFT, LARGEST_SHIFT + 1)
    return form.number("Bonus or penalty", within, step=step, example="0") or 0


def shift_text(shift: int) -> str:
    """Return a bonus or a penalty as it is typed, or nothing for 0."""
    return f"{'bonus' if shift > 0 else 'penalty'} {abs(shift)}" if shift else ""


def spaced(*parts: str) -> str:
    """Join the parts that are not empty."""
    return " ".join(filter(None, parts))
