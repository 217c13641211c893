"""The fields with which forms guide the making of a Skein character."""

from dataclasses import replace

from relay.text.form import Form, Labels
from relay.text.wording import listing
from rules.skein import ABILITIES, Attribute, House, Sheet, Tier, kind_of
from rules.skein.abilities import POINTS
from rules.skein.sheet import PICKS

_HEADINGS = {
    Tier.FULL: "At their full starting value",
    Tier.HALF: "At half",
    Tier.THIRD: "At a third",
}


def ask_for_attributes(form: Form, house: House) -> str:
    """Ask for the five attributes, with the points that are left and what each one feeds."""
    if form.tick("Choose everything for me, at random"):
        return "random"
    within = range(house.attribute_min, (house.attribute_max or POINTS) + 1)
    even = POINTS // len(Attribute)
    given = {
        each: form.number(each, within, start=even, required=True, half=False) or 0
        for each in Attribute
    }
    for each in Attribute:
        form.explain(each, _fed_by(each, given))
    form.count_points(used := sum(given.values()), POINTS)
    form.require(used == POINTS, f"The five attributes must add up to {POINTS}.")
    form.notes.append("You pick your abilities next.")
    return ", ".join(f"{name} {value}" for name, value in given.items())


def ask_for_picks(form: Form, sheet: Sheet) -> str:
    """Ask for the nine abilities, each with the score that it would have."""
    picked: list[str] = []
    for tier, size in PICKS.items():
        earlier = dict(enumerate(sheet.picked(tier)))
        with form.section(_HEADINGS[tier]):
            for at in range(size):
                left = {
                    name: _described(sheet, name, tier) for name in ABILITIES if name not in picked
                }
                label = f"Ability {len(picked) + 1}"
                picked.append(form.choice(label, Labels(left), start=earlier.get(at, "")))
    form.headline = f"{sum(map(bool, picked))} of {len(picked)} picked"
    return ", ".join(picked)


def _fed_by(attribute: Attribute, given: dict[Attribute, int]) -> str:
    """Return a sentence on the abilities that start from an attribute, with their limits."""
    fed = [
        f"{name} (up to {each.maximum(given)})"
        for name, each in ABILITIES.items()
        if each.first is attribute
    ]
    return f"It sets the start of {listing(fed)}."


def _described(sheet: Sheet, name: str, tier: Tier) -> str:
    score = replace(sheet, picks={name: tier}).score(name)
    return f"{name} {score} ({kind_of(name)}, up to {sheet.maxima[name]})"
