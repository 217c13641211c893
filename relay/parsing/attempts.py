"""Reads what a check names, and the endings that follow the names: `Singing +2 bonus 1`."""

import re
from dataclasses import dataclass, field
from functools import lru_cache

from relay.parsing.text import unclosed
from relay.parsing.values import has_dice, items_of, number_of
from relay.text.refusal import Refusal
from relay.text.wording import echo

LARGEST_SHIFT = 100
MOST_BONUS_DICE = 5
_BARE = "+N or -N"
_SIGN = re.compile("[+-]")


@dataclass(frozen=True, slots=True)
class CheckWord:
    """A word that a game allows at the end of a check."""

    word: str
    takes_number: bool = False
    signed: bool = False  # Whether its number may be negative.
    takes_amount: bool = False  # Whether a name, a number or dice follows it.


BONUS_DICE = CheckWord("+DICE")  # A game that lists this lets a check end in dice, like `+d4`.
AT_FOE = CheckWord("at NAME")  # A game that lists this lets a check end in `at Goblin`.
_AT = re.compile(r"(?:^|,? )at (?=\S)", re.IGNORECASE)


@dataclass(frozen=True, slots=True)
class Attempt:
    """A check as it was typed: the names to roll, and what its endings ask for."""

    names: tuple[str, ...] = ()
    shift: int = 0  # The number after `bonus`, less the number after `penalty`.
    modifier: int = 0  # A bare +N or -N, which each game reads in its own way.
    # Each `CheckWord` that was given, with its number if it takes one.
    options: dict[str, int | None] = field(default_factory=dict)
    dice: tuple[str, ...] = ()  # Bonuses that are rolled, each as `+1d4` or `-2d6`.
    amounts: dict[str, str] = field(default_factory=dict)  # As typed, by the word for each.
    foe: str = ""  # The name after `at`.
    foe_id: int | None = None  # That character, once it has been found.


def attempt_of(text: str, options: tuple[CheckWord, ...] = ()) -> Attempt:
    """Read a check, which may end in a bonus, a penalty, +N, -N or any of the game's `options`."""
    given: dict[str, int | None] = {}
    text = unclosed(" ".join(text.split()))
    signed = {_BARE, *(option.word for option in options if option.signed)}
    dice: list[str] = []
    amounts: dict[str, str] = {}
    later = ""  # The ending after the one in hand, unless a comma parts them.
    text, foe = [*_AT.split(text, maxsplit=1), ""][:2] if AT_FOE in options else (text, "")
    while ending := _last_ending(text, options):
        is_bare = not text[: ending.start()].rstrip().endswith(",")
        text = text[: ending.start()].rstrip(" ,")
        if ending.lastgroup == "amount":
            if (word := ending["word"].lower()) in amounts:
                raise Refusal("ending-twice", f"Give {word} only once.")
            if _SIGN.match(later) and has_dice(ending["amount"]):
                raise _unclear_sum(word, ending["amount"], later)
            amounts, later = {word: ending["amount"], **amounts}, ""
            continue
        later = ending[0] if is_bare else ""
        if ending["sides"]:
            sign = "-" if ending["less"] else "+"
            dice.insert(0, f"{sign}{ending['count'] or 1}d{ending['sides']}")
            if len(dice) > MOST_BONUS_DICE:
                raise Refusal(
                    "too-many-bonus-dice",
                    f"Give at most {MOST_BONUS_DICE} bonuses in dice, each like +3d6.",
                )
            continue
        word = (ending["word"] or ending["flag"] or "").lower() or _BARE
        if word in given:
            raise Refusal("ending-twice", f"Give {word} only once.")
        sign, digits = ending["sign"], ending["number"]
        given[word] = None if ending["flag"] else _number(word, sign, digits, word in signed)
    shift = (given.pop("bonus", 0) or 0) - (given.pop("penalty", 0) or 0)
    modifier = given.pop(_BARE, 0) or 0
    return Attempt(tuple(items_of(text)), shift, modifier, given, tuple(dice), amounts, foe)


def _unclear_sum(word: str, amount: str, later: str) -> Refusal:
    """Return the refusal of `weapon 1d8 + 3`, whose 3 may be for the weapon or for the roll."""
    added = later.replace(" ", "")
    return Refusal(
        "amount-or-bonus",
        "To add that to the {}, type {} with no spaces. To add it to the roll, type {}",
        word,
        echo(f"{word} {amount}{added}"),
        echo(f"{added} {word} {amount}"),
    )


def _last_ending(text: str, options: tuple[CheckWord, ...]) -> re.Match[str] | None:
    """Find the ending that the text ends in. The `+1` of `weapon 1d8+1` is part of that amount, and
    an amount is several words only if none of them is another ending."""
    patterns = _patterns(options)
    return next(filter(None, (pattern.search(text) for pattern in patterns)), None)


def _number(word: str, sign: str, digits: str, signed: bool) -> int:
    """Return the number that ends `word`. It is negative only if `signed`: `penalty -2` gives 2."""
    size = number_of(digits)
    if size is None or size > LARGEST_SHIFT:
        raise Refusal("ending-too-large", f"The number for {word} can be at most {LARGEST_SHIFT}.")
    if word == "bonus" and sign == "-":
        raise Refusal(
            "negative-bonus", f"A bonus makes it easier. For harder, type penalty {size}."
        )
    if not signed and word != "penalty" and sign == "-":
        raise Refusal("signed-ending", f"The number for {word} takes no sign. Type {word} {size}.")
    return -size if signed and sign == "-" else size


@lru_cache
def _patterns(options: tuple[CheckWord, ...]) -> list[re.Pattern[str]]:
    """Return the patterns for the last ending of a check, in the order in which to try them."""
    if not (words := "|".join(re.escape(each.word) for each in options if each.takes_amount)):
        return [_ending(options)]
    known = rf"(?!(?:{'|'.join(re.escape(each.word) for each in options)})\b(?!\S))"
    one, several = (
        re.compile(rf"(?<= )(?P<word>{words})(?: ?= ?| )(?P<amount>{amount})$", re.IGNORECASE)
        for amount in (rf"{known}[\w(]\S*+", rf"[^\W\d][\w'-]*+(?: {known}[\w'-]++){{0,5}}")
    )
    return [one, _ending(options), several]


def _ending(options: tuple[CheckWord, ...]) -> re.Pattern[str]:
    """Return the pattern that matches the last ending of a check."""
    numbered = ["bonus", "penalty", *(re.escape(o.word) for o in options if o.takes_number)]
    plain = (o for o in options if o == CheckWord(o.word) and o not in (BONUS_DICE, AT_FOE))
    flags = [re.escape(each.word) for each in plain]
    offered = "" if BONUS_DICE in options else "(?!)"  # `(?!)` never matches.
    return re.compile(
        rf"(?:(?:(?<!\w)(?P<word>{'|'.join(numbered)}) ?|(?=[+-]))(?P<sign>[+-]?) ?"
        rf"(?P<number>[0-9]++)|(?<= )(?:with )?(?P<flag>{'|'.join(flags) or '(?!)'})"
        rf"|(?:(?P<less>-|\bpenalty -?)|\+|\bbonus \+?) ?{offered}"
        r"(?P<count>[0-9]{0,4})d(?P<sides>[0-9]{1,7}))$",
        re.IGNORECASE,
    )
