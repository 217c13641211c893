"""What a game system gives the shared commands, which never ask which system they are in.

Sheets and checks are required. Odds and procedures are optional. So are contests, advancement and a
rules file, whose shared commands exist only in a game that has them. Every hook is a pure function
of what it is given.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from enum import Enum
from functools import cached_property
from typing import Any, Generic

from adapters.messages import Phrase, Verdict
from relay.game import meters
from relay.game.calls import CALLS
from relay.game.check_forms import CheckForm, bonus_in, shift_text, spaced
from relay.game.impacts import LAST_ROLL, NO_IMPACT, WITHHELD, Impact
from relay.game.models import SHARED_KINDS, Character, Meter, RandomList, Sheet
from relay.game.procedure import (
    AnyProcedure,
    Pending,
    ProcedureRules,
    Reactive,
    Track,
    family_of,
    procedure_kind,
)
from relay.game.record import Facts
from relay.game.state import Kind
from relay.parsing.attempts import Attempt, CheckWord, attempt_of
from relay.parsing.text import fold
from relay.text.form import Form
from relay.text.refusal import Refusal
from rules.core import DiceSource, Illegal, Work
from rules.defined.definition import Definition
from rules.defined.rolls import Trace
from rules.meters import Effect, Moved, Operation

HIGHEST_RATING = 999
NO_RULES = "free"  # The system of a game that is opened without naming one.


class Feature(Enum):
    """What only some games have. A command for one exists only in those games."""

    CONTESTS = "contests"
    ADVANCEMENT = "advancement"
    RULES_FILE = "rules_file"


@dataclass(frozen=True)
class Situation:
    """All that the rules know of a game beyond the characters that they are given."""

    house: Any
    minute: int
    clocks: Mapping[str, Meter] = field(default_factory=dict)  # The rules' own, by folded name.
    foe: Character[Any] | None = None  # The one that a check is made at.


@dataclass(frozen=True)
class Rating:
    name: str
    score: int
    maximum: int | None = None
    group: str = "Skills"
    text: str = ""  # How the score is written, if not as a plain number.


@dataclass(frozen=True)
class SheetView:
    """A sheet for chat and for pages."""

    ratings: tuple[Rating, ...]
    scale: int  # The score that fills a rating's bar.
    details: Mapping[str, str] = field(default_factory=dict)  # By heading.
    condition: str = ""  # Empty when all is well.
    tracks: tuple[Track, ...] = ()


@dataclass(frozen=True)
class Revised(Generic[Sheet]):
    """A changed sheet, and words for the change."""

    sheet: Sheet
    text: str


class Sheets(ABC, Generic[Sheet]):
    kind: Kind[Character[Sheet]]  # Made by `character_kind`.
    ratings = range(HIGHEST_RATING + 1)  # The numbers that may be typed as a rating.
    meters_work = 0  # What one call of `meters` takes from a message's budget, apart from its dice.

    @abstractmethod
    def scores(self, sheet: Sheet) -> Mapping[str, int]:
        """Return each rating by its name."""

    @abstractmethod
    def with_ratings(self, ratings: Mapping[str, int]) -> Sheet:
        """Return an NPC's sheet with just these ratings, which were stored and so need no
        checking."""

    @abstractmethod
    def create(
        self,
        now: Situation,
        text: str,
        earlier: Character[Sheet] | None,
        dice: DiceSource,
        chance: DiceSource,
    ) -> Revised[Sheet]:
        """Make a sheet from the text after `!new NAME:`. `earlier` is the character being made
        again, and `chance` is for random choices that are no roll."""

    @abstractmethod
    def rate(self, sheet: Sheet, typed: str, rating: int, before: Sheet) -> Revised[Sheet]:
        """Set one rating, and give its full name as the text. `typed` may be short for a name only
        if that name is on the sheet `before`."""

    @abstractmethod
    def unset(self, character: Character[Sheet], typed: str) -> Revised[Sheet]:
        """Remove one thing from the sheet, and give its full name as the text."""

    @abstractmethod
    def view(self, now: Situation, character: Character[Sheet]) -> SheetView: ...

    def fill(self, form: Form, now: Situation) -> str:
        """Guide the making of a character in a form, and return the text for `create`."""
        return form.text("Sheet", required=True)

    def meters(self, sheet: Sheet, dice: DiceSource) -> Sequence[Meter]:
        """Return the meters that a new character or NPC with this sheet starts with."""
        return ()

    def moved(
        self,
        cast: Sequence[Character[Sheet]],
        clocks: Mapping[str, Meter],
        effects: Sequence[Effect],
        dice: DiceSource,
        work: Work,
    ) -> list[Moved]:
        """Return what these effects would move, with all that follows from them. By default they
        move just meters and clocks, and nothing follows."""
        held = [(None, clocks), *((each.id, each.meters) for each in cast)]
        levels = {(n, key): meters.level_of(m) for n, own in held for key, m in own.items()}
        moves = []
        for each in effects:
            key = fold(each.name)
            holder = each.character if (each.character, key) in levels else None
            if (before := levels.get((holder, key))) and each.operation is not Operation.FILL:
                by = each.amount - (before.value if each.operation is Operation.SET else 0)
                levels[holder, key], filled = before.moved(by)
                moves.append(Moved(holder, each.name, before, levels[holder, key], each, filled))
        return moves

    def wraps(self, meter: str) -> bool:
        """Return whether the meter or the clock starts again from its bottom at its top."""
        return False

    def shield_of(self, meter: str) -> str:
        """Return the name of the meter that takes this one's losses first, if there is one."""
        return ""

    def is_given(self, meter: str) -> bool:
        """Return whether the rules have this meter, and leave its numbers to its player."""
        return False

    def as_declared(self, meter: Meter) -> Meter:
        """Return a meter that someone has just made, with whatever the rules say of it."""
        return meter

    def raised(self, sheet: Sheet, name: str, rating: int) -> Sheet:
        """Return the sheet with a rating that `moved` has worked out."""
        return self.rate(sheet, name, rating, sheet).sheet

    def rating_in(self, sheet: Sheet, name: str, typed: str) -> int | None:
        """Return the rating that the text stands for, if this game writes it as no plain number."""
        return None

    def shown(self, name: str, rating: int) -> str:
        return str(rating)

    def names(self, sheet: Sheet) -> Collection[str]:
        """Return every name that a check can use, whether or not it has a rating."""
        return self.scores(sheet)

    def numbers(self, character: Character[Sheet]) -> dict[str, int]:
        """Return the number that each name stands for in the character's dice."""
        values = {meter.name: meter.value for meter in character.meters.values()}
        return {**self.scores(character.sheet), **values}

    def facts(self, now: Situation, character: Character[Sheet]) -> Facts:
        """Return the facts that `!sheet` gives, beside those of `condition_facts`."""
        return {"scores": self.scores(character.sheet)}

    def condition_facts(self, now: Situation, character: Character[Sheet]) -> Facts:
        """Return the facts of the character's state. Its procedures may add to them or replace
        them."""
        return {}

    def pending(self, now: Situation, character: Character[Sheet]) -> Pending | None:
        """Return what an unfinished sheet leaves for its player to do, if anything."""
        return None

    def next_step(self, now: Situation, character: Character[Sheet]) -> str:
        """Return what the character's player might type when nothing is pending."""
        scores = self.scores(character.sheet)
        return f"try !check {max(scores, key=scores.__getitem__, default='SKILL')}."


