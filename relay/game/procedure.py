"""A procedure: something that waits on people across messages, such as a call or a contest.

Every procedure is stored as one `Procedure`, whose data says how far it has got. Its rules are
pure functions of two sorts:

- `ProcedureRules.awaits` says who is awaited and with what moves, as a `Pending`. Prompts,
  buttons, `!status`, reminders and a bare `!roll` all read that.
- A move takes a `Play` and returns a `Transition`: the new data, with the words and facts of the
  entry. `relay/referee/moves.py` stores it, records it and prompts whoever is next.

A `Reactive` procedure also begins and moves by itself, as its character's sheet changes.
`relay/procedures/aftermath.py` makes those moves, within the entry that caused them.

The other methods of `ProcedureRules` say how a procedure bears on its characters, and how it
follows a change to them. No shared code asks which procedure it has in hand.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Mapping, Set
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cache
from typing import Annotated, Any, Generic, TypeVar, Union

from pydantic import Discriminator, Tag

from adapters.messages import Name, Verdict
from relay.game.impacts import NO_IMPACT, Impact
from relay.game.models import AnyCharacter, Meter
from relay.game.record import Facts
from relay.game.state import Kind
from relay.parsing.attempts import Attempt
from relay.text.wording import Wording
from rules.core import DiceSource

Data = TypeVar("Data")


@dataclass(frozen=True)
class Procedure(Generic[Data]):
    """The stored value, so a change here needs a migration."""

    name: str  # The name of its rules.
    number: int  # Its own number if its rules have a `prefix`, and otherwise its character's id.
    roles: tuple[int, ...]  # The ids of its characters, in an order that its rules define.
    data: Data
    comment_in: int | None = None  # The seq of the entry whose comment the last move repeats.
    scene: int | None = None  # The number of the side scene in which it waits.

    @property
    def key(self) -> str:
        return key_of(self.name, self.number)


AnyProcedure = Procedure[Any]


def key_of(name: str, number: int) -> str:
    """Return the key under which the procedure with these rules and this number is stored."""
    return f"{name} {number}"


@dataclass(frozen=True)
class Setting(Generic[Data]):
    """A procedure, with all that its rules may know of the game."""

    procedure: Procedure[Data]
    cast: tuple[AnyCharacter, ...]  # The character in each role.
    house: Any
    minute: int
    clocks: Mapping[str, Meter]  # Those of the game's rules, by folded name.


@dataclass(frozen=True)
class Outlook(Setting[Data]):
    """A setting, with what it takes to tell people what is awaited."""

    comment: Wording  # The comment that the procedure began with, if any.
    several: bool  # Whether a move has to give the procedure's number.
    can_act: Callable[[AnyCharacter], bool]
    can_answer: Callable[[AnyCharacter], bool]  # Whether it could make a check that is called for.
    character: Callable[[int], AnyCharacter | None]  # Finds, by id, one that has no role.
    as_seen: Callable[[AnyCharacter], AnyCharacter]  # Leaves out what the readers may not know.


@dataclass(frozen=True)
class Play(Setting[Data]):
    """A setting in which someone is making a move."""

    author: Name
    dice: DiceSource
    entered: Set[str] = frozenset()  # What its moves have `entered` so far in this entry.


@dataclass(frozen=True)
class Transition(Generic[Data]):
    """What a move has done."""

    data: Data | None  # None if the procedure has ended.
    text: Wording = ""
    facts: Facts = field(default_factory=dict)
    acted: Mapping[int, Collection[str]] = field(default_factory=dict)  # By role, what it rolled.
    timed: bool = False  # Whether time is counted from this minute, which no undo may then move.
    impact: Impact = NO_IMPACT
    for_gms: Wording = ""  # What the text has left out, since it would show an NPC's numbers.
    then: "Callable[[Play[Data]], Transition[Data] | None] | None" = None  # Follows the impact.
    entered: str = ""  # A state that it may not enter again in this entry, so it cannot loop.


Move = Callable[[Play[Any]], Transition[Any]]


class Awaited(Enum):
    PLAYER = auto()  # The character's player, or the GMs for an NPC.
    GM = auto()
    ANYONE = auto()


@dataclass(frozen=True)
class Answer:
    """A command that answers a wait, for a button."""

    label: str
    command: str
    arguments: Mapping[str, str] = field(default_factory=dict)
    asks: bool = False  # Whether it opens the command's form, which starts at these arguments.
    # What a browser tells the one who chooses: a few words, or else the odds of this check.
    detail: str = ""
    attempt: Attempt | None = None


@dataclass(frozen=True)
class Pending:
    """What a procedure, or an unfinished sheet, leaves for someone to do."""

    # Reminders and buttons are stored under the key, so it changes when the wait starts afresh,
    # and differs from that of any other wait of the same character or procedure.
    key: str
    what: Wording
    todo: str  # What to type.
    whom: Awaited = Awaited.PLAYER
    role: int = 0  # The role of the character that is awaited.
    remind: bool = True
    answers: tuple[Answer, ...] = ()
    more: tuple[Answer, ...] = ()  # Less usual ways to deal with it, which only a browser offers.
    detail: str = ""  # What a browser says in place of `todo`, beside the buttons.
    # What a bare `!roll` makes: the move of the first answer, or else a check that ends the wait.
    roll: Move | Attempt | None = None
    # What a bare `!roll` makes if no `roll` is owed: a check that the player could also type.
    check: Attempt | None = None
    secret: bool = False  # Whether only the GMs may know of it.
    npc: str = ""  # The NPC that the GMs answer for, if `todo` does not name it.
    acting: str = ""  # The character as whom the answers are given, if they do not name it.


class Deed(Enum):
    """Something that a procedure may keep its character from doing."""

    ACT = auto()
    ANSWER = auto()  # Making a check that a GM has called for.
    IMPROVE = auto()  # Spending an advance, or adding to the sheet in some other way.
    REMAKE = auto()


@dataclass(frozen=True)
class Track:
    """Named steps, and the one that a character is at."""

    name: str
    steps: tuple[str, ...]
    at: str


@dataclass(frozen=True)
class SheetStatus:
    """What a procedure adds to its character's sheet. Of an NPC's, the table sees only `word`."""

    word: str = ""
    details: Mapping[str, str] = field(default_factory=dict)  # By heading.
    tracks: tuple[Track, ...] = ()
    facts: Facts = field(default_factory=dict)


class ProcedureRules(ABC, Generic[Data]):
    name: str  # Rules whose names start with the same word have the same type of data.
    data: Any  # The frozen type of its data.
    # With a prefix, each procedure is the whole table's, and has a label such as C1. Without one,
    # it is a single character's own, at most one at a time, and is as secret as their sheet.
    prefix = ""
    size = 1  # The number of roles.
    lapses = False  # Whether it ends when its character leaves play or is made again.

    @abstractmethod
    def awaits(self, outlook: Outlook[Data]) -> Pending | None:
        """Return who is awaited and with what moves, or None if nobody is."""

    def is_answered_by(self, data: Data, attempt: Attempt) -> bool:
        """Return whether this check by its character answers it, however the check came about."""
        return False

    def checked(self, play: Play[Data], result: Verdict) -> Transition[Data]:
        """Return the transition once a check has answered it, with this result. A check does so if
        it is the wait's `roll`, or if `is_answered_by` says so."""
        return Transition(None)

    def cancelled(self, play: Play[Data]) -> Transition[Data] | None:
        """Return the transition that a GM's `!cancel` makes, or None if that cannot end it."""
        return None

    def elapsed(self, setting: Setting[Data]) -> Transition[Data] | None:
        """Return the transition that game time makes by reaching `setting.minute`, if any. Only
        its data and text are used. The whole table reads the text, even of an NPC."""
        return None

    def is_possible(self, data: Data) -> bool:
        """Return whether play could have stored this data. An import refuses any other."""
        return True

    def permit(self, setting: Setting[Data], deed: Deed) -> None:
        """Refuse, with the reason, if a character's own procedure keeps it from the deed."""
        return

    def condition(self, setting: Setting[Data]) -> SheetStatus:
        """Return what a character's own procedure adds to its sheet."""
        return SheetStatus()

    def rests_on(self, data: Data) -> Set[str]:
        """Return the parts of its characters' sheets that the data depends on. A move to or from
        such data, and a change to one of those parts, can be undone only from the latest back."""
        return frozenset()

    def renamed(self, data: Data, role: int, old: str, new: str) -> Data | None:
        """Return the data once a role's skill is renamed, or None if that does not concern it."""
        return None

    def pruned(self, data: Data, skills: Collection[str]) -> Data | None:
        """Return the data without the skills that its character has lost, or None to end it."""
        return data

    def own(self, character: AnyCharacter, data: Data) -> Procedure[Data]:
        """Return a new procedure that is this character's own."""
        return Procedure(self.name, character.id, (character.id,), data)

    def label(self, procedure: Procedure[Data]) -> str:
        """Return what people call the procedure, or nothing if it is a character's own."""
        return f"{self.prefix}{procedure.number}" if self.prefix else ""


