"""Cutting text to a budget of bytes."""

import unicodedata

_JOINER = "\u200d"


def split(text: str, budget: int) -> tuple[str, str]:
    """As much as fits, ending at a word if it can, and the rest."""
    encoded = text.encode()
    if len(encoded) <= budget:
        return text, ""
    end = len(encoded[:budget].decode(errors="ignore"))
    space = text.rfind(" ", 0, end + 1)
    if space > 0 and (words := text[:space].rstrip(" ")):
        return words, text[space:].lstrip(" ")
    # One long word. Keep an accent with its letter, and the parts of an emoji together.
    cuts = (cut for cut in range(end, end // 2, -1) if not _attached(text, cut))
    end = next(cuts, max(end, 1))
    return text[:end], text[end:]


def _attached(text: str, index: int) -> bool:
    return unicodedata.category(text[index])[0] == "M" or _JOINER in text[index - 1 : index + 1]
