"""What a message asks for: its prose, its commands with macros and `!as` expanded, and its slips.

All of that is settled before anything is run or relayed, so a secret is known in any spelling.
"""

import re
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

from adapters.events import Incoming
from relay.parser import Typed, command_in, command_of, plain, subject_of, visible
from relay.table.command import Command, Heard
from relay.table.names import slips

SHORTEST_SLIP = 3  # Shorter words are one slip away from far too much.
_STUCK = re.compile(r"([a-z]+?)([0-9]*d[0-9%f].*|[0-9].*)")


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    unknown_command: bool = False  # Perhaps another bot's.


@dataclass(frozen=True, slots=True)
class Order:
    text: str  # As typed.
    name: str  # The command's; which system's version runs depends on the game.
    typed: Typed
    acting: str = ""


@dataclass(frozen=True, slots=True)
class Slip:
    text: str
    meant: tuple[str, ...]


Part = Prose | Order | Slip


class Reader:
    def __init__(self, commands: Mapping[str, Command], prefix: str) -> None:
        self._commands = commands
        self._prefix = prefix
        self._verbs = [name for name in commands if " " not in name and len(name) >= SHORTEST_SLIP]

    def parts(
        self, message: Incoming, lines: list[str], macros: Callable[[], Mapping[str, str]]
    ) -> Iterator[Part]:
        """A line that is a command starts a new part; other lines go with the one before if it
        can take them."""
        current: Part | None = None
        for line in lines:
            part: Part = Prose(line)
            spoken = message.action and current is None
            if not spoken and (typed := command_in(line, self._prefix, message.bot_nick)):
                part = self._read(line, typed, macros)
            if current and isinstance(part, Prose) and (longer := self._extended(current, line)):
                current = longer
                continue
            if current:
                yield current
            current = part
        if current:
            yield current

    def _extended(self, part: Part, line: str) -> Part | None:
        if isinstance(part, Order):
            command = self._commands[part.name]
            if not (command.free_text or command.discreet or command.heard is Heard.PRIVATE):
                return None
            raw = (
                ("\n" if command.free_text else ", ").join([part.typed.raw, visible(line)])
            ).lstrip()
            part = replace(part, typed=Typed(part.typed.verb, raw))
        return replace(part, text=f"{part.text}\n{line}")

    def _read(self, line: str, typed: Typed, macros: Callable[[], Mapping[str, str]]) -> Part:
        expanded = self._expand(typed, macros)
        if expanded is None:
            meant = self._near(typed.verb)
            return Slip(line, meant) if meant else Prose(line, unknown_command=True)
        if expanded.verb == "as":
            acting, _ = subject_of(expanded.rest)
            inner = command_of(expanded.after(":"), self._prefix)
            # One macro to a command, so that macros can never call each other.
            inner = inner and self._expand(inner, macros if expanded is typed else dict)
            if acting and inner and inner.verb != "as":
                return Order(line, *self._named(inner), acting)
        return Order(line, *self._named(expanded))

    def _expand(self, typed: Typed, macros: Callable[[], Mapping[str, str]]) -> Typed | None:
        if typed.verb in self._commands:
            return typed
        if (text := macros().get(typed.verb)) and (body := command_of(text)):
            free_text = self._commands[body.verb].free_text
            args, mark, comment = (body.raw, "", "") if free_text else body.raw.partition(" #")
            comment = "" if typed.comment else mark + comment
            return Typed(body.verb, f"{args} {typed.raw}{comment}".strip())
        if (stuck := _STUCK.fullmatch(typed.verb)) and stuck[1] in ("r", "roll", "rh", "secret"):
            return Typed(stuck[1], f"{stuck[2]}{' ' * typed.raw[:1].isalnum()}{typed.raw}")
        return None

    def _named(self, typed: Typed) -> tuple[str, Typed]:
        """Two words name a command such as `game new`."""
        verb = self._commands[typed.verb].name
        word = plain(typed.raw).partition(" ")[0].rstrip(":,")
        if longer := self._commands.get(f"{verb} {word.lower()}"):
            return longer.name, Typed(typed.verb, typed.raw[len(word) :].lstrip(":, "))
        return verb, typed

    def _near(self, verb: str) -> tuple[str, ...]:
        if len(verb) < SHORTEST_SLIP:
            return ()
        near = [name for name in self._verbs if slips(verb, name) == 1]
        # A mangled `!whisper` must not be relayed, so the net is wider there.
        near = near or [
            name
            for name in ("whisper", "secret")
            if (slips(verb, name) <= 2 and verb[0] == name[0] and len(verb) > 4)
            or (name.startswith(verb) and len(verb) > 3)
            or verb.startswith(name)
        ]
        return tuple(dict.fromkeys(self._commands[name].name for name in near))
