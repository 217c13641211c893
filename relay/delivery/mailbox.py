"""What waits for one room or one player, and which of it goes next."""

from bisect import insort
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field, replace
from itertools import count

from relay.delivery.pacer import Pacer
from relay.delivery.splitting import split
from relay.table.wording import SEPARATOR
from relay.table.wording import count as counted
from storage.mail import Letter, LetterKind

HOUR, DAY = 3600, 24 * 3600
LIFETIMES: dict[str, int] = {
    LetterKind.RESULT: 14 * DAY,
    LetterKind.REPLY: HOUR,
    LetterKind.PROSE: DAY,
    LetterKind.WHISPER: 30 * DAY,
    LetterKind.WARNING: 30 * DAY,
    LetterKind.REMINDER: 7 * DAY,
    LetterKind.CREDENTIAL: DAY,
}
# Past these, the oldest letter gives way. Whispers are limited where they are written.
MOST_FOR_A_ROOM: dict[str, int] = {LetterKind.REPLY: 50, LetterKind.PROSE: 2500}
MOST_FOR_A_PLAYER: dict[str, int] = {
    LetterKind.RESULT: 100,
    LetterKind.REPLY: 30,
    LetterKind.PROSE: 200,
    LetterKind.WARNING: 5,
    LetterKind.REMINDER: 1,
    LetterKind.CREDENTIAL: 5,
}
LONGEST_BACKLOG_SECONDS = 120
CONTINUED = "… "  # So that a continuation never starts with users' text.

_arrivals = count()


@dataclass(eq=False, slots=True)
class Parcel:
    letter: Letter
    unconfirmed: int  # Lines.


@dataclass(order=True, frozen=True, slots=True)
class Line:
    order: tuple[int, ...]
    parcel: Parcel = field(compare=False)
    label: str = field(compare=False)
    text: str = field(compare=False)

    @property
    def letter(self) -> Letter:
        return self.parcel.letter

    @property
    def packable(self) -> bool:
        kind = self.letter.kind
        return kind == LetterKind.RESULT or (
            kind == LetterKind.REPLY and "\n" not in self.letter.text
        )

    def __str__(self) -> str:
        return self.label + self.text


class Mailbox:
    def __init__(self, limits: dict[str, int], prefix: str, done: Callable[[Letter], None]) -> None:
        """`done` hears once of each letter, when it has been delivered or given up."""
        self._limits = limits
        self._prefix = prefix
        self._done = done
        self._results: list[Line] = []
        self._answers: list[Line] = []
        self._prose: list[Line] = []
        self._lanes = (self._results, self._answers, self._prose)  # By priority.
        self._held: Counter[str] = Counter()
        self._skipped = 0

    def __bool__(self) -> bool:
        return any(self._lanes)

    def add(self, letter: Letter) -> None:
        texts, arrival = letter.text.split("\n"), next(_arrivals)
        parcel, lane = Parcel(letter, len(texts)), self._lane_for(letter)
        lane += (Line((arrival, n), parcel, letter.label, text) for n, text in enumerate(texts))
        self._held[letter.kind] += 1
        if self._held[letter.kind] > self._limits.get(letter.kind, self._held[letter.kind]):
            oldest = next(line.parcel for line in lane if line.letter.kind == letter.kind)
            self._give_up(line for line in lane if line.parcel is oldest)

    @property
    def via(self) -> str | None:
        """The proof that the next letter would rather go by."""
        return next((lane[0].letter.via for lane in self._lanes if lane), None)

    def first(self, pacer: Pacer) -> Line:
        return self._next_lane(pacer)[0]

    def take(
        self, budget: int, multiline: bool, pacer: Pacer, pack: bool
    ) -> tuple[str, list[Line]]:
        """The next message, and the lines in it."""
        self._thin_backlog(budget, multiline, pacer)
        lane = self._next_lane(pacer)
        if self._skipped and (lane is self._prose or not self._prose):
            return self._skip_note(lane[0])
        taken = [self._cut(lane, budget)]
        text, separator = str(taken[0]), "\n" if multiline else SEPARATOR
        while lane:
            last, following = taken[-1], lane[0]
            same_letter = multiline and following.parcel is last.parcel
            packed = (
                pack
                and last.packable
                and following.packable
                and following.letter.via == last.letter.via
            )
            longer = f"{text}{separator}{following}"
            if not (same_letter or packed) or len(longer.encode()) > budget:
                break
            text = longer
            taken.append(lane.pop(0))
        return text, taken

    def confirm(self, lines: Iterable[Line]) -> None:
        for line in lines:
            line.parcel.unconfirmed -= 1
            if not line.parcel.unconfirmed:
                self._held[line.letter.kind] -= 1
                self._done(line.letter)

    def put_back(self, lines: Iterable[Line]) -> None:
        for line in lines:
            insort(self._lane_for(line.letter), line)

    def expire(self, now: float) -> None:
        lines = (line for lane in self._lanes for line in lane)
        self._give_up(line for line in lines if now - line.letter.at > LIFETIMES[line.letter.kind])

    def drop_prose(self) -> None:
        self.confirm(self._prose)
        self._prose.clear()

    def _lane_for(self, letter: Letter) -> list[Line]:
        if letter.kind == LetterKind.PROSE:
            return self._prose
        return self._results if letter.kind == LetterKind.RESULT else self._answers

    def _next_lane(self, pacer: Pacer) -> list[Line]:
        """In the order of writing while all can go at once, and otherwise results first."""
        lanes = [lane for lane in self._lanes if lane]
        if sum(map(len, lanes)) <= pacer.allowance + 1:
            return min(lanes, key=lambda lane: lane[0])
        return lanes[0]

    def _cut(self, lane: list[Line], budget: int) -> Line:
        line = lane.pop(0)
        head, rest = split(line.text, budget - len(line.label.encode()))
        if not rest:
            return line
        line.parcel.unconfirmed += 1
        lane.insert(0, Line((*line.order, 1), line.parcel, line.label or CONTINUED, rest))
        return replace(line, order=(*line.order, 0), text=head)

    def _thin_backlog(self, budget: int, multiline: bool, pacer: Pacer) -> None:
        """Too long a backlog is cut to half the limit, or every other line would be a note."""
        if not pacer.seconds_per_line:
            return
        seconds, kept = 0.0, 0
        for line in reversed(self._prose):
            messages = not line.order[1] if multiline else 1 + len(str(line).encode()) // budget
            seconds += messages * pacer.seconds_per_line
            kept += seconds <= LONGEST_BACKLOG_SECONDS / 2
        if seconds > LONGEST_BACKLOG_SECONDS + pacer.allowance * pacer.seconds_per_line:
            self._give_up(self._prose[: -max(kept, 1)])

    def _give_up(self, lines: Iterable[Line]) -> None:
        dropped = list(lines)
        orders = {line.order for line in dropped}
        for lane in self._lanes if dropped else ():
            lane[:] = [line for line in lane if line.order not in orders]
        self._skipped += sum(
            line.letter.kind in (LetterKind.PROSE, LetterKind.RESULT) for line in dropped
        )
        self.confirm(dropped)

    def _skip_note(self, following: Line) -> tuple[str, list[Line]]:
        text = (
            f"[I skipped {counted(self._skipped, 'line')} here to catch up. "
            f"In a game, {self._prefix}recap {self._skipped + len(self._prose)} has them.]"
        )
        self._skipped = 0
        note = following.letter._replace(id=None, kind=LetterKind.REPLY, text=text, label="")
        self._held[note.kind] += 1
        return text, [Line((-next(_arrivals), 0), Parcel(note, 1), "", text)]