@dataclass(frozen=True)
class Checked:
    """The outcome of a check."""

    text: Phrase  # Follows the name of whoever acted.
    result: Verdict  # Its name, and whether it counts as a success.
    facts: Facts = field(default_factory=dict)
    impact: Impact = NO_IMPACT  # The shared code words this, so the text and facts leave it out.
    for_gms: Phrase = ()  # What the text has left out, since it would show an NPC's numbers.
    # If it can be amended: what that takes, the commands to offer, and what would stay paid.
    trace: Trace | None = None
    offered: tuple[str, ...] = ()
    costs: tuple[Effect, ...] = ()


class Checks(ABC, Generic[Sheet]):
    options: tuple[CheckWord, ...] = ()  # Its endings, beside every game's bonus and penalty.

    def read(self, text: str) -> Attempt:
        """Return a check as it was typed."""
        return attempt_of(text, self.options)

    def fill(self, asked: CheckForm) -> str:
        """Ask for a check in a form, and return it as it would be typed."""
        return spaced(asked.rating("Skill"), shift_text(bonus_in(asked.form)))

    @abstractmethod
    def resolve(self, character: Character[Sheet] | None, typed: Attempt) -> Attempt:
        """Return the attempt with full names, and only endings that this game has. With no
        character, the names are bare ratings."""

    def resolve_answer(self, character: Character[Sheet], typed: Attempt) -> Attempt:
        """Resolve an attempt that names just what the character has been called to check."""
        return self.resolve(character, typed)

    @abstractmethod
    def check(
        self, now: Situation, character: Character[Sheet] | None, attempt: Attempt, dice: DiceSource
    ) -> Checked: ...

    def as_called(self, attempt: Attempt) -> Attempt:
        """Return what a GM's call for this attempt asks of the player, or refuse the call."""
        if attempt.modifier:
            raise Refusal(
                "modifier-in-call",
                "The modifier is the player's to announce. Use bonus N or penalty N.",
            )
        return attempt

    def as_answered(self, asked: Attempt, typed: Attempt, restated: bool) -> Attempt | None:
        """Return a called check with what its player added, or None if that goes against the call.
        `restated` says that the player named the skill too."""
        if typed.shift not in (0, asked.shift) or typed.options.items() - asked.options.items():
            return None
        return replace(asked, modifier=typed.modifier)

    def require_able(self, now: Situation, character: Character[Sheet]) -> None:
        """Refuse, with the reason, unless the character's sheet lets it act. Commands call
        `lifecycle.require_able`, which asks its procedures too."""
        return


