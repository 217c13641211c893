"""A form: a command's arguments as fields, for someone who taps and does not type.

Each method adds a field, and returns what has been put in it so far. So the code that asks for an
argument also writes it out as text, and a later field can depend on an earlier one:

    name, rules = form.name("Name"), form.choice("Rules", titles)
    return f"{name}: {rules}"

That code is run again whenever a value changes. Its text is then read as typed text is, so a form
can do nothing that a typed command cannot.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from enum import StrEnum, auto
from itertools import count, islice
from typing import Any

from adapters.messages import Invocation
from relay.text import wording

MOST_SUGGESTIONS = 200
MOST_ROWS = 50
MORE = "More options"  # The heading of the fields that are seldom needed.


class Labels(dict[str, str]):
    """Options with the label of each. Of any other mapping a form shows only the keys, since its
    values may be whole characters, with their secrets."""

    @classmethod
    def of(cls, options: Iterable[str]) -> "Labels":
        return cls(options if isinstance(options, Labels) else {each: each for each in options})


class Control(StrEnum):
    TEXT = auto()
    LINES = auto()
    NUMBER = auto()
    CHOICE = auto()
    TICK = auto()


@dataclass
class FormField:
    key: str
    label: str
    control: Control
    value: str
    section: str
    folded: bool  # Whether its section starts closed.
    required: bool = False
    half: bool = False  # Whether it shares a row with its neighbour.
    options: list[tuple[str, str]] = field(default_factory=list)  # For text, only suggestions.
    example: str = ""
    hint: str = ""
    lowest: int | None = None
    highest: int | None = None
    step: int = 1  # How far one tap moves a number.


@dataclass(frozen=True)
class Alternative:
    """Another command that a form's values can go to. With `asks`, they go to its own form."""

    label: str
    invocation: Invocation
    asks: bool = False


