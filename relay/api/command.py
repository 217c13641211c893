"""What a command declares.

A command is declared once, as a function with typed parameters. Its usage, its help, who may use
it, who hears of it, how its text is read and its form in a browser all follow from that.

The names of its parameters are its schema. Buttons, forms and slash commands send arguments by
name, so the names are the same in every game. A game changes a shared command only by `refined`.
"""

import inspect
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Enum, StrEnum, auto
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from relay.game.secrecy import Visibility
from relay.game.system import Feature
from relay.parsing.text import split_at, split_comment
from relay.text.form import Form

if TYPE_CHECKING:  # A request knows its game's commands, so these can only be types here.
    from relay.api.draft import Draft
    from relay.api.request import Request

T = TypeVar("T")


class Needs(Enum):
    """Where a command must be typed for it to work."""

    NOTHING = "nothing"
    TABLE = "a table"
    GAME = "an open game"


class Who(Enum):
    """Who may use a command, in the words that its help gives."""

    ANYONE = "anyone"
    GM = "a GM"
    GM_TO_CHANGE = "anyone to look, a GM to change"
    GM_OR_OPERATOR = "a GM, or a room's operator in that room"


class Pane(StrEnum):
    """Where a browser keeps a command's button in view. Any other command is found by search."""

    SHEET = auto()  # On each character that the viewer could use it for.
    DESK = auto()
    TABLE = auto()


class Argument(ABC, Generic[T]):
    """A type of argument: the one parser for it, with its usage, refusals, completions and
    fields."""

    usage = "TEXT"  # What stands for it in a command's usage.
    label = ""  # What a form calls it, if not by its parameter's name.
    listed = False  # Whether its completions are all of its values, so that a form offers a choice.
    is_character = False  # Whether it names characters, so that a sheet can lead to its command.
    separator = " "  # What is typed between it and the next argument.
    required = True  # If false, `parse` may be given empty text, and works out what was meant.
    if_missing = ""  # What the refusal says when it is left out.
    verbatim = False  # Whether it gets the text as typed, with its punctuation and any asides.
    own_words = False  # Whether it is the sender's own words, though not `verbatim`.
    sentences = False  # Whether it keeps a closing full stop or question mark.
    line_joiner = ""  # What joins a message's next lines to it. If empty, those lines are prose.
    paragraphs = False  # Whether it goes on past a blank line.
    past_commands = False  # Whether it takes the prose after a later command, so none is relayed.
    commands_too = False  # Whether it takes every later line, even one that is a command.
    confidential = False  # Whether it may hold a secret. Even a misspelt verb is then not relayed.
    document = False  # Whether an invocation gives it as a whole file, with its lines and indents.
    harmless = False  # Whether it can hold no secret. A look-up of only such is relayed as typed.

    def __init__(self, usage: str = "", *, if_missing: str = "", label: str = "") -> None:
        self.usage = usage or self.usage
        self.label = label or self.label
        self.if_missing = if_missing or self.if_missing

    @abstractmethod
    def parse(self, draft: "Draft", text: str) -> T:
        """Return the value that the text stands for, or raise a `Refusal`."""

    def after(self, verb: str) -> "Argument[T]":
        """Return the type whose `take` is used when the command was typed as this word."""
        return self

    def take(self, draft: "Draft", text: str) -> tuple[str, str]:
        """Split off this argument's text from the rest, when another argument follows it."""
        first, _, rest = text.partition(" ")
        return first, rest.strip()

    def split_comment(self, text: str) -> tuple[str, str]:
        """Split a command's text into arguments and comment. Only its last type is asked."""
        return split_comment(text)

    def completions(self, request: "Request") -> Iterable[str]:
        """Return values that the sender could give, and is allowed to know of."""
        return ()

    def fill(self, draft: "Draft", form: Form, parameter: "Parameter") -> str:
        """Add its fields to a form, and return the text that their values make. It only reads, and
        offers only what the sender may know of."""
        offered, required = self.completions(draft.request), not parameter.optional
        if self.listed:
            return form.choice(parameter.label, offered, required=required)
        return form.text(
            parameter.label,
            suggested=offered,
            lines=self.line_joiner == "\n",
            required=required,
            example=draft.command.example_of(parameter),
        )

    def changes(self, value: T) -> bool:
        """Return whether this value asks for a change, and not just a look."""
        return True

    def resembles(self, text: str) -> bool:
        """Return whether a line with a misspelt verb looks as if it holds this argument."""
        return True


@dataclass(frozen=True)
class Parameter:
    name: str
    type: Argument[Any]
    has_default: bool

    @property
    def optional(self) -> bool:
        return self.has_default or not self.type.required

    @property
    def label(self) -> str:
        return self.type.label or self.name.capitalize()


