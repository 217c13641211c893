"""What is typed for a defined game's roll: reading it, resolving its names, and wording it.

The name of any roll but the first is one of an attempt's options. So whatever carries an attempt,
such as a call, a secret roll or a question of odds, can carry any roll.
"""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations

from relay.parsing.attempts import Attempt, CheckWord, attempt_of
from relay.parsing.names import matches, parted_by_and, pick, whole_matches
from relay.parsing.text import fold
from relay.parsing.values import has_dice, number_of
from relay.systems.defined.amounts import parted, read_amounts, with_words
from relay.systems.defined.boards import Hero
from relay.text.refusal import Refusal
from relay.text.wording import echo, listing
from rules.defined import sheets
from rules.defined.definition import BONUS, GROUP, NEED, STAT, Definition, Option, Roll
from rules.defined.rolls import Declaration
from rules.defined.sheets import Sheet
from rules.dice.formulas import formula
from rules.dice.tree import Expression

_MOST_TENS_DICE = 2
_FOE_ADVICE = 'Name a target last, as in "at Goblin".'
_SIGNED = re.compile(r"[+-][0-9]{1,9}\b")
_DIE = re.compile("1?[dD]([0-9]{1,3})")


def read(game: Definition, endings: tuple[CheckWord, ...], text: str) -> Attempt:
    """Return a check as it was typed."""
    first, _, rest = text.partition(" ")
    if (roll := game.rolls_by_name.get(fold(first))) and roll.takes and not roll.takes_stat:
        text = f"{first} {with_amounts(roll, rest, endings)}"
    typed = with_signed_rating(text, endings)
    if game.has_die_stats:  # Such a game writes a bare rating as a die too.
        typed = replace(typed, names=tuple(str(sides_of(name) or name) for name in typed.names))
    return typed


def with_amounts(roll: Roll, text: str, endings: tuple[CheckWord, ...]) -> str:
    """Return what follows a roll that takes no stat, with each amount after its word."""
    words = [each.word for each in endings]
    head, rest = parted(fold(text), roll.takes, words)
    # In `2d6 Goblin` or `Goblin 5`, the target would be read as part of the amount.
    is_mixed = any(map(str.isalpha, head)) and any(word[-1].isdigit() for word in head)
    if roll.needs_foe and is_mixed and "at" not in rest:
        raise _missing_foe(roll)
    return with_words(text, roll.takes, words)


def with_signed_rating(text: str, endings: tuple[CheckWord, ...]) -> Attempt:
    """Read a check that may start with a rating such as `-1`."""
    if not (signed := _SIGNED.match(text)):
        return attempt_of(text, endings)
    # A 0 stands in for the signed rating, which would be read as a bonus.
    typed = attempt_of(f"0{text[signed.end() :]}", endings)
    return replace(typed, names=(signed[0] + typed.names[0][1:], *typed.names[1:]))


def sides_of(typed: str) -> int | None:
    """Return the rating that a die such as `d8` stands for, or None if the text is not just one."""
    return int(die[1]) if (die := _DIE.fullmatch(typed)) else None


def resolve(game: Definition, hero: Hero | None, typed: Attempt) -> Attempt:
    """Return the attempt with its stats' full names, or refuse what its roll does not take."""
    typed = _with_leading_roll(game, hero, typed) if typed.names else typed
    roll, names = roll_of(game, typed), list(typed.names)
    if roll.stats > 1:
        known = sheets.scores(game, hero.sheet if hero else Sheet())
        names = parted_by_and((part for name in names for part in name.split("+")), known)
    if not 0 < len(names) <= roll.stats:
        if roll.stats > 1:
            raise Refusal("too-many-stats", f"This roll adds up {roll.stats} stats at most.")
        raise Refusal("one-stat", "A roll in this game uses one stat. Name just one.")
    _require_fit_endings(roll, typed)
    if typed.amounts:
        read_amounts(typed.amounts, roll.takes, _numbers(game, hero), roll.name)
    if roll.takes_stat:
        advice = f" {_FOE_ADVICE}" if roll.at_foe and not typed.foe else ""
        return replace(typed, names=tuple(_stat(game, hero, roll, name, advice) for name in names))
    if fold(names[0]) not in (roll.name, "0"):
        raise Refusal(
            "takes-no-stat",
            "The {} roll takes no stat, so leave out {}.",
            roll.name,
            echo(names[0]),
        )
    return replace(typed, names=(roll.name,))


