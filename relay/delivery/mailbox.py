"""What waits for one room or one player, within limits.

Past the limits the oldest lines give way, and a note tells the reader of the gap. A command's echo
goes without a note whenever it would cost a scarce line: its result says as much.
Whatever leaves the mailbox is reported, so that the database has both the mail and the gap.

An amendment changes a letter of its post that has yet to go. Otherwise it stands aside until all
that went before it of that post has its receipt, so that it finds every copy.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import takewhile
from operator import attrgetter

from adapters.messages import CommandRef, Message, new_id
from relay.delivery.amendments import Amendment
from relay.delivery.backlog import Backlog, Lane
from relay.delivery.bundles import Bundle
from relay.delivery.ledger import Due, Located, Report, Revision, Reworded
from relay.delivery.limits import LONGEST_BACKLOG_SECONDS, NOTE_LIFETIME, Limit
from relay.delivery.medium import Medium
from relay.delivery.packing import Pace, addition, numbered
from relay.delivery.pending_lines import PendingLetter, PendingLine
from relay.mail.addresses import Address, ChatAddress, PlayerAddress
from relay.mail.copies import Copy
from relay.mail.outbox import Letter, LetterKind, Loss, Progress, gap_at

_MISSED_IF_SKIPPED = (LetterKind.PROSE, LetterKind.RESULT)
_SPARE_FOR_AN_ECHO = 3  # Lines that must be spare for an echo to go, as others may want them.

_by_arrival = attrgetter("arrival")
_Post = tuple[int | None, int | None]  # A game's id, and a seq in it.


class Mailbox:
    def __init__(
        self, address: Address, limits: Mapping[LetterKind, Limit], report: Callable[[Report], None]
    ) -> None:
        self._address = address
        self._limits = limits
        self._report = report
        self._stored: dict[int | None, PendingLetter] = {}  # The unfinished letters, by id.
        self._backlog = Backlog()
        self._skipped = 0  # How many skipped lines the reader has not been told of.
        self._note_id: str | None = None  # The id of a gap's note that must be sent again.
        self._had_mail_at: float | None = None  # When `expire` last found lines waiting.
        self._prose_grew = False  # Whether prose has been added since `thin_prose` last looked.
        self._amendments: dict[PendingLetter, Amendment] = {}  # The unfinished ones.
        self._begun: set[int | None] = set()  # The unfinished letters that may partly have arrived.
        self._on_their_way: Counter[_Post] = Counter()  # How many receipts each post is due.

    def __len__(self) -> int:
        """Return how many lines wait, counting the note of a gap."""
        return len(self._backlog.lines) + (self._skipped > 0)

    def add(self, letter: Letter, in_place_of: PendingLetter | None = None) -> None:
        pending = PendingLetter(letter, in_place_of)
        if letter.kind is not LetterKind.AMENDMENT:
            for line in pending.lines:
                self._backlog.add(line)
        elif self._try_to_amend_unsent(letter):
            return
        else:
            self._amendments[pending] = Amendment(pending.lines[0])
        if letter.id:
            self._stored[letter.id] = pending
        self._prose_grew |= letter.kind is LetterKind.PROSE

    def add_gap(self, lines: int) -> None:
        """Add lines that an earlier run skipped to the next note of a gap."""
        self._skipped += lines

    def revise(self, revisions: Iterable[Revision]) -> None:
        """Drop or replace letters. Lines of theirs that are on their way are never sent again."""
        replacements = {}
        for old, new in revisions:
            if pending := self._stored.get(old.id):
                pending.lines.clear()
                self._forget(pending)
                replacements[pending] = new
            elif new:  # All of it has gone already.
                self._report(Progress(new))
        for line in [line for line in self._backlog.lines if line.pending in replacements]:
            self._backlog.remove(line)
        for pending, new in replacements.items():
            if new:
                self.add(new, pending)

    @property
    def is_amending(self) -> bool:
        """Whether an amendment is unfinished. One that stands aside is not counted as a line."""
        return bool(self._amendments)

    def ask_for_copies(self) -> None:
        """Report each amendment that nothing of its post is ahead of any longer."""
        if not self._amendments or all(amendment.asked for amendment in self._amendments.values()):
            return
        busy = set(self._on_their_way)
        for pending in sorted(self._stored.values(), key=_by_arrival):
            post, amendment = _post_of(pending.letter), self._amendments.get(pending)
            if amendment and not amendment.asked and post not in busy:
                amendment.asked = True
                self._report(Due(pending.letter))
            busy.add(post)

    def locate(self, located: Located) -> None:
        """Queue an amendment, now that its copies are known."""
        pending = self._stored.get(located.letter.id)
        if pending and pending.letter is located.letter:
            amendment = self._amendments[pending]
            amendment.copies = located.copies
            self._backlog.add(amendment.line)

    @property
    def via(self) -> str | None:
        """The proof of the chat to try first for the oldest letter, if it names one."""
        lines = self._backlog.lines
        return _proof_for(lines[0].letter) if lines else None

    @property
    def newest_via(self) -> str | None:
        """The proof of the chat to try first for the newest letter, if it names one."""
        lines = self._backlog.lines
        return _proof_for(lines[-1].letter) if lines else None

    @property
    def sender(self) -> int | None:
        """The player who caused the newest letter."""
        lines = self._backlog.lines
        return lines[-1].letter.sender if lines else None

    @property
    def packable_since(self) -> float | None:
        """When the oldest letter was written, if others could share its line."""
        lines = self._backlog.lines
        if lines and (lines[0].pending.packable or lines[0].message.speaker):
            return lines[0].letter.at
        return None

    def letters(self, kind: LetterKind) -> list[Letter]:
        """Return the waiting letters of a kind, each once for every line of it that waits."""
        return [line.letter for line in self._backlog.of_kind[kind]]

    def take(self, medium: Medium, pace: Pace) -> Bundle | None:
        """Remove and return what to send next, or None if what was next needs no message."""
        backlog = self._backlog
        if backlog.letters[LetterKind.PROSE] * pace.seconds > LONGEST_BACKLOG_SECONDS / 2:
            pace = pace._replace(crowded=True)
        while self._try_to_drop_echo(backlog.lines, pace):
            pass
        lane = backlog.next_lane(medium, pace)
        if self._skipped and (
            not backlog.letters[LetterKind.PROSE] or lane[0].letter.kind is LetterKind.PROSE
        ):
            return self._take_gap_note(medium)
        if lane is not backlog.lines:
            self.drop_echoes()  # An echo would now come after its result.
        if not lane:
            return None
        amendment = self._amendments.get(lane[0].pending)
        bundle = self._take_step(amendment, medium) if amendment else self._pack(lane, medium, pace)
        if bundle and (posts := _posts_in(bundle)):
            self._on_their_way.update(posts)
        return bundle

    def note_begun(self, bundle: Bundle) -> None:
        """Note that a bundle has arrived or may have, so its letters can no longer be reworded."""
        self._begun.update(line.letter.id for line in _still_wanted(bundle) if line.letter.seq)

    def confirm(self, bundle: Bundle, remote_id: str | None = None) -> None:
        """Report that a server has taken a bundle, and has given it this id."""
        self._close_gap(bundle.skipped)
        self._land(bundle)
        copy, wanted = bundle.as_copy(remote_id), _still_wanted(bundle)
        if bundle.amendment:
            self._end_step(bundle.amendment, copy, bundle.removes)
        elif copy and not wanted:  # The post was removed on its way, so this copy must follow it.
            self._report(Progress(bundle.lines[0].letter, copy=copy))
        else:
            self._finish(wanted, copy=copy)

    def put_back(self, bundle: Bundle) -> None:
        """Queue a bundle's lines again, since they may not have arrived."""
        self._land(bundle)
        if bundle.skipped and bundle.note:
            self._skipped += bundle.skipped
            self._note_id = bundle.note.id
        for line in _still_wanted(bundle):
            self._backlog.add(line)

    def abandon(self, bundle: Bundle) -> None:
        """Give up a bundle that the server will never take."""
        self._close_gap(bundle.skipped)
        self._land(bundle)
        if bundle.amendment:
            self._end_step(bundle.amendment, refused=True)
        else:
            self._finish(_still_wanted(bundle), Loss.REFUSED)

    def expire(self, now: float) -> None:
        """Give up the letters that have waited too long."""
        for kind, lane in self._backlog.of_kind.items():
            while lane and lane[0].letter.at + self._limits[kind].seconds <= now:
                self._skip(_first_letter(lane))
        # A note that is all that is left must not wait for ever either.
        if self._backlog.lines or self._had_mail_at is None:
            self._had_mail_at = now
        elif now - self._had_mail_at > NOTE_LIFETIME:
            self._close_gap(self._skipped)
            self._skipped = 0

    def trim(self, allowance: int = 0) -> None:
        """Give up the oldest letters of each kind that is over its limit.

        `allowance` is how many could be sent now, which do not count.
        """
        for kind, lane in self._backlog.of_kind.items():
            while self._backlog.letters[kind] > self._limits[kind].letters + allowance:
                self._skip(_first_letter(lane))

    def thin_prose(self, medium: Medium, seconds_per_line: float) -> None:
        """Skip the oldest prose if all of it would take too long to send.

        It is cut to half the limit, or every other line would be the note of a gap. The sender with
        the most waiting is cut first, so that a paste costs nobody else a line.
        """
        if self._prose_grew:
            self._prose_grew = False
            longest = self._backlog.longest_lane(LetterKind.PROSE)
            for lane in (longest, self._backlog.of_kind[LetterKind.PROSE]):
                self._skip(_excess(lane, medium, seconds_per_line))

    def keep_prose(self, lines: int) -> None:
        """Skip all but this many of the newest lines of prose."""
        self._skip(self._backlog.of_kind[LetterKind.PROSE][:-lines])

    def drop_echoes(self) -> None:
        self._discard(self._backlog.of_kind[LetterKind.ECHO][:])

    def clear(self) -> None:
        self._discard(self._backlog.lines[:])
        self._skipped = 0

    def _try_to_amend_unsent(self, amendment: Letter) -> bool:
        """Reword or drop the letter of an amendment's post, if none of it has gone. Return True if
        so, since that leaves the amendment nothing to do."""
        post = _post_of(amendment)
        letters = [each for each in self._stored.values() if _post_of(each.letter) == post]
        if not letters:
            return False
        unsent, *earlier_amendments = sorted(letters, key=_by_arrival)
        old = unsent.letter
        if old.kind is not LetterKind.PROSE:
            return False
        if old.begun or old.id in self._begun or post in self._on_their_way:
            # This marks it as begun. After a crash it is then repeated as it was, and a server
            # that drops repeats tells where its copy is.
            self._report(Progress(old, unsent.remainder))
            return False
        if old.left_over and not amendment.wording:
            return False  # Its copy may be there, and only the short line can tell of the removal.
        new = old._replace(message=amendment.wording) if amendment.wording else None
        self.revise([Revision(old, new), *(Revision(e.letter, None) for e in earlier_amendments)])
        self._report(Reworded(old, new) if new else Progress(old))
        for letter in (*(each.letter for each in earlier_amendments), amendment):
            self._report(Progress(letter))
        return True

    def _take_step(self, amendment: Amendment, medium: Medium) -> Bundle | None:
        self._backlog.remove(amendment.line)
        if (step := amendment.next_step(medium, self._cut)) is None:
            self._finish([amendment.line])
        return step

    def _cut(self, letter: Letter, medium: Medium) -> list[Bundle]:
        """Return the messages in which a letter's words would go as a new post."""
        box = Mailbox(self._address, self._limits, self._report)
        box.add(letter._replace(kind=LetterKind.PROSE))
        return list(iter(lambda: box.take(medium, Pace(1, 0)), None))

    def _end_step(
        self,
        line: PendingLine,
        copy: Copy | None = None,
        removed: str | None = None,
        refused: bool = False,
    ) -> None:
        """Report what a step of an amendment has done to a copy, and queue the next step if any."""
        rest = None
        if amendment := self._amendments.get(line.pending):
            amendment.end_step(refused)
            if amendment.finished:
                self._forget(line.pending)
            else:
                rest = line.letter.message
                self._backlog.add(line)
        self._report(Progress(line.letter, rest, copy=copy, removed=removed))

    def _land(self, bundle: Bundle) -> None:
        """Note that a bundle is no longer on its way."""
        if posts := _posts_in(bundle):
            self._on_their_way -= Counter(posts)

    def _forget(self, pending: PendingLetter) -> None:
        """Stop keeping track of a letter that is finished or replaced."""
        self._stored.pop(pending.letter.id, None)
        self._begun.discard(pending.letter.id)
        self._amendments.pop(pending, None)

    def _pack(self, lane: Lane, medium: Medium, pace: Pace) -> Bundle:
        """Take as many lines from the front of a lane as fit in one message."""
        backlog, taken = self._backlog, lane[:1]
        if rest := taken[0].cut(medium):
            backlog.add(rest)
        backlog.remove(taken[0])
        text = taken[0].text(medium)
        room = medium.budget - len(text.encode())
        while lane:
            added = addition(taken[-1], lane[0], medium, pace)
            if added and (size := len(added.encode())) <= room:
                text, room = text + added, room - size
                taken.append(lane[0])
                backlog.remove(lane[0])
            elif not self._try_to_drop_echo(lane, pace):
                break
        return Bundle(text, taken)

    def _try_to_drop_echo(self, lane: Lane, pace: Pace) -> bool:
        """Drop the lane's first line if it is an echo and lines are scarce. Return True if so."""
        if not (pace.scarce and lane and lane[0].letter.kind is LetterKind.ECHO):
            return False
        if pace.allowance >= len(self) + _SPARE_FOR_AN_ECHO:
            return False
        self._discard(lane[:1])
        return True

    def _take_gap_note(self, medium: Medium) -> Bundle:
        """Return the note of how many lines were skipped, and start that count afresh."""
        skipped, self._skipped = self._skipped, 0
        id, self._note_id = self._note_id or new_id(), None
        opening = f"[I skipped {skipped} line{'' if skipped == 1 else 's'} here. In a game, "
        note = Message((opening, CommandRef("recap"), " shows what you missed.]"), id=id)
        return Bundle(medium.render(note), note=note, skipped=skipped)

    def _close_gap(self, lines: int) -> None:
        """Report that the reader need no longer be told of this many skipped lines."""
        if lines:
            self._report(gap_at(self._address, lines))

    def _skip(self, lines: list[PendingLine]) -> None:
        """Give up lines that are past a limit. Prose and results count towards the gap."""
        self._discard(lines, Loss.LIMIT)

    def _discard(self, lines: list[PendingLine], loss: Loss | None = None) -> None:
        for line in lines:
            self._backlog.remove(line)
        self._finish(lines, loss)

    def _finish(
        self, lines: Sequence[PendingLine], loss: Loss | None = None, copy: Copy | None = None
    ) -> None:
        """Take lines off their letters for good, and report each letter's progress."""
        counts: dict[PendingLetter, int] = {}
        for line in lines:
            line.pending.lines.remove(line)
            counts[line.pending] = counts.get(line.pending, 0) + 1
        for pending, count in counts.items():
            letter = pending.letter
            missed = loss is Loss.REFUSED or (loss and letter.kind in _MISSED_IF_SKIPPED)
            skipped = count if missed else 0
            self._skipped += skipped
            if not pending.lines:
                self._forget(pending)
            self._report(Progress(letter, pending.remainder, loss, skipped, copy))