@dataclass(frozen=True, eq=False)
class Command:
    name: str  # One word, or two as in `game new`.
    title: str  # What its button and its form are called. With none, it is only ever typed.
    run: Callable[..., None]
    parameters: tuple[Parameter, ...]
    usage: str
    summary: str
    examples: tuple[str, ...]
    aliases: tuple[str, ...]
    borrowed: tuple[str, ...]  # Other bots' words for it. A player's own macro comes before them.
    needs: Needs
    feature: Feature | None  # What a game's system must have for the command to exist there.
    who: Who
    visibility: Visibility
    # Whether its purpose is to show the table something. Its entry is then public, whatever it
    # touches.
    in_the_open: bool
    irreversible: bool  # Whether it cannot be undone, and so never goes to a game that is a guess.
    on_menu: bool = False  # Whether a network with a menu of commands offers it.
    pane: Pane | None = None
    adds: str = ""  # The kind of thing that its form adds, and so may never replace or remove.
    if_more: str = ""  # What the refusal says when words follow a command that takes none.
    near_private: bool = False  # Whether words that it refuses may be a private command, mistyped.
    timeless: bool = False  # Whether it means the same however late it comes, as speech does.
    reserved: bool = True  # If false, a macro, a meter or a game's roll with its name comes first.
    whole_game: bool = False  # Whether it runs in the main story even when typed in a side scene.
    for_peers: bool = False  # Whether `!house gm shared` gives a GM's command to every player.
    for_audience: bool = (
        False  # Whether someone who only watches may use it, as they may a look-up.
    )
    refines: "Command | None" = None  # The shared command, if this is a game's form of one.

    @property
    def synopsis(self) -> str:
        return f"!{self.name} {self.usage}".strip()

    @cached_property
    def last(self) -> Argument[Any] | None:
        """The type of the last parameter, which decides how the rest of a message is read."""
        return self.parameters[-1].type if self.parameters else None

    @cached_property
    def harmless(self) -> bool:
        """Whether none of its arguments can hold a secret."""
        return all(each.type.harmless for each in self.parameters)

    @property
    def can_be_too_late(self) -> bool:
        """Whether this is a move in a game, which later play may have overtaken. A command that
        needs no game, such as `!game use`, must run however late it is, or the messages after it
        would go astray."""
        is_move = self.needs is not Needs.NOTHING or self.in_the_open
        return is_move and self.visibility is not Visibility.ASKER and not self.timeless

    @property
    def may_tell_table(self) -> bool:
        """Whether it can give the table a result or someone's words."""
        return self.in_the_open or self.visibility is Visibility.TABLE

    @property
    def takes_document(self) -> bool:
        return self.last is not None and self.last.document

    @property
    def line_joiner(self) -> str:
        return self.last.line_joiner if self.last else ""

    @property
    def takes_comment(self) -> bool:
        """Whether it makes an entry that a comment could go with."""
        has_own_words = self.last and (self.last.line_joiner or not self.split_comment("a # b")[1])
        is_move = self.needs is Needs.GAME or self.in_the_open
        return is_move and self.visibility is Visibility.TABLE and not has_own_words

    def example_of(self, parameter: Parameter) -> str:
        """Return the part of the first example that is for this parameter."""
        rest = self.split_comment(self.examples[0].removeprefix(f"!{self.name}"))[0].strip()
        for each in self.parameters[:-1]:
            own, found, later = rest.partition(each.type.separator)
            own, rest = (own, later) if found or not each.optional else ("", rest)
            if each is parameter:
                return own
        return rest.lstrip(": ")

    def changes(self, values: Mapping[str, object]) -> bool:
        """Return whether these parsed arguments ask for a change, and not just a look."""
        last = self.parameters[-1]
        return last.name in values and last.type.changes(values[last.name])

    def split_comment(self, text: str) -> tuple[str, str]:
        return self.last.split_comment(text) if self.last else split_at(text, "#") or (text, "")

    def modified_by(self, *modifiers: str) -> Self:
        """Return the command with these optional endings added to its usage."""
        usage = " ".join([self.usage, *(f"[{each}]" for each in modifiers)]).strip()
        return replace(self, usage=usage)

    def refined(
        self,
        usage: str | None = None,
        *examples: str,
        summary: str = "",
        who: Who | None = None,
        types: Mapping[str, Argument[Any]] | None = None,
        run: Callable[..., None] | None = None,
    ) -> Self:
        """Return this command as one game has it. Whatever is left out stays as it is.

        `types` gives some parameters, by name, another type. `run` takes the same parameters as
        the function that it replaces, and needs no `Annotated` types.
        """
        types, names = types or {}, [each.name for each in self.parameters]
        if not types.keys() <= set(names) or (run and _signature(run) != _signature(self.run)):
            raise TypeError(f"A refinement of !{self.name} must keep its parameters: {names}")
        return replace(
            self,
            usage=self.usage if usage is None else usage,
            examples=examples or self.examples,
            summary=summary or self.summary,
            who=who or self.who,
            parameters=tuple(replace(p, type=types.get(p.name, p.type)) for p in self.parameters),
            run=run or self.run,
            refines=self.refines or self,
        )


def _signature(run: Callable[..., None]) -> list[tuple[str, bool]]:
    """Return the name of each of a function's parameters, and whether it has a default."""
    parameters = inspect.signature(run).parameters.values()
    return [(each.name, each.default is not each.empty) for each in parameters]
