"""What a message asks for: its prose, its commands with macros and `!as` expanded, and its slips.

All of that is settled before anything is run or relayed, so a secret is known in any spelling.
"""

import re
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace

from adapters.events import Incoming
from relay.parser import Typed, command_in, command_of, plain, subject_of, visible
from relay.table.command import Command
from relay.table.names import slips
from relay.table.wording import NO_HIGHLIGHT
from rules.dice import DiceError, parse, starts_with_dice

SHORTEST_SLIP = 3  # Shorter words are one slip away from far too much.
# `!r2d6`, or just `!2d6`.
_DICE_IN_VERB = re.compile(r"(roll|rh|r|secret|(?=[0-9]*d[0-9]))([0-9]*d[0-9f].*|[0-9].*)")
_WRONG_PREFIX = re.compile(r"(?:[!/\\]+|\.)(\w+)")
_BEFORE_COMMENT = re.compile(r"(?:[0-9]+#)?[^#]*")  # `3#d20` repeats a roll.
_RATINGS = re.compile(r":.*[^\W\d][ =:]*[0-9]")  # `Guard: Spear 40`
_ADDRESSED = re.compile(r"\S+ +[^\s:]+ ?:")  # `!w bob: …`, which is no question for a weather bot.
_LABELS = re.compile(r"(?:<[^<>]*> |\[[^\[\]]*\] |\* \S+ )*")  # Any relay's.
_OUR_LABEL = re.compile(rf"(?:<|\* ).{NO_HIGHLIGHT}")


@dataclass(frozen=True, slots=True)
class Prose:
    text: str
    unknown_command: bool = False  # Perhaps another bot's.

    @property
    def story(self) -> str:
        return self.text.partition("\n")[2] if self.unknown_command else self.text

    @property
    def unquoted(self) -> str:
        """Without the lines that repeat someone else's, whose dice have been rolled already."""
        lines = self.text.split("\n")
        return "\n".join(line for line in lines if line[:2] != "> " and not times_relayed(line))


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


def times_relayed(line: str) -> int:
    """How many of the labels that start a line are a Tableside's."""
    labels = _LABELS.match(line)
    return len(_OUR_LABEL.findall(labels[0])) if labels else 0


class Reader:
    def __init__(self, commands: Mapping[str, Command], prefix: str) -> None:
        self._commands = commands
        self._prefix = prefix
        self._verbs = [name for name in commands if " " not in name and len(name) >= SHORTEST_SLIP]

    def parts(
        self, message: Incoming, lines: list[str], macros: Callable[[], Mapping[str, str]]
    ) -> list[Part]:
        """A line that is a command starts a new part; other lines go with the one before if it
        can take them. After a whisper they all go with that, so that none of it is relayed."""
        parts: list[Part] = []
        taker = -1
        for line in lines:
            part: Part = Prose(line)
            if parts or not message.action:
                part = self._line(line, message.bot_nick, macros)
            if parts and isinstance(part, Prose) and (longer := self._extended(parts[taker], line)):
                parts[taker] = longer
                continue
            if _is_whisper(part):
                taker = len(parts)
            parts.append(part)
        return parts

    def _line(self, line: str, bot_nick: str, macros: Callable[[], Mapping[str, str]]) -> Part:
        if typed := command_in(line, self._prefix, bot_nick):
            return self._read(line, typed, macros)
        if typed_verb := _WRONG_PREFIX.match(plain(line).lower()):
            verb = "whisper" if typed_verb[0] == "/w" else typed_verb[1]
            name = self._commands[verb].name if verb in self._commands else ""
            if name in ("whisper", "secret", "npc") or (name == "set" and _has_ratings(line)):
                return Slip(line, (name,))
        return Prose(line)

    def _extended(self, part: Part, line: str) -> Part | None:
        if isinstance(part, Order):
            joiner = self._commands[part.name].line_joiner
            if not joiner:
                return None
            raw = joiner.join(filter(None, [part.typed.raw, visible(line)]))
            part = replace(part, typed=Typed(part.typed.verb, raw))
        elif isinstance(part, Slip) and not any(self._commands[n].line_joiner for n in part.meant):
            return None
        return replace(part, text=f"{part.text}\n{line}")

    def _read(self, line: str, typed: Typed, macros: Callable[[], Mapping[str, str]]) -> Part:
        expanded = self._expand(typed, macros)
        if expanded is None:
            meant = self._near(typed.verb) or _secrets_like(typed.verb, line)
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
            args, comment = _split_comment(self._commands[body.verb], body)
            ending = f" # {comment}" if comment and not typed.comment else ""
            return Typed(body.verb, f"{args} {typed.raw}{ending}".strip())
        if stuck := _DICE_IN_VERB.fullmatch(typed.verb):
            verb, dice = stuck[1] or "roll", stuck[2]
            gap = " " if typed.raw[:1].isalnum() else ""
            return Typed(verb, dice + gap + typed.raw)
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
        near = (name for name in self._verbs if slips(verb, name) == 1)
        return tuple(dict.fromkeys(self._commands[name].name for name in near))


def _split_comment(command: Command, macro: Typed) -> tuple[str, str]:
    """What is typed after a macro goes before its comment, or a `+2` would be lost in that."""
    if command.free_text:
        return macro.raw, ""
    args = _BEFORE_COMMENT.findall(macro.rest)[0]
    if command.name in ("roll", "secret") and starts_with_dice(args):
        with suppress(DiceError):  # What is typed after it may complete it.
            args = args.rstrip().removesuffix(parse(args).comment)
    return macro.raw[: len(args)].rstrip(), macro.raw[len(args) :].lstrip("# ")


def _secrets_like(verb: str, line: str) -> tuple[str, ...]:
    """A mangled secret must not be relayed, so the net is wider than for other commands."""
    meant = [
        name
        for name in ("whisper", "secret")
        if (slips(verb, name) <= 2 and verb[0] == name[0] and len(verb) > 4)
        or (name.startswith(verb) and len(verb) > 3)
        or verb.startswith(name)
    ]
    if _has_ratings(line):  # Without them, `!np` and `!settings` are some other bot's.
        meant += [n for n in ("npc", "set") if slips(verb, n) == 1 or verb.startswith(n)]
    if verb in ("w", "tell", "msg", "pm") and _ADDRESSED.match(plain(line)):
        meant.append("whisper")
    if verb == "drawset":
        meant.append("draw set")
    return tuple(meant)


def _has_ratings(line: str) -> bool:
    return _RATINGS.search(plain(line)) is not None


def _is_whisper(part: Part) -> bool:
    if isinstance(part, Order):
        return part.name == "whisper"
    return isinstance(part, Slip) and "whisper" in part.meant