def roll_of(game: Definition, attempt: Attempt) -> Roll:
    """Return the roll that an attempt names among its options, or else the game's first."""
    return next((roll for roll in game.rolls if roll.name in attempt.options), game.rolls[0])


def word_for(game: Definition, roll: Roll) -> dict[str, int | None]:
    """Return the options with which an attempt names this roll."""
    return {} if roll is game.rolls[0] else {roll.name: None}


def command_for(game: Definition, roll: Roll) -> str:
    return "check" if roll is game.rolls[0] else roll.name


def declared(roll: Roll, attempt: Attempt, numbers: Mapping[str, int]) -> Declaration:
    """Return a resolved attempt as the interpreter takes it. Names in its amounts get `numbers`."""
    ratings = (name if (n := number_of(name)) is None else n for name in attempt.names)
    return Declaration(
        roll,
        tuple(ratings) if roll.takes_stat else (),
        attempt.shift + attempt.modifier,
        _bonus_of(attempt),
        attempt.options.get(NEED),
        tuple(word for word in attempt.options if word in roll.options),
        read_amounts(attempt.amounts, roll.takes, numbers, roll.name),
    )


def named(game: Definition, hero: Hero | None, attempt: Attempt, numbers: Mapping[str, int]) -> str:
    """Return an attempt in words, such as `Prowl 2, bonus 1, push`, with those of the `numbers`
    that are no NPC's meter."""
    roll = roll_of(game, attempt)

    def rated(name: str) -> str:
        if number_of(name) is not None:
            return f"bare rating {name}"
        if name not in numbers or not roll.takes_stat:
            return name
        if hero and fold(name) in hero.meters:
            return name if hero.secret else f"{name} {numbers[name]}"
        is_die = name not in game.meter_rules and game.rule_of(name).die
        return f"{name} {'d' * is_die}{numbers[name]}"

    name = " + ".join(map(rated, attempt.names))
    if roll is not game.rolls[0] and roll.takes_stat:
        name = f"{roll.name} with {name}"
    bonus, need = attempt.shift + attempt.modifier, attempt.options.get(NEED)
    parts = [name, f"{'bonus' if bonus > 0 else 'penalty'} {abs(bonus)}"] if bonus else [name]
    parts += attempt.dice
    parts += [word for word in roll.options if word in attempt.options]
    return ", ".join(parts if need is None else [*parts, f"need {need}"])


def require_foe(roll: Roll, attempt: Attempt) -> None:
    if roll.needs_foe and not attempt.foe:
        raise _missing_foe(roll)


def require_no_tens_dice(roll: Roll, shift: int) -> None:
    """Refuse a bonus or a penalty of 1 or 2 on a d100. In many such games those mean more dice for
    the tens, and not more points."""
    if 0 < abs(shift) <= _MOST_TENS_DICE and roll.is_percentile and not roll.bonus_changes_dice:
        word, keep = ("bonus", "kl") if shift > 0 else ("penalty", "kh")
        advice = (
            f"This roll has none, but ({abs(shift) + 1}d10{keep}1-1)*10+d10 gives a d100 with the "
            "same odds."
        )
        if roll.dice_amounts:
            ways = listing((f"{each} {abs(shift)}" for each in roll.dice_amounts), "or")
            advice = f"This roll changes its dice with {ways}."
        raise Refusal(
            "tens-die",
            f"Do you mean a {word} die? {advice} To change the rating by {abs(shift)}, type "
            f"{shift:+} in place of {word} {abs(shift)}.",
        )


def _missing_foe(roll: Roll) -> Refusal:
    return Refusal("missing-foe", f"The {roll.name} roll is made at someone. {_FOE_ADVICE}")


def _require_fit_endings(roll: Roll, typed: Attempt) -> None:
    words = [word for word in typed.options if word != roll.name]
    has_bonus = typed.shift or typed.modifier or typed.dice
    for word in [*words, BONUS] if has_bonus else words:
        if word not in roll.options and word not in roll.names & {NEED, BONUS}:
            what = "bonus or penalty" if word == BONUS else word
            raise Refusal(
                "unknown-option", f"The {roll.name} roll takes no {what}. See !rules {roll.name}"
            )
    if typed.foe and not roll.at_foe:
        raise Refusal(
            "takes-no-foe", f"The {roll.name} roll is made at nobody, so leave out at and the name."
        )
    if typed.dice:
        _require_fit_bonus_dice(roll, typed)
    for one, other in combinations((word for word in words if word != NEED), 2):
        first, second = roll.options[one], roll.options[other]
        both = first.steps.keys() & second.steps.keys()
        if both and not _can_join(first, second):
            raise Refusal(
                "options-clash", f"Give {one} or {other}, not both: each changes the {min(both)}."
            )


