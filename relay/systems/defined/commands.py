"""A defined game's commands: one for each roll, and the shared ones with its own examples."""

import re
from collections.abc import Sequence
from dataclasses import replace
from itertools import filterfalse

from relay.api import actors
from relay.api.command import Command, Who
from relay.api.draft import Draft
from relay.arguments.characters import NewName
from relay.arguments.meters import Adjustment, MeterOwner
from relay.arguments.skills import SKILLS, OwnAction, RatingList
from relay.commands.actions.checks import call, check
from relay.commands.actions.odds import show_odds
from relay.commands.characters.gm_characters import set_ratings, unset
from relay.commands.characters.making import NewSheet, make, new
from relay.commands.characters.npcs import npc
from relay.parsing.attempts import Attempt
from relay.parsing.values import rated, rated_items_of
from relay.systems.defined.afters import after_commands
from relay.systems.defined.answering import waiting_commands
from relay.systems.defined.attempts import with_amounts, word_for
from relay.systems.defined.fields import lead_of, starting_rule
from relay.systems.defined.questions import Question
from relay.systems.defined.sheets import can_be_random, example_subject
from relay.text.wording import listing
from rules.defined import sheets
from rules.defined.definition import BONUS, NEED, STAT, Definition, Roll

_ANY_STATS = ("Wits", "Grit", "Charm", "Speed", "Lore", "Luck", "Nerve", "Might")


class RollAction(OwnAction):
    """What is typed after the command for one roll."""

    def __init__(self, game: Definition, roll: Roll) -> None:
        wanted = "a stat" if STAT in roll.names else listing(game.groups, "or")
        super().__init__("STAT", if_missing=f"Name {wanted}.")
        self._roll, self.roll, self.lead = roll, roll.name, lead_of(game, roll)
        self._word = word_for(game, roll)

    def attempt(self, draft: Draft, text: str) -> Attempt:
        """Read the text as an attempt at this roll. If it takes no stat, a 0 stands in for one."""
        if not self._roll.takes_stat:
            text = with_amounts(self._roll, text, draft.game.system.checks.options)
        if self._roll.takes_stat:
            typed = super().attempt(draft, text)
        elif (typed := SKILLS.parse(draft, f"0 {text}")).names != ("0",):
            typed = SKILLS.parse(draft, text)
        elif draft.request.acting or actors.default(draft.request):
            # Someone with no character keeps the bare 0, and so rolls for nobody.
            typed = replace(typed, names=(self._roll.name,))
        return replace(typed, options=self._word | typed.options)


class OptionalStats(NewSheet):
    required = False


class OptionalRatings(RatingList):
    required = False

    def parse(self, draft: Draft, text: str) -> list[Adjustment]:
        return super().parse(draft, text) if text else []


def commands_of(game: Definition) -> list[Command]:
    """Return a command for each of a game's rolls, and the shared commands that it refines."""
    ratings = _example_ratings(game)
    stat = next(iter(ratings))
    # A later command replaces an earlier one, so a roll or an after called `begin` comes first.
    return [
        *waiting_commands(game, stat),
        *(_free_form_commands() if game.free_form else _sheet_commands(game, ratings)),
        *(_roll_commands(game, stat) if game.rolls else _dice_commands(stat)),
        *after_commands(game),
    ]


def _make_with_stats(draft: Draft, name: str, sheet: str) -> None:
    """Run `!new`. The rules judge the stats, and any meters, such as `HP 9/12`, are added after."""
    items = rated_items_of(sheet)

    def is_meter(item: str) -> bool:
        return "/" in item or draft.game.system.sheets.is_given((rated(item) or ("",))[0])

    meters, stats = ", ".join(filter(is_meter, items)), ", ".join(filterfalse(is_meter, items))
    make(draft, name, stats, _FIRST_RATINGS.parse(draft, meters))


