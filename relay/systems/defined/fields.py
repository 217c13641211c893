"""The fields with which forms ask for a defined game's rolls, and guide a new character."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from contextlib import suppress

from relay.game.cast import MOST_SKILLS
from relay.game.check_forms import CheckForm, Purpose, bonus_in, spaced
from relay.parsing.attempts import LARGEST_SHIFT
from relay.parsing.values import number_of
from relay.text.form import MORE, Form, Labels
from relay.text.wording import listing
from rules.defined import sheets
from rules.defined.definition import BONUS, GROUP, NEED, STAT, Definition, Roll
from rules.defined.sheets import Sheet
from rules.dice import DiceError
from rules.meters import LARGEST


def ask_for_roll(game: Definition, asked: CheckForm) -> str:
    """Ask for what a roll takes. Unless the command has chosen the roll, ask for that too, and put
    its name first."""
    form, roll = asked.form, game.rolls_by_name.get(asked.roll) or _which_roll(game, asked)
    subject = _ask_for_subject(game, roll, asked)
    foe, need = "", None
    if roll.at_foe and not asked.purpose.in_contest:
        foe = form.choice("At", asked.foes, required=roll.needs_foe)
    bonus = bonus_in(form) if BONUS in roll.names else 0
    if NEED in roll.names and not (foe or asked.purpose.in_contest):
        need = form.number(
            "Difficulty (need)", range(-LARGEST_SHIFT, LARGEST_SHIFT + 1), example="none"
        )
    amounts = ask_for_amounts(form, roll.takes)
    # Some files spell one option in two ways.
    distinct = {repr(option): word for word, option in reversed([*roll.options.items()])}
    words = [word for word in roll.options if word in distinct.values()]
    options = [word for word in words if form.tick(word.capitalize(), half=True)]
    with form.section(MORE):
        dice = form.name("Bonus dice", example="such as +d4") if roll.takes_bonus_dice else ""
    return spaced(
        "" if asked.roll or asked.purpose is Purpose.ANSWER else lead_of(game, roll),
        subject,
        f"{bonus:+}" if bonus else "",
        dice and (dice if dice[0] in "+-" else f"+{dice}"),
        "" if need is None else f"need {need}",
        *options,
        amounts,
        foe and f"at {foe}",
    )


def ask_for_amounts(form: Form, takes: Mapping[str, object]) -> str:
    """Ask for each amount that a roll takes, and return those that are given, with their words."""
    given = []
    for word, usual in takes.items():
        example = f"{usual}, or dice" if isinstance(usual, int) else str(usual)
        amount = form.name(label := word.capitalize(), example=example, half=True)
        # After a space, the rest would be read as part of the roll, as a bonus or an option.
        amount = re.sub(r"\s*([-+*/])\s*", r"\1", amount)
        form.require(len(amount.split()) <= 1, f"Give one number, roll or word under “{label}”.")
        given += [f"{word} {amount}"] if amount else []
    return " ".join(given)


def lead_of(game: Definition, roll: Roll) -> str:
    """Return the word that names a roll in a call, a secret roll or a contest, if it needs one."""
    return "" if roll is game.rolls[0] and roll.takes_stat else roll.name


def ask_for_ratings(game: Definition, form: Form) -> tuple[Sheet, list[str]]:
    """Ask for a new character's ratings and meters, and count them against what the game allows.
    Return the sheet so far, and each item as it would be typed."""
    ratings: dict[str, int] = {}
    group_of = {stat: group for group, stats in game.groups.items() for stat in stats}
    for name in game.shared_stats:
        rule = game.stats[name]
        with form.section(group_of.get(name, "")):
            within = range(rule.lowest, rule.highest + 1)
            start = 0 if 0 in within else rule.lowest
            ratings[name] = form.number(name, within, start=start, required=True) or 0
    if game.ratings.open:
        ratings |= _ask_for_own_stats(game, form)
    _count_against_start(game, form, ratings)
    items = [
        f"{name} = {rating}" for name, rating in ratings.items() if rating or name not in game.stats
    ]
    for meter in (each for each in game.meters if each.given):
        top = meter.maximum if isinstance(meter.maximum, int) and meter.maximum else LARGEST
        with form.section("Meters"):
            value = form.number(meter.name, range(1, top + 1), required=True)
        items += [f"{meter.name} = {value}"] if value else []
    return Sheet(ratings), items


def starting_rule(game: Definition) -> str:
    """Return a sentence on how ratings are first chosen, or nothing if they are free."""
    rule = game.ratings
    if rule.roll is not None:
        return f"Each stat is rolled on {rule.roll}."
    if rule.share:
        return f"Share out {listing(map(str, rule.share), most=MOST_SKILLS)}, each to one stat."
    return "" if rule.points is None else f"Share out {rule.points} points."


def derived_from(game: Definition, sheet: Sheet) -> Iterator[str]:
    """Yield each stat and meter that the rules give a sheet. One that is rolled has its range."""
    scores, values = sheets.scores(game, sheet), sheets.values(game, sheet)
    for name, rule in game.stats.items():
        if rule.start is not None:
            yield f"{name} {scores[name]}"
        elif rule.roll is not None:
            yield f"{name} {rule.roll}"
    for meter in (each for each in game.meters if not (each.shared or each.given)):
        with suppress(DiceError):
            low, high = (sheets.ends(meter, values, dice) for dice in (min, max))
            rolled = f"{meter.name} up to {high.maximum}"
            yield f"{meter.name} {low.value}/{low.maximum}" if low == high else rolled


def _which_roll(game: Definition, asked: CheckForm) -> Roll:
    rolls = [each for each in game.rolls if each.contest or not asked.purpose.in_contest]
    if not rolls[1:] or asked.purpose is Purpose.ANSWER:
        return rolls[0]
    titles = Labels({each.name: each.name.capitalize() for each in rolls})
    return game.rolls_by_name.get(asked.form.choice("Roll", titles, start=rolls[0].name), rolls[0])


def _ask_for_subject(game: Definition, roll: Roll, asked: CheckForm) -> str:
    """Ask for the stats or the group that a roll is made with, if it takes any."""
    if STAT not in roll.names:
        return asked.form.choice("Group", game.groups) if roll.takes_stat else ""
    others = [*(game.groups if GROUP in roll.names else ()), *asked.meters]
    names = Labels(asked.names | Labels.of(others))
    stats = [asked.rating("Stat", names)]
    stats += (
        asked.form.choice(f"Stat {n + 1}", names, required=False) for n in range(1, roll.stats)
    )
    return " + ".join(filter(None, stats))


def _ask_for_own_stats(game: Definition, form: Form) -> dict[str, int]:
    rule, own = game.rule_of(""), dict[str, int]()
    with form.section("Other stats" if game.stats else "Stats"):
        rows = form.pairs("Name", "Rating", within=range(rule.lowest, rule.highest + 1))
    for name, typed in rows:
        form.require(name not in own and name not in game.stats, f"{name} is named twice.")
        own[name] = number_of(typed) or 0
    return own


def _count_against_start(game: Definition, form: Form, ratings: Mapping[str, int]) -> None:
    """Say what is left of the game's share or points, and require that they are used exactly."""
    rule, used = game.ratings, sheets.shared(game, ratings)
    if rule.share:
        share, given = Counter(filter(None, rule.share)), Counter(filter(None, used))
        left, extra = (
            listing(map(str, c.elements()), most=MOST_SKILLS)
            for c in (share - given, given - share)
        )
        form.headline = f"Still to give: {left}" if left else "All given"
        form.notes += [f"There is no {extra} left to give."] if extra else []
    elif rule.points is not None:
        form.count_points(sum(used), rule.points)
    form.require(sheets.is_fair_start(game, ratings), starting_rule(game))
