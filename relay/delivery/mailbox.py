"""What waits for one room or one player, and which of it goes next."""

import math
from bisect import insort
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

from relay.delivery.limits import DAY, LIFETIMES, LONGEST_BACKLOG_SECONDS
from relay.delivery.parcels import Line, Parcel, in_order
from relay.table.wording import SEPARATOR, count
from storage.mail import Letter, LetterKind

Progress = Callable[[Letter, str | None], None]  # Hears what is left of a letter; None at its end.
_MISSED_IF_SKIPPED = (LetterKind.PROSE, LetterKind.RESULT)


@dataclass(slots=True)
class Message:
    """What goes to the server at one time."""

    text: str
    lines: Sequence[Line] = ()
    skipped: int = 0  # If it is the note that stands in for so many lines.


class Mailbox:
    def __init__(self, limits: Mapping[str, int], prefix: str, progress: Progress) -> None:
        self._limits = limits
        self._prefix = prefix
        self._progress = progress
        self._results: list[Line] = []
        self._answers: list[Line] = []
        self._prose: list[Line] = []
        self._lanes = (self._results, self._answers, self._prose)  # By priority.
        self._held: Counter[str] = Counter()  # Letters of each kind, those on their way included.
        self._skipped = 0
        self._had_mail_at: float | None = None
        self._next_expiry = math.inf
        self._prose_grew = False

    def __bool__(self) -> bool:
        return any(self._lanes) or self._skipped > 0

    def add(self, letter: Letter) -> None:
        self._lane_for(letter).extend(Parcel(letter).lines)
        self._held[letter.kind] += 1
        self._note_waiting(letter)

    @property
    def via(self) -> str | None:
        """The proof that the most urgent letter would rather go by."""
        return next((lane[0].letter.via for lane in self._lanes if lane), None)

    @property
    def packable_since(self) -> float | None:
        """When the most urgent letter was written, if others could share its line."""
        first = next((lane[0].parcel for lane in self._lanes if lane), None)
        return first.letter.at if first and first.packable else None

    def take(self, budget: int, *, multiline: bool, pack: bool, allowance: float) -> Message:
        """The next message. `allowance` is how many could go now, this one included."""
        lane = self._next_lane(allowance)
        if self._skipped and (lane is self._prose or not self._prose):
            return self._skip_note()
        taken = [lane.pop(0)]
        if rest := taken[0].cut(budget):
            lane.insert(0, rest)
        text, separator = str(taken[0]), "\n" if multiline else SEPARATOR
        while lane and _may_follow(taken[-1].parcel, lane[0].parcel, multiline, pack):
            longer = f"{text}{separator}{lane[0]}"
            if len(longer.encode()) > budget:
                break
            text = longer
            taken.append(lane.pop(0))
        return Message(text, taken)

    def confirm(self, message: Message) -> None:
        self._finish(message.lines)

    def put_back(self, message: Message) -> None:
        self._skipped += message.skipped
        for line in message.lines:
            insort(self._lane_for(line.letter), line, key=in_order)
            self._note_waiting(line.letter)

    def abandon(self, message: Message) -> None:
        """The server will never take it."""
        self._skipped += len(message.lines)
        self._finish(message.lines)

    def expire(self, now: float) -> None:
        if now >= self._next_expiry:
            self._skip([line for line in self._waiting() if _expiry(line.letter) <= now])
            expiries = (_expiry(line.letter) for line in self._waiting())
            self._next_expiry = min(expiries, default=math.inf)
        # A note that is all that is left must not wait for ever either.
        if any(self._lanes) or self._had_mail_at is None:
            self._had_mail_at = now
        elif now - self._had_mail_at > DAY:
            self._skipped = 0

    def trim(self, allowance: int = 0) -> None:
        """Hold each kind to its limit, not counting what could go now."""
        for kind, limit in self._limits.items():
            if self._held[kind] > (most := limit + allowance):
                lines = [line for line in self._waiting() if line.letter.kind == kind]
                newest = set(list(dict.fromkeys(line.parcel for line in lines))[-most:])
                self._skip([line for line in lines if line.parcel not in newest])

    def thin_prose(self, budget: int, multiline: bool, seconds_per_line: float) -> None:
        """Too long a backlog is cut to half the limit, or every other line would be a note."""
        if not self._prose_grew:
            return
        self._prose_grew = False
        seconds, kept, following = 0.0, 0, None
        for line in reversed(self._prose):
            shares_message = multiline and line.parcel is following
            messages = len(str(line).encode()) // budget + (not shares_message)
            seconds += messages * seconds_per_line
            kept += seconds <= LONGEST_BACKLOG_SECONDS / 2
            following = line.parcel
        if seconds > LONGEST_BACKLOG_SECONDS:
            self._skip(self._prose[: -max(kept, 1)])

    def drop_prose(self, written_since: float) -> None:
        self._discard([line for line in self._prose if line.letter.at >= written_since])

    def clear(self) -> None:
        self._discard(self._waiting())
        self._skipped = 0

    def _waiting(self) -> list[Line]:
        return [line for lane in self._lanes for line in lane]

    def _lane_for(self, letter: Letter) -> list[Line]:
        if letter.kind == LetterKind.PROSE:
            return self._prose
        return self._results if letter.kind == LetterKind.RESULT else self._answers

    def _note_waiting(self, letter: Letter) -> None:
        self._next_expiry = min(self._next_expiry, _expiry(letter))
        self._prose_grew |= letter.kind == LetterKind.PROSE

    def _next_lane(self, allowance: float) -> list[Line]:
        """In the order of writing while all can go at once, and otherwise results first."""
        via = self.via
        lanes = [lane for lane in self._lanes if lane and lane[0].letter.via == via]
        if len(lanes) > 1 and sum(map(len, lanes)) <= allowance:
            return min(lanes, key=lambda lane: lane[0].order)
        return lanes[0] if lanes else self._prose

    def _skip_note(self) -> Message:
        skipped, self._skipped = self._skipped, 0
        text = (
            f"[I skipped {count(skipped, 'line')} here. "
            f"In a game, {self._prefix}recap shows what you missed.]"
        )
        return Message(text, skipped=skipped)

    def _skip(self, lines: list[Line]) -> None:
        self._skipped += sum(line.letter.kind in _MISSED_IF_SKIPPED for line in lines)
        self._discard(lines)

    def _discard(self, lines: list[Line]) -> None:
        if unwanted := set(lines):
            for lane in self._lanes:
                lane[:] = [line for line in lane if line not in unwanted]
            self._finish(lines)

    def _finish(self, lines: Sequence[Line]) -> None:
        for line in lines:
            line.parcel.lines.remove(line)
        for parcel in dict.fromkeys(line.parcel for line in lines):
            self._held[parcel.letter.kind] -= not parcel.lines
            self._progress(parcel.letter, parcel.remainder)


def _expiry(letter: Letter) -> float:
    return letter.at + LIFETIMES[letter.kind]


def _may_follow(last: Parcel, following: Parcel, multiline: bool, pack: bool) -> bool:
    if multiline and following is last:
        return True
    return pack and last.packable and following.packable and following.letter.via == last.letter.via
