"""What a game system gives the shared commands, which never ask which system they are in."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import TYPE_CHECKING, Any, Generic

from relay.parser import Attempt, Refusal
from relay.table.record import Facts
from relay.table.things import Kind
from relay.table.values import Character, Contest, Sheet, State
from rules.contest import Side
from rules.core import Dice, Illegal

if TYPE_CHECKING:
    from relay.table.command import Command
    from relay.table.game import Game
    from relay.table.turn import Turn


@dataclass(frozen=True)
class Rating:
    name: str
    score: int
    maximum: int | None = None
    group: str = "Skills"


@dataclass(frozen=True)
class SheetView:
    """A sheet for chat and for pages. An NPC's public view has only what has been shown."""

    ratings: tuple[Rating, ...]
    scale: int  # The score that fills a rating's bar.
    details: Mapping[str, str] = field(default_factory=dict)  # By heading.
    condition: str = ""  # Empty when all is well.
    ladder: tuple[str, ...] = ()  # The rungs of a recovery under way…
    rung: str | None = None  # …and the one reached.


class Awaited(Enum):
    PLAYER = auto()  # For an NPC, the GMs.
    GM = auto()
    ANYONE = auto()


@dataclass(frozen=True)
class Owed:
    """Something that a character's state leaves pending."""

    key: str  # Changes when the wait starts afresh.
    what: str
    todo: str  # What to type.
    on: Awaited = Awaited.PLAYER
    remind: bool = True


@dataclass(frozen=True)
class Revised(Generic[Sheet]):
    sheet: Sheet
    text: str


class Sheets(ABC, Generic[Sheet]):
    kind: Kind[Character[Sheet]]
    blank: Sheet  # An NPC's, before its ratings.

    @abstractmethod
    def scores(self, sheet: Sheet) -> Mapping[str, int]: ...

    @abstractmethod
    def create(self, turn: Turn, text: str, draft: Character[Sheet] | None) -> Revised[Sheet]:
        """From what follows `!new NAME:`. `draft` is the character being made again."""

    @abstractmethod
    def rate(self, sheet: Sheet, typed: str, rating: int, before: Sheet) -> Revised[Sheet]:
        """Set one rating; the text is its full name. Only a name from `before` may be cut short."""

    @abstractmethod
    def unset(self, character: Character[Sheet], typed: str) -> Revised[Sheet]:
        """The text is the full name of what was removed."""

    @abstractmethod
    def advance(self, turn: Turn, character: Character[Sheet], text: str) -> Revised[Sheet]: ...

    def rename_part(self, turn: Turn, character: Character[Sheet], old: str, new: str) -> str:
        """Rename something on a sheet, and return the words for it."""
        raise Refusal("Only a character's own name can change in this game: !rename OLD: NEW")

    @abstractmethod
    def view(self, game: Game, character: Character[Sheet]) -> SheetView: ...

    @abstractmethod
    def facts(self, game: Game, character: Character[Sheet]) -> Facts: ...

    @abstractmethod
    def owed(self, game: Game, character: Character[Sheet]) -> Owed | None: ...

    @abstractmethod
    def next_step(self, game: Game, character: Character[Sheet]) -> str:
        """What its player might type, when nothing is owed."""


@dataclass(frozen=True)
class Checked:
    text: str  # Follows the name of whoever acted.
    success: bool
    facts: Facts = field(default_factory=dict)


@dataclass(frozen=True)
class Chart:
    """Lines for a character's web page."""

    title: str
    axis: str
    steps: tuple[str, ...]
    series: Mapping[str, tuple[float | None, ...]]  # By name, a value for each step.
    top: int
    unit: str = ""


class Checks(ABC, Generic[Sheet]):
    @abstractmethod
    def resolve(self, game: Game, character: Character[Sheet] | None, typed: Attempt) -> Attempt:
        """With full names, and only endings that this game has. No character: bare ratings."""

    @abstractmethod
    def require_able(self, game: Game, character: Character[Sheet]) -> None:
        """Refuse, with the reason, unless the character can act."""

    @abstractmethod
    def check(
        self, game: Game, character: Character[Sheet] | None, attempt: Attempt, dice: Dice
    ) -> Checked: ...

    @abstractmethod
    def odds(self, turn: Turn) -> None:
        """Answer `!odds`."""

    def charts(self, game: Game, character: Character[Sheet]) -> list[Chart]:
        return []


Pair = tuple[Character[Sheet], Character[Sheet]]


@dataclass(frozen=True)
class Played(Generic[State]):
    state: State
    text: str  # Every die rolled; empty if none was.
    rolled: tuple[tuple[str, ...], tuple[str, ...]] = ((), ())  # The skills of each side.


class Contests(ABC, Generic[Sheet, State]):
    """A state has `awaited` and `winner`, each a `Side` or None."""

    kind: Kind[Contest[State]]

    @abstractmethod
    def challenge(self, game: Game, character: Character[Sheet], text: str) -> Played[State]:
        """The text names what the challenger leads with."""

    @abstractmethod
    def answer(self, state: State, pair: Pair[Sheet], text: str, dice: Dice) -> Played[State]: ...

    @abstractmethod
    def auto(self, state: State, pair: Pair[Sheet], dice: Dice) -> Played[State]: ...

    @abstractmethod
    def concede(self, state: State, pair: Pair[Sheet]) -> Played[State]: ...

    @abstractmethod
    def standing(self, state: State, pair: Pair[Sheet]) -> str:
        """The score or the outcome, as a sentence; empty before there is either."""

    @abstractmethod
    def choices(self, state: State, side: Side, character: Character[Sheet]) -> tuple[str, str]:
        """The verb that the awaited side types, and what may follow it. The table hears both."""

    def facts(self, state: State) -> Facts:
        return {}


@dataclass(frozen=True)
class Switch:
    """A house rule: a field of the system's house, and the values that it takes."""

    name: str
    meaning: str
    numbers: range = range(0)
    words: Mapping[str, object] = field(default_factory=dict)
    any_word: bool = False


@dataclass(frozen=True)
class HouseRules:
    kind: Kind[Any]
    default: Any
    switches: tuple[Switch, ...]


@dataclass(frozen=True)
class Topic:
    """For `!rules`: what the author says, how we read it, and what we added."""

    name: str
    rule: str = ""
    ruling: str = ""
    house: str = ""
    also: tuple[str, ...] = ()  # Other words that find it.


@dataclass(frozen=True)
class System:
    name: str
    title: str
    credit: str
    house: HouseRules
    sheets: Sheets[Any]
    checks: Checks[Any]
    contests: Contests[Any, Any]
    commands: Sequence[Command]  # Its own, and shared ones with its usage and examples.
    topics: Sequence[Topic]
    explain: Callable[[Illegal, Character[Any] | None], str]
