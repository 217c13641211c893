"""A number or dice, wherever a command takes one.

`amount_of` reads all of its text, or refuses it. It rolls any dice, and the `Amount` keeps them for
the reply to show. `named_numbers` parts each name from its number, so that no piece of a number is
left in a name.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction

from adapters.messages import Phrase
from relay.api import actors
from relay.api.command import Argument, Parameter
from relay.api.draft import Draft
from relay.arguments import rollers
from relay.game.models import AnyCharacter
from relay.parsing.text import fold
from relay.parsing.values import (
    decimal_of,
    fraction_of,
    has_dice,
    number_of,
    periods_of,
    rated,
    rated_items_of,
)
from relay.text.dice_text import describe, explain
from relay.text.form import Form, Labels
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import echo, joined, phrase
from rules import dice

MOST_NUMBERS = 50  # The most that one command takes.
MOST_UNITS = 999_999  # The most minutes, hours or the like in a length of time.
_USUAL_LENGTHS = ("10 minutes", "30 minutes", "1 hour", "8 hours", "1 day", "1 week")
_UNITS = {"m": "minutes", "h": "hours", "d": "days"}
_DAYS_OR_DICE = re.compile(r"(?<![0-9])([0-9]++)d([0-9]++)([mhd])(?![a-z])", re.IGNORECASE)
_SIGN_WORDS = {"plus": "+", "minus": "-", "negative": "-"}
_LINK_WORDS = {"at", "@", "on", "is", "has", "with", "gets", "got", "rolls", "rolled"}
_OPTION = re.compile(r" (--?[a-z]++)(?!\S)", re.IGNORECASE)  # Avrae's `-p 12`.
_NUMBER_THEN_WORD = re.compile(r"[0-9]++ [^\W\d]{2}")
# Without its parentheses, `13/2` may be thirteen out of two, and `-5+2` either 7 or 3 less.
_ARITHMETIC = re.compile(r"-?\([-+*/×÷()0-9 ]++(?<=[0-9)])|[0-9]++ ?[*×] ?[0-9]++")
_PARTED_DICE = re.compile(r"[0-9]++ [dD][0-9%F]|d (?:4|6|8|10|12|20|100)\b")


@dataclass(frozen=True)
class Amount:
    value: Fraction
    dice: Phrase = ()  # How the dice fell, if any were rolled.

    @property
    def number(self) -> int | float:
        return int(self.value) if self.value.denominator == 1 else float(self.value)

    @property
    def rolled(self) -> Phrase:
        """The words that show the dice after the number in a reply, if any were rolled."""
        return phrase(" (rolled {})", self.dice) if self.dice else ()


def amount_of(
    draft: Draft, text: str, roller: AnyCharacter | None, *, fractions: bool = False
) -> Amount:
    """Read a number, or roll dice for one. `9/12` is a fraction only with `fractions`, since
    elsewhere it may be nine out of twelve."""
    if (value := fraction_of(text) if fractions else decimal_of(text)) is not None:
        return Amount(value)
    try:
        with rollers.reading(draft, roller, text) as names:
            has_roll = has_dice(text) and dice.starts_with_dice(text, names)
            if not (has_roll or _ARITHMETIC.fullmatch(text)):
                raise _no_number(draft, text, roller)
            request = dice.parse(text, names)
    except dice.DiceError as error:
        raise Refusal(error.code, explain(error, amount=True)) from None
    if request.comment or request.comparison or request.repeats > 1:
        raise Refusal(
            "several-totals",
            "{} is more than one roll's total. Give just the dice, such as 2d6+1, "
            "with a comma before the next name or a # before a comment.",
            echo(text),
        )
    rollers.note_rolled(draft, roller, [request])
    outcomes = dice.roll(request, draft.dice)
    return Amount(Fraction(outcomes[0].total), (describe(request, outcomes),) if has_roll else ())


def _no_number(draft: Draft, text: str, roller: AnyCharacter | None) -> Refusal:
    """Return the refusal for text that is no number. If it names a rating or a meter, that counts
    as reading the roller's sheet."""
    words = re.findall(r"\w+", fold(text))
    name = next(
        (each for each in rollers.names_of(draft.request, roller) if fold(each) in words), None
    )
    if roller and name and not has_dice(text):
        draft.guard.touch(roller)
        return Refusal(
            "name-without-dice",
            f"{name} stands for its number only beside dice, as in d6+{name.lower()}. "
            "With no dice, type the number itself.",
        )
    return Refusal(
        "not-a-number",
        "{} is not one number. Give one, such as 12, or dice, such as 2d6+1.{}",
        echo(text),
        " A comment needs a # before it." if _NUMBER_THEN_WORD.match(text) else "",
    )


