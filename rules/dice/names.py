"""Names that stand for numbers, as in `2d6+cool`.

A name may hold spaces, digits or the letters of the notation, so it is found before anything else
is read, and swapped for a mark that reads as a number. The grammar turns each mark into a
`Variable`, and a mark that ends up in a comment or an error is swapped back for what was typed.
"""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from types import MappingProxyType
from typing import NamedTuple

from rules.dice.errors import DiceError, Mistake
from rules.dice.limits import MAX_LENGTH
from rules.dice.spellings import DIE, LETTER, MODIFIER
from rules.dice.tree import Variable

Names = Mapping[str, int]
NO_NAMES: Names = MappingProxyType({})

MARK = "0[\ue000-\ue3ff]"
_FIRST_MARK = 0xE000

SHORTEST_START = 3  # The fewest letters that may stand for a longer name, as dex does.

_WORD = re.compile(rf"(?<!\w){LETTER}")
# Where a name may start in a typed roll: after a sign, or at the start if a sign follows the name.
_OPERAND = re.compile(
    rf"(?:[-+*/(<>=×÷≥≤≠]|\b(?:x|plus|minus|times)\s|(?P<first>^|[;#]))\s*+(?={LETTER})", re.I
)
_SIGN = re.compile(r"\s*+[-+*/<>=×÷≥≤≠]")
# A shortened name. None is read where prose could stand, as in `d20 - per the rules` and `d20 (con
# save)`.
_SHORT_NAME = re.compile(
    rf"""(?: (?<=[-+*/<>=×÷≥≤≠]) | (?<=[+*/<>=×÷≥≤≠]\s) | (?<=\() (?=\w++(?:\)d|\s?[-+*/])) )
    (?! (?:adv|dis)\b ) {LETTER}++ (?![\w'])""",
    re.IGNORECASE | re.VERBOSE,
)
_END = re.compile(r"(?<=\S)(?!\w)")
_NOTATION = re.compile(rf"d|{DIE}(?:\d|{MODIFIER})*", re.IGNORECASE)


class Marked(NamedTuple):
    """A text in which each name has been swapped for a mark."""

    text: str
    names: tuple[Variable, ...] = ()  # The variable for each mark, in the marks' order.
    typed: tuple[str, ...] = ()  # What was typed in each mark's place.

    def restored(self, part: str) -> str:
        """Return part of the text with its marks swapped back for what was typed."""
        if not self.typed:
            return part
        return re.sub(MARK, lambda mark: self.typed[place_of(mark[0])], part)


def place_of(mark: str) -> int:
    """Return a mark's index in `Marked.names`."""
    return ord(mark[1]) - _FIRST_MARK


def folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def can_name(name: str) -> bool:
    """Return whether dice can use the name: it starts with a letter and is not itself notation."""
    return bool(_WORD.match(name)) and not _NOTATION.fullmatch(name)


def lengthened(start: str, names: Iterable[str]) -> str | None:
    """Return the one-word name that begins with `start`, or None if there is not exactly one or
    `start` is too short. Both arguments must be folded already."""
    fitting = [name for name in names if name.startswith(start) and " " not in name]
    return fitting[0] if len(fitting) == 1 and len(start) >= SHORTEST_START else None


def mark_roll(text: str, names: Names) -> Marked:
    """Swap each name that a typed roll uses as a number for a mark."""
    if not (names and _OPERAND.search(text)):
        return Marked(text)
    places = [(found.end(), found["first"] is not None) for found in _OPERAND.finditer(text)]
    return _marked(text, [Variable(*each) for each in names.items()], places, shortened=True)


def mark_formula(text: str, names: Iterable[str]) -> Marked:
    """Swap each name in a formula for a mark. A formula has no comment, so any word may be one."""
    places = ((found.start(), False) for found in _WORD.finditer(text))
    return _marked(text, map(Variable, names), places, shortened=False)


def _marked(
    text: str, names: Iterable[Variable], places: Iterable[tuple[int, bool]], *, shortened: bool
) -> Marked:
    """Swap the longest name at each of `places` for a mark. A place is a position, and whether a
    sign must follow a name there. `shortened` lets the start of a name stand for all of it."""
    if re.search(MARK, text):
        raise DiceError(Mistake.UNKNOWN_TEXT)
    known = {folded(each.name): each for each in names if can_name(each.name)}
    reach = 2 * max(map(len, known), default=0) + 1  # A name may be typed with extra spaces.
    pieces: list[str] = []
    found: list[Variable] = []
    typed: list[str] = []
    done = 0
    for start, needs_sign in places:
        if start < done or len(found) > MAX_LENGTH:
            continue
        ends = [start + end.start() for end in _END.finditer(text[start : start + reach])]
        end = next((end for end in reversed(ends) if folded(text[start:end]) in known), None)
        key = None if end is None else folded(text[start:end])
        if key is None and shortened and (short := _SHORT_NAME.match(text, start)):
            key, end = lengthened(folded(short[0]), known), short.end()
        if key is None or end is None or re.match(r"\w", text[end : end + 1]):
            continue
        name = known[key]
        # Replies spell a name as `cool(2)`, and people paste that back.
        if text.startswith(shown := f"({name.value})", end):
            end += len(shown)
        if needs_sign and not _SIGN.match(text, end):
            continue
        pieces += [text[done:start], f"0{chr(_FIRST_MARK + len(found))}"]
        found.append(name)
        typed.append(text[start:end])
        done = end
    return Marked("".join(pieces) + text[done:], tuple(found), tuple(typed))
