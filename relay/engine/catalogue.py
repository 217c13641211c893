"""Every command, gathered for each game system."""

from relay import systems
from relay.commands import (
    asking,
    catching_up,
    characters,
    checks,
    contests,
    dice,
    games,
    gm_characters,
    gms,
    held,
    help,
    house,
    initiative,
    lists,
    logins,
    macros,
    meters,
    notes,
    odds,
    privacy,
    publishing,
    record,
    rules,
    seats,
    secret_rolls,
    sheets,
    speech,
    story,
    whispers,
)
from relay.commands.declaring import declared_in
from relay.game.catalogue import Catalogue
from relay.systems.defined import LIBRARY

GROUPS = {
    "dice": declared_in(dice, secret_rolls, macros, lists),
    "characters": declared_in(characters, notes, sheets, meters, gm_characters),
    "actions": declared_in(checks, odds, contests, initiative),
    "story": declared_in(speech, whispers, held, story, asking, catching_up, record),
    "table": declared_in(games, gms, seats, publishing, house, rules, help),
    "keys": declared_in(logins, privacy),
}

CATALOGUE = Catalogue(systems.discover(), GROUPS, LIBRARY)
