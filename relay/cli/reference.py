"""The command reference, made from the declarations. CONTRIBUTING.md says when to run it."""

from collections.abc import Iterable

from relay.api.command import Command, Who
from relay.commands.table.house import SHARED_SWITCHES, takes
from relay.game.secrecy import Visibility
from relay.game.system import NO_RULES, System
from relay.systems.installed import CATALOGUE, VERBS

INTRODUCTION = """\
# Commands

<!-- Generated from the declarations: python -m relay.cli.reference > docs/reference/commands.md -->

Every command has one shape: `!verb SUBJECT: item, item # comment`. Names may hold spaces, need no
quotes, and can be cut to any unambiguous start. Letter case and spacing make no difference.
`tableside: roll 2d6` addresses the bot by its nick, and works whatever the prefix is. A refused
command rolls nothing and changes nothing.

Results and changes go to the whole table. Look-ups and refusals go back to where they were asked.
[Identity](identity.md) has the detail, and [Limits](limits.md) the sizes.
"""


def page() -> str:
    systems = [CATALOGUE.built_in[NO_RULES], *CATALOGUE.coded.values()]
    refined = {each.name for system in systems for each in VERBS.own(system)}
    sections = [
        f"## {group.capitalize()}\n\n{_table(c for c in commands if not _only_refined(c, refined))}"
        for group, commands in VERBS.groups.items()
    ]
    return "\n".join([INTRODUCTION, *sections, *map(_system, systems)])


def _only_refined(command: Command, refined: set[str]) -> bool:
    """Return whether a shared command has examples only in games, and so is listed under them."""
    return command.name in refined and command.examples == (f"!{command.name}",)


def _system(system: System) -> str:
    """Return a system's section of the page: its own commands, and its `!house` switches."""
    switches = "".join(
        f"| `{switch.name}` | {switch.meaning.capitalize()} | {takes(switch).capitalize()} |\n"
        for switch in (*system.house.switches, *SHARED_SWITCHES)
    )
    return (
        f"## {system.title}\n\n{_table(VERBS.own(system))}\n"
        f"| `!house` switch | Sets | Takes |\n|---|---|---|\n{switches}"
    )


def _table(commands: Iterable[Command]) -> str:
    return "| Command | Does | Examples |\n|---|---|---|\n" + "".join(map(_row, commands))


def _row(command: Command) -> str:
    others = (f"!{word}" for word in (*command.aliases, *command.borrowed))
    names = ", ".join(f"`{name}`" for name in (command.synopsis, *others))
    does = command.summary
    if command.who is not Who.ANYONE:
        does += f" For {command.who.value}."
    if command.visibility is Visibility.PRIVATE:
        does += " Never relayed."
    examples = "<br>".join(f"`{example}`" for example in command.examples if command.usage)
    return f"| {names} | {does} | {examples} |\n"


if __name__ == "__main__":
    print(page(), end="")
