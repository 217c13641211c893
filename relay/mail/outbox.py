"""Letters: messages with their addresses, kept until a server has taken them."""

from collections.abc import Iterable
from enum import Enum, StrEnum, auto
from typing import NamedTuple

from adapters import messages
from adapters.messages import Message
from relay.mail.addresses import Address, BrowserAddress, ChatAddress, PlayerAddress, RoomAddress
from relay.mail.copies import Copy
from relay.people.presence import Place
from storage import mail
from storage.database import Database
from storage.gaps import Gap
from storage.mail import LetterRow


class LetterKind(StrEnum):
    """What a letter is, which decides what it may overtake and how long it may wait."""

    RESULT = "result"  # An entry or an announcement. Several may share a line.
    REPLY = "reply"  # An answer to one message, which may be to say that it was not played.
    LOOKUP = "lookup"  # An answer to a question in a room, which can simply be asked again.
    PROSE = "prose"
    # A post's edit or removal. Its message is the short line for a copy that cannot be changed.
    AMENDMENT = "amendment"
    ECHO = "echo"  # A command as it was typed, for the table's other places.
    WHISPER = "whisper"
    WARNING = "warning"  # News about the player's key or logins.
    REMINDER = "reminder"
    OVERDUE = "overdue"  # Tells a GM that a player's reminders have run out.
    AWAITED = "awaited"  # A wait has begun. It has no words, and only alerts a browser.
    CREDENTIAL = "credential"  # Holds a key or a code, so it is never stored.


WORDS = (LetterKind.PROSE, LetterKind.ECHO, LetterKind.WHISPER)  # The kinds that can be retracted.
ANSWERS = (LetterKind.REPLY, LetterKind.LOOKUP)
_GO_WITH_SENDER = (*WORDS, *ANSWERS)


class Letter(NamedTuple):
    id: int | None  # Its row in the outbox, once it has one.
    kind: LetterKind
    message: Message
    at: float
    to: Address
    sender: int | None = None  # The player who caused it, unless they are a stranger.
    game_id: int | None = None  # The game whose erasure also deletes the letter.
    seq: int | None = None  # The line of that game which the letter carries, if any.
    asked_in: Place | None = None  # The room that a long answer was moved out of.
    code: str | None = None  # The key or code that a credential holds.
    wording: Message | None = None  # In an amendment, the post as it now reads, unless it has gone.
    begun: bool = False  # Whether an earlier run sent part of it.
    left_over: bool = False  # Whether an earlier run had it, and so may have sent it unconfirmed.


class Loss(Enum):
    """Why lines were given up."""

    LIMIT = auto()  # They were too old, or too many.
    REFUSED = auto()  # The server will never take them.


class Progress(NamedTuple):
    """A courier's report that some lines of a letter have arrived, or have been given up."""

    letter: Letter
    remainder: Message | None = None  # What is still to be sent, if anything.
    loss: Loss | None = None  # Why the lines were given up, if they were.
    skipped: int = 0  # How many lines the reader must be told that they have missed.
    copy: Copy | None = None  # The message in which these lines of a post arrived.
    removed: str | None = None  # The remote id of a copy of the post that is no more.


class LostWhisper(NamedTuple):
    """A whisper that delivery has given up, whose sender must be told."""

    player_id: int  # Whom it was for.
    sender: int
    loss: Loss


class LockedOut(NamedTuple):
    """A courier's report that a player's chat refuses the bot's private messages."""

    player_id: int
    network: str
    proof: str
    advice: str | None  # How to let the messages in. None if the player has been told.
    whisperers: frozenset[int]  # The players who do not know yet that their whisper waits.


def post(db: Database, letter: Letter, source: str | None = None) -> Letter:
    """Store a letter, unless it is a credential, and return it with its id.

    `source` is the digest by which a retraction finds the letter.
    """
    if letter.kind is LetterKind.CREDENTIAL:
        return letter
    sender = letter.sender if letter.kind in _GO_WITH_SENDER or letter.wording else None
    stored = messages.dump(letter.message)
    network, room, player_id, proof, pinned = _columns_of(letter.to)
    if letter.asked_in:
        network, room = letter.asked_in
    address = (network, room, player_id, proof, pinned)
    row = LetterRow(
        None, letter.kind, stored, letter.at, *address, sender, letter.game_id, source, letter.seq
    )
    if letter.wording:
        row = row._replace(wording=messages.dump(letter.wording))
    return Letter(mail.post(db, row), *letter[1:])


def retract(db: Database, source: str, senders: Iterable[int] | None) -> None:
    """Delete a message's waiting letters, if one of `senders` sent it. None means anyone."""
    if senders is None:
        mail.drop(db, source=source)
    for sender in senders or ():
        mail.drop(db, source=source, sender=sender)


def message_of(db: Database, letter_id: int) -> Message | None:
    """Return what the outbox still holds of a letter, or None if it has gone."""
    stored = mail.message_of(db, letter_id)
    return messages.load(stored) if stored else None


def newer_than(db: Database, letter_id: int) -> list[Letter]:
    return list(map(_letter, mail.newer_than(db, letter_id)))


def waiting_for(db: Database, player_id: int, kind: LetterKind) -> list[Letter]:
    return list(map(_letter, mail.waiting_for(db, player_id, kind)))


def of_post(db: Database, game_id: int, seq: int) -> list[Letter]:
    """Return the waiting letters that carry or amend a post."""
    return list(map(_letter, mail.of_line(db, game_id, seq)))


def reword(db: Database, letter_id: int, said: Message) -> None:
    """Replace the message of a letter of which nothing has been sent."""
    mail.leave(db, letter_id, messages.dump(said))


def leave(db: Database, letter_id: int, remainder: Message | None) -> None:
    """Keep only the part of a letter that has not been delivered, if there is one."""
    mail.leave(db, letter_id, messages.dump(remainder) if remainder else None)
    if remainder:
        mail.mark_begun(db, letter_id)


def gap_at(address: Address, lines: int) -> Gap:
    """Return a count of lines skipped in the mail of a room, or in all of a player's."""
    return Gap(*_columns_of(address)[:3], lines)


def address_of(row: LetterRow | Gap) -> RoomAddress | ChatAddress | PlayerAddress:
    """Return the address in a row of the outbox, or of the gaps."""
    if not row.player_id:
        return RoomAddress(row.network or "", row.room or "")
    if isinstance(row, Gap) or row.via is None:
        return PlayerAddress(row.player_id)
    return (ChatAddress if row.pinned else PlayerAddress)(row.player_id, row.via)


def _columns_of(to: Address) -> tuple[str | None, str | None, int | None, str | None, bool]:
    """Return an address as the outbox stores it: network, room, player_id, via and pinned."""
    if isinstance(to, RoomAddress):
        return to.network, to.room, None, None, False
    assert not isinstance(to, BrowserAddress), "a browser's mail belongs in the inbox"
    return None, None, to.player_id, to.proof, isinstance(to, ChatAddress)


def _letter(row: LetterRow) -> Letter:
    kind, said, to = LetterKind(row.kind), messages.load(row.message), address_of(row)
    asked_in = (row.network, row.room) if row.player_id and row.network and row.room else None
    letter = Letter(row.id, kind, said, row.at, to, row.sender, row.game_id, row.seq, asked_in)
    wording = messages.load(row.wording) if row.wording else None
    return letter._replace(wording=wording, begun=bool(row.begun))
