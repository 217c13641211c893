"""The things that every game has. They are stored, so a change here needs a migration."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Generic, TypeVar

from relay.parser import Attempt
from relay.table.things import Kind

Sheet = TypeVar("Sheet")
State = TypeVar("State")


class Fate(StrEnum):
    PLAYING = "playing"
    RETIRED = "retired"
    DEAD = "dead"


@dataclass(frozen=True)
class Call:
    attempt: Attempt
    comment: str


@dataclass(frozen=True)
class Character(Generic[Sheet]):
    id: int
    name: str
    player: int | None  # A member's number, or None for an NPC.
    sheet: Sheet
    fate: Fate = Fate.PLAYING
    acted: bool = False
    advances: int = 0
    spent: int = 0  # Given back if the character is made again.
    notes: tuple[str, ...] = ()
    # An NPC's ratings as last rolled in the open, whatever they have become since.
    shown: dict[str, int] = field(default_factory=dict)
    call: Call | None = None

    @property
    def npc(self) -> bool:
        return self.player is None

    @property
    def known(self) -> bool:
        """Whether the table has met this character."""
        return self.acted or not self.npc


@dataclass(frozen=True)
class Contest(Generic[State]):
    number: int
    sides: tuple[int, int]  # Characters' ids, the challenger's first.
    state: State
    comment: str
    step: int = 0

    @property
    def name(self) -> str:
        return f"C{self.number}"


@dataclass(frozen=True)
class Session:
    number: int
    running: bool


@dataclass(frozen=True)
class TurnOrder:
    places: tuple[tuple[str, int], ...]  # Names and scores, highest first.
    turn: str
    round: int = 1


@dataclass(frozen=True)
class RandomList:
    name: str
    weights: tuple[tuple[str, int], ...]


GMS = Kind("gms", tuple[int, ...])
# By folded name. As things of their own, names stop an undo that would make two of one.
NAME = Kind("name", int)
PLAYING = Kind("playing", int)  # By member: their default character.
MINUTE = Kind("minute", int)
REMIND = Kind("remind", int)  # In minutes; 0 is never.
SESSION = Kind("session", Session)
SCENE = Kind("scene", str)
TURN_ORDER = Kind("turn order", TurnOrder)
RANDOM_LIST = Kind("list", RandomList)
REVEALED = Kind("revealed", bool)  # By the secret roll's number.

SHARED_KINDS: tuple[Kind[Any], ...] = (
    GMS,
    NAME,
    PLAYING,
    MINUTE,
    REMIND,
    SESSION,
    SCENE,
    TURN_ORDER,
    RANDOM_LIST,
    REVEALED,
)