def named_numbers(
    text: str,
    *,
    plus: bool = False,
    numbered: bool = False,
    is_known: Callable[[str], bool] = lambda _: False,
) -> list[tuple[str, str]]:
    """Split a list such as `Vex 12, Orc d20+2` into names and numbers, both as typed. `plus` allows
    `+2`, where that cannot mean two more. `numbered` is for names such as `Guard 2`. A name that
    `is_known` may end in anything."""
    if len(items := rated_items_of(text) or [""]) > MOST_NUMBERS:
        raise Refusal("too-many-names", f"Give at most {MOST_NUMBERS} names at a time.")
    named = {fold(parts[0]) for parts in map(rated, items) if parts}
    numbers: list[tuple[str, str]] = []
    for item in items:
        if (parts := rated(item)) is None:
            raise Misuse("missing-number", "{} needs a name and then a number.", echo(item))
        if (number := parts[1]).startswith("+") and not plus:
            raise Refusal(
                "nothing-to-add-to",
                "{} has nothing to add to. Give the number that it should be, or dice, such as "
                "d20+2.",
                echo(number),
            )
        if number.startswith("- "):
            raise Refusal(
                "dash-or-minus",
                "That could be a dash or a minus. Type {} or {}.",
                *(echo(f"{parts[0]} {sign}{number[2:]}") for sign in ("", "-")),
            )
        if not re.search("[=:]", item) and not is_known(parts[0]):
            _require_one_parting(*parts)
            if numbered:
                _require_one_number(*parts, lambda name: is_known(name) or fold(name) in named)
        numbers.append(parts)
    return numbers


def _require_one_parting(name: str, number: str) -> None:
    """Refuse a name whose last word may belong to the number that follows, as in `Zed 2 d6`, `Zed
    minus 1` or `Zed at 5`."""
    if option := _OPTION.search(name):
        raise Refusal(
            "unknown-option",
            "There is no option {} here. Give only the name and its number: {}.",
            echo(option[1]),
            echo(f"{name[: option.start()]} N"),
        )
    shorter, _, word = name.rpartition(" ")
    stands_for = (dict.fromkeys(_LINK_WORDS, "") | _SIGN_WORDS).get(word.lower())
    whole = (word if stands_for is None else stands_for) + number
    if shorter and (stands_for is not None or _PARTED_DICE.match(f"{word} {number}")):
        raise Refusal(
            "name-or-number",
            "Is {} part of the name? If so, type {}; if not, {}.",
            echo(word),
            echo(f"{name} = {number}"),
            echo(f"{shorter} {whole}"),
        )


def _require_one_number(name: str, number: str, is_known: Callable[[str], bool]) -> None:
    """Refuse a name that ends in a number, unless it is plainly one of several. `Guard 2` is, and
    so is `Guard 9` if there is a `Guard 8`."""
    shorter, _, word = name.rpartition(" ")
    last = number_of(word) if shorter and word.isdecimal() else None
    if last is not None and last not in (1, 2) and not is_known(f"{shorter} {last - 1}"):
        raise Refusal(
            "name-or-number",
            "Is {} part of the name? If so, type {}; if not, give one number: {} or {}.",
            *map(echo, (word, f"{name} = {number}", name, f"{shorter} {number}")),
        )


class Duration(Argument[Amount]):
    """A length of game time, in whole minutes."""

    usage = "+40m"

    def parse(self, draft: Draft, text: str) -> Amount:
        if both := _DAYS_OR_DICE.search(text):
            days, sides, unit = both.groups()
            raise Refusal(
                "days-or-dice",
                "That could be days or dice. For days, type {}; for dice, {}.",
                echo(f"{days}d {sides}{unit}"),
                echo(f"{days}d{sides} {_UNITS[unit.lower()]}"),
            )
        periods = periods_of(text)
        if not 0 < len(periods) <= MOST_NUMBERS or not all(number for number, _ in periods):
            raise Misuse(
                "bad-duration",
                "Say how much time passes, in minutes, hours, days, weeks or months.",
            )
        roller = actors.meant(draft.request)
        amounts = [(amount_of(draft, n, roller, fractions=True), unit) for n, unit in periods]
        minutes = sum((amount.value * unit for amount, unit in amounts), Fraction(0))
        rolled = joined(", ", (amount.dice for amount, _ in amounts))
        if any(amount.value < 0 for amount, _ in amounts) or not (minutes or rolled):
            raise Refusal(
                "time-backwards",
                "Game time only moves forward. To take a step of it back, !undo that.",
            )
        if any(amount.value > MOST_UNITS for amount, _ in amounts):
            raise Refusal(
                "duration-too-long", f"A length of time counts at most {MOST_UNITS:,} of each unit."
            )
        if minutes.denominator != 1:
            raise Refusal(
                "part-of-a-minute",
                f"Game time moves by whole minutes, such as {round(minutes) or 1}m.",
            )
        return Amount(minutes, rolled)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return ask_for_length(form, _USUAL_LENGTHS)


def ask_for_length(form: Form, usual: Iterable[str]) -> str:
    """Ask for one of the usual lengths of game time, or for any other."""
    length = form.choice("How long", Labels(Labels.of(usual), other="Another length"))
    if length == "other":
        return form.text("Length", example="such as 3 days or 2d4 weeks", required=True)
    return length
