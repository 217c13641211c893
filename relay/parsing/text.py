"""Text as it was meant: without invisible characters and look-alike punctuation."""

import re
import unicodedata

LONGEST_MESSAGE = 10_000
MOST_LINES = 100

# Control characters, direction overrides, and what XML or UTF-8 cannot carry.
_CONTROL = re.compile(
    r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LINE_BREAK = re.compile(r"[\r\n\x0b\x0c\x85\u2028\u2029]+")
_BLANK_LINE = re.compile(r"\n\s*\n")
_QUOTED_LINE = re.compile(r"^(?:\|\|)?>+ .*", re.MULTILINE)
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
_PLAIN = {wide: wide - 0xFEE0 for wide in range(0xFF01, 0xFF5F)} | {
    ord(typed): ord(meant)
    for meant, forms in {
        "-": "−‐‑‒–—",
        "'": "‘’‚‛",
        '"': "“”„‟«»",
        ",": "、",
        " ": "\u00a0\u2002\u2003\u2007\u2009\u202f\u3000",
    }.items()
    for typed in forms
}
# Text in one pair of quotes, so not `"a", "b"`. An apostrophe inside a word closes nothing.
_QUOTED = re.compile(r"""["][^"]*+["]|'(?:[^']|\b'\b)*+'""")
_ACCENT_OR_NUMBER_SIGN = re.compile(r"[\u0300-\u036f]|#(?=[0-9])")
_UNACCENTED = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe"})
_COMMENT_MARK = re.compile(  # The # of `4#d20`, `C#` or `#3` starts no comment.
    r"(?!(?<=[0-9])#\(*+[0-9]*+[dD](?:[0-9%]|[Ff]\b))(?:(?<!\b[A-Za-z])#(?![0-9]++\b)|#(?=[^\W\d]))"
)


def lines_of(message: str) -> list[str]:
    """Return the lines that hold any text, without control characters."""
    # A client that quotes puts a new > only after the usual line ends, so a rarer line break must
    # not end the quote.
    if ">" in message:
        message = _QUOTED_LINE.sub(lambda line: _LINE_BREAK.sub(" ", line[0]), message)
    lines = _LINE_BREAK.split(message)
    return [text for line in lines if (text := printable(line).strip())]


def is_one_line(text: str) -> bool:
    """Return whether the text has no line break and no control character."""
    return text.isprintable() or not (_CONTROL.search(text) or _LINE_BREAK.search(text))


def printable(line: str) -> str:
    """Return the line without control characters. A tab becomes two spaces, so that the columns of
    a pasted table can still be told apart."""
    return _CONTROL.sub("", line.replace("\t", "  "))


def lines_and_gaps(message: str) -> list[str]:
    """Return what `lines_of` does, with an empty string for each run of blank lines between two."""
    paragraphs = filter(None, map(lines_of, _BLANK_LINE.split(message)))
    return [line for paragraph in paragraphs for line in ("", *paragraph)][1:]


def visible(text: str) -> str:
    """Return the text in Unicode's composed form, without invisible characters."""
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def plain_in_place(text: str) -> str:
    """Replace look-alike characters one for one, so that positions match the typed text."""
    return text if text.isascii() else text.translate(_PLAIN)


def plain(text: str) -> str:
    """Return the visible text, with ASCII for look-alike punctuation and full-width forms."""
    return text if text.isascii() else visible(text).translate(_PLAIN)


def tidy(name: str) -> str:
    """Return a name without extra spaces, or quotes around it."""
    name = " ".join(name.split())
    return name[1:-1].strip() if _QUOTED.fullmatch(name) else name


def fold(name: str) -> str:
    """Return a key that is equal for all spellings of one name. Stored keys are made with this
    function, so what it returns must never change."""
    return unicodedata.normalize("NFKC", tidy(plain(name))).casefold()


def loose(name: str) -> str:
    """Return a name folded for searching, without the accents and marks that people leave off."""
    bare = _ACCENT_OR_NUMBER_SIGN.sub("", unicodedata.normalize("NFD", fold(name)))
    return unclosed(unicodedata.normalize("NFC", bare).translate(_UNACCENTED).rstrip("!"))


def unclosed(text: str) -> str:
    """Strip the punctuation that ends a sentence or leads to a comment. A final `!` stays, since it
    may make dice explode."""
    return text.rstrip(" .,;?…。؟،")


def split_comment(text: str) -> tuple[str, str]:
    """Return the text before a # comment, and the comment, both as they were typed."""
    mark = _COMMENT_MARK.search(plain_in_place(text))
    return (text[: mark.start()].strip(), text[mark.end() :].strip()) if mark else (text, "")


def split_at(text: str, separator: str) -> tuple[str, str] | None:
    """Return both sides of the first separator or look-alike of it, as they were typed, or None if
    there is none."""
    at = plain_in_place(text).find(separator)
    return None if at < 0 else (text[:at].strip(), text[at + len(separator) :].strip())
