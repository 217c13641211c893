"""A terminal as a network: one room, and a verified person for each name typed."""

import re
from collections.abc import Iterable
from dataclasses import replace

from adapters.events import Event, Incoming, Person, ProofKind, Roster

NETWORK = "console"
ROOM = "table"
_SPEAKER = re.compile(r"\s*<\s*([^<>]{1,40}?)(\s+pm)?\s*>\s?(.*)", re.DOTALL | re.IGNORECASE)


class Console:
    def __init__(self, names: Iterable[str] = ()) -> None:
        self._people = {name.casefold(): _person(name) for name in names}
        self.speaker = "you"
        self.your_nick = "you"  # What the table calls that first speaker.
        self.private = False

    def hear(self, line: str) -> list[Event]:
        """`<ann> text` is said in the room, `<ann pm> text` to the bot, and other text likewise
        by whoever spoke last."""
        if named := _SPEAKER.fullmatch(line):
            self.speaker, self.private, line = named[1], bool(named[2]), named[3]
        sender = _person(self.speaker)
        if self.speaker == "you":
            sender = replace(sender, nick=self.your_nick)
        self._people[self.speaker.casefold()] = sender
        action = line.startswith("/me ")
        room = None if self.private else ROOM
        return [
            Roster(NETWORK, ROOM, tuple(self._people.values())),
            Incoming(NETWORK, room, sender, line.removeprefix("/me "), "tableside", action),
        ]


def _person(name: str) -> Person:
    return Person(name, name, (ProofKind.ACCOUNT.of(f"{NETWORK}/{name.casefold()}"),))
