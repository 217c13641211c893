"""Words for dice rolls and their refusals."""

import re
from bisect import bisect_right
from collections.abc import Sequence

from adapters.messages import Comment, Dice, Phrase, Span
from relay.text.wording import joined, phrase, quote, verdict
from rules.dice import DiceError, DiceRequest, DiceResult, Die, Meaning, Mistake, Pool, limits
from rules.dice.tree import Variable

_ROOM = 250  # The characters that a result may take. Names aside, they are ASCII and so bytes too.
_SHORTEST_EXPRESSION = 30
_MOST_DICE_IN_A_STEP = 30
_LONGEST_QUOTE = 20
_LONGEST_READING = 80

# In each, {} is the text at fault, or else the readings, and a named field is advice that
# `explain` may leave out. No explanation names a command, since whoever followed a hint to `!roll`
# would make a secret roll in the open.
_EXPLANATIONS = {
    Mistake.EMPTY: "There is nothing to roll. Give dice, as in 2d6+1.",
    Mistake.UNKNOWN_TEXT: (
        "I cannot read {} as dice. Use numbers and dice, as in 4d6kh3+2.{comment}"
    ),
    Mistake.UNFINISHED: "A number is missing after {}. Add it{or_comment}.",
    Mistake.UNBALANCED: "The parentheses do not pair up. Close each one, as in (2d6+1)*2.",
    Mistake.DETACHED: ("Is {} part of the roll? Join it on, as in 2d6+3{or_another}{or_comment}."),
    Mistake.DICE_IN_COMMENT: (
        "Is {} part of the roll? Put it before the words, as in d20+5 climb"
        "{or_another}{or_comment}."
    ),
    Mistake.OTHER_KEEP: (
        "I cannot read {}. Keep the highest as in 2d20kh1, or the lowest as in 2d20kl1, "
        "or drop the lowest as in 4d6dl1{or_comment}."
    ),
    Mistake.OTHER_EXPLODE: (
        "I cannot read {}. Dice explode again and again, as in 3d6! or as in 3d6!>=5, "
        "and never just once.{comment}"
    ),
    Mistake.OTHER_REROLL: (
        "I cannot read {}. Reroll low faces once as in 4d6ro<=2, or until they are gone "
        "as in 4d6r<=2{or_comment}."
    ),
    Mistake.OTHER_COUNT: (
        "I cannot read {}. Count dice as in 6d10cs>=8, and take off failures "
        "as in 6d10cs>=8f1{or_comment}."
    ),
    Mistake.OTHER_TARGET: (
        "Is {} a target? Count the dice that reach it as in 6d10cs>=8, "
        "or compare their total as in (6d10)>=8{or_comment}."
    ),
    Mistake.OTHER_LIMIT: ("I cannot read {}: dice here have no minimum or maximum.{comment}"),
    Mistake.UNCLEAR_ADVANTAGE: (
        "Is that with advantage? Say so once, right after the dice, as in d20+5 adv, "
        "or as in d20+5 dis{or_comment}."
    ),
    Mistake.ADVANTAGE_WITHOUT_D20: (
        "Advantage and disadvantage need a single d20. With other dice, keep the best "
        "as in 3d6kh2, or the worst as in 3d6kl2{or_comment}."
    ),
    Mistake.NUMBER_IN_WORDS: (
        "I cannot read {}. Use digits and signs, as in d20+5, or as in 2d6*2"
        "{or_separate}{or_comment}."
    ),
    Mistake.LONE_NUMBER: "That has no dice. Write {}.",
    Mistake.STRICT_POOL_OR_SUM: "Write {}. Use >= or <= if the number itself passes.",
    Mistake.RANGE: "Write {}.",
    Mistake.POOL_OR_SUM: "Write {}.",
    Mistake.TWO_ROLLS_OR_DIVISION: "Write {}.",
    Mistake.TIMES_OR_EXPLODE: "Write {}.",
    Mistake.REPEATS_OR_TOTAL: "Write {}.",
    Mistake.NAME_OR_COMMENT: "Write {}.",
    Mistake.WHICH_FAILURES: "Write {}.",
    Mistake.DROPS_ALL: (
        "{} would drop every die. Add dice as in d20+d6, or drop some of several as in 4d6dl1."
    ),
    Mistake.NEVER_EXPLODES: (
        "No face of those dice would explode. Compare an exploding total as in (2d6!)>=8, "
        "and write not equal as in 2d6<>7."
    ),
    Mistake.FRACTION: (
        "Rolls take whole numbers, in digits alone. Use a division, as in 2d6*3/2, for a fraction."
    ),
    Mistake.BAD_SIDES: f"A die has 1 to {limits.MAX_SIDES:,} sides, as in 2d6.",
    Mistake.BAD_REPEATS: (
        f"Repeats are one number from 1 to {limits.MAX_RESULTS}, and come first, as in 3#2d6."
    ),
    Mistake.NEGATIVE_COUNT: ("A number of dice cannot be negative. Subtract dice as in 10-2d6."),
    Mistake.DOUBLED_MODIFIER: (
        "Dice can have only one way to explode and one to be counted, as in 6d10!>=9cs>=8."
    ),
    Mistake.ENDLESS: (
        "That would never finish: every face rerolls or explodes. "
        "Leave a face that stops, as in d6r<3."
    ),
    Mistake.DIVISION_BY_ZERO: (
        "That divides by zero. Divide by something that cannot be 0, as in 2d6/2."
    ),
    Mistake.TOO_LONG: (
        f"A roll can be {limits.MAX_LENGTH} characters long at most. "
        "Group like dice, as in 3d6, or split it up."
    ),
    Mistake.TOO_DEEP: (
        f"Parentheses and minus signs nest {limits.MAX_NESTING} deep at most. "
        "Use fewer, as in (2d6+1)*2."
    ),
    Mistake.TOO_LARGE: (
        f"Numbers and totals stop at {limits.MAX_NUMBER:,}. Use smaller ones, as in d100."
    ),
    Mistake.TOO_MANY_DICE: (
        f"That takes more than {limits.MAX_DICE:,} dice, counting repeats, rerolls and explosions. "
        "Use fewer, as in 100d6."
    ),
    Mistake.TOO_MUCH_WORK: (
        "Those dice can fall in too many ways for me to work out. Use fewer, as in 20d6."
    ),
    Mistake.TOO_MANY_RESULTS: (
        f"One message can make {limits.MAX_RESULTS} rolls at most. Send the rest in another."
    ),
}
_MEANINGS = {
    Meaning.DIE: "to roll a die",
    Meaning.NUMBER: "for the number itself",
    Meaning.RANGE: "for a number in that range",
    Meaning.SUBTRACT: "to subtract",
    Meaning.COUNT: "to count the dice that pass",
    Meaning.COMPARE: "to compare their total",
    Meaning.SEPARATE: "for separate rolls",
    Meaning.TOTAL: "for one total",
    Meaning.DIVIDE: "to divide",
    Meaning.MULTIPLY: "to multiply",
    Meaning.EXPLODE: "to explode on that face",
    Meaning.ADD_NAME: "to add that number",
    Meaning.COMMENT: "if it is only a comment",
    Meaning.LOWER_FAIL: "if lower faces fail too",
    Meaning.ONE_FAILS: "if only that face does",
}
_DROPPED, _REROLLED = "dropped ", "rerolled "
_NO_AMOUNT = {Meaning.SEPARATE, Meaning.COMPARE}
_COMMENT_ADVICE = {
    "comment": " Put # before a comment.",
    "or_comment": ", or put # before a comment",
}
_SEVERAL_ROLLS_ADVICE = {
    "or_another": ", or make it another roll, as in d20; d8",
    "or_separate": ", or make separate rolls, as in 2#d20",
}


