"""Letters: messages with their addresses, kept until a server has taken them."""

from enum import StrEnum
from typing import NamedTuple

from adapters import messages
from adapters.messages import Message
from storage import mail
from storage.database import Database
from storage.mail import LetterRow


class LetterKind(StrEnum):
    """What a letter is decides what it may pass, and how long it may wait."""

    RESULT = "result"  # From the record; several may share a line.
    REPLY = "reply"  # An answer to one question.
    PROSE = "prose"
    ECHO = "echo"  # A command as it was typed, for the table's other places.
    WHISPER = "whisper"
    WARNING = "warning"  # About the player's key.
    REMINDER = "reminder"
    OVERDUE = "overdue"  # For a GM, when a player's reminders have run out.
    AWAITED = "awaited"  # A wait has begun. It has no words, and only alerts a browser.
    CREDENTIAL = "credential"  # Holds a key or a code, so it is never stored.


class Letter(NamedTuple):
    """Addressed to a room, or to a player."""

    id: int | None  # Its row in the outbox.
    kind: LetterKind
    message: Message
    at: float
    network: str | None = None
    room: str | None = None
    player_id: int | None = None
    via: str | None = None  # The player's proof to try first…
    pinned: bool = False  # …or alone.
    sender: int | None = None  # The player who caused it, unless a stranger. It is not stored.


class LockedOut(NamedTuple):
    """Delivery's word that a player's chat refuses the bot's private messages."""

    player_id: int
    network: str
    proof: str
    advice: str | None  # How to let them in, unless the player has been told.
    whisperers: frozenset[int]  # Those who have yet to hear what became of their whisper.
    given_up: bool = False  # The server objects to that line alone, so it does not wait.


def post(db: Database, letter: Letter) -> Letter:
    if letter.kind is LetterKind.CREDENTIAL:
        return letter
    row = LetterRow(None, letter.kind, messages.dump(letter.message), *letter[3:-1])
    return Letter(mail.post(db, row), *letter[1:])


def newer_than(db: Database, letter_id: int) -> list[Letter]:
    return list(map(_letter, mail.newer_than(db, letter_id)))


def waiting_for(db: Database, player_id: int, kind: LetterKind) -> list[Letter]:
    return list(map(_letter, mail.waiting_for(db, player_id, kind)))


def leave(db: Database, letter_id: int, remainder: Message | None) -> None:
    """Keep only the part of a letter that has not been delivered, if there is one."""
    mail.leave(db, letter_id, messages.dump(remainder) if remainder else None)


def _letter(row: LetterRow) -> Letter:
    return Letter(row.id, LetterKind(row.kind), messages.load(row.message), *row[3:])
