"""From what was typed to something that can be rolled."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

from rules.dice.advantage import with_advantage
from rules.dice.errors import DiceError, Meaning, Mistake, Reading
from rules.dice.grammar import read, spelled
from rules.dice.limits import MAX_DICE, MAX_RESULTS
from rules.dice.names import NO_NAMES, Marked, Names, folded, lengthened, mark_roll
from rules.dice.readings import as_sum, require_one_notation, require_one_reading
from rules.dice.splitting import rolls_in, split
from rules.dice.tree import (
    Chain,
    Comparison,
    Count,
    Expression,
    Group,
    Term,
    Variable,
    notation,
    parts,
)
from rules.dice.validation import validate

_MOST_DOUBTS = 4  # The most ambiguities that one hint settles. Each may double the hint's length.
_SCALING = re.compile(r"[*/×÷]|x ?[0-9]")
_NEW_TARGET = re.compile(r"[^#;]*[<>=≥≤≠]")


@dataclass(frozen=True)
class DiceRequest:
    expression: Expression
    comparison: Comparison | None
    notation: str  # The expression and the comparison, in the standard spelling.
    certain_dice: int  # The dice that each repeat is sure to draw. Rolling may call for more.
    repeats: int = 1
    comment: str = ""
    names: tuple[Variable, ...] = ()  # The names that the roll uses as numbers.


def parse(text: str, names: Names = NO_NAMES) -> DiceRequest:
    """Parse one roll, in which each of `names` may stand for its number."""
    marked = mark_roll(text, names)
    try:
        request = _parse(marked)
    except DiceError as error:
        if error.readings:
            error.readings = _unambiguous(error.readings, names)
        raise
    return _require_no_stray_name(request, marked, names)


def _unambiguous(readings: list[Reading], names: Names) -> list[Reading]:
    """Return readings that can be rolled as they stand, so that one hint is enough. A reading that
    is itself ambiguous is replaced by its own readings, and one that cannot be rolled is left out.
    If none is left, raise the first one's error."""
    settled, faults, waiting = [], [], list(readings)
    while waiting:
        spelling, meanings = reading = waiting.pop(0)
        rolls = spelling.split(";")
        for at, roll in enumerate(rolls if len(meanings) < _MOST_DOUBTS else ()):
            try:
                _parse(mark_roll(roll, names))
            except DiceError as error:
                faults += [] if error.readings else [error]
                waiting[:0] = (
                    Reading(";".join([*rolls[:at], new, *rolls[at + 1 :]]), meanings + more)
                    for new, more in error.readings
                )
                break
        else:
            settled.append(reading)
    if not settled:
        raise faults[0] from None
    return settled


def parse_all(text: str, names: Names = NO_NAMES) -> tuple[DiceRequest, ...]:
    """Parse one roll, or several with `;` between them."""
    requests = tuple(parse(each, names) for each in _rolls_in(text, names))
    require_within_limits(requests)
    return requests


def _rolls_in(text: str, names: Names) -> list[str]:
    marked = mark_roll(text, names)
    return [marked.restored(each) for each in rolls_in(marked.text)]


@lru_cache(maxsize=1024)
def _parse(marked: Marked) -> DiceRequest:
    """Parse one marked roll. Its comment and any error have the names back as they were typed."""
    before = after = ""
    try:
        repeats, expression, comment, advantage = split(marked.text)
        # The repeats and the advantage were split off, and go back into each reading offered.
        before = f"{repeats}#" if repeats > 1 else ""
        after = {True: " adv", False: " dis", None: ""}[advantage]
        request = _parse_expression(expression, repeats, advantage, marked.names)
    except DiceError as error:
        offered, error.readings = error.readings, []
        for spelling, meanings in offered:
            one, mark, rest = marked.restored(spelling).partition(";")
            if not (before and "#" in one):  # Repeats cannot be repeated.
                error.readings.append(Reading(f"{before}{one}{after}{mark}{rest}", meanings))
        error.text = marked.restored(error.text)
        raise
    return replace(request, comment=marked.restored(comment)) if comment else request


def _require_no_stray_name(request: DiceRequest, marked: Marked, names: Names) -> DiceRequest:
    """Return the request, or refuse it if its comment is just one of the names. In `2d6 cool`, the
    plus may have been forgotten."""
    word = request.comment.rstrip(".,:;?!")
    before, found, _ = marked.text.rpartition(word or "#")
    if not (names and word and found) or re.search(r"#\s*$|\[$", before):
        return request
    meant = folded(word)
    # In `d20+2 dex`, a shortened name only labels the bonus.
    if not isinstance(request.expression, Chain):
        meant = lengthened(meant, map(folded, names)) or meant
    if meant in set(map(folded, names)) - {folded(each.name) for each in request.names}:
        repeats = f"{request.repeats}#" if request.repeats > 1 else ""
        added = f"{repeats}{request.expression}+{word}{request.comparison or ''}"
        commented = f"{marked.restored(before).rstrip()} # {word}"
        readings = {Meaning.ADD_NAME: added, Meaning.COMMENT: commented}
        raise DiceError(Mistake.NAME_OR_COMMENT, readings=readings)
    return request


