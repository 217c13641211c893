"""How long letters may wait, and how many. docs/reference/limits.md states the same."""

from math import inf
from typing import NamedTuple

from relay.mail.outbox import LetterKind

HOUR, DAY = 3600, 24 * 3600


class Limit(NamedTuple):
    seconds: int  # How long a letter may wait.
    letters: float = inf  # How many may wait. Past that, the oldest is given up.


FOR_A_PLAYER = {
    LetterKind.RESULT: Limit(14 * DAY, 100),
    LetterKind.REPLY: Limit(HOUR, 30),
    LetterKind.LOOKUP: Limit(HOUR, 30),
    LetterKind.PROSE: Limit(14 * DAY, 200),
    LetterKind.AMENDMENT: Limit(14 * DAY, 200),
    LetterKind.ECHO: Limit(DAY, 200),
    LetterKind.WHISPER: Limit(30 * DAY),  # Their number is limited where they are written.
    LetterKind.WARNING: Limit(30 * DAY, 5),
    LetterKind.REMINDER: Limit(7 * DAY, 1),
    LetterKind.OVERDUE: Limit(7 * DAY, 5),
    LetterKind.CREDENTIAL: Limit(DAY, 5),
}
FOR_A_ROOM = FOR_A_PLAYER | {
    LetterKind.RESULT: Limit(14 * DAY),
    LetterKind.REPLY: Limit(HOUR, 50),
    LetterKind.LOOKUP: Limit(HOUR, 50),
    LetterKind.PROSE: Limit(DAY, 2500),
    LetterKind.AMENDMENT: Limit(14 * DAY, 2500),
    LetterKind.REMINDER: Limit(7 * DAY),
}

NOTE_LIFETIME = 30 * DAY  # How long the note of a gap waits when it is all that is left.
LONGEST_WAIT_SECONDS = 10  # How long a result waits before it overtakes earlier lines.
LONGEST_BACKLOG_SECONDS = 120  # How long the waiting prose may take to send before it is thinned.
LINES_ON_RETURN = 30  # How much prose a seat's player gets after being offline.