def _stat(game: Definition, hero: Hero | None, roll: Roll, name: str, advice: str) -> str:
    """Return the full name of a stat, a group or a meter that was typed, or its bare rating.
    `advice` ends the refusal of a name that is none of those."""
    if STAT not in roll.names:
        return pick(name, game.groups, "This game has no group of stats")
    if (rating := number_of(name)) is not None:
        return str(rating)
    known = [*sheets.scores(game, hero.sheet if hero else Sheet())]
    known += game.groups if GROUP in roll.names else ()
    for meant in (whole_matches, matches):  # A meter's whole name beats a stat that is cut short.
        if meant(name, known):
            break
        known = meant(name, _meters(game, hero)) or known
    if not matches(name, known):
        if has_dice(name):
            words = listing(roll.takes, "or")
            amount = f" An amount goes after the word {words}." if words else ""
            raise Refusal(
                "own-dice",
                f"This roll has its own dice, so name just a stat, or give a number.{amount}",
            )
        if NEED in roll.names and re.fullmatch("[^+-]*[0-9]", name):
            raise Refusal(
                "unclear-need",
                "I cannot read {} as a stat. Give a difficulty as need N.{}",
                echo(name),
                advice,
            )
    missing = f"{hero.name} has no stat" if hero else "This game has no stat"
    return pick(name, known, missing, advice=advice)


def _bonus_of(attempt: Attempt) -> Expression | None:
    """Return the whole bonus as a formula, or None if it has no dice."""
    if not attempt.dice:
        return None
    return formula(f"{attempt.shift + attempt.modifier}{''.join(attempt.dice)}", ())


def _require_fit_bonus_dice(roll: Roll, attempt: Attempt) -> None:
    """Refuse a bonus like `+d4` if the roll takes none, or if it repeats the roll's own dice."""
    if not roll.takes_bonus_dice:
        more = ", so +1 is one more die" if roll.bonus_changes_dice else ", such as +10"
        raise Refusal("bonus-not-dice", f"The {roll.name} roll takes its bonus as a number{more}.")
    if own := {f"+{each}" for each in roll.steps.values()}.intersection(attempt.dice):
        raise Refusal("own-dice", f"This roll has its own dice, so leave out {min(own)}.")
    _bonus_of(attempt)  # A call for dice that cannot be rolled could never be answered.


def _can_join(one: Option, other: Option) -> bool:
    """Return whether two options that replace the same step may be typed together. One with a cost
    may not, since it would be paid for nothing."""
    return not (one.does.adds or other.does.adds) and (one == other or one.cancels(other))


def _with_leading_roll(game: Definition, hero: Hero | None, typed: Attempt) -> Attempt:
    """Move a roll's name from before the stat to the options, as in `resist Prowess`."""
    (first, _, rest), *others = typed.names[0].partition(" "), *typed.names[1:]
    roll = game.rolls_by_name.get(fold(first))
    if roll is None or (roll.takes_stat and not rest):
        return typed
    # A stat comes first, but one that is cut short gives way to a roll with amounts.
    meant = whole_matches if roll.takes else matches
    if meant(typed.names[0], sheets.scores(game, hero.sheet if hero else Sheet())):
        return typed
    options = typed.options | word_for(game, roll)
    return replace(typed, names=(rest or first, *others), options=options)


def _meters(game: Definition, hero: Hero | None) -> list[str]:
    """Return the names of the meters that may be typed, as the file spells those that it has."""
    spelt = {fold(rule.name): rule.name for rule in game.meters}
    own = (spelt.get(key, meter.name) for key, meter in hero.meters.items()) if hero else ()
    return list(dict.fromkeys([*own, *(rule.name for rule in game.meters if rule.shared)]))


def _numbers(game: Definition, hero: Hero | None) -> dict[str, int]:
    """Return a stand-in for each name that an amount may use, to check how it is written."""
    rated = sheets.scores(game, hero.sheet) if hero else {}
    return dict.fromkeys([*_meters(game, hero), *rated], 2)