def _proof_for(letter: Letter) -> str | None:
    return letter.to.proof if isinstance(letter.to, ChatAddress | PlayerAddress) else None


def _post_of(letter: Letter) -> _Post:
    return letter.game_id, letter.seq


def _posts_in(bundle: Bundle) -> set[_Post]:
    """Return the posts that a bundle carries or amends."""
    letters = (line.letter for line in bundle.carried)
    return {_post_of(each) for each in letters if each.seq and each.kind is not LetterKind.RESULT}


def _still_wanted(bundle: Bundle) -> list[PendingLine]:
    """Return a bundle's lines, less those of letters that were revised on its way."""
    return [line for line in bundle.carried if line.pending.lines]


def _first_letter(lane: Lane) -> list[PendingLine]:
    """Return the lines at the front of a lane that belong to one letter."""
    return list(takewhile(lambda line: line.pending is lane[0].pending, lane))


def _excess(lane: Lane, medium: Medium, seconds_per_line: float) -> list[PendingLine]:
    """Return the oldest lines of a lane that must go to bring it within the limit."""
    kept = 0  # How many of the newest lines could be sent in half the limit.
    for _, _, messages in numbered(reversed(lane), medium, Pace(1, seconds_per_line, crowded=True)):
        kept += messages * seconds_per_line <= LONGEST_BACKLOG_SECONDS / 2
        if messages * seconds_per_line > LONGEST_BACKLOG_SECONDS:
            return lane[: -max(kept, 1)]
    return []
