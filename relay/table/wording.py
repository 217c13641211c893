"""Small pieces of every reply, and the guards that keep users' text from passing for ours."""

import re
from collections.abc import Iterable
from fractions import Fraction
from functools import lru_cache

from relay.parser import plain, visible

SEPARATOR = " | "  # Between results that share a line.
NO_HIGHLIGHT = "\u200b"

_QUOTE_OR_SEPARATOR = str.maketrans(
    dict.fromkeys('"“”„‟＂″ʺ˝〞〃', "'") | dict.fromkeys("|｜¦ǀ∣│┃⏐", "/")
)
_UNSAFE_IN_NICK = re.compile(r"[<>\":#=@~!]|(?<!\S)\||\|(?!\S)|^[^\w\[\]{}`^\\]| (?=whispers\b)")
_AS_BRACKETS = str.maketrans("()", "[]")  # `Vex (ann)` is what Ann says as Vex.
_COMMAND_OR_QUOTE = re.compile(r'"[^"]*"|(?<![^\s(])!(?=[a-z])')


def quote(text: str, longest: int | None = None) -> str:
    text = " ".join(text.translate(_QUOTE_OR_SEPARATOR).split())
    return f'"{text[:longest]}…"' if longest and len(text) > longest else f'"{text}"'


def echo(typed: str) -> str:
    """Users' text, as a refusal repeats it."""
    return quote(typed, 40)


@lru_cache(maxsize=1024)
def safe_nick(nick: str) -> str:
    """XMPP allows nearly anything in a nick, such as text that would close its own label."""
    nick = " ".join(plain(visible(nick)).split())[:40].translate(_AS_BRACKETS)
    return _UNSAFE_IN_NICK.sub("_", nick) or "_"


def label(speaker: str, action: bool = False) -> str:
    """What starts each line of someone's speech."""
    return f"* {speaker} " if action else f"<{speaker}> "


def bbcode_text(text: str) -> str:
    """BBCode has no escape, so a bracket that could open a tag becomes a look-alike."""
    return re.sub(r"\[(?!-?[0-9])", "［", text)


def with_prefix(text: str, prefix: str) -> str:
    """Our wording always spells commands with `!`."""
    if prefix == "!":
        return text
    return _COMMAND_OR_QUOTE.sub(lambda match: prefix if match[0] == "!" else match[0], text)


def listing(names: Iterable[str], joiner: str = "and", most: int = 12) -> str:
    """`a, b and c`."""
    shown = list(names)
    if len(shown) > most:
        shown[most - 1 :] = [f"{len(shown) - most + 1} more"]
    return f"{', '.join(shown[:-1])} {joiner} {shown[-1]}" if shown[1:] else "".join(shown)


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def span(minutes: int) -> str:
    parts = {"day": minutes // 1440, "hour": minutes % 1440 // 60, "minute": minutes % 60}
    return " ".join(count(size, unit) for unit, size in parts.items() if size) or "0 minutes"


def difficulty(shift: int) -> str:
    """A bonus or penalty, to follow a rating."""
    if not shift:
        return ""
    return f", made {abs(shift)} {'easier' if shift > 0 else 'harder'}"


def verdict(success: bool) -> str:
    return "SUCCESS" if success else "FAILURE"


def fraction(chance: Fraction) -> str:
    return f"{chance.numerator}/{chance.denominator}"


def percent(chance: Fraction) -> str:
    """Never rounded to a certainty that it is not."""
    rounded = f"{float(chance) * 100:.1f}".removesuffix(".0")
    if 0 < chance < 1:
        rounded = {"0": "under 0.1", "100": "over 99.9"}.get(rounded, rounded)
    return f"{rounded}%"


def odds(chance: Fraction) -> str:
    return percent(chance) + f" ({fraction(chance)})" * (chance.denominator < 10**40)
