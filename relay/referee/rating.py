"""Putting typed ratings and meters on a sheet, and keeping the rules' meters in step with them.

Where the rules work a meter's ends out from a rating, the ends move by as much as the formula does.
So whatever was rolled for them, or added since by hand, is kept.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.meters import Adjustment
from relay.arguments.numbers import amount_of
from relay.game import meters
from relay.game.models import AnyCharacter, Meter
from relay.game.system import Sheets
from relay.parsing.names import require_commas, require_no_verb
from relay.parsing.text import fold
from relay.referee.adjusting import adjust
from relay.text.refusal import Refusal
from relay.text.wording import Wording, joined, listing, phrase
from rules.core import DiceSource


def rate(draft: Draft, character: AnyCharacter, typed: Sequence[Adjustment]) -> Wording:
    """Put ratings and meters on a sheet, and return the words for the entry. An item is a meter if
    it has a maximum, or the name of a meter that the character has or is to be given."""
    sheets, before = draft.game.system.sheets, character.sheet
    given: dict[str, Wording] = {}
    known = [*sheets.names(before), *(meter.name for meter in character.meters.values())]
    followed: dict[str, bool] = {}  # The meters that ratings affect, as `revise` returns them.

    def is_meter(each: Adjustment) -> bool:
        is_named = fold(each.name) in character.meters or sheets.is_given(each.name)
        return bool(each.maximum) or is_named

    # Ratings go first, or one would move a meter away from what was typed for it.
    for each in sorted(typed, key=is_meter):
        if is_meter(each):
            if each.maximum or followed.get(fold(each.name)):
                followed.pop(fold(each.name), None)  # What was typed replaces that news.
            if fold(each.name) not in character.meters:
                require_commas(each.name)
            name, (character, text) = each.name, adjust(draft, character, each)
        else:
            require_no_verb(each.name, known)
            written = sheets.rating_in(character.sheet, each.name, each.amount)
            number = each.amount if written is None else str(written)
            amount = amount_of(draft, number, draft.request.acting or character)
            if amount.number not in (allowed := sheets.ratings):
                raise Refusal(
                    "rating-out-of-range",
                    f"A rating is a whole number from {allowed[0]} to {allowed[-1]}.",
                )
            revised = sheets.rate(character.sheet, each.name, int(amount.value), before)
            character, moved = revise(draft.request, character, revised.sheet)
            name, followed = revised.text, followed | moved
            text = phrase("{} {}{}", name, sheets.shown(name, int(amount.value)), amount.rolled)
        if fold(name) in given:
            raise Refusal("named-twice", f"{name} is named twice. Give it one rating.")
        given[fold(name)] = text
    return phrase("{}{}", joined(", ", given.values()), consequences(character, followed))


def revise(
    request: Request, character: AnyCharacter, sheet: object
) -> tuple[AnyCharacter, dict[str, bool]]:
    """Save a character with a new sheet, and return it. Also return the meters whose formulas now
    give something else, each with whether it could follow. One that was rolled cannot."""
    rules, held, followed = request.game.system.sheets, dict(character.meters), {}
    # If the lowest dice and the highest give the same change, it depends on no roll.
    extremes = [
        [starting_meters(request, rules, each, dice) for each in (character.sheet, sheet)]
        for dice in (min, max)
    ]
    for key, own in character.meters.items():
        if key in extremes[0][0]:
            low, high = (_shifted(own, old[key], new[key]) for old, new in extremes)
            if low != own or high != own:
                followed[key] = low == high
                held[key] = low if low == high else own
    return request.game.cast.save(character, sheet=sheet, meters=held), followed


def consequences(character: AnyCharacter, followed: Mapping[str, bool]) -> Wording:
    """Return the text that follows the ratings in an entry, on what became of the meters."""
    moved = meters.described(character.meters[key] for key in followed if followed[key])
    stuck = listing(character.meters[key].name for key in followed if not followed[key])
    return phrase(
        "{}{}",
        moved and phrase(", so {}", moved),
        stuck and f"; {stuck} was rolled, so change its maximum with !meter",
    )


def give_starting_meters(draft: Draft, character: AnyCharacter) -> Wording:
    """Give a character the meters of the game's rules, and return the words for them. One that was
    typed too keeps its numbers, and gets the rules' words for full and empty."""
    character = draft.game.cast[character.id]
    starting = starting_meters(draft.request, draft.game.system.sheets, character.sheet, draft.dice)
    held = dict(character.meters) | starting | character.meters  # Those typed, such as HP, lead.
    for key in starting.keys() & character.meters.keys():
        held[key] = replace(held[key], full=starting[key].full, empty=starting[key].empty)
    draft.game.cast.save(character, meters=held)
    return meters.described(each for key, each in starting.items() if key not in character.meters)


def starting_meters(
    request: Request, rules: Sheets[Any], sheet: object, dice: DiceSource
) -> dict[str, Meter]:
    """Return the meters that the rules give a sheet, and charge the message for the work. The dice
    are charged here too, since `min` and `max` may stand in for real ones."""
    usage = request.db.usage

    def charged(faces: range) -> int:
        usage.charge(1)
        return dice(faces)

    usage.charge(rules.meters_work)
    return meters.keyed(rules.meters(sheet, charged))


def _shifted(own: Meter, old: Meter, new: Meter) -> Meter:
    """Return `own` with its ends moved as far as they moved from `old` to `new`."""
    level = meters.level_of(own).shifted(meters.level_of(old), meters.level_of(new))
    return meters.at_level(own, level)
