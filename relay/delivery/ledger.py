"""Keeps the letters that couriers hold in step with the outbox, which is the truth.

Couriers send from memory. The ledger knows what the outbox held of each letter when its courier
last reported. If a row is then deleted or rewritten by anything else, the commit that sees it
gives the courier a `Revision`. So whoever erases mail has only to change the outbox.

SQLite itself says which rows this connection has changed. After another program has written, as a
shell command does, every letter is compared. All of this is for the worker's thread.
"""

from collections.abc import Iterable
from typing import NamedTuple

from adapters.messages import Message
from relay.mail import copies, outbox
from relay.mail.addresses import ChatAddress, PlayerAddress, RoomAddress
from relay.mail.copies import Copy
from relay.mail.outbox import Letter, LetterKind, LostWhisper, Progress
from storage import gaps, mail
from storage.database import Database
from storage.gaps import Gap


class Revision(NamedTuple):
    """A change that something other than its courier has made to a waiting letter."""

    old: Letter
    new: Letter | None  # None if it has been deleted.


class Reworded(NamedTuple):
    """A courier's report that it has put a post's new wording in a letter that had yet to go."""

    old: Letter
    new: Letter


class Due(NamedTuple):
    """A courier's report that an amendment is next, and that it needs to know the post's copies."""

    letter: Letter


class Located(NamedTuple):
    """The answer to `Due`, as of every receipt that was reported before it."""

    letter: Letter
    copies: list[Copy]


# A gap (skipped lines) is reported once its reader has been told.
Report = Progress | Gap | Reworded | Due
News = Revision | Located | Letter  # The letter is an amendment that has been passed on to a chat.


class _Held(NamedTuple):
    letter: Letter  # The very object that its courier has.
    rest: Message  # What the outbox should hold of it.


class Ledger:
    """Each transaction calls `begin`, `settle`, `revisions` and, if it succeeds, `committed`."""

    def __init__(self, db: Database) -> None:
        self._db = db
        self._held: dict[int, _Held] = {}  # By id, the couriers' letters at the last commit.
        self._changed: dict[int, _Held | None] = {}  # Changes since then. None is a deletion.
        self._suspect: set[int] = set()  # The ids of letters whose rows may have changed.
        self._news: list[Located | Letter] = []  # What this transaction's reports have led to.
        self._resumed = False  # Whether the couriers have the gaps that the last run left.
        self._behind = True  # Whether the outbox may hold letters that no courier has.
        mail.watch(db, self._suspect.add)

    def begin(self, others_wrote: bool) -> tuple[list[Letter], list[Gap]]:
        """Return the letters, and counts of skipped lines, left by the last run or a shell."""
        self._changed.clear()
        self._news.clear()
        self._behind |= others_wrote
        if not self._behind:
            return [], []
        self._suspect.update(self._held)
        letters = outbox.newer_than(self._db, max(self._held, default=0))
        if self._resumed:
            return letters, []
        return [letter._replace(left_over=True) for letter in letters], gaps.untold(self._db)

    def settle(self, reports: Iterable[Report]) -> list[LostWhisper]:
        """Save what the couriers report, and return the whispers that they have given up."""
        lost = []
        for report in reports:
            if isinstance(report, Gap):
                # The reader is owed no note of these lines now, so they come off the stored gap.
                gaps.add(self._db, report._replace(lines=-report.lines))
                continue
            if isinstance(report, Reworded):
                self._reword(*report)
                continue
            letter = report.letter
            if isinstance(report, Due):
                self._locate(letter)
                continue
            if report.skipped and letter.id:
                gaps.add(self._db, outbox.gap_at(letter.to, report.skipped))
            if report.copy and letter.game_id and letter.seq:
                copies.keep(self._db, letter.game_id, letter.seq, report.copy)
            if report.removed and letter.game_id and letter.seq:
                copies.drop(self._db, letter.game_id, letter.seq, letter.to, report.removed)
            is_whisper = letter.kind is LetterKind.WHISPER and letter.message.speaker
            if report.loss and is_whisper and letter.sender:
                assert not isinstance(letter.to, RoomAddress)
                lost.append(LostWhisper(letter.to.player_id, letter.sender, report.loss))
            self._leave(letter, report.remainder)
        return lost

    def revisions(self, posted: Iterable[Letter]) -> list[News]:
        """Note the letters just posted, and return the changes that couriers must learn of."""
        for letter in posted:
            if letter.id:
                self._changed[letter.id] = _Held(letter, letter.message)
        revisions: list[News] = [*self._news]
        for id in self._suspect:
            if (held := self._held_as(id)) is None:
                continue
            if (stored := outbox.message_of(self._db, id)) != held.rest:
                new = held.letter._replace(message=stored) if stored else None
                self._changed[id] = _Held(new, new.message) if new else None
                revisions.append(Revision(held.letter, new))
        return revisions

    def committed(self) -> None:
        """Take this transaction's changes as saved."""
        for id, held in self._changed.items():
            if held:
                self._held[id] = held
            else:
                self._held.pop(id, None)
        self._suspect.clear()
        self._resumed, self._behind = True, False

    def _held_as(self, id: int) -> _Held | None:
        return self._changed.get(id, self._held.get(id))

    def _is_unchanged(self, letter: Letter) -> bool:
        """Return whether the outbox holds a letter just as its courier last left it."""
        held = self._held_as(letter.id or 0)
        if held is None or held.letter is not letter:
            return False
        return outbox.message_of(self._db, letter.id or 0) == held.rest

    def _reword(self, old: Letter, new: Letter) -> None:
        if old.id and self._is_unchanged(old):
            outbox.reword(self._db, old.id, new.message)
            self._changed[old.id] = _Held(new, new.message)

    def _locate(self, letter: Letter) -> None:
        """Find the copies that an amendment is for.

        A player's amendment is passed on to each chat of theirs that holds one. It can then go
        nowhere else, and holds up no other mail while that chat is out of reach.
        """
        if not (letter.id and letter.game_id and letter.seq and self._is_unchanged(letter)):
            return
        found, to = copies.of_post(self._db, letter.game_id, letter.seq), letter.to
        player_id = to.player_id if isinstance(to, PlayerAddress) else None
        chats = (copy.at for copy in found if isinstance(copy.at, ChatAddress))
        theirs = {chat for chat in chats if chat.player_id == player_id}
        if not theirs:
            self._news.append(Located(letter, [copy for copy in found if copy.at == to]))
            return
        outbox.leave(self._db, letter.id, None)
        for chat in theirs:
            passed = outbox.post(self._db, letter._replace(to=chat))
            self._changed[passed.id or 0] = _Held(passed, passed.message)
            self._news.append(passed)

    def _leave(self, letter: Letter, remainder: Message | None) -> None:
        """Keep what is left of a letter, unless that would put back words that were erased."""
        id = letter.id
        if id is None or (held := self._held_as(id)) is None or held.letter is not letter:
            return
        if remainder is None or outbox.message_of(self._db, id) == held.rest:
            outbox.leave(self._db, id, remainder)
            self._changed[id] = _Held(letter, remainder) if remainder else None
