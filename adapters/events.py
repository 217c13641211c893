"""What an adapter reports, in the order in which it happened."""

from dataclasses import dataclass, field
from datetime import datetime
from enum import Enum, StrEnum

from adapters.messages import Invocation


class ProofKind(StrEnum):
    """The ways in which a network shows who someone is, strongest first."""

    ACCOUNT = "account"  # An IRC services account or a bare JID.
    ALIAS = "alias"  # Lasting, but local: a room's occupant-id, or a trusted hostmask.
    GUEST = "guest"  # Holds only until the adapter reports it `Gone`.

    def of(self, value: str) -> str:
        """A proof of this kind. `value` must be unique across all networks."""
        return f"{self}:{value}"

    def covers(self, proof: str) -> bool:
        return proof.startswith(f"{self}:")


@dataclass(frozen=True, slots=True)
class Person:
    nick: str
    address: str  # Where a private message would reach them now.
    proofs: tuple[str, ...]  # Never empty; strongest first.
    operator: bool = False  # In the room where they were seen.


@dataclass(frozen=True, slots=True)
class Incoming:
    """A message from a person: never from the bot itself, a marked bot or an ignored sender."""

    network: str
    # None for a private message. Any but one of `Link.rooms` is a side chat, which is no part of a
    # table: dice are rolled there, and nothing is relayed or recorded.
    room: str | None
    sender: Person
    text: str  # It may hold line breaks. Of the network's formatting, only ||spoilers|| are left.
    bot_nick: str  # What the bot is called where this was said.
    action: bool = False
    edit: bool = False
    id: str | None = None  # The same whenever this message is heard again; unique on its network.
    late: datetime | None = None  # When it was typed, if the bot was away then.
    original: str | None = None  # For an edit, the id of the message that it corrects.
    invocation: Invocation | None = None  # In place of text, from a button or the like.
    game: int | None = None  # The one that it is for, where each game has a place of its own.
    thread: str | None = (
        None  # An address within the room, open to all there. It is answered in it.
    )
    # Only its sender saw it, so only they get its answers and refusals. Those are private messages,
    # whose `Message.answers` is its id.
    discreet: bool = False
    cut: bool = False  # It is so long that the sender's client may send the rest as another.
    # When it reached the bot. Given only where a paste comes as one message for each line.
    arrived: float | None = field(default=None, compare=False)


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A message from a person that the bot cannot read, such as an encrypted one."""

    network: str
    room: str | None
    sender: Person
    advice: str  # A sentence for the sender, on what to change before they send it again.
    id: str | None = None  # This and `late` are as for an `Incoming`.
    late: datetime | None = None


@dataclass(frozen=True, slots=True)
class Retraction:
    """The sender takes back a message of their own, or a moderator removes anyone's."""

    network: str
    room: str | None
    sender: Person | None  # None if the room itself says that a moderator removed it.
    id: str  # As its `Incoming` had it.


@dataclass(frozen=True, slots=True)
class Connected:
    """The bot has logged in, for the first time or again."""

    network: str


@dataclass(frozen=True, slots=True)
class Roster:
    """Who else is in a room: everyone when the bot enters, and after that only what changes.

    Someone whose nick, proofs or rank has changed leaves as they were, and comes as they are.
    """

    network: str
    room: str
    people: tuple[Person, ...] | None  # None when the bot is not in the room.
    left: tuple[Person, ...] | None = None  # Given in a change, where `people` are those who came.


@dataclass(frozen=True, slots=True)
class Renamed:
    """A guest's proof changed, with their nick or host."""

    old: str
    new: str


@dataclass(frozen=True, slots=True)
class Gone:
    """A guest was seen to leave: whoever shows this proof next is someone else."""

    proof: str


@dataclass(frozen=True, slots=True)
class Reachable:
    """Someone outside the bot's rooms has come online, so `find` may now succeed."""

    proof: str


@dataclass(frozen=True, slots=True)
class Bookmark:
    """Something for the adapter's next run, saved together with the events before it.

    For a room, it says that every message of its archive up to `cursor` has been reported.
    """

    network: str
    room: str  # Or any other name that the adapter chooses.
    cursor: str  # Empty to forget it.
    # Whom it is about. With their account as the name's last word, it is forgotten when they are.
    proof: str | None = None


class Cause(Enum):
    DNS = "dns"
    REFUSED = "refused"
    CERTIFICATE = "certificate"
    PASSWORD = "password"
    BANNED = "banned"
    LOCKED = "locked"  # A key, password, invitation, membership or login is needed.
    ANONYMOUS = "anonymous"  # The room works, but gives people no stable identity.
    UNPROVEN = "unproven"  # Worse: nobody in it can be known again once the bot has been away.
    NO_ARCHIVE = "no archive"  # It works, but the server keeps too little for an absent bot.
    PACE = "pace"  # The server takes less, or takes it more slowly, than the bot would send.
    EMPTY = "empty"  # Nobody is in the room, where joining a misspelt one would make it.
    BOUNCER = "bouncer"  # What stands between the bot and the network is cut off from it.
    OTHER = "other"

    @property
    def is_minor(self) -> bool:
        """Whether play goes on regardless."""
        return self in (Cause.ANONYMOUS, Cause.NO_ARCHIVE)


@dataclass(frozen=True, slots=True)
class Trouble:
    """Why the network, or one room, is not working. Said once, and holds no password."""

    network: str
    room: str | None
    cause: Cause
    detail: str


Event = (
    Incoming
    | Unreadable
    | Retraction
    | Connected
    | Roster
    | Renamed
    | Gone
    | Reachable
    | Bookmark
    | Trouble
)