class Advancement(ABC, Generic[Sheet]):
    @abstractmethod
    def spend(
        self, now: Situation, character: Character[Sheet], text: str, dice: DiceSource
    ) -> Revised[Sheet]:
        """Return the sheet once it has what the text after `!advance` asks for."""

    def fill(self, form: Form, now: Situation, character: Character[Sheet]) -> str:
        """Ask in a form what an advance is for, and return the text for `spend`."""
        return form.text("Spend it on", required=True)


@dataclass(frozen=True)
class Action(Generic[Sheet]):
    """Who attempts what. Bare ratings need no character."""

    character: Character[Sheet] | None
    attempt: Attempt
    as_called: bool = False  # Whether the skill was left out, and taken from a call.


@dataclass(frozen=True)
class Forecast:
    text: str
    facts: Facts


@dataclass(frozen=True)
class Chart:
    """Lines for a character's web page."""

    title: str
    axis: str
    steps: tuple[str, ...]
    series: Mapping[str, tuple[float | None, ...]]  # By name, a value for each step.
    top: int
    unit: str = ""
    axis_note: str = ""  # How to read the axis, if its name does not say.


class Odds(ABC, Generic[Sheet]):
    """A game's exact chances. Each method adds its cost to `work`, for the asker's budget."""

    @abstractmethod
    def of_check(self, now: Situation, action: Action[Sheet], work: Work) -> Forecast: ...

    def of_contest(
        self, now: Situation, ours: Action[Sheet], theirs: Action[Sheet], work: Work
    ) -> Forecast | None:
        """Return the odds of our side, or None if the game cannot give them."""
        return None

    def inputs(self, now: Situation, character: Character[Sheet]) -> object:
        """Return all that the chances of the character's ratings depend on, for a cache's key."""
        return now, character.sheet

    def charts(self, now: Situation, character: Character[Sheet]) -> list[Chart]:
        return []


