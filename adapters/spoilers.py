"""The one form in which every network's spoilers reach the engine, `||text||`, and text without
them for where they cannot be covered."""

import re
from collections.abc import Iterable

from adapters.messages import Comment, Message, Spoiler, walk
from adapters.rendering import Renderer

BARS = "||"

_SHOWN = r"[^\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]"
_WORDS_OF_A_LINE = re.compile(rf"{_SHOWN}(?:[^\r\n\x0b\x0c\x85\u2028\u2029]*{_SHOWN})?")


class SpoilerFreeRenderer(Renderer):
    def covered(self, text: str) -> str:
        return "[spoiler]"


def has_spoiler(messages: Iterable[Message]) -> bool:
    spans = (span for message in messages for span in walk(message.spans))
    return any(isinstance(x, Spoiler) or (isinstance(x, Comment) and x.spoiler) for x in spans)


def in_bars(hidden: str) -> str:
    """Each line by itself, with its spaces outside, and nothing inside that could end it early."""
    return _WORDS_OF_A_LINE.sub(rf"{BARS}\g<0>{BARS}", without_bars(hidden))


def without_bars(text: str) -> str:
    return text.replace("|", "¦")
