"""A character's meters, and the short way to move a meter or a clock."""

import re
from collections.abc import Iterable
from typing import Annotated

from relay.api import actors
from relay.api.command import Command
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.meters import (
    Adjustment,
    MeterAdjustment,
    MeterOwner,
    Owner,
    Owners,
    meter_names,
    owners_in,
    several_before_amount,
)
from relay.arguments.text import Offered
from relay.commands.characters import clocks
from relay.game import meters
from relay.game.models import AnyCharacter
from relay.parsing.text import loose, plain
from relay.parsing.verbs import Typed
from relay.referee.adjusting import (
    adjust,
    looked_at,
    meter_named,
    require_no_rating,
)
from relay.referee.several_meters import adjust_together, in_numbers
from relay.text.wording import phrase

_LOOK = Adjustment()
_ONLY_AMOUNT = re.compile("$|[-+=(0-9]")


@command(
    "meter",
    "!meter HP 12",
    "!meter Stress 0/9",
    "!meter Vex: HP -d6",
    "!meter all: HP max",
    title="Change a meter",
    aliases=("meters",),
)
def meter(
    draft: Draft, character: Owners, change: Annotated[Adjustment, MeterAdjustment()] = _LOOK
) -> None:
    """Makes, sets, moves or shows a meter, such as hit points. Once you have one called HP, you can
    just type !hp -3. A GM can name several characters, or all. An NPC's meters are hidden."""
    if character[1:]:
        adjust_together(draft, character, change)
    else:
        _for_one(draft, character[0], change)


def _for_one(draft: Draft, character: AnyCharacter, change: Adjustment) -> None:
    require_no_rating(draft.request, character, change.name)
    if change.amount or change.to_maximum:
        _, text = adjust(draft, character, in_numbers(character, change))
        draft.record(phrase("{}: {}.", actors.credited(draft.request, character), text))
    elif shown := looked_at(draft, character.meters, change.name, f"{character.name} has no meter"):
        draft.reply(phrase("{}: {}.", character, shown))
    else:
        draft.reply(f"{character.name} has no meters. Make one like this: {meter.examples[0]}")


@command("meter drop", "!meter drop HP", title="Remove a meter", aliases=("meter remove",))
def drop_meter(
    draft: Draft, character: Owner, name: Annotated[str, Offered("METER", "Meter", meter_names)]
) -> None:
    """Removes a meter."""
    gone = meter_named(character.meters, name, f"{character.name} has no meter")
    kept = meters.keyed(each for each in character.meters.values() if each != gone)
    draft.game.cast.save(character, meters=kept)
    draft.record(phrase("{} removes {}'s {}.", draft.author, character, meters.described([gone])))


def as_command(request: Request, typed: Typed, acting: str) -> tuple[Command, str] | None:
    """Read `!hp -3` as `!meter HP -3`, and `!alarm +1` as `!clock Alarm +1`. Return the command and
    its text, or None. Only meters that the sender may see count, so that trying words tells nobody
    what an NPC has. The sender's own ratings count too, so that `!meter` can say why they do not
    move."""
    if not request.in_game:
        return None

    def among(names: Iterable[str]) -> str:
        wanted = loose(typed.verb)
        return next((n for n in names if "".join(filter(str.isalnum, loose(n))) == wanted), "")

    text, comment = meter.split_comment(typed.rest)
    owner, amount = MeterOwner().take(Draft(request), plain(text))
    owner, amount = several_before_amount(request, plain(text)) or (owner, amount)
    first = next(iter(owners_in(request, owner)), "") if owner else ""
    character = actors.meant(request, first or acting)
    name = among(m.name for m in character.meters.values()) if character else ""
    if not name and (shared := among(m.name for m in clocks.known_to(request))):
        return clocks.clock, f"{shared} {typed.rest}"
    name = name or among(request.game.cast.meter_names())
    if character and not name and _ONLY_AMOUNT.match(amount):  # Words may be for another bot.
        name = among(request.game.system.sheets.scores(character.sheet))
    return (meter, f"{owner}{': ' if owner else ''}{name} {amount} # {comment}") if name else None