def _make_with_ratings(draft: Draft, name: str, sheet: Sequence[Adjustment]) -> None:
    """Run `!new` for a free-form sheet, which takes its ratings as `!set` does."""
    make(draft, name, ratings=sheet)


_FIRST_RATINGS = OptionalRatings(first=True)
_SET_OWN = set_ratings.refined(
    summary="Sets ratings and meters on your sheet, on the record. A GM may change any sheet.",
    who=Who.ANYONE,
    types={"character": MeterOwner()},
)
_UNSET_OWN = unset.refined(
    summary="Removes ratings from your sheet. A GM may change any sheet.",
    who=Who.ANYONE,
    types={"character": MeterOwner()},
)


def _free_form_commands() -> list[Command]:
    return [
        new.refined(
            "NAME[: RATING N, METER N/N]",
            "!new Arcy: Cool -1, Hard 2, HP 9/12",
            "!new Arcy",
            summary="Makes your character, with any numbers and meters. You may make it again "
            "until it has acted.",
            types={"name": NewName(), "sheet": _FIRST_RATINGS},
            run=_make_with_ratings,
        ),
        npc.refined("NAME: RATING N, METER N/N", "!npc Ogre: Hard 3, HP 59/59"),
        _SET_OWN.refined(
            "[NAME:] RATING N, METER N/N", "!set Hard 3", "!set Vex: Cool -1, HP 9/12"
        ),
        _UNSET_OWN.refined("[NAME:] RATING", "!unset Cool"),
    ]


def _sheet_commands(game: Definition, ratings: dict[str, int]) -> list[Command]:
    """Return the commands that make and change sheets, with examples from these ratings."""
    typed = [f"{name} {'d' * game.rule_of(name).die}{score}" for name, score in ratings.items()]
    is_rolled = game.ratings.roll is not None
    tops = {meter.name: int(str(meter.maximum)) for meter in game.meters if meter.given}
    given = [f"{name} {(top + 1) // 2 or 10}" for name, top in tops.items()]
    examples = [] if is_rolled else [f"!new Vex: {', '.join([*typed, *given])}"]
    if is_rolled or can_be_random(game):
        examples.append("!new Vex: random")
    setting, unsetting = (_SET_OWN, _UNSET_OWN) if game.self_rated else (set_ratings, unset)
    return [
        new.refined(
            "NAME: random" if is_rolled else "NAME: STAT N, STAT N, METER N/N",
            *examples,
            summary=f"{new.summary} {starting_rule(game)}".strip(),
            types={"sheet": OptionalStats()},
            run=_make_with_stats,
        ),
        npc.refined("NAME: STAT N, STAT N", f"!npc Sentry: {typed[0]}"),
        setting.refined("NAME: STAT N, STAT N", f"!set Vex: {typed[0]}"),
        unsetting.refined("NAME: STAT", f"!unset Vex: {list(ratings)[-1]}"),
    ]


def _dice_commands(stat: str) -> list[Command]:
    """Return `!check` and `!call` for a game with no rolls, where they take dice."""
    dice = f"2d6+{stat.lower()}>=7"
    return [
        check.refined(
            "DICE",
            f"!check {dice}",
            summary="Rolls dice as your character. Alone, it rolls what the GM has called for.",
        ),
        call.refined(
            "NAME[, NAME]: DICE",
            f"!call all: {dice}",
            summary="Asks for a roll. The player makes it with a bare !roll.",
        ),
    ]


def _roll_commands(game: Definition, stat: str) -> list[Command]:
    """Return each roll's command, and `!odds` and `!call`, with `stat` in their examples."""
    first = game.rolls[0]
    subject = example_subject(game, 0, stat) or first.name
    difficulty = 2 if game.ratings.highest < 10 else 10
    need = f" need {difficulty}" if {NEED, STAT} <= first.names else ""
    others = ["STAT vs STAT"] * game.has_contests + ["SEQUENCE"] * bool(game.sequences)
    return [
        *(_roll_command(game, at, stat, need) for at in range(len(game.rolls))),
        show_odds.refined(
            ", or ".join([f"{_usage(first)} [ROLL]", *others, "DICE"]),
            f"!odds {subject}{need}{_foe(first)}",
            "!odds 2d6+1>=7",
            types={"skill": Question(game)},
        ),
        call.refined(
            f"NAME[, NAME]: {_usage(first)} [ROLL]", f"!call Vex: {subject}{need}{_foe(first)}"
        ),
    ]


