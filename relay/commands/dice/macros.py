"""Shortcuts: a player's own, and a GM's for the whole table."""

import re
from collections.abc import Mapping
from typing import Annotated

from adapters.messages import CommandRef, Phrase
from relay.api.command import Argument, Command, Needs, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments import rollers
from relay.arguments.text import FreeText, Offered
from relay.game.models import TABLE_MACRO, TableMacro
from relay.game.secrecy import Visibility
from relay.parsing.names import pick
from relay.parsing.prose import without_asides
from relay.parsing.text import plain, split_at
from relay.parsing.verbs import command_of
from relay.referee.dice import DiceOrSkill
from relay.text.refusal import Misuse, NotAllowed, Refusal
from relay.text.wording import echo, joined, phrase, quote
from rules.dice import DiceError, Mistake, starts_with_dice
from storage import people

MOST_MACROS = 50
LONGEST_MACRO = 300


def _own_macros(request: Request, _: object) -> list[str]:
    return list(people.macros_of(request.db, request.player.id))


class MacroName(Argument[str]):
    """A word that means nothing else in the sender's present game."""

    usage = "NAME"
    separator = " = "

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        parts = split_at(text, "=")
        if text and not (parts and parts[1]):
            raise Misuse("missing-equals", "Put = between the name and the command.")
        return parts or ("", "")

    def parse(self, draft: Draft, text: str) -> str:
        request = draft.request
        name = text.lower().removeprefix(draft.world.prefix)
        if not re.fullmatch(r"[^\W\d_]\w{0,19}", name):
            raise Misuse("bad-macro-name", "A macro's name is one word of up to 20 letters.")
        is_reserved = name in request.commands and request.commands[name].reserved
        if is_reserved or name in request.verbs.borrowed or name in ("drop", "table"):
            raise Refusal(
                "macro-name-taken", "{} is a command here. Choose another name.", echo(name)
            )
        if starts_with_dice(name):
            raise Refusal(
                "name-is-dice", "{} would be read as dice. Choose another name.", echo(name)
            )
        return name


class MacroBody(FreeText):
    label = "Command"
    usage = "COMMAND"

    def parse(self, draft: Draft, text: str) -> str:
        """Return the command as it is stored: with no prefix, and with `roll` before bare dice."""
        request = draft.request
        text, prefix = " ".join(text.split()), draft.world.prefix
        commands = {**request.verbs.borrowed, **request.verbs.anywhere, **request.commands}
        if starts_with_dice(plain(bare := text.removeprefix(prefix))):
            text = f"roll {bare}"
        body = command_of(text, prefix)
        if body is None or (command := commands.get(body.verb)) is None:
            typed = echo(body.verb if body else plain(text))
            raise Refusal(
                "bad-macro-body",
                "After the =, put dice or a command such as roll; {} is neither.",
                typed,
            )
        if isinstance(command.last, DiceOrSkill):
            _require_rollable(command.last, body.rest)
        verb = command.name if body.verb in command.borrowed else body.verb
        return f"{verb} {body.rest}".strip()


def _require_rollable(argument: DiceOrSkill, text: str) -> None:
    """Refuse dice that could never be rolled. They may stop short, as `d%<=` does, for what is
    typed after the macro's name to finish."""
    try:
        argument.requests_in(text, rollers.any_names(text))
    except Misuse:
        if not text.isdecimal() and text:
            raise Refusal(
                "bad-repeats", "Give the number of times, and then the dice, as in rr 3 2d6."
            ) from None
    except DiceError as error:
        if error.reason is not Mistake.UNFINISHED or text[-1].isalnum():
            raise


@command(
    "macro",
    "!macro zap = roll 2d6+1",
    "!macro swing = d20+5>=15",
    "!macro",
    title="Make or list macros",
    usage="[NAME = COMMAND]",
    aliases=("macros",),
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
)
def macro(
    draft: Draft, name: Annotated[str, MacroName()] = "", body: Annotated[str, MacroBody()] = ""
) -> None:
    """Makes a shortcut of your own, or lists yours. You then type it as !NAME. Whatever you type
    after !NAME is added to it. A bonus always helps, even on a roll that must come under its
    target."""
    request = draft.request
    own = people.macros_of(draft.db, request.player.id)
    if not name and not body:
        none_yet = f"You have no macros: {macro.examples[0]}"
        shared = _listed(request, "The table's macros", of_table(request))
        draft.reply(joined("\n", [_listed(request, "Your macros", own) or none_yet, shared]))
        return
    if not name or not body:
        raise Misuse("usage")
    _require_room("You", {**own, name: body})
    people.set_macro(draft.db, request.player.id, name, body)
    draft.reply(phrase("From now on, {} means {}.", CommandRef(name), quote(body)))