def describe(
    request: DiceRequest, outcomes: Sequence[DiceResult], comment: Comment | None = None
) -> Dice:
    """Return a roll and its results as one span, with every die if there is room. To save room the
    dice are cut first and then the expression, but never a total."""
    expression = request.notation
    if request.repeats > 1:
        expression = f"{request.repeats}#{expression}"
    # A target that was typed as a number is in the expression already.
    comparison = request.comparison
    with_target = comparison is not None and not (
        isinstance(comparison.target, Variable) or str(comparison.target).lstrip("-").isdigit()
    )
    verdicts = [verdict(each.success) for each in outcomes if each.success is not None]

    def results(most_dice: int) -> list[str]:
        first, *rest = (_outcome(outcome, most_dice, with_target) for outcome in outcomes)
        shows_dice = outcomes[0].pools and most_dice
        return [f" {first}" if shows_dice else f" = {first}", *(f"; {r}" for r in rest)]

    def length(texts: list[str]) -> int:
        return sum(map(len, texts)) + sum(len(each.text) for each in verdicts)

    room = _ROOM - len(expression)
    if length(texts := results(limits.MAX_DICE)) > room:
        texts = results(bisect_right(range(1, _ROOM), room, key=lambda n: length(results(n))))
        expression = _clip(expression, max(_ROOM - length(texts), _SHORTEST_EXPRESSION))
    texts[0] = expression + texts[0]
    spans: list[Span] = []
    for index, text in enumerate(texts):
        spans += [text, *verdicts[index : index + 1]]
    return Dice(
        (*spans, comment) if comment else tuple(spans),
        tuple(outcome.total for outcome in outcomes),
        None if outcomes[1:] else outcomes[0].success,
    )


