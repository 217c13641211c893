"""Finding a name from what was typed, and vetting a new one."""

import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Sized
from functools import cache

from adapters.rendering import defused
from relay.parsing.attempts import CheckWord, attempt_of
from relay.parsing.text import fold, loose, plain, tidy
from relay.parsing.values import stray_number
from relay.text.refusal import Refusal
from relay.text.wording import echo, listing
from rules.dice import starts_with_dice

LONGEST_NAME = 40
LONGEST_TITLE = 100  # The name of a pack, or of a list or a page in one.
_KEYWORDS = {"all", "everyone", "none", "yield", "new", "vs", "bonus", "penalty"}
# Punctuation that a name may not hold. The # of `C#` is allowed.
_PUNCTUATION = re.compile(r"[,;:=<>\[\]@+!*]|(?<!\b[A-Za-z])#|#\w")
_AND = re.compile(r"( and | & )", re.IGNORECASE)
_MOST_ANDS = 50
_CHANGES = {
    *("set", "is", "at", "now", "equals", "by", "up", "down", "plus", "minus", "add", "sub"),
    *("gain", "lose", "take", "heal", "tick"),
}
_ADVANTAGE = re.compile(" (?:with )?(?:(?:dis)?adv(?:antage)?|dis)")


def matches(typed: str, names: Iterable[str]) -> list[str]:
    """Return the names that the typed text may mean.

    The first of these tests that any name passes decides: it is the same but for case, the same but
    for accents, starts with the text, is the same but for spaces and hyphens, or has a later word
    that starts with the text.
    """
    names, exact = list(names), fold(typed)
    if same := [name for name in names if fold(name) == exact]:
        return same
    wanted = loose(typed)
    run_on = _without_gaps(wanted)
    bare = {name: loose(name) for name in names if wanted}
    return (
        [name for name, text in bare.items() if text == wanted]
        or [name for name, text in bare.items() if text.startswith(wanted)]
        or [name for name, text in bare.items() if _without_gaps(text) == run_on]
        or [name for name, text in bare.items() if f" {wanted}" in text]
    )


def whole_matches(typed: str, names: Iterable[str]) -> list[str]:
    """Return the names that were typed in full, whatever their case, accents and spacing."""
    wanted = whole_key(typed)
    return [name for name in names if whole_key(name) == wanted]


def whole_key(name: str) -> str:
    """Return what all the ways to type a whole name have in common."""
    return _without_gaps(loose(name))


def has_words(name: str, typed: str) -> bool:
    """Return whether the typed words stand whole in the name, as Odile does in Sister Odile."""
    return f" {loose(typed)} " in f" {loose(name)} "


def with_words(typed: str, names: Iterable[str]) -> list[str]:
    """Return the names in which each typed word starts a word, as in Desert World Feature for
    `desert feat`."""
    words = loose(typed).split()[:LONGEST_NAME]
    bare = ((name, f" {loose(name)}") for name in names if words)
    return [name for name, text in bare if all(f" {word}" in text for word in words)]


def parted_by_and(items: Iterable[str], names: Collection[str] = ()) -> list[str]:
    """Split each item at "and", except inside one of the names: `Grit and Parkour` is two items,
    but `Hide and Seek` may be one."""
    return parted_unless(items, lambda typed: matches(typed, names))


def parted_unless(items: Iterable[str], matching: Callable[[str], Sized]) -> list[str]:
    """Split each item at "and" or "&", except inside a phrase for which `matching` finds a name."""
    parted = []
    for item in items:
        pieces = _AND.split(item, _MOST_ANDS)  # The separators are kept, as every second piece.
        while pieces:
            # Try a name of four parts, then of three, then of two.
            ends = (n for n in (7, 5, 3) if n <= len(pieces) and matching("".join(pieces[:n])))
            end = next(ends, 1)
            parted.append(tidy("".join(pieces[:end])))
            del pieces[: end + 1]
    return parted


def _without_gaps(name: str) -> str:
    """Return the name without spaces or hyphens. A hyphen at the start stays, since it may be a
    minus: `-Cool` is not Cool."""
    return name[:1] + name[1:].replace(" ", "").replace("-", "")


def slips(typed: str, name: str) -> int:
    """Return how many typing errors lie between two words, or 4 if there are more than three."""
    return _distance()(typed, name, score_cutoff=3)


@cache
def _distance() -> Callable[..., int]:
    from rapidfuzz.distance import OSA  # Only now, since it takes 3 MiB.

    return OSA.distance


def pick(
    typed: str,
    names: Collection[str],
    missing: str,
    public: Collection[str] | None = None,
    advice: str = "",
) -> str:
    """Return the one name that was meant, or refuse. If no name matches, the refusal starts with
    the words in `missing` and ends with `advice`. If `public` is given, a refusal suggests only
    those names."""
    found = matches(typed, names)
    if len(found) == 1:
        return found[0]
    offered = names if public is None else public
    if found:
        choices = [name for name in found if name in offered]
        more = f"could be {listing(choices, 'or')}" if choices[1:] else "fits several names"
        raise Refusal("ambiguous-name", "{} {}. Type more of the name.", echo(typed), more)
    hint = suggestion(typed, offered) + advice
    raise Refusal("unknown-name", "{} {}.{}", missing, echo(typed), hint)


def near_misses(typed: str, names: Iterable[str]) -> list[str]:
    """Return the names within one typing error of the text, or two for a name of five letters or
    more."""
    wanted = loose(typed)
    return [name for name in names if slips(wanted, loose(name)) <= 1 + (len(name) > 4)]


