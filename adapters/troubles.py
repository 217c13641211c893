"""Telling the service what is wrong."""

from adapters.base import Link
from adapters.events import Cause, Trouble


class Troubles:
    """Reports each trouble once, however many attempts meet it."""

    def __init__(self, link: Link) -> None:
        self._link = link
        self._current: dict[str | None, Trouble] = {}

    def report(self, room: str | None, cause: Cause, detail: str) -> None:
        # Part of a detail may be someone else's words, and it is bound for a terminal.
        printable = "".join(filter(str.isprintable, detail))
        trouble = Trouble(self._link.network, room, cause, printable)
        if trouble != self._current.get(room):
            self._current[room] = trouble
            self._link.report(trouble)

    def clear(self, room: str | None) -> None:
        self._current.pop(room, None)
