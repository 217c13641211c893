"""A letter on its way: the lines of it that have not arrived yet."""

from dataclasses import dataclass
from itertools import count
from operator import attrgetter

from relay.delivery.splitting import split
from storage.mail import Letter, LetterKind

CONTINUED = "… "  # So that a continuation never starts with users' text.

in_order = attrgetter("order")
_arrivals = count()


class Parcel:
    __slots__ = ("letter", "lines", "packable")

    def __init__(self, letter: Letter) -> None:
        arrival, texts = next(_arrivals), letter.text.split("\n")
        self.letter = letter
        self.lines = [Line(self, (arrival, n), letter.label, text) for n, text in enumerate(texts)]
        self.packable = letter.kind == LetterKind.RESULT or (
            letter.kind == LetterKind.REPLY and len(texts) == 1
        )

    @property
    def remainder(self) -> str | None:
        """The letter's text without what has arrived. None once all of it has."""
        if not self.lines:
            return None
        return "\n".join(line.text if self.letter.label else str(line) for line in self.lines)


@dataclass(eq=False, slots=True)
class Line:
    parcel: Parcel
    order: tuple[int, ...]
    label: str
    text: str

    @property
    def letter(self) -> Letter:
        return self.parcel.letter

    def __str__(self) -> str:
        return self.label + self.text

    def cut(self, budget: int) -> "Line | None":
        """Shorten this line to the budget, and return a new one with the rest of it."""
        if len(str(self).encode()) <= budget:
            return None
        self.label = _abridged(self.label, budget // 2)
        self.text, rest = split(self.text, budget - len(self.label.encode()))
        if not rest:
            return None
        following = Line(self.parcel, (*self.order, 1), self.label or CONTINUED, rest)
        self.order += (0,)
        self.parcel.lines.insert(self.parcel.lines.index(self) + 1, following)
        return following


def _abridged(label: str, budget: int) -> str:
    """Long names in a wide script could otherwise leave no room for the text."""
    if len(label.encode()) <= budget:
        return label
    ending = "…> " if label.endswith("> ") else "… "
    return label.encode()[: budget - len(ending.encode())].decode(errors="ignore") + ending
