"""What the adapter tells the service, and the little that it remembers between connections."""

import re
from datetime import datetime

from adapters.base import Link, wildcards
from adapters.events import Bookmark, Connected, Incoming, Person, Roster
from adapters.troubles import Troubles
from adapters.xmpp.archive import Cursor
from adapters.xmpp.failures import Failure
from adapters.xmpp.messages import Speech


class Reporter:
    def __init__(self, link: Link, ignore: tuple[str, ...]) -> None:
        self.report = link.report
        self._network = link.network
        self._bookmarks = dict(link.bookmarks)
        self._troubles = Troubles(link)
        self._ignored = [wildcards(pattern, re.IGNORECASE) for pattern in ignore]

    def ignores(self, *names: str) -> bool:
        return any(pattern.fullmatch(name) for pattern in self._ignored for name in names if name)

    def heard(
        self,
        room: str | None,
        sender: Person,
        speech: Speech,
        bot_nick: str,
        id: str | None,
        late: datetime | None,
    ) -> None:
        text, action, edit = speech
        self.report(Incoming(self._network, room, sender, text, bot_nick, action, edit, id, late))

    def connected(self) -> None:
        self.report(Connected(self._network))

    def roster(self, room: str, people: tuple[Person, ...] | None) -> None:
        self.report(Roster(self._network, room, people))

    def cursor(self, room: str) -> Cursor | None:
        return Cursor.parse(self._bookmarks.get(room, ""))

    def bookmark(self, room: str, cursor: Cursor) -> None:
        self._bookmarks[room] = str(cursor)
        self.report(Bookmark(self._network, room, str(cursor)))

    def trouble(self, room: str | None, failure: Failure) -> None:
        self._troubles.report(room, failure.cause, str(failure))

    def recovered(self, room: str | None) -> None:
        self._troubles.clear(room)