def describe_pools(pools: Sequence[Pool]) -> str:
    """Return the dice of one step of a roll, as in `[4, 2] [6]`."""
    return _pools(pools, _MOST_DICE_IN_A_STEP)


def left_out(text: str, faces: Sequence[int]) -> set[int]:
    """Return the places of the dice that a result's text calls dropped or rerolled.

    `faces` are in the order drawn, which is all that the record keeps of them. Unless the text
    lists exactly those, none is returned, since one die might be taken for another.
    """
    places, start = set[int](), 0
    for pool in re.findall(r"\[([^][]*\d[^][]*)\]", text):
        listed = [
            (int(face), die.startswith((_DROPPED, _REROLLED)))
            for die in pool.split(", ")
            for face in re.findall(r"-?\d{1,9}", die)
        ]
        run = range(start, start := start + len(listed))
        if sorted(faces[run.start : run.stop]) != sorted(face for face, _ in listed):
            return set()
        for face in (face for face, is_out in listed if is_out):
            places.add(next(at for at in run if faces[at] == face and at not in places))
    return places if start == len(faces) else set()


def explain(error: DiceError, *, comments: bool = True, amount: bool = False) -> Phrase:
    """Return what is wrong with some dice, and what to type instead.

    Without `comments`, as in a formula, there is no advice to add a comment. For dice that stand
    for an `amount`, there is none to make several rolls or to compare.
    """
    text = "".join(each for each in error.text if each.isprintable() and each not in '"|')
    advice = {name: words if comments else "" for name, words in _COMMENT_ADVICE.items()}
    advice |= {name: "" if amount else words for name, words in _SEVERAL_ROLLS_ADVICE.items()}
    explanation = _EXPLANATIONS[error.reason].format("{}", **advice)  # `phrase` fills the {}.
    if error.readings:
        usable = [each for each in error.readings if not (amount and _NO_AMOUNT & {*each.meanings})]
        offers = (
            phrase(
                "{} {}",
                _clip(spelling, _LONGEST_READING),
                " and ".join(_MEANINGS[each] for each in meanings),
            )
            for spelling, meanings in usable or error.readings
        )
        return phrase(explanation, joined(", or ", offers))
    quoted = quote(_clip(text, _LONGEST_QUOTE)) if text else "that"
    return phrase(explanation, *[quoted] * explanation.count("{}"))


def _outcome(outcome: DiceResult, most_dice: int, with_target: bool) -> str:
    """Return one result's text, up to where its verdict goes."""
    text = _side(outcome.pools, outcome.total, most_dice)
    if with_target and outcome.target is not None:
        text += f" against {_side(outcome.target_pools, outcome.target, most_dice)}"
    return text if outcome.success is None else f"{text}, "


def _side(pools: Sequence[Pool], total: int, most_dice: int) -> str:
    """Return one side of a comparison, or a whole roll without one, as in `[4, 2] = 6`."""
    if not pools or not most_dice:
        return str(total)
    return f"{_pools(pools, most_dice)} = {total}"


def _pools(pools: Sequence[Pool], most_dice: int) -> str:
    """Return the pools' first `most_dice` dice, and a count of the rest."""
    shown = []
    hidden = sum(map(len, pools)) - most_dice
    for pool in pools:
        shown.append(_pool(pool, most_dice))
        most_dice -= len(pool)
        if most_dice <= 0:
            break
    more = f" and {hidden} more" if hidden > 0 else ""
    return f"{' '.join(shown)}{more}"


def _pool(pool: Pool, most_dice: int) -> str:
    """Return one pool's dice. Dropped ones come last, or `[dropped 2, 1]` would seem to drop
    both."""
    dice = sorted(pool, key=lambda die: die.dropped)
    listed = ", ".join(_mark(die) + _die(die) for die in dice[:most_dice])
    return f"[{listed or 'no dice'}]"


def _mark(die: Die) -> str:
    if not die.kept:
        return _REROLLED if die.rerolled else _DROPPED
    if die.failed:
        return "hit and failed " if die.counted else "failed "
    if die.counted is None:
        return ""
    return "hit " if die.counted else "missed "


def _die(die: Die) -> str:
    """Return a die's face: `6!` if it exploded, or `6+3` if explosions added to the same die."""
    first, *added = die.faces
    if added:
        return str(first) + "".join(f"{face:+}" for face in added)
    return f"{first}!" if die.exploded else str(first)


def _clip(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 3] + "..."
