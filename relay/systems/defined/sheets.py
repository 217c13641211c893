"""Making, rating and showing a character in a defined game."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from relay.game.cast import MOST_SKILLS
from relay.game.models import Meter, character_kind
from relay.game.record import Facts
from relay.game.system import Rating, Revised, Sheets, SheetView, Situation
from relay.parsing.names import matches, new_skill_name, pick, require_commas, slips
from relay.parsing.text import fold, loose
from relay.parsing.values import number_of, rated, rated_items_of
from relay.systems.defined import fields
from relay.systems.defined.attempts import sides_of
from relay.systems.defined.boards import Clocks, Hero, board_of
from relay.systems.defined.fields import starting_rule
from relay.systems.defined.loading import endings_of
from relay.systems.defined.reading.sheets import RATINGS
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import echo, listing
from rules.core import DiceSource, Work
from rules.defined import sheets
from rules.defined.definition import GROUP, STAT, Definition, MeterRule, size_of
from rules.defined.evaluation import Values
from rules.defined.sheets import Sheet
from rules.dice.rolling import Roller
from rules.meters import Effect, Moved

_USUAL_SCALE = 5  # The rating that fills a bar, where the file gives no highest one.


class DefinedSheets(Sheets[Sheet]):
    kind = character_kind(Hero, lambda path: {("sheet", *path)})
    ratings = RATINGS

    def __init__(self, game: Definition) -> None:
        self._game = game
        ends = (end for rule in game.meters for end in (rule.minimum, rule.start, rule.maximum))
        starts = size_of(*(rule.start for rule in game.stats.values() if rule.start is not None))
        self.meters_work = len(game.stats) + starts + sum(len(str(end)) for end in ends)
        self._spelt = {fold(rule.name): rule.name for rule in game.meters}

    def scores(self, sheet: Sheet) -> dict[str, int]:
        return sheets.scores(self._game, sheet)

    def with_ratings(self, ratings: Mapping[str, int]) -> Sheet:
        return Sheet(dict(ratings))

    def names(self, sheet: Sheet) -> Collection[str]:
        """Return all that a check may name: ratings, groups, and the rolls that take no stat."""
        plain_rolls = (roll.name for roll in self._game.rolls if not roll.takes_stat)
        return [*self.scores(sheet), *self._game.groups, *plain_rolls]

    def create(
        self, now: Situation, text: str, earlier: Hero | None, dice: DiceSource, chance: DiceSource
    ) -> Revised[Sheet]:
        game, rule = self._game, self._game.ratings
        if game.free_form:  # Its `!new` gives the ratings afterwards, as `!set` does.
            return Revised(Sheet(), "")
        at_random = fold(text) in ("random", "roll")
        if rule.roll is not None:
            if text and not at_random:
                raise Misuse(
                    "ratings-are-rolled", f"Ratings are rolled in this game, {rule.roll} for each."
                )
            typed = Sheet()
        elif at_random and can_be_random(game):
            typed = Sheet(sheets.shared_out(game, chance) if rule.share or rule.points else {})
        else:
            typed = self._as_typed(text)
        sheet = sheets.rolled_up(game, typed, dice)
        rolls = {n: game.stats[n].roll for n in sheet.ratings if n not in typed.ratings}

        def told(name: str, score: int) -> str:
            own = game.rule_of(name)
            signed = score and own.lowest < 0 and not own.die
            rolled = f" (rolled {rolls[name]})" if rolls.get(name, rule.roll) != rule.roll else ""
            return f"{name} {f'{score:+}' if signed else self.shown(name, score)}{rolled}"

        given = (told(*each) for each in self.scores(sheet).items() if each[0] in sheet.ratings)
        each = "each" if set(rolls.values()) == {rule.roll} else "the rest"
        rolled = f" (rolled {rule.roll} for {each})" if rule.roll in rolls.values() else ""
        return Revised(sheet, (", ".join(given) or "no ratings") + rolled)

    def fill(self, form: Form, now: Situation) -> str:
        game = self._game
        if game.ratings.roll is not None:
            form.notes.append(starting_rule(game))
            return "random"
        if can_be_random(game) and form.tick("Choose the ratings for me, at random"):
            return "random"
        sheet, items = fields.ask_for_ratings(game, form)
        if derived := listing(fields.derived_from(game, sheet), most=MOST_SKILLS):
            form.notes.append(f"It starts with {derived}.")
        return ", ".join(items)

    def rate(self, sheet: Sheet, typed: str, rating: int, before: Sheet) -> Revised[Sheet]:
        name = self._stat(typed, sheet)
        rule = self._game.rule_of(name)
        if not rule.lowest <= rating <= rule.highest:
            own = name not in self._game.stats and rating > 0
            meter = f" If it is a meter, give it as {name} {rating}/{rating}." if own else ""
            low, high = (self.shown(name, end) for end in (rule.lowest, rule.highest))
            raise Refusal(
                "rating-out-of-range", f"{name} must be from {low} to {high} in this game.{meter}"
            )
        rated = sheets.with_rating(sheet, name, rating)
        grows = len(rated.ratings) > max(len(sheet.ratings), MOST_SKILLS)
        if grows and not (name in self._game.stats and rule.start is not None):
            raise Refusal(
                "sheet-full", f"A sheet holds {MOST_SKILLS} ratings. Remove one with !unset."
            )
        return Revised(rated, name)

    def raised(self, sheet: Sheet, name: str, rating: int) -> Sheet:
        return sheets.with_rating(sheet, name, rating)

    def rating_in(self, sheet: Sheet, name: str, typed: str) -> int | None:
        """Return the sides of a die that is typed for a stat which is one."""
        sides = sides_of(typed) if self._game.has_die_stats else None
        return sides if sides and self._game.rule_of(self._stat(name, sheet)).die else None

    def shown(self, name: str, rating: int) -> str:
        return _die(self._game, name, rating) or str(rating)

    def moved(
        self,
        cast: Sequence[Hero],
        clocks: Clocks,
        effects: Sequence[Effect],
        dice: DiceSource,
        work: Work,
    ) -> list[Moved]:
        board = board_of(self._game, clocks, *cast, work=work)
        spelt = (
            replace(each, name=self._spelt.get(fold(each.name), each.name)) for each in effects
        )
        return board.apply(spelt, Roller(dice))

    def wraps(self, meter: str) -> bool:
        rule = self._rule_of(meter)
        return bool(rule and rule.wraps)

    def shield_of(self, meter: str) -> str:
        return self._game.shields.get(self._spelt.get(fold(meter), ""), "")

    def as_declared(self, meter: Meter) -> Meter:
        if (rule := self._rule_of(meter.name)) is None:
            return meter
        top = rule.maximum if rule.given and isinstance(rule.maximum, int) else 0
        return Meter(rule.name, meter.value, top or meter.maximum, 0, rule.full, rule.empty)

    def is_given(self, meter: str) -> bool:
        rule = self._rule_of(meter)
        return bool(rule and rule.given)

    def condition_facts(self, now: Situation, character: Hero) -> Facts:
        return {"stages": {}}

    def unset(self, character: Hero, typed: str) -> Revised[Sheet]:
        ratings = character.sheet.ratings
        name = pick(typed, ratings, f"{character.name} has no rating")
        return Revised(Sheet({each: n for each, n in ratings.items() if each != name}), name)

    def view(self, now: Situation, character: Hero) -> SheetView:
        game, given = self._game, set(map(fold, character.sheet.ratings))
        group_of = {stat: group for group, stats in game.groups.items() for stat in stats}
        ungrouped = "Others" if group_of else "Stats" if game.rolls else "Ratings"
        ratings = tuple(
            Rating(name, score, None, group_of.get(name, ungrouped), _die(game, name, score))
            for name, score in self.scores(character.sheet).items()
            if not character.secret or fold(name) in given  # The table has not seen the rest be 0.
        )
        # Stats that stand alone may be written between the groups, and go after them.
        ratings = tuple(sorted(ratings, key=lambda each: each.name not in group_of))
        stated = game.ratings.highest if game.ratings.highest < RATINGS[-1] else _USUAL_SCALE
        return SheetView(ratings, scale=max(min(stated, 100), 1))

    def meters(self, sheet: Sheet, dice: DiceSource) -> Sequence[Meter]:
        values = sheets.values(self._game, sheet)
        own = (rule for rule in self._game.meters if not (rule.shared or rule.given))
        return [meter_of(rule, values, dice) for rule in own]

    def next_step(self, now: Situation, character: Hero) -> str:
        scores = self.scores(character.sheet)
        if self._game.rolls:
            chosen = [name for name in scores if self._game.rule_of(name).start is None]
            best = max(chosen or scores, key=scores.__getitem__, default="1")
            foe = " at NAME" if self._game.rolls[0].needs_foe else ""
            check = f"try !check {example_subject(self._game, 0, best)}".rstrip() + f"{foe}."
            owed = [r.name for r in self._game.meters if r.given]
            owed = [name for name in owed if fold(name) not in character.meters]
            how = f"type !meter {owed[0]} and a number." if owed else ""
            return f"{check} To give it {listing(owed)}, {how}" if owed else check
        if scores:
            return f"a rating can go in any dice, as in !roll 2d6+{next(iter(scores)).lower()}."
        return "give it numbers and meters, as in !set Cool 2, HP 9/12."

    def _rule_of(self, meter: str) -> MeterRule | None:
        return self._game.meter_rules.get(self._spelt.get(fold(meter), ""))

    def _as_typed(self, text: str) -> Sheet:
        """Return the sheet that a player typed, if the game lets a character start with it."""
        game, sheet = self._game, Sheet()
        if re.fullmatch(r"(?i)[-+0-9, d]+" if game.has_die_stats else r"[-+0-9, ]+", text):
            numbers = text.replace(",", " ").split()
            if len(numbers) != len(game.shared_stats):
                raise Misuse("missing-stat-names", "Give each number with the name of its stat.")
            items: list[tuple[str, str] | None] = list(zip(game.shared_stats, numbers, strict=True))
        else:
            items = list(map(rated, rated_items_of(text)))
        for item in items:
            rating = item and (self.rating_in(sheet, *item) or number_of(item[1]))
            if item is None or rating is None:
                raise Misuse(
                    "missing-number", "Give each stat a whole number, with commas between."
                )
            revised = self.rate(sheet, item[0], rating, sheet)
            if len(revised.sheet.ratings) == len(sheet.ratings):
                raise Refusal("named-twice", f"{revised.text} is named twice. Give it one rating.")
            if (game.ratings.share or game.ratings.points) and game.rule_of(revised.text).roll:
                raise Misuse("ratings-are-rolled", f"{revised.text} is rolled, so leave it out.")
            sheet = revised.sheet
        if not sheets.is_fair_start(game, sheet.ratings):
            total = sum(sheets.shared(game, sheet.ratings))
            spent = "" if game.ratings.share else f" Those add up to {total}."
            raise Misuse("unfair-start", starting_rule(game) + spent)
        scores = self.scores(sheet)
        left_out = [name for name in game.shared_stats if scores[name] < game.stats[name].lowest]
        if left_out and game.ratings.points:  # Leaving a stat out must not free its points.
            lowest = game.stats[left_out[0]].lowest
            raise Refusal(
                "too-few-points", f"{left_out[0]} needs at least {lowest} of those points."
            )
        return sheet

    def _stat(self, typed: str, sheet: Sheet) -> str:
        """Return the full name of the stat that was typed. Only the game's own stats may be cut
        short, since any other name could be a new one."""
        game = self._game
        if same := [name for name in self.scores(sheet) if loose(name) == loose(typed)]:
            return same[0]
        require_commas(typed)
        if fold(typed) in (fold(meter.name) for meter in game.meters):
            raise Refusal(
                "meter-not-rating",
                "{} is a meter. Give its value and its maximum, as in 9/12.",
                echo(typed),
            )
        slip = any(len(stat) > 4 and slips(loose(typed), loose(stat)) == 1 for stat in game.stats)
        if slip or matches(typed, game.stats) or not game.ratings.open:
            return pick(typed, game.stats, "This game has no stat")
        # A roll's name is free, since its command still makes the roll.
        taken = [*self.scores(sheet), *game.groups]
        return new_skill_name(typed, taken, options=endings_of(game.rolls))


def meter_of(rule: MeterRule, sheet: Values, dice: DiceSource) -> Meter:
    """Return a meter as it starts on a sheet with these values. With `min` or `max` as `dice`,
    every die shows its lowest or its highest face."""
    start, low, high = sheets.ends(rule, sheet, dice)
    return Meter(rule.name, start, high, low, rule.full, rule.empty)


def can_be_random(game: Definition) -> bool:
    """Return whether the game has a share or points to place at random, or else stats to roll."""
    rule = game.ratings
    if rule.share or rule.points:
        return len(game.shared_stats) >= max(len(rule.share), 1)
    return any(each.roll is not None for each in game.stats.values())


def _die(game: Definition, name: str, score: int) -> str:
    return f"d{score}" if score > 0 and game.rule_of(name).die else ""


def example_subject(game: Definition, roll: int, stat: str) -> str:
    """Return what to type after the roll at this index: the stat, a group or nothing."""
    names = game.rolls[roll].names
    return stat if STAT in names else next(iter(game.groups)) if GROUP in names else ""
