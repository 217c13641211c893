"""Making, setting and moving a character's meters and the table's clocks."""

import re
from collections.abc import Mapping
from dataclasses import replace

from adapters.messages import Phrase
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.meters import Adjustment
from relay.arguments.numbers import Amount, amount_of
from relay.game import meters
from relay.game.models import AnyCharacter, Meter
from relay.parsing.names import matches, new_skill_name, pick, suggestion
from relay.parsing.text import fold, loose
from relay.text.refusal import Refusal
from relay.text.wording import Wording, echo, phrase
from rules.meters import NOBODY, Effect, Operation

Held = Mapping[str, Meter]  # A character's meters or the table's clocks, by folded name.


_ONE_OR_OTHER = re.compile("[0-9]+ ?/ ?[0-9]*d", re.IGNORECASE)


def adjust(
    draft: Draft, character: AnyCharacter, change: Adjustment
) -> tuple[AnyCharacter, Phrase]:
    """Change one of a character's meters. Return the saved character, and words for the entry."""
    missing, roller = f"{character.name} has no meter", draft.request.acting or character
    changed, text = adjusted(draft, character.meters, change, missing, roller, character.id)
    require_no_rating(draft.request, character, changed.name)
    return _save(draft.request, character, changed), text


def require_no_rating(request: Request, character: AnyCharacter, name: str) -> None:
    """Refuse to treat one of the character's ratings as a meter."""
    ratings = request.game.system.sheets.names(character.sheet)
    if fold(name) in set(map(fold, ratings)) - character.meters.keys():
        its = f"{character.name}: {name}"
        raise Refusal(
            "rating-not-meter",
            f"{name} is a rating, which !set changes. To make it a meter, type !unset {its}, and "
            f"then !meter {its} VALUE/MAXIMUM.",
        )


def _save(request: Request, character: AnyCharacter, changed: Meter) -> AnyCharacter:
    """Save the character with this meter added or replaced, and return it."""
    return request.game.cast.save(character, meters=character.meters | meters.keyed([changed]))


def meter_meant(held: Held, change: Adjustment) -> Meter | None:
    """Return the meter that a change names, or None. Only a move may cut a name short, since any
    other name could be a new meter's."""
    found = matches(change.name, (each.name for each in held.values()))
    sure = len(found) == 1 and (change.sign or loose(found[0]) == loose(change.name))
    return held[fold(found[0])] if sure else None


def adjusted(
    draft: Draft,
    held: Held,
    change: Adjustment,
    missing: str,
    roller: AnyCharacter | None,
    owner: int = NOBODY,
) -> tuple[Meter, Phrase]:
    """Return a meter as made or changed, and the words for that, without saving it. `missing`
    begins the refusal of a move for a meter that is not held. Whatever the rules have it do at its
    top follows in the same entry."""
    old = meter_meant(held, change)
    if not old and not change.maximum:
        require_own_name(held, change)
    if change.sign and not old:
        advice = suggestion(change.name, [each.name for each in held.values()])
        advice = advice or " To make it, give a value and a maximum, such as 0/6."
        raise Refusal("unknown-meter", "{} {}.{}", missing, echo(change.name), advice)
    amount = _whole(draft, change.amount, roller)
    if "/" in change.amount + change.maximum and not change.sign:
        raise Refusal(
            "maximum-or-division",
            "That could be a maximum or a division. Give plain numbers, such as 9/12.",
        )
    if _ONE_OR_OTHER.match(change.amount):  # As in a loss of 1/1d6, by how a check went.
        raise Refusal(
            "amounts-or-division",
            "That could be two amounts or a division. Give just the one that applies.",
        )
    value = int(amount.value)
    if old and change.maximum and value < old.minimum <= 0:
        half = f"-({-value}/{change.maximum})"
        raise Refusal(
            "negative-level",
            f"{old.name} cannot be {value}. To take off the result of a division, type {half}",
        )
    if change.sign and old:
        size = max(value, 0)  # Damage of d4-2 never heals.
        by = size if change.sign == "+" else -size
        shield = held.get(fold(draft.game.system.sheets.shield_of(old.name)))
        new, text = _moved(draft, old, by, amount.rolled, owner, shield)
    elif old and not change.maximum and old.value < value == old.maximum:
        new, text = _moved(draft, old, value - old.value, amount.rolled, owner)
        text = (
            phrase("{}{}", meters.described([new]), amount.rolled) if new.value == value else text
        )
    else:
        new = old or draft.game.system.sheets.as_declared(
            Meter(new_skill_name(change.name, verbs=("drop", "remove")), value, value)
        )
        maximum = int(_whole(draft, change.maximum, None).value) if change.maximum else new.maximum
        new = replace(new, value=value, maximum=maximum)
        _require_sound(new, len(held) + (old is None))
        text = phrase("{}{}", meters.described([new]), amount.rolled)
    draft.facts |= {"value": new.value, "maximum": new.maximum}
    return new, text


