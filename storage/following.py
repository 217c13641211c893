"""A read-only connection whose memory outlasts the commits of the bot's own connection."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from storage import tracking
from storage.database import Database
from storage.schema import things
from storage.state import Thing
from storage.tracking import EVERYTHING, WriteJournal, marks_of_writes


class Follower(Database):
    """A connection that reads again only what a journal says has been written.

    It may learn of another program's write only with the journal's next commit. So use it only for
    what is read in answer to those commits.
    """

    def __init__(self, path: Path, journal: WriteJournal) -> None:
        super().__init__(path)
        self.driver.execute("PRAGMA query_only = ON")
        self._followed = journal
        self.position = journal.ended  # The present transaction sees at least this commit.
        self._before = self.position
        self._marks: dict[int, set[tracking.Path]] = {}

    @contextmanager
    def transaction(self, *, writing: bool = False, synced: bool = True) -> Iterator[None]:
        self._before, self.position, self._marks = self.position, self._followed.ended, {}
        with super().transaction(writing=writing, synced=synced):
            yield

    def written_since(self, position: int) -> set[tracking.Path]:
        """Return the marks of all that may have changed since a transaction at that position."""
        if position not in self._marks:
            self._marks[position] = marks_of_writes(self._followed.since(position))
        return self._marks[position]

    def _look_for_others(self) -> None:
        """Bring memory up to date. A commit that was under way last time is followed again."""
        if not self._has_new_version():
            return
        # If the journal has no commit to explain the change, another program made it.
        for path in self._followed.since(self._before) or {EVERYTHING}:
            match path:
                case (things.name, int(game), str(kind), str(key)):
                    if (game, kind) in self._memory.things:
                        now = self.find(Thing, things, game_id=game, kind=kind, key=key)
                        self._memory.write_thing(game, kind, key, now.value if now else None)
                case (things.name, *_) | ():
                    self._memory.clear()
                case (str(table), *_):
                    self._memory.note_write(table)
