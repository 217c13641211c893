"""From what people type to the one shape of a command: `!verb SUBJECT: item, item # comment`."""

import re
import unicodedata
from dataclasses import dataclass, replace

LONGEST_COMMENT = 200
LARGEST_SHIFT = 100


class Refusal(Exception):
    """One helpful line for whoever typed the command, which then has no effect at all."""


class NotAllowed(Refusal):
    """It repeats nothing that was typed, so it can go back to where the command came from."""


_FORMATTING = re.compile(
    r"\x03(?:[0-9]{1,2}(?:,[0-9]{1,2})?)?|\x04(?:[0-9a-fA-F]{6}(?:,[0-9a-fA-F]{6})?)?"
    # Other controls, direction overrides, and what XML or UTF-8 cannot carry.
    r"|[\x00-\x09\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)
_LINE_BREAK = re.compile(r"[\r\n\x0b\x0c\x85\u2028\u2029]+")
_INVISIBLE = re.compile(r"[\u00ad\u200b\u200e\u200f\u2060\ufeff]")
# One character for one, so that a position in the plain text is the same in the typed one.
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
# One pair, so not `"a", "b"`. An apostrophe inside a word closes nothing.
_QUOTED = re.compile(r"""["][^"]*["]|'(?:[^']|\b'\b)*'""")
_BETWEEN_ITEMS = re.compile(r"[,;](?: (?:and|or) (?=[^,;]*$))?", re.IGNORECASE)
_VERB = re.compile(r"\s*(\w+)[:,]?\s*")
_ENDING = re.compile(
    r"(?:(?:(?<!\w)(?P<word>bonus|penalty|need) ?|(?=[+-]))(?P<sign>[+-]?) ?(?P<number>[0-9]+)"
    r"|(?<=[0-9,] )(?P<talent>talent))$",
    re.IGNORECASE,
)
_SPAN = re.compile(
    r"([0-9]{1,6}) ?(?:(mo)(?:nths?)?|(m)(?:in(?:ute)?s?)?|(h)(?:(?:ou)?rs?)?|(d)(?:ays?)?"
    r"|(w)(?:eeks?)?) ?"
)
_MINUTES = {"m": 1, "h": 60, "d": 24 * 60, "w": 7 * 24 * 60, "mo": 30 * 24 * 60}


def lines_of(message: str) -> list[str]:
    """The lines that hold any text, without formatting codes."""
    lines = _LINE_BREAK.split(message.replace("\t", " "))
    return [text for line in lines if (text := _FORMATTING.sub("", line).strip())]


def visible(text: str) -> str:
    return text if text.isascii() else unicodedata.normalize("NFC", _INVISIBLE.sub("", text))


def plain(text: str) -> str:
    """With look-alike punctuation and full-width forms as they were meant."""
    return text if text.isascii() else visible(text).translate(_PLAIN)


def tidy(name: str) -> str:
    """Without extra spaces, or the quotes that names do not need."""
    name = " ".join(name.split())
    return name[1:-1].strip() if _QUOTED.fullmatch(name) else name


def fold(name: str) -> str:
    """Equal for all spellings of one name."""
    return unicodedata.normalize("NFKC", tidy(plain(name))).casefold()


@dataclass(frozen=True, slots=True)
class Typed:
    verb: str
    raw: str  # All that follows the verb, as typed.

    @property
    def rest(self) -> str:
        return plain(self.raw)

    @property
    def args(self) -> str:
        """What follows the verb, without the comment."""
        return tidy(self.rest.partition("#")[0])

    @property
    def comment(self) -> str:
        return self.after("#")

    def after(self, separator: str) -> str:
        """Free text, as typed."""
        before, found, _ = self.rest.partition(separator)
        return self.raw[len(before) + 1 :].strip() if found else ""


def command_in(line: str, prefix: str, bot_nick: str) -> Typed | None:
    """The command that a line starts with, known or not."""
    line = visible(line).lstrip()
    start = plain(line).lower()
    for lead in (f"{bot_nick}:", f"{bot_nick},", *(f"@{bot_nick}{end}" for end in ":, "), prefix):
        if start.startswith(lead.lower()):
            return command_of(line[len(lead) :], prefix if lead != prefix else "")
    return None


def command_of(text: str, optional_prefix: str = "") -> Typed | None:
    """Read text that is known to be a command, as after `!as NAME:`."""
    text = text.lstrip()
    if plain(text).startswith(optional_prefix):
        text = text[len(optional_prefix) :]
    verb = _VERB.match(plain(text))
    return Typed(verb[1].lower(), text[verb.end() :]) if verb else None


def subject_of(text: str) -> tuple[str, str]:
    """`SUBJECT: rest`. With no colon there is no subject."""
    subject, colon, rest = text.partition(":")
    return (tidy(subject), rest.strip()) if colon else ("", text.strip())


def items_of(text: str) -> list[str]:
    return [item for part in _BETWEEN_ITEMS.split(text) if (item := tidy(part))]


def number_of(text: str) -> int | None:
    return int(text) if re.fullmatch("[+-]?[0-9]{1,9}", text) else None


def rated(item: str) -> tuple[str, int] | None:
    """`Spear 40` or `Spear = 40`."""
    match = re.fullmatch(r"(.*?[^\s=0-9-])(?:[ =:]*|(.*[0-9])[ =:]+)(-?[0-9]{1,9})", item)
    return (tidy(match[1] + (match[2] or "")), int(match[3])) if match else None


def minutes_of(text: str) -> int | None:
    """`40m`, `1h30m`, `2 days`."""
    text = fold(text).removeprefix("+").strip()
    if not text or _SPAN.sub("", text):
        return None
    return sum(int(count) * _MINUTES["".join(unit)] for count, *unit in _SPAN.findall(text))


@dataclass(frozen=True, slots=True)
class Attempt:
    """What a check names, and its endings."""

    names: tuple[str, ...] = ()
    shift: int = 0  # A bonus is plus, a penalty minus.
    modifier: int = 0  # A bare +N or -N, which each game reads in its own way.
    need: int = 0
    talent: bool = False


def attempt_of(text: str) -> Attempt:
    attempt = Attempt()
    given = set()
    text = " ".join(text.split()).rstrip(" ,.")
    while ending := _ENDING.search(text):
        word = (ending["word"] or ending["talent"] or "").lower() or "+N or -N"
        if word in given:
            raise Refusal(f"Give {word} only once.")
        given.add(word)
        size = number_of(ending["number"] or "0")
        if size is None or size > LARGEST_SHIFT:
            raise Refusal(f"The number for {word} can be at most {LARGEST_SHIFT}.")
        match word:
            case "bonus" if ending["sign"] == "-":
                raise Refusal(f"A bonus makes it easier. For harder, type penalty {size}.")
            case "bonus":
                attempt = replace(attempt, shift=attempt.shift + size)
            case "penalty":
                attempt = replace(attempt, shift=attempt.shift - size)
            case "need":
                attempt = replace(attempt, need=size)
            case "talent":
                attempt = replace(attempt, talent=True)
            case _:
                attempt = replace(attempt, modifier=-size if ending["sign"] == "-" else size)
        text = text[: ending.start()].rstrip(" ,")
    return replace(attempt, names=tuple(items_of(text)))