class Form:
    def __init__(self, values: Mapping[str, str], picked: Sequence[str] = ()) -> None:
        """`values` are by the fields' keys. `picked` is what was tapped to open the form, such as a
        character and a skill. Each of those starts the next choice that offers it."""
        self.fields: list[FormField] = []
        self.headline = ""  # The one thing to keep in view, such as the chance of success.
        self.notes: list[str] = []  # What the values would come to.
        self.problem = ""  # Why it cannot be sent yet.
        self.alternatives: list[Alternative] = []
        self._values, self._picked = values, list(picked)
        self._section, self._folded = "", False

    @contextmanager
    def section(self, heading: str, *, folded: bool = False) -> Iterator[None]:
        """Put the fields that are added in the block under a heading."""
        before = self._section, self._folded
        self._section, self._folded = heading, folded or heading == MORE
        yield
        self._section, self._folded = before

    def text(
        self,
        label: str,
        *,
        start: str = "",
        suggested: Iterable[str] = (),
        lines: bool = False,
        **looks: Any,
    ) -> str:
        """Ask for text. `looks` are attributes of a `FormField`, as for every kind of field."""
        options = [(each, each) for each in islice(suggested, MOST_SUGGESTIONS)]
        control = Control.LINES if lines else Control.TEXT
        return self._add(label, control, start, options=options, **looks).value.strip()

    def name(self, label: str, **looks: Any) -> str:
        """Ask for text that is only part of an argument, and so must hold none of its marks."""
        typed = self.text(label, **looks)
        if mark := next((each for each in (*",;:=#＃", "((") if each in typed), ""):
            self.require(False, f"Leave {mark} out of “{label}”.")
        return typed

    def number(
        self, label: str, within: range, *, start: int | None = None, **looks: Any
    ) -> int | None:
        """Ask for a whole number, and return None while there is none that fits."""
        lowest, highest = within[0], within[-1]
        first = "" if start is None else str(start)
        looks = {"half": True, "lowest": lowest, "highest": highest} | looks
        typed = self._add(label, Control.NUMBER, first, **looks).value.strip()
        is_whole = typed.removeprefix("-").isdecimal() and len(typed) < 10
        fits = is_whole and int(typed) in within
        self.require(fits or not typed, f"“{label}” takes a number from {lowest} to {highest}.")
        return int(typed) if fits else None

    def choice(
        self,
        label: str,
        options: Iterable[str],
        *,
        start: str = "",
        required: bool = True,
        **looks: Any,
    ) -> str:
        """Ask for one of the options. One that is no longer on offer is never swapped for another
        unless that is the only one."""
        offered = Labels.of(options)
        start = self.take_picked(offered) or start
        added = self._add(label, Control.CHOICE, start, options=list(offered.items()), **looks)
        if added.value not in offered:
            added.value = next(iter(offered)) if required and len(offered) == 1 else ""
        added.required = required
        if required:
            self.require(bool(offered), f"There is nothing to choose under “{label}”.")
            self.require(bool(added.value), f"Choose something under “{label}”.")
        return added.value

    def tick(self, label: str, *, start: bool = False, **looks: Any) -> bool:
        return bool(self._add(label, Control.TICK, "on" if start else "", **looks).value)

    def confirm(self) -> bool:
        """Ask for the tick without which something is not erased."""
        return self.tick("I understand that this cannot be undone", required=True)

    def several(
        self,
        heading: str,
        options: Iterable[str],
        *,
        start: Collection[str] = (),
        folded: bool = False,
    ) -> list[str]:
        """Ask for any number of the options, with a box to tick for each."""
        offered = Labels.of(options)
        start = [picked] if (picked := self.take_picked(offered)) else start
        with self.section(heading, folded=folded):
            return [
                value
                for value, label in offered.items()
                if self.tick(label, start=value in start, half=True)
            ]

    def pairs(
        self,
        first: str,
        second: str,
        suggested: Collection[str] = (),
        example: str = "",
        within: range | None = None,
    ) -> list[tuple[str, str]]:
        """Ask for names with a value each, which is a number if it is to be `within` a range. There
        is always an empty row for one more."""
        rows: list[tuple[str, str]] = []
        for row in islice(count(1), MOST_ROWS):
            name = self.name(f"{first} {row}", suggested=suggested, half=True)
            if within:
                self.number(f"{second} {row}", within, required=bool(name))
            else:
                self.name(f"{second} {row}", example=example, half=True, required=bool(name))
            value = self.fields[-1].value.strip()
            self.require(bool(name or not value), f"Fill in “{first} {row}”.")
            rows += [(name, value)] if name and value else []
            later = (self._key(f"{first} {each}") for each in range(row + 1, MOST_ROWS + 1))
            if not (name or value or any(map(self._values.get, later))):
                break
        return rows

    def explain(self, label: str, hint: str) -> None:
        """Put a hint under the latest field with this label."""
        next(each for each in reversed(self.fields) if each.label == label).hint = hint

    def count_points(self, used: int, points: int) -> None:
        """Keep in view how many of some points are left to share out."""
        state = "too many" if used > points else "left"
        self.headline = f"{wording.count(abs(points - used), 'point')} {state} of {points}"

    def require(self, condition: bool, problem: str) -> None:
        """Keep the form from being sent unless the condition holds. The first problem is told."""
        if not condition:
            self.problem = self.problem or problem

    def take_picked(self, options: Collection[str]) -> str:
        """Return the next thing that was picked, and use it up, if it is one of these."""
        return self._picked.pop(0) if self._picked and self._picked[0] in options else ""

    def _key(self, label: str) -> str:
        return f"{self._section}/{label}"

    def _add(self, label: str, control: Control, start: str, **looks: Any) -> FormField:
        key = self._key(label)
        while any(each.key == key for each in self.fields):  # A stat may be called Name.
            key += "/"
        value = self._values.get(key, start)
        added = FormField(key, label, control, value, self._section, self._folded, **looks)
        self.fields.append(added)
        verb = "Tick" if control is Control.TICK else "Fill in"
        self.require(bool(value.strip()) or not added.required, f"{verb} “{label}”.")
        return added
