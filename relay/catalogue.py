"""Every command, gathered for each game system."""

from collections.abc import Iterable

from relay.commands import (
    casting,
    catching_up,
    characters,
    checks,
    contests,
    dice,
    games,
    gms,
    help,
    house,
    initiative,
    lists,
    logins,
    macros,
    publishing,
    record,
    seats,
    sheets,
    speech,
    story,
    whispers,
)
from relay.systems import SYSTEMS
from relay.table.command import Command, declared_in
from relay.table.world import Catalogue

GROUPS = {
    "dice": declared_in(dice, macros, lists),
    "characters": declared_in(characters, sheets, casting),
    "actions": declared_in(checks, contests, initiative),
    "story": declared_in(speech, whispers, story, catching_up, record),
    "table": declared_in(games, gms, seats, publishing, house, help),
    "keys": declared_in(logins),
}


def _by_name(commands: Iterable[Command]) -> dict[str, Command]:
    """A later command takes the place of an earlier one with its name."""
    return {name: each for each in commands for name in (each.name, *each.aliases)}


_SHARED = [each for group in GROUPS.values() for each in group]
_OF_SYSTEMS = [each for system in SYSTEMS for each in system.commands]

CATALOGUE = Catalogue(
    systems={system.name: system for system in SYSTEMS},
    groups=GROUPS,
    commands={
        None: _by_name([*_SHARED, *reversed(_OF_SYSTEMS)]),
        **{system.name: _by_name([*_SHARED, *system.commands]) for system in SYSTEMS},
    },
)
