"""The amounts that are typed with a roll or an after, as in `pass 1 fail 1d6+1`."""

import re
from collections.abc import Collection, Mapping
from itertools import takewhile

from relay.parsing.names import matches, suggestion
from relay.parsing.text import fold
from relay.parsing.values import has_dice, number_of
from relay.text.dice_text import explain
from relay.text.refusal import Refusal
from relay.text.wording import echo, listing
from rules import dice
from rules.dice.tree import Expression, Variable
from rules.meters import LARGEST

_HALVED_DICE = re.compile(r"[^/]*[dD][^/]*/[0-9]+")


def parted(
    text: str, takes: Collection[str], endings: Collection[str]
) -> tuple[list[str], list[str]]:
    """Return the words of the amounts that the text starts with, and the other words. Those amounts
    stop at the first of the `endings`, or at a sign."""
    stops = {*takes, *endings, "bonus", "penalty", "at"}
    words = re.sub(" ?/ ?", "/", text).split()
    head = list(
        takewhile(lambda w: fold(w.partition("=")[0]) not in stops and w[0] not in "+-", words)
    )
    return head, words[len(head) :]


def with_words(text: str, takes: Collection[str], endings: Collection[str]) -> str:
    """Return the text with each amount that it starts with in order, as in `1/1d6+1`, put after
    its word."""
    head, rest = parted(text, takes, endings)
    if not (takes and head):
        return text
    amounts = " ".join(head).rstrip(",").split("/")
    if len(amounts) > len(takes) or not all(amounts):
        most = listing(takes)
        advice = f"Give just {most}, with a / between any two amounts."
        if len(takes) == 1:
            advice = f"Give one amount. To halve its dice, name it, as in {most} 8d6/2"
        raise Refusal("too-many-amounts", advice)
    if unsaid := [word for word in [*takes][len(amounts) :] if word not in fold(text).split()]:
        raise Refusal(  # `!san 1d6` would go to the first, and is more often meant for the second.
            "too-few-amounts",
            f"Give {listing(takes)}, with a / between any two. Or name each, as in {unsaid[0]} 2",
        )
    named = (f"{word} {amount}" for word, amount in zip(takes, amounts, strict=False))
    return " ".join([*named, *rest])


def read_amounts(
    typed: Mapping[str, str], takes: Collection[str], numbers: Mapping[str, int], roll: str
) -> dict[str, Expression]:
    """Return each typed amount as a formula, in which any name already has its number. `roll` is
    the name of the roll that `takes` them, or whose after does."""
    if extra := typed.keys() - {*takes}:
        raise Refusal("unknown-option", f"The {roll} roll takes no {min(extra)}. See !rules {roll}")
    return {word: _amount(word, text, numbers) for word, text in typed.items()}


def _amount(word: str, text: str, numbers: Mapping[str, int]) -> Expression:
    if (number := number_of(text)) is not None:
        if number > LARGEST:
            raise Refusal("amount-too-large", f"The amount for {word} can be at most {LARGEST:,}.")
        return number
    if "/" in text and not _HALVED_DICE.fullmatch(text):
        raise Refusal(
            "amounts-or-division",
            "{} could be two amounts or a division. Put each amount after its own word.",
            echo(text),
        )
    if len(names := matches(text, numbers)) == 1:
        return Variable(names[0], numbers[names[0]])
    if not has_dice(text):
        raise Refusal(
            "unknown-amount",
            "For {}, give a number, dice or a name on the sheet, and not {}.{}",
            word,
            echo(text),
            suggestion(text, names) if names else "",
        )
    try:
        request = dice.parse(text, numbers)
    except dice.DiceError as error:
        raise Refusal(error.code, explain(error, amount=True)) from None
    if request.comment or request.comparison or request.repeats > 1:
        raise Refusal("several-totals", f"For {word}, give just dice, such as 1d8+2.")
    return request.expression