def _roll_command(game: Definition, at: int, stat: str, need: str) -> Command:
    """Return the command for the roll at this index: `!check` for the first, and for any other a
    copy of that under the roll's own name."""
    roll = game.rolls[at]
    name = roll.name if at else check.name
    example = f"!{name} {example_subject(game, at, stat)}".strip()
    example += need if NEED in roll.names else ""
    examples = [example, *(f"{example} {word}" for word in list(roll.options)[:1])]
    # The file's own are used if it has any, since a stat may be wrong here, as in `!mark Edge`.
    own = re.findall(rf"\bas in (!{re.escape(name)} [^.,;]+)", roll.help)
    refined = check.refined(
        _subject(roll),
        *(own or (each + _foe(roll) for each in examples)),
        summary=f"{roll.help or f'Makes the {roll.name} roll.'} See !rules {roll.name}.",
        types={"skill": RollAction(game, roll)},
    ).modified_by(*_modifiers(roll))
    if roll.at_foe:
        foe = "at NAME" if roll.needs_foe else "[at NAME]"
        refined = replace(refined, usage=f"{refined.usage} {foe}".strip())
    return replace(refined, name=name, title=name.capitalize(), aliases=()) if at else refined


def _foe(roll: Roll) -> str:
    return " at Sentry" if roll.needs_foe else ""


def _usage(roll: Roll) -> str:
    return " ".join([_subject(roll), *(f"[{each}]" for each in _modifiers(roll))]).strip()


def _subject(roll: Roll) -> str:
    """Return the word in a roll's usage for what is named with it, or "" if nothing is."""
    stats = "STAT" + " [+ STAT]" * (roll.stats - 1)
    return (stats if STAT in roll.names else "GROUP") if roll.takes_stat else ""


def _modifiers(roll: Roll) -> list[str]:
    numbers = {BONUS: "bonus N or penalty N", NEED: "need N"}
    typed = (usage for name, usage in numbers.items() if name in roll.names)
    return [*typed, *(f"{word} N" for word in roll.takes), *roll.options]


def _example_ratings(game: Definition) -> dict[str, int]:
    """Return the ratings of a character that the game would accept."""
    if game.free_form:
        return {"Cool": -1}
    rule = game.ratings
    added = [name for name in _ANY_STATS if rule.open and name not in game.stats]
    # Stats that follow a start come last, since a new character seldom gives them.
    names = sorted([*game.stats, *added], key=lambda name: game.rule_of(name).start is not None)
    names = [*game.shared_stats, *added] if rule.share else names
    if rule.share and names:
        return dict(zip(names, rule.share, strict=False))
    if rule.points and game.shared_stats:
        # With `min` for dice, each point goes to the first stat that has room.
        return {name: n for name, n in sheets.shared_out(game, min).items() if n}
    usual: tuple[int, ...] = (60, 45) if 100 <= rule.highest < 999 else (2, 1)
    if rule.points:
        # Two stats, or as many more or fewer as the bounds on each call for.
        parts = max(2, -(-rule.points // max(rule.highest_added, 1)))
        parts = min(parts, max(rule.points // max(rule.lowest, 1), 1))
        usual = tuple((rule.points + at) // parts for at in reversed(range(parts)))
    if rule.die:
        usual = (8, 6)
    return {
        name: max((own := game.stats.get(name, rule)).lowest, min(score, own.highest))
        for name, score in zip(names or ["STAT"], usual, strict=False)
    }