@command(
    "macro drop",
    "!macro drop zap",
    title="Remove a macro",
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
)
def drop(draft: Draft, name: Annotated[str, Offered("NAME", "Macro", _own_macros)]) -> None:
    """Removes one of your macros."""
    own = people.macros_of(draft.db, draft.request.player.id)
    name = pick(name.removeprefix(draft.world.prefix), own, "You have no macro")
    people.set_macro(draft.db, draft.request.player.id, name, None)
    draft.reply(f"Your macro {name} is gone.")


@command(
    "macro table",
    "!macro table atk = roll d20+str",
    "!macro table drop atk",
    "!macro table",
    title="Table macros",
    who=Who.GM_TO_CHANGE,
    whole_game=True,
)
def table_macro(
    draft: Draft, text: Annotated[str, FreeText("NAME = COMMAND, or drop NAME")] = ""
) -> None:
    """Makes, removes or lists the macros that everyone in this game can use. A player's own macro
    of the same name comes first."""
    request = draft.request
    shared, (first, _, rest) = of_table(request), plain(text).partition(" ")
    if not text:
        none_yet = f"The table has no macros. A GM types {table_macro.examples[0]}"
        draft.reply(_listed(request, "The table's macros", shared) or none_yet)
    elif first.lower() == "drop":
        name = pick(rest.removeprefix(draft.world.prefix), shared, "The table has no macro")
        draft.game.state.put(TABLE_MACRO, None, name)
        draft.record(phrase("{} removes the table's macro {}.", draft.author, name))
    else:
        name, body = MacroName().take(draft, text)
        name, body = (
            MacroName().parse(draft, plain(name)),
            MacroBody().parse(draft, without_asides(body)),
        )
        _require_room("A table", {**shared, name: body})
        require_shareable(request.commands.get(body.partition(" ")[0]))
        draft.game.state.put(TABLE_MACRO, TableMacro(name, body), name)
        draft.record(
            phrase("{} gives the table a macro: {}.", draft.author, _shown(request, name, body))
        )


def of_table(request: Request) -> dict[str, str]:
    """Return the command that each of the table's macros stands for, by name."""
    return {m.name: m.body for m in request.game.state.all(TABLE_MACRO)} if request.in_game else {}


def require_shareable(command: Command | None) -> None:
    """Refuse a command that is no part of play, so that a table's macro leads nobody into logging
    out, or into erasing a game or themselves. This is checked again at each use, once `!as` and a
    command's second word have been read."""
    if command is None or not (command.in_the_open or command.needs is not Needs.NOTHING):
        raise NotAllowed(
            "macro-not-shareable",
            "A table's macro runs as whoever types it, so it must be a part of play.",
        )


def clash_notice(command: Command, name: str) -> Phrase:
    """Return what someone is told when a command and their own word have one name."""
    if not command.reserved:
        other = next((each for each in (command.name, *command.aliases) if each != name), None)
        if other is None:
            advice = "To type the command, first give yours another name."
            return phrase(
                "Your {} hides this game's command of that name. {}", CommandRef(name), advice
            )
        return phrase(
            "Your {} hides my command of that name. To use the command, type {}.",
            CommandRef(name),
            CommandRef(other),
        )
    return phrase(
        "{} is now a command here, which hides your macro of that name. !macro shows it, for you "
        "to make again under another name.",
        CommandRef(name),
    )


def _require_room(owner: str, macros: Mapping[str, str]) -> None:
    """Refuse macros that are too many or too long. `owner` is the refusal's first words."""
    if len(macros) > MOST_MACROS or max(map(len, macros.values())) > LONGEST_MACRO:
        raise Refusal(
            "too-many-macros",
            f"{owner} can have {MOST_MACROS} macros of up to {LONGEST_MACRO} characters.",
        )


def _listed(request: Request, heading: str, macros: Mapping[str, str]) -> Phrase:
    listed = joined(", ", (_shown(request, *each) for each in macros.items()))
    return phrase("{}: {}.", heading, listed) if listed else ()


def _shown(request: Request, name: str, body: str) -> Phrase:
    command = request.commands.get(name)
    hidden = " (hidden here by a command)" if command and command.reserved else ""
    return phrase("{} = {}{}", CommandRef(name), quote(body), hidden)
