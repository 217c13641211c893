"""Writing what the bot says.

`phrase("{} notes {}.", name, quote(text))` reads like an f-string, and gives spans. A `str` is
always the bot's own wording, in which `!verb` spells a command. Users' text goes in through `quote`
or `echo`, whose spans an f-string refuses, so it cannot become our wording by a slip.
"""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache
from itertools import takewhile
from typing import Protocol, TypeAlias, TypeVar

from adapters.messages import NEWLINE, CommandRef, Name, Phrase, Quote, Span, Verdict

T = TypeVar("T")
_COMMAND_OR_BREAK = re.compile(r"((?<![^\s(])![a-z]\w*|\n)")
_AS_IN = ", as in "
_SENTENCE_END = re.compile(r"(?<=[.?!])(?=\s|$)")


class Named(Protocol):
    def mention(self) -> Name: ...


Wording: TypeAlias = Span | Phrase | Named | int


def phrase(template: str, *values: Wording) -> Phrase:
    """Return spans from a template, which must be a literal with {} for each value."""
    first, *pieces = _pieces(template)
    spans = list(first)
    for value, piece in zip(values, pieces, strict=True):
        spans += spans_of(value)
        spans += piece
    return tuple(spans)


def spans_of(wording: Wording) -> Phrase:
    """Return any wording as spans. In a string, each `!verb` and line break becomes its own
    span."""
    if isinstance(wording, tuple):
        return wording
    if isinstance(wording, str):
        if "!" in wording or NEWLINE in wording:
            return tuple(map(_marked, filter(None, _COMMAND_OR_BREAK.split(wording))))
        return (str(wording),) if wording else ()
    if isinstance(wording, int):
        return (f"{wording:,}",)
    return (wording.mention(),) if hasattr(wording, "mention") else (wording,)


def joined(separator: str, parts: Iterable[Wording]) -> Phrase:
    """Join the parts with the separator, leaving out those that are empty."""
    spans: list[Span] = []
    for part in filter(None, map(spans_of, parts)):
        spans += spans_of(separator) + part if spans else part
    return tuple(spans)


def sentences_of(spans: Phrase) -> list[Phrase]:
    """Split the bot's own wording after each sentence. Users' text is never split."""
    sentences: list[list[Span]] = [[]]
    for span in spans:
        first, *others = _SENTENCE_END.split(span) if isinstance(span, str) else [span]
        sentences[-1].append(first)
        sentences += ([each] for each in others)
    return [tuple(filter(None, each)) for each in sentences]


def without_commands(spans: Phrase) -> Phrase:
    """Return the sentences that name no command, for a reader who taps and does not type. One that
    only ends in an example, with ", as in", loses just that."""
    kept: list[Span] = []
    for sentence in sentences_of(spans):
        start = tuple(takewhile(lambda span: not isinstance(span, CommandRef), sentence))
        if start == sentence:
            kept += sentence
        elif start and isinstance(last := start[-1], str) and last.endswith(_AS_IN):
            kept += (*start[:-1], f"{last.removesuffix(_AS_IN)}. ")
    return tuple(kept)


def quote(text: str, longest: int | None = None) -> Quote:
    """Return users' text as a quotation on one line, cut short after `longest` characters."""
    text = " ".join(text.split())
    return Quote(f"{text[:longest]}…" if longest and len(text) > longest else text)


def echo(typed: str) -> Quote:
    """Return users' text as a short quotation, for a refusal to repeat."""
    return quote(typed, 40)


def listing(names: Iterable[str], joiner: str = "and", most: int = 12) -> str:
    """Return names as `a, b and c`. A list of more than `most` ends with a count of the rest."""
    shown = _at_most(names, most)
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if shown[1:] else "".join(shown)


def mentions(names: Iterable[Wording], joiner: str = "and", most: int = 12) -> Phrase:
    """Return a list as `listing` does, but of spans, such as the names of people and characters."""
    shown = _at_most(names, most)
    return joined(f" {joiner} ", [joined(", ", shown[:-1]), *shown[-1:]])


def count(number: int, noun: str) -> str:
    """Return a number with its noun, as in `1 roll` or `2 rolls`."""
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def duration(minutes: int) -> str:
    parts = {"day": minutes // 1440, "hour": minutes % 1440 // 60, "minute": minutes % 60}
    return " ".join(count(size, unit) for unit, size in parts.items() if size) or "0 minutes"


def roughly(seconds: float) -> str:
    """Return a length of time in one unit, such as `5 minutes`, `30 hours` or `3 days`."""
    minutes = max(round(seconds / 60), 1)
    if minutes < 60:
        return count(minutes, "minute")
    hours = round(minutes / 60)
    return count(hours, "hour") if hours < 48 else count(round(hours / 24), "day")


def ago(seconds: float) -> str:
    """Return words such as `5 minutes ago`, or "" for less than a minute."""
    return f"{roughly(seconds)} ago" if seconds >= 60 else ""


def difficulty(shift: int) -> str:
    """Return the words for a bonus or penalty that follow a rating, or "" if there is none."""
    if not shift:
        return ""
    return f", made {abs(shift)} {'easier' if shift > 0 else 'harder'}"


def verdict(success: bool) -> Verdict:
    return Verdict("SUCCESS" if success else "FAILURE", success)


def fraction(chance: Fraction, exact: bool = True) -> str:
    """Return a chance as `5/12`. One that is not exact is first rounded to four decimal places."""
    chance = chance if exact else Fraction(round(chance * 10**4), 10**4)
    return f"{chance.numerator}/{chance.denominator}"


def percent(chance: Fraction) -> str:
    """Return a chance as a percentage, which is 0% or 100% only if that is exactly so."""
    rounded = f"{float(chance) * 100:.1f}".removesuffix(".0")
    if 0 < chance < 1:
        rounded = {"0": "under 0.1", "100": "over 99.9"}.get(rounded, rounded)
    return f"{rounded}%"


def decimal(number: Fraction | float) -> str:
    """Return a number to at most two decimal places, with no trailing zeros and never as -0."""
    return f"{float(number):z.2f}".rstrip("0").removesuffix(".")


def odds(chance: Fraction, exact: bool = True) -> str:
    """Return a chance as a percentage, with its fraction if that is exact and short enough."""
    if not exact:  # What was too unlikely to follow may still happen.
        return f"about {float(chance) * 100:.1f}".removesuffix(".0") + "%"
    return percent(chance) + (f" ({fraction(chance)})" if chance.denominator < 10**40 else "")


def bbcode_text(text: str) -> str:
    """Return text that is safe in BBCode. That has no escape, so a bracket that could open a tag
    becomes a look-alike."""
    return re.sub(r"\[(?!-?[0-9])", "［", text)


@lru_cache(maxsize=1024)
def _pieces(template: str) -> tuple[Phrase, ...]:
    return tuple(map(spans_of, template.split("{}")))


def _marked(piece: str) -> Span:
    """Return a `!verb` as a reference to that command, and any other text unchanged."""
    return (
        CommandRef(piece[1:]) if piece != NEWLINE and _COMMAND_OR_BREAK.fullmatch(piece) else piece
    )


def _at_most(items: Iterable[T], most: int) -> list[T | str]:
    """Return at most `most` items, of which the last is `N more` if any were left out."""
    shown: list[T | str] = list(items)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} more"]
    return shown
