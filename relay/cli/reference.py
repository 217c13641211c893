"""The command reference, made from the declarations. CONTRIBUTING.md says when to run it."""

import re
from collections.abc import Iterable

from relay.api.command import Command, Who
from relay.commands.table.house import SHARED_SWITCHES, takes
from relay.game.secrecy import Visibility
from relay.game.system import NO_RULES, Switch, System
from relay.systems.installed import CATALOGUE, VERBS

INTRODUCTION = """\
# Commands

<!-- Generated from the declarations: python -m relay.cli.reference > docs/reference/commands.md -->

To find a command, look for it here, and then type `!help COMMAND` for all that it can do.

Every command has one shape: `!verb SUBJECT: item, item # comment`. Names may hold spaces, need no
quotes, and can be cut to any unambiguous start. Letter case and spacing make no difference.
`tableside: roll 2d6` addresses the bot by its nick, and works whatever the prefix is. A refused
command rolls nothing and changes nothing.

[Identity](identity.md#who-sees-what) says who sees each answer, and [Limits](limits.md)
gives the sizes.
"""
MOST_EXAMPLES = 2


def page() -> str:
    systems = [CATALOGUE.built_in[NO_RULES], *CATALOGUE.coded.values()]
    refined = {each.name for system in systems for each in VERBS.own(system)}
    sections = [
        f"## {group.capitalize()}\n\n{_table(c for c in commands if not _only_refined(c, refined))}"
        for group, commands in VERBS.groups.items()
    ]
    house = f"## House rules in every game\n\n{_switches(SHARED_SWITCHES)}"
    return "\n".join([INTRODUCTION, *sections, house, *map(_system, systems)])


def _only_refined(command: Command, refined: set[str]) -> bool:
    """Return whether a shared command has examples only in games, and so is listed under them."""
    return command.name in refined and command.examples == (f"!{command.name}",)


def _system(system: System) -> str:
    """Return a system's section of the page: its own commands and `!house` switches."""
    section = f"## {system.title}\n\n{_table(VERBS.own(system))}"
    return f"{section}\n{_switches(system.house.switches)}" if system.house.switches else section


def _switches(switches: Iterable[Switch]) -> str:
    rows = (f"| `{each.name}` | {each.meaning} | {takes(each)} |\n" for each in switches)
    return "| `!house` switch | Sets | Takes |\n|---|---|---|\n" + "".join(rows)


def _table(commands: Iterable[Command]) -> str:
    return "| Command | Does | Examples |\n|---|---|---|\n" + "".join(map(_row, commands))


def _row(command: Command) -> str:
    others = (f"!{word}" for word in (*command.aliases, *command.borrowed))
    names = ", ".join(f"`{name}`" for name in (command.synopsis, *others))
    does = re.split(r"(?<=\.)\s", command.summary)[0]
    if command.who is not Who.ANYONE:
        does += f" For {command.who.value}."
    if command.visibility is Visibility.PRIVATE:
        does += " Never relayed."
    telling = [f"`{each}`" for each in command.examples if each != f"!{command.name}"]
    examples = "<br>".join(telling[:MOST_EXAMPLES])
    return f"| {names} | {does} | {examples} |\n"


if __name__ == "__main__":
    print(page(), end="")
