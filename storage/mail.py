"""The way in and the way out: marks of what has been heard, and letters still to be sent."""

from enum import StrEnum
from hashlib import blake2s
from typing import NamedTuple

from storage.database import Database, arg
from storage.schema import marks, outbox, seen

SEEN_KEPT = 100_000


class LetterKind(StrEnum):
    """What a letter is decides its place in the queue, and how long it may wait."""

    RESULT = "result"  # From the record; several may share a line.
    REPLY = "reply"  # An answer to one question.
    PROSE = "prose"
    WHISPER = "whisper"
    WARNING = "warning"  # About the player's key.
    REMINDER = "reminder"
    CREDENTIAL = "credential"  # Holds a key or a code, so it is never stored.


class Letter(NamedTuple):
    """Addressed to a room, or to a player."""

    id: int | None  # Its row in the outbox.
    kind: str
    text: str
    label: str  # Starts each line of the text.
    at: float
    network: str | None = None
    room: str | None = None
    player_id: int | None = None
    via: str | None = None  # The player's proof to try first…
    pinned: bool = False  # …or alone.


def post(db: Database, letter: Letter) -> Letter:
    if letter.kind == LetterKind.CREDENTIAL:
        return letter
    return Letter(db.insert(outbox, **letter._asdict()), *letter[1:])


def waiting(db: Database, **equal: object) -> list[Letter]:
    return sorted(db.select(Letter, outbox, **equal))


def newer_than(db: Database, letter_id: int) -> list[Letter]:
    return db.rows(
        Letter,
        lambda: outbox.select().where(outbox.c.id > arg("last")).order_by(outbox.c.id),
        last=letter_id,
    )


def leave(db: Database, letter_id: int, remainder: str | None) -> None:
    """Keep only the part of a letter that has not been delivered, if there is one."""
    if remainder is None:
        db.delete(outbox, id=letter_id)
    else:
        db.update(outbox, {"id": letter_id}, text=remainder)


def first_hearing(db: Database, network: str, message_id: str) -> bool:
    """Mark a message as seen. Only a digest is kept, since the sender may choose the id."""
    name = f"{network} {message_id}".encode(errors="replace")
    digest = blake2s(name, digest_size=16).hexdigest()
    if db.find(lambda *_: True, seen, digest=digest):
        return False
    newest = db.insert(seen, digest=digest)
    db.run(lambda: seen.delete().where(seen.c.id <= arg("last")), last=newest - SEEN_KEPT)
    return True


def mark(db: Database, name: str) -> str | None:
    return db.find(lambda _, value: str(value), marks, name=name)


def set_mark(db: Database, name: str, value: str) -> None:
    db.upsert(marks, name=name, value=value)
