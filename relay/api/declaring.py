"""Declaring a command, and parsing its arguments."""

import inspect
from collections.abc import Callable, Mapping
from types import ModuleType
from typing import Concatenate, get_args

from relay.api.command import Argument, Command, Needs, Pane, Parameter, Who
from relay.api.draft import Draft
from relay.game.secrecy import Visibility
from relay.game.system import Feature
from relay.parsing.prose import without_asides
from relay.parsing.text import plain, tidy, unclosed
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import listing

Handler = Callable[Concatenate[Draft, ...], None]


def command(
    name: str,
    *examples: str,
    title: str | None = None,
    usage: str = "",
    aliases: tuple[str, ...] = (),
    borrowed: tuple[str, ...] = (),
    needs: Needs = Needs.GAME,
    feature: Feature | None = None,
    who: Who = Who.ANYONE,
    visibility: Visibility = Visibility.TABLE,
    in_the_open: bool = False,
    irreversible: bool = False,
    on_menu: bool = False,
    pane: Pane | None = None,
    adds: str = "",
    if_more: str = "",
    near_private: bool = False,
    timeless: bool = False,
    reserved: bool = True,
    whole_game: bool = False,
    for_peers: bool = False,
    for_audience: bool = False,
) -> Callable[[Handler], Command]:
    """Make a `Command` of the decorated function, whose docstring is the summary that players read.
    After the draft, each of its parameters is `Annotated` with an `Argument`, and a player may
    leave out one that has a default. `Command` explains the options."""

    def declare(run: Handler) -> Command:
        parameters = tuple(
            Parameter(each.name, get_args(each.annotation)[1], each.default is not each.empty)
            for each in list(inspect.signature(run).parameters.values())[1:]
        )
        return Command(
            name=name,
            title=name.capitalize() if title is None else title,
            run=run,
            parameters=parameters,
            usage=usage or _usage(parameters),
            summary=" ".join((run.__doc__ or "").split()),
            examples=examples or (f"!{name}",),
            aliases=aliases,
            borrowed=borrowed,
            needs=needs,
            feature=feature,
            who=who,
            visibility=visibility,
            in_the_open=in_the_open,
            irreversible=irreversible,
            on_menu=on_menu,
            pane=pane,
            adds=adds,
            if_more=if_more,
            near_private=near_private,
            timeless=timeless,
            reserved=reserved,
            whole_game=whole_game,
            for_peers=for_peers,
            for_audience=for_audience,
        )

    return declare


def declared_in(*modules: ModuleType) -> tuple[Command, ...]:
    """Return the commands that these modules declare, without those that they only import."""
    return tuple(
        value
        for module in modules
        for value in vars(module).values()
        if isinstance(value, Command) and value.run.__module__ == module.__name__
    )


def arguments_in(draft: Draft, verb: str, text: str) -> dict[str, str]:
    """Split the text after the verb, which has lost its comment, into each parameter's share."""
    command = draft.command
    if command.last is None:
        _require_nothing_in(draft, text if command.near_private else without_asides(text))
        return {}
    if not (command.last.verbatim or command.last.sentences):
        text = unclosed(without_asides(plain(text)))
    text, arguments = _as_read_by(command.last, text), {}
    for each in command.parameters[:-1]:
        arguments[each.name], text = each.type.after(verb).take(draft, text)
    return arguments | {command.parameters[-1].name: text}


def parse(draft: Draft, arguments: Mapping[str, str]) -> dict[str, object]:
    """Return the value of each argument, except those that are left to their defaults."""
    parameters = draft.command.parameters
    texts = {each.name: _as_read_by(each.type, arguments.get(each.name, "")) for each in parameters}
    if not arguments.keys() <= texts.keys():
        raise Misuse("usage")
    for each in parameters:
        if not texts[each.name] and not each.optional:
            raise Misuse("missing-argument", each.type.if_missing)
    return {
        each.name: each.type.parse(draft, texts[each.name])
        for each in parameters
        if texts[each.name] or not each.has_default
    }


def _as_read_by(argument: Argument[object], text: str) -> str:
    """Return the text, tidied as far as this type of argument wants."""
    if argument.document:
        return text.rstrip()
    return text.strip() if argument.verbatim else tidy(without_asides(plain(text)))


def _require_nothing_in(draft: Draft, text: str) -> None:
    """Refuse any words after a command that takes no arguments."""
    if not any(map(str.isalnum, text)):
        return
    name = draft.command.name
    family = {
        c.name.split()[-1]: c
        for c in draft.request.commands.values()
        if c.name.startswith(f"{name} ")
    }
    if family:
        raise Refusal(
            "unknown-subcommand",
            f"Type just !{name}, or follow it with {listing(family, 'or')}; see !help {name}.",
        )
    raise Refusal(
        "extra-words", draft.command.if_more or f"Type just !{name}. A comment needs a # before it."
    )


def _usage(parameters: tuple[Parameter, ...]) -> str:
    """Return the usage that the parameters' types spell, such as `[NAME:] TEXT`."""
    pieces = []
    for each in parameters:
        separator = "" if each is parameters[-1] else each.type.separator
        piece = each.type.usage + separator.rstrip()
        pieces.append(f"[{piece}]" if each.optional else piece)
    return " ".join(pieces).replace(": [", "[: ")
