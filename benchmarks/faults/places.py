"""Where people write and read, and when the bot was away from there."""

from typing import NamedTuple

LISTED, INVITED = "Storm", "Ague"  # Each table goes by the name of its game.
SCENE = "Cellar"  # A side scene at the listed table.
ROOM, SEAT, CHAT, TAB = "room", "seat", "private chat", "side scene's tab"


class Place(NamedTuple):
    """Where one person talks with the bot. Someone in a room also has a private chat."""

    kind: str
    person: str
    sort: str
    table: str = LISTED

    def __str__(self):
        return f"{self.person}'s {self.kind} {self.sort}"


class Fault(NamedTuple):
    kind: str
    name: str
    start: float  # By the monotonic clock, like every time in a run.
    end: float


class Absence(NamedTuple):
    """A time in which what was typed in a place could not reach the bot."""

    start: float
    end: float
    only_changes: bool = False  # Whether the network kept all but edits and removals for it.