def suggestion(typed: str, names: Collection[str]) -> str:
    """Return a sentence that ends a refusal by suggesting names, or "" if there are none."""
    if near := near_misses(typed, names):
        return f" Did you mean {listing(near, 'or')}?"
    wanted = fold(typed)
    if begun := [name for name in names if wanted.startswith(f"{fold(name)} ")]:
        name = max(begun, key=len)
        if re.match(r" [+-] ?[0-9]++[ a-z]", rest := wanted[len(fold(name)) :]):
            return f" Did you mean {name}? Give the number alone, and put # before any words."
        if _ADVANTAGE.fullmatch(rest):  # As a comment, it would seem to have counted.
            return f" Did you mean {name}? This roll takes no {rest.split()[-1]}."
        rest = rest.lstrip(" #+-dx")
        # Do not suggest a #, which would turn the number into a comment.
        if rest[:1].isnumeric() or rest[-1:].isnumeric():
            return f" Did you mean {name}? That number cannot go after it."
        return f" Did you mean {name}? A comment needs a # before it."
    return f" Choose {listing(names, 'or', most=22)}." if names else ""


def new_name(typed: str) -> str:
    """Return a new name, tidied. Refuse one that some command could not read, or that could pass
    for part of a result."""
    name = tidy(typed)
    if len(name) > LONGEST_NAME:
        raise Refusal(
            "name-too-long",
            "{} is too long: a name has at most {} characters.",
            echo(name),
            LONGEST_NAME,
        )
    if not name[:1].isalnum() or not any(character.isalpha() for character in name):
        raise Refusal(
            "name-without-letter", "{} cannot be a name: start it with a letter.", echo(name)
        )
    if _PUNCTUATION.search(name) or defused(name) != name:
        raise Refusal(
            "punctuation-in-name",
            "{} cannot be a name: commands and results need its punctuation. Use letters, "
            "digits, spaces, hyphens and apostrophes.",
            echo(name),
        )
    if fold(name) in _KEYWORDS or re.fullmatch("c ?[0-9]+", fold(name)):
        raise Refusal(
            "reserved-name",
            "{} already means something in commands. Choose another name.",
            echo(name),
        )
    if re.match("c ?[0-9]+ ", fold(name)):
        raise Refusal(
            "name-like-contest",
            "The start of {} would be read as a contest's number. Reword it.",
            echo(name),
        )
    return name


def title_of(text: str, longest: int = LONGEST_TITLE) -> str:
    """Return a name from a file as one that a command can hold, and the bot can say unquoted.
    A long one ends with its last whole word that fits."""
    kept = (each if _fits_title(each) else " " for each in plain(text[: 4 * longest]))
    name = " ".join("".join(kept).replace(" - ", " ").split())
    if len(name) > longest:
        name = name[: longest + 1].rpartition(" ")[0] or name[:longest]
    return name.strip("'-& ")


def is_title(name: str) -> bool:
    """Return whether `title_of` could have given this name."""
    return 0 < len(name) <= LONGEST_TITLE and all(map(_fits_title, name))


def _fits_title(character: str) -> bool:
    return character in " '-&" or unicodedata.category(character)[0] in "LMN"


def require_no_number(name: str) -> str:
    """Return a newly typed name, or refuse it if a word would be read as dice or a number. Do not
    check stored names with this, since they may be older than the rule."""
    if stray := stray_number(name):
        raise Refusal(
            "number-in-name",
            "{} would be read as dice or a number, so it cannot be part of the name {}.",
            echo(stray),
            echo(name),
        )
    return name


def require_commas(name: str) -> None:
    """Refuse a new name that is really two ratings with no comma, as in `Spear 40 Bow 30`."""
    if run_on := re.search(r" -?[0-9.]++(?= (?:[-/] )?[^\W\d])", name):
        raise Refusal("missing-comma", "Put a comma after {}.", echo(name[: run_on.end()]))


def require_no_verb(name: str, known: Collection[str]) -> None:
    """Refuse a new name that is really a known name and a verb, as in `HP set 5` or `Grit up
    10`."""
    head, _, word = name.rpartition(" ")
    if word.lower() not in _CHANGES or matches(name, known):
        return
    if meant := [each for each in known if loose(each) == loose(head)]:
        raise Refusal(
            "verb-in-name",
            "{} would be a new name. To change {}, leave out {} and give the number that it "
            "should now be.",
            echo(name),
            meant[0],
            echo(word),
        )


def new_skill_name(
    typed: str,
    taken: Iterable[str] = (),
    verbs: Collection[str] = (),
    options: tuple[CheckWord, ...] = (),
) -> str:
    """Return a new skill's name, or refuse one that is taken or that commands would misread. The
    game's own commands read `verbs` at the start of a skill, and `options` at its end."""
    name = new_name(typed)
    words = fold(name).split()
    if starts_with_dice(name):
        raise Refusal("name-is-dice", "{} would be read as dice. Choose another name.", echo(name))
    require_no_number(name)
    if name[-1].isdigit() or attempt_of(name, options).names != (name,):
        raise Refusal(
            "name-ends-in-number",
            "The end of {} would be read as a rating. End it with a word.",
            echo(name),
        )
    if misread := ({words[0]} & set(verbs)) | ({words[-1]} & {"all"}) | (set(words) & {"vs"}):
        raise Refusal(
            "option-in-name",
            "The {} in {} would be read as part of a command. Reword it.",
            echo(min(misread)),
            echo(name),
        )
    if fold(name) in map(fold, taken):
        raise Refusal(
            "duplicate-skill", f"The sheet cannot have {name} twice. Choose another name."
        )
    return name