class Reactive(ProcedureRules[Data]):
    """A character's own procedure, which follows every change to that sheet and to the clocks."""

    word: str  # What people call it.
    unbegun: Data  # The data with which `begun` is played.
    work = 0  # What following one change takes from a message's budget.

    def is_running(self, data: Data) -> bool:
        """Return whether the stored data means anything under these rules."""
        return True

    @abstractmethod
    def is_due(self, character: AnyCharacter, clocks: Mapping[str, Meter]) -> bool | None:
        """Return whether the condition holds, or None if that cannot be told. The procedure begins
        as this turns from false to true."""

    @abstractmethod
    def begun(self, play: Play[Data]) -> Transition[Data] | None:
        """Return its first move, or None if it cannot begin again in this entry."""

    @abstractmethod
    def followed(self, play: Play[Data]) -> Transition[Data] | None:
        """Return the move that the sheet now calls for, if any."""


def family_of(name: str) -> str:
    """Return the word of a procedure's name that says what type its data has."""
    return name.partition(" ")[0]


@cache
def procedure_kind(types: tuple[tuple[str, Any], ...]) -> Kind[AnyProcedure]:
    """Return the kind that stores procedures of these families, each with its own type of data."""

    def tag_of(value: object) -> str:
        name = value.get("name") if isinstance(value, dict) else getattr(value, "name", None)
        return family_of(str(name))

    generic: Any = Procedure
    tagged = tuple(Annotated[generic[data], Tag(family)] for family, data in types)
    stored: Any = Annotated[Union[tagged], Discriminator(tag_of)]  # noqa: UP007
    return Kind("procedure", stored)
