"""A player's own shortcuts."""

import re

from relay.parser import Refusal, command_of
from relay.table.command import Heard, Needs, command
from relay.table.names import pick
from relay.table.turn import Turn
from relay.table.wording import echo, quote
from rules.dice import starts_with_dice
from storage import people

MOST_MACROS = 50
LONGEST_MACRO = 300


@command(
    "macro",
    "[NAME = COMMAND]",
    "!macro zap = roll 2d6+1",
    "!macro",
    aliases=("macros",),
    needs=Needs.NOTHING,
    heard=Heard.PRIVATE,
    free_text=True,
)
def macro(turn: Turn) -> None:
    """Makes a shortcut of your own, called as !NAME, or lists yours. What you type after !NAME is
    added to it."""
    own, prefix = people.macros_of(turn.db, turn.player.id), turn.world.prefix
    if not turn.typed.rest:
        listed = ", ".join(f"{prefix}{name} = {quote(text)}" for name, text in own.items())
        turn.reply(f"Your macros: {listed}." if own else f"You have no macros: {macro.examples[0]}")
        return
    name = turn.typed.rest.partition("=")[0].strip().lower().removeprefix(prefix)
    body = command_of(" ".join(turn.typed.after("=").split()), prefix)
    built_in = turn.world.catalogue.commands[None]
    if body is None:
        raise turn.usage("Put = between the name and the command.")
    if not re.fullmatch(r"[^\W\d_]\w{0,19}", name):
        raise turn.usage("A macro's name is one word of up to 20 letters.")
    if name in built_in or name == "drop":
        raise Refusal(f"{echo(name)} is a command in one of my games. Choose another name.")
    if starts_with_dice(name):
        raise Refusal(f"{echo(name)} would be read as dice. Choose another name.")
    if body.verb not in built_in:
        raise Refusal(f"After the =, put a command such as roll; {echo(body.verb)} is not one.")
    if len(body.raw) > LONGEST_MACRO or (name not in own and len(own) >= MOST_MACROS):
        raise Refusal(f"You can have {MOST_MACROS} macros of up to {LONGEST_MACRO} characters.")
    text = f"{body.verb} {body.raw}".strip()
    people.set_macro(turn.db, turn.player.id, name, text)
    turn.reply(f"From now on, {prefix}{name} means {quote(text)}.")


@command("macro drop", "NAME", "!macro drop zap", needs=Needs.NOTHING, heard=Heard.PRIVATE)
def drop(turn: Turn) -> None:
    """Removes one of your macros."""
    if not turn.typed.args:
        raise turn.usage()
    own = people.macros_of(turn.db, turn.player.id)
    name = pick(turn.typed.args.removeprefix(turn.world.prefix), own, "You have no macro")
    people.set_macro(turn.db, turn.player.id, name, None)
    turn.reply(f"Your macro {name} is gone.")
