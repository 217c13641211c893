"""A command is declared once. Help, the reference page and the permission check all read that."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum
from types import ModuleType
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from relay.table.turn import Turn


class Needs(Enum):
    NOTHING = "nothing"
    TABLE = "a table"
    GAME = "an open game"


class Who(Enum):
    ANYONE = "anyone"
    GM = "a GM"
    GM_TO_CHANGE = "anyone to look, a GM to change"
    GM_OR_OPERATOR = "a GM, or a room's operator in that room"


class Heard(Enum):
    """Who gets the answer."""

    TABLE = "the table"
    ASKER = "where it was asked"
    PRIVATE = "in private"  # And what was typed is never relayed.


@dataclass(frozen=True)
class Command:
    name: str  # One word, or two as in `game new`.
    run: Callable[[Turn], None]
    usage: str
    summary: str
    examples: tuple[str, ...]
    aliases: tuple[str, ...]
    needs: Needs
    who: Who
    heard: Heard
    # What was typed may hold a secret, so it is relayed only once it has made a public entry.
    discreet: bool
    free_text: bool  # It ends in prose, where # starts no comment.
    # What joins the next lines of a message on to it. With nothing, those lines are prose.
    line_joiner: str

    @property
    def synopsis(self) -> str:
        return f"!{self.name} {self.usage}".strip()

    def taught(self, usage: str, *examples: str, summary: str = "") -> Command:
        """The same command, as one game system explains it."""
        return replace(self, usage=usage, examples=examples, summary=summary or self.summary)


def command(
    name: str,
    usage: str = "",
    *examples: str,
    aliases: tuple[str, ...] = (),
    needs: Needs = Needs.GAME,
    who: Who = Who.ANYONE,
    heard: Heard = Heard.TABLE,
    discreet: bool = False,
    free_text: bool = False,
    line_joiner: str = "",
) -> Callable[[Callable[[Turn], None]], Command]:
    """The function's docstring is the summary that players read."""

    def declare(run: Callable[[Turn], None]) -> Command:
        return Command(
            name=name,
            run=run,
            usage=usage,
            summary=" ".join((run.__doc__ or "").split()),
            examples=examples or (f"!{name}",),
            aliases=aliases,
            needs=needs,
            who=who,
            heard=heard,
            discreet=discreet,
            free_text=free_text,
            line_joiner=line_joiner,
        )

    return declare


def declared_in(*modules: ModuleType) -> tuple[Command, ...]:
    return tuple(
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, Command) and value.run.__module__ == module.__name__
    )