def _moved(
    draft: Draft, old: Meter, by: int, rolled: Wording, owner: int, shield: Meter | None = None
) -> tuple[Meter, Phrase]:
    """Return a meter after a move, and the words for that. A `shield` takes a loss first."""
    taken = meters.level_of(shield).absorbs(by) if shield else 0
    if shield and taken:
        draft.aftermath.queue(Effect(owner, shield.name, -taken))
    level, filled = meters.level_of(old).moved(by + taken, draft.game.system.sheets.wraps(old.name))
    if filled:
        draft.aftermath.queue(Effect(owner, old.name, filled, Operation.FILL))
    new = meters.at_level(old, level)
    return new, meters.worded(new, old.value, by, filled, rolled)


def require_own_name(held: Held, change: Adjustment) -> None:
    """Refuse a new name that starts with a meter's, or `!hp max 20` would make a second meter."""
    for each in held.values():
        if loose(change.name).startswith(f"{loose(each.name)} "):
            raise Refusal(
                "meter-in-name",
                "To change {}, follow its name with just a number, such as 5, -2 or 9/12. For a "
                "new meter called {}, give its value and its maximum, such as 5/5.",
                each.name,
                echo(change.name),
            )


def _whole(draft: Draft, text: str, roller: AnyCharacter | None) -> Amount:
    """Read a number or roll dice, and refuse a result that is too large or no whole number."""
    amount = amount_of(draft, text, roller)
    if amount.value.denominator != 1 or abs(amount.value) > meters.LARGEST:
        raise Refusal(
            "bad-meter-value", f"A meter counts in whole numbers, up to {meters.LARGEST:,}."
        )
    return amount


def _require_sound(new: Meter, in_all: int) -> None:
    """Refuse a meter whose numbers do not fit together, or that is one too many."""
    if in_all > meters.MOST_METERS:
        raise Refusal(
            "too-many-meters",
            f"A sheet holds {meters.MOST_METERS} meters, and a table as many clocks.",
        )
    if new.maximum <= new.minimum:
        raise Refusal(
            "bad-maximum",
            f"{new.name} needs a maximum above {new.minimum}. Give its value and then its maximum, "
            f"such as {new.name} 0/6.",
        )
    if not meters.is_sound(new):
        raise Refusal(
            "meter-out-of-range",
            f"{new.name} runs from {new.minimum} to {new.maximum}, so it cannot be {new.value}. "
            "To change its maximum, give that after the value, as in 9/12.",
        )


def looked_at(draft: Draft, held: Held, name: str, missing: str) -> Phrase:
    """Describe the meter that is named, or all that are held, and put them in the facts."""
    shown = [meter_named(held, name, missing)] if name else list(held.values())
    draft.facts["meters"] = meters.facts(shown)
    return meters.described(shown)


def meter_named(held: Held, typed: str, missing: str) -> Meter:
    """Return the meter that is named, or raise a refusal that begins with `missing`."""
    return held[fold(pick(typed, [each.name for each in held.values()], missing))]