@dataclass(frozen=True)
class Switch:
    """A house rule: a field of the system's house, and the values that it takes."""

    name: str
    meaning: str
    numbers: range = range(0)
    words: Mapping[str, object] = field(default_factory=dict)
    any_word: bool = False
    also: tuple[str, ...] = ()  # Other spellings of its name.


@dataclass(frozen=True)
class HouseRules:
    default: Any  # A frozen dataclass, with a field for each switch.
    switches: tuple[Switch, ...]

    @cached_property
    def kind(self) -> Kind[Any]:
        default = self.default
        return Kind(
            "house",
            type(default),
            public=True,
            parts=lambda p: {p[0]},
            default=default,
        )


@dataclass(frozen=True)
class NoHouse:
    pass


@dataclass(frozen=True)
class Topic:
    """A topic of `!rules`: what the author says, how we read it, and what we added."""

    name: str
    rule: str = ""
    ruling: str = ""
    house: str = ""
    also: tuple[str, ...] = ()  # Other words that find it.
    listed: bool = True  # If not, only another topic points to it.


@dataclass(frozen=True)
class RulesFile:
    """What a system was made from."""

    lines: tuple[str, ...]
    outline: Mapping[str, object]  # Its parts, to tell what changed.
    definition: Definition


@dataclass(frozen=True, eq=False)
class System:
    name: str
    title: str
    credit: str
    sheets: Sheets[Any]
    checks: Checks[Any]
    contests: ProcedureRules[Any] | None = None  # A `Contests`, from `relay/procedures`.
    procedures: Sequence[ProcedureRules[Any]] = ()  # The game's own, beside calls and contests.
    # For each family, the rules of a procedure that only an earlier rules file of the game had.
    former: Sequence[ProcedureRules[Any]] = ()
    advancement: Advancement[Any] | None = None
    odds: Odds[Any] | None = None
    house: HouseRules = field(default_factory=lambda: HouseRules(NoHouse(), ()))
    topics: Sequence[Topic] = ()
    also: tuple[str, ...] = ()  # Other words that choose it, in lower case.
    clocks: Sequence[Meter] = ()  # The clocks that a new game starts with.
    players_clocks: Collection[str] = ()  # The folded names of those that players may move.
    lists: Sequence[RandomList] = ()  # The lists that a new game starts with.
    rules_file: RulesFile | None = None  # With one, a GM may give a game other rules.
    explain: Callable[[Illegal, Character[Any] | None], str] = lambda error, _: str(error)

    def has(self, feature: Feature | None) -> bool:
        """Return whether the system has a feature. None asks for nothing, so every system has
        it."""
        return feature is None or getattr(self, feature.value) is not None

    @cached_property
    def procedure_rules(self) -> dict[str, ProcedureRules[Any]]:
        """The rules of every procedure by name, in the order in which waits are listed."""
        every = (self.contests, *self.procedures, CALLS)
        return {rules.name: rules for rules in every if rules}

    def rules_of(self, procedure: AnyProcedure) -> ProcedureRules[Any]:
        return self.procedure_rules.get(procedure.name) or self._families[family_of(procedure.name)]

    @cached_property
    def reactive(self) -> list[Reactive[Any]]:
        return [rules for rules in self.procedures if isinstance(rules, Reactive)]

    @cached_property
    def _families(self) -> dict[str, ProcedureRules[Any]]:
        every = (*self.procedure_rules.values(), *self.former)
        return {family_of(rules.name): rules for rules in every}

    @cached_property
    def procedure_kind(self) -> Kind[AnyProcedure]:
        return procedure_kind(
            tuple((name, self._families[name].data) for name in sorted(self._families))
        )

    @cached_property
    def kinds(self) -> dict[str, Kind[Any]]:
        """Every kind of thing that a game of this system stores, by name."""
        kinds = [*SHARED_KINDS, self.sheets.kind, self.house.kind, self.procedure_kind]
        kinds += [LAST_ROLL, WITHHELD]
        return {kind.name: kind for kind in kinds}