def amended(text: str, addition: str, names: Names = NO_NAMES) -> str:
    """Return the text of some rolls with an addition to the first, ahead of its comment. A bonus
    always helps: it goes to the total, or to the target of a roll that must come under it."""
    first, *others = _rolls_in(text, names)
    try:
        old = parse(first, names)
    except DiceError:
        return f"{text} {addition}"  # The addition may complete the roll.
    longer = f"{old.repeats}#{_notation_before(addition, old)} {addition}"
    try:
        new, *added = parse_all(longer, names)
    except DiceError:
        return longer  # The caller will get the error when it rolls this text.
    expression = _with_more_dice(old.expression, new.expression)
    roll = notation(expression, new.comparison or old.comparison)
    roll = f"{new.repeats}#{roll}" if new.repeats > 1 else roll
    comment = "" if "#" in addition else old.comment
    if not others and not added:
        comment = f"{comment} {new.comment}".strip()
        return f"{roll} # {comment}" if comment else roll
    rolls = "; ".join([f"{roll} {comment}", *others, *_rolls_in(longer, names)[1:]])
    return f"{rolls} # {new.comment}" if new.comment else rolls


def _with_more_dice(old: Expression, new: Expression) -> Expression:
    """Return the new expression. If it starts with a pool that counts hits, what it adds to the old
    one becomes more dice: +2 and +2d10 both make `6d10t8` eight dice, and add no hits."""
    before, after = as_sum(old), as_sum(new)
    pool = after.first
    if not (isinstance(pool, Term) and any(isinstance(each, Count) for each in pool.modifiers)):
        return new
    more: list[tuple[str, Expression]] = []
    rest = list(after.steps[: len(before.steps)])
    for sign, part in after.steps[len(before.steps) :]:
        if isinstance(part, int | Variable):
            more.append((sign, part))
        elif isinstance(part, Term) and part.sides == pool.sides and not part.modifiers:
            more.append((sign, part.count))
        else:
            rest.append((sign, part))
    if not more:
        return new
    pool = replace(pool, count=Group(Chain(pool.count, tuple(more))))
    return Chain(pool, tuple(rest))


def _notation_before(addition: str, roll: DiceRequest) -> str:
    """Return the roll's notation up to the end of the side that takes the addition."""

    def whole(side: Expression) -> Expression:
        return Group(side) if isinstance(side, Chain) and _SCALING.match(addition) else side

    test = roll.comparison
    if test and test.is_under and not _NEW_TARGET.match(addition):
        return notation(roll.expression, replace(test, target=whole(test.target)))
    return str(whole(roll.expression))


def require_within_limits(requests: Sequence[DiceRequest]) -> None:
    results = dice = 0
    for request in requests:
        results += request.repeats
        dice += request.repeats * request.certain_dice
    if results > MAX_RESULTS:
        raise DiceError(Mistake.TOO_MANY_RESULTS)
    if dice > MAX_DICE:
        raise DiceError(Mistake.TOO_MANY_DICE)


# Tables roll the same few expressions all night, with a different comment each time.
@lru_cache(maxsize=1024)
def _parse_expression(
    typed: str, repeats: int, advantage: bool | None, names: tuple[Variable, ...]
) -> DiceRequest:
    """Parse and check an expression whose repeats, advantage and comment have been split off."""
    text = spelled(typed)
    require_one_notation(text)
    expression, comparison = read(text, names)
    # Validation comes first because it limits the tree's depth.
    certain_dice = validate(expression, comparison)
    require_one_reading(typed, text, expression, comparison)
    if advantage is not None:
        is_under = comparison is not None and comparison.is_under
        # Where a low roll passes, advantage keeps the lowest.
        expression = with_advantage(expression, highest=advantage != is_under)
        certain_dice = validate(expression, comparison)
    written = notation(expression, comparison)
    used = (
        tuple(each for each in parts(expression, comparison) if isinstance(each, Variable))
        if names
        else ()
    )
    request = DiceRequest(expression, comparison, written, certain_dice, repeats, names=used)
    require_within_limits([request])
    return request
