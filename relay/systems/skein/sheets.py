"""Making, changing and showing a Skein sheet."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Annotated

from relay.api import actors
from relay.api.command import Argument, Parameter, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import Controlled, act_in_form
from relay.arguments.text import Offered
from relay.commands.characters import making
from relay.game.cast import MOST_SKILLS
from relay.game.models import Character, character_kind
from relay.game.procedure import Answer, Pending
from relay.game.record import Facts, facts_of
from relay.game.state import Path
from relay.game.system import Advancement, Rating, Revised, Sheets, SheetView, Situation
from relay.parsing.attempts import CheckWord
from relay.parsing.names import (
    matches,
    near_misses,
    new_skill_name,
    parted_by_and,
    pick,
    require_commas,
)
from relay.parsing.text import fold, loose
from relay.parsing.values import items_of
from relay.referee import remaking
from relay.systems.skein import fields
from relay.text.form import Form, Labels
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import listing, phrase
from rules import skein
from rules.core import DiceSource
from rules.skein import ABILITIES, AbilityKind, Attribute, Sheet, Tier
from storage import record, state

Hero = Character[Sheet]
OPTIONS = (CheckWord("need", takes_number=True), CheckWord("talent"))
_MOST_ENTRIES_OF_DRAFT = 100
_ATTRIBUTE = re.compile(
    r"(?:(?<![^\W\d])([^\W\d]++) ?[=:]? ?)?(-?[0-9]{1,4})(?![0-9])(?:-|[ ,;/.]*(?:and )?)"
)
_JOINED_NUMBERS = re.compile(r"(?<=[0-9])[-./](?=[0-9])")
_WORDS = re.compile(r"(?i)weap\w*+ \w+|missile use|sex appeal|\S+")


def ability(typed: str, sheet: Sheet | None = None) -> str:
    """Return the full name of the ability meant: one of the 22, or one of the sheet's own."""
    if typed.title() in list(Attribute):
        based = (name for name, each in ABILITIES.items() if each.first == typed.title())
        raise Refusal(
            "attribute-not-ability",
            f"{typed.title()} is an attribute, which is fixed at creation and never rolled. "
            f"Name an ability, such as {listing(based, 'or')}.",
        )
    own = [name for name in (sheet.ratings if sheet else ()) if name not in ABILITIES]
    return pick(typed, [*own, *ABILITIES], "Skein has no ability")


def _ability_to_rate(typed: str, sheet: Sheet, before: Sheet) -> str:
    """Return the name of the ability to rate. A creature, which has no attributes, may get one of
    its own, if the name is like none of the 22."""
    own = matches(typed, (name for name in before.ratings if name not in ABILITIES))
    known = any(loose(name).startswith(loose(typed)) for name in own) or matches(typed, ABILITIES)
    if (
        known
        or sheet.attributes
        or near_misses(typed, ABILITIES)
        or typed.title() in list(Attribute)
    ):
        return ability(typed, before)
    if len(sheet.ratings) >= MOST_SKILLS:
        raise Refusal(
            "sheet-full", f"A sheet holds at most {MOST_SKILLS} ratings. Remove one with !unset."
        )
    require_commas(typed)
    return new_skill_name(typed, sheet.ratings, options=OPTIONS)


def _parts(path: Path) -> set[Path | str]:
    """Return the part of a sheet that a piece is in, for undo. A rating that a GM has set stands
    alone, and all the rest goes into the scores together."""
    return {path if path[0] == "ratings" and path[1:] else "scores"}


class SkeinAdvancement(Advancement[Sheet]):
    def spend(self, now: Situation, character: Hero, text: str, dice: DiceSource) -> Revised[Sheet]:
        name = ability(text, character.sheet)
        sheet = skein.improve(character.sheet, name)
        return Revised(sheet, _gain(name, character.sheet, sheet))

    def fill(self, form: Form, now: Situation, character: Hero) -> str:
        scores, maxima = character.sheet.scores.items(), character.sheet.maxima
        room = {name: f"{name} {n} to {n + 1}" for name, n in scores if n < maxima.get(name, n + 1)}
        return form.choice("Ability", Labels(room))


class SkeinSheets(Sheets[Sheet]):
    kind = character_kind(Character[Sheet], _parts)

    def scores(self, sheet: Sheet) -> dict[str, int]:
        return sheet.scores

    def with_ratings(self, ratings: Mapping[str, int]) -> Sheet:
        return Sheet(ratings=dict(ratings))

    def create(
        self, now: Situation, text: str, earlier: Hero | None, dice: DiceSource, chance: DiceSource
    ) -> Revised[Sheet]:
        if text.lower() == "random":
            sheet = skein.random_character(now.house, chance)
        else:
            sheet = skein.create(_attributes(text), now.house)
            # Mending the attributes should not cost the picks.
            sheet = replace(sheet, picks=earlier.sheet.picks) if earlier else sheet
        return Revised(sheet, ". ".join(filter(None, [_listed_attributes(sheet), _picks(sheet)])))

    def fill(self, form: Form, now: Situation) -> str:
        return fields.ask_for_attributes(form, now.house)

    def rate(self, sheet: Sheet, typed: str, rating: int, before: Sheet) -> Revised[Sheet]:
        name = _ability_to_rate(typed, sheet, before)
        return Revised(skein.set_rating(sheet, name, rating), name)

    def unset(self, character: Hero, typed: str) -> Revised[Sheet]:
        name = ability(typed, character.sheet)
        if name not in character.sheet.ratings:
            raise Refusal(
                "rating-not-set",
                f"No GM has set {character.name}'s {name}. To make it 0, use !set.",
            )
        return Revised(skein.unset_rating(character.sheet, name), name)

    def view(self, now: Situation, character: Hero) -> SheetView:
        sheet, maxima = character.sheet, character.sheet.maxima
        ratings = tuple(
            Rating(name, score, maxima.get(name), f"{skein.kind_of(name).capitalize()}s")
            for name, score in sheet.scores.items()
            if sheet.attributes or name in sheet.ratings
        )
        details = {"Attributes": _listed_attributes(sheet)} if sheet.attributes else {}
        if not sheet.ready:
            details["Still to pick"] = still_to_pick(sheet.missing)
        return SheetView(
            ratings, scale=20, details=details, condition="" if sheet.ready else "a draft"
        )

    def facts(self, now: Situation, character: Hero) -> Facts:
        return {"scores": character.sheet.scores, "maxima": character.sheet.maxima}

    def pending(self, now: Situation, character: Hero) -> Pending | None:
        sheet = character.sheet
        if sheet.ready:
            return None
        what = f"{character.name} has abilities to pick: {still_to_pick(sheet.missing)}."
        more = (Answer("Pick abilities…", "pick", {"character": character.name}, asks=True),)
        if sheet.picks:
            rest = f"the last {sum(sheet.missing.values())}"
            first = next(iter(sheet.missing))
            todo = f"!pick and {rest}, best first, or !pick {first} ABILITY."
            return Pending("draft", what, todo, more=more)
        todo = (
            "!pick and nine abilities, best first: two get their full starting value, three half "
            f"and four a third. Choose from {', '.join(ABILITIES)}."
        )
        return Pending("draft", what, todo, more=more)


def make(draft: Draft, name: str, sheet: str) -> None:
    """Run `!new`. Another name may be meant for a second character, so it is refused if random
    picks would replace a player's own."""
    earlier = actors.meant(draft.request) if sheet.lower() == "random" else None
    if earlier and fold(name) != fold(earlier.name) and _has_used_pick(draft.request, earlier):
        remaking.require_remakable(draft.request, earlier)
        raise remaking.refusal_to_replace(earlier, name, ["picked abilities"])
    making.make(draft, name, sheet)


def _has_used_pick(request: Request, earlier: Hero) -> bool:
    """Return whether `!pick` is among the latest entries about the draft that stand."""
    since_start = state.Change(
        request.game.id, 0, SkeinSheets.kind.name, str(earlier.id), "", None, None
    )
    seqs = state.later_on_thing(request.db, since_start, _MOST_ENTRIES_OF_DRAFT)
    entries = (record.find(request.db, request.game.id, seq=seq) for seq in seqs)
    return any(entry and "picked" in facts_of(entry) for entry in entries)


class Picks(Argument[tuple[Tier | None, list[str]]]):
    """Abilities, and the share that they are for if one is named."""

    usage = "NINE ABILITIES, or full A, B, or half A, B, C, or third A, B, C, D"

    def parse(self, draft: Draft, text: str) -> tuple[Tier | None, list[str]]:
        tiered = re.fullmatch(r"(?i)(full|half|third)(?:[:, ]+(.*))?", text)
        if not (items := items_of((tiered[2] or "") if tiered else text)):
            raise Misuse("usage")
        # Without commas, each word is an ability, but for the few that have two.
        parts = parted_by_and(items)
        typed = parts if items[1:] else [word for part in parts for word in _WORDS.findall(part)]
        names = list(map(ability, typed))
        return Tier(tiered[1].lower()) if tiered else None, names

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        sheets = [each.sheet for each in act_in_form(draft, form) if each.sheet.attributes]
        form.require(bool(sheets), "Only a player's character has abilities to pick.")
        return fields.ask_for_picks(form, sheets[0]) if sheets else ""


@command(
    "pick",
    "!pick singing, perception, stealth, charm, brawling, agility, etiquette, medicine, streetwise",
    "!pick full singing, tracking",
    title="Pick abilities",
)
def pick_abilities(
    draft: Draft, abilities: Annotated[tuple[Tier | None, list[str]], Picks()]
) -> None:
    """Picks two abilities at their full starting value, three at half and four at a third, at once
    or bit by bit. Picking a whole share again replaces it."""
    share, names = abilities
    hero = actors.actor(draft, awaited=lambda _, character: not character.sheet.ready)
    if hero.sheet.ready and draft.game.cast.has_acted(hero):
        raise Refusal(
            "has-acted", f"{hero.name} has acted, so the picks stand. !advance improves an ability."
        )
    if share:
        sheet = skein.pick(hero.sheet, share, names)
    elif len(names) == sum(hero.sheet.missing.values()):  # Just what the draft still lacks.
        sheet = hero.sheet
        for tier, number in hero.sheet.missing.items():
            sheet, names = skein.pick(sheet, tier, names[:number]), names[number:]
    else:
        sheet = skein.pick_all(hero.sheet, names)
    hero = draft.game.cast.save(hero, sheet=sheet)
    draft.facts["picked"] = True
    text = phrase("{} has picked. {}.", actors.credited(draft.request, hero), _picks(sheet))
    draft.record(text)
    making.coach(draft, hero)


_TRAINABLE = [name for name, each in ABILITIES.items() if each.kind is AbilityKind.SKILL]
Trainable = Annotated[str, Offered("SKILL", "Skill", lambda *_: _TRAINABLE)]


@command("train", "!train Vex: Singing", who=Who.GM)
def train(draft: Draft, character: Controlled, skill: Trainable) -> None:
    """Adds 1 to a skill. Talents cannot be trained."""
    name = ability(skill, character.sheet)
    sheet = skein.train(actors.living(character).sheet, name)
    draft.game.cast.save(character, sheet=sheet)
    draft.record(phrase("{} trains: {}.", character, _gain(name, character.sheet, sheet)))


def still_to_pick(missing: dict[Tier, int]) -> str:
    return listing(
        f"{number} at {'a third' if tier is Tier.THIRD else tier}"
        for tier, number in missing.items()
    )


def _gain(name: str, before: Sheet, after: Sheet) -> str:
    return f"{name} goes from {before.score(name)} to {after.score(name)}"


def _attributes(text: str) -> dict[Attribute, int]:
    """Parse the five attributes, given either all by name or as bare numbers in order."""
    given = _ATTRIBUTE.findall(text)
    named = [name for name, _ in given if name]
    left_over = _ATTRIBUTE.sub("", text)
    # `9-10-11-12-13` is five numbers, but `10.5` among others is not two.
    broken = len(_JOINED_NUMBERS.findall(text)) not in (0, len(Attribute) - 1)
    if left_over or broken or len(given) != len(Attribute) or len(named) not in (0, len(given)):
        raise Misuse("bad-attributes", f"Give a whole number for each of {listing(Attribute)}.")
    spellings = {attribute.value: attribute for attribute in Attribute}
    typed = ("Honor" if name.lower() == "honour" else name for name in named)
    order = [spellings[pick(name, spellings, "Skein has no attribute")] for name in typed]
    if missing := [attribute for attribute in Attribute if named and attribute not in order]:
        raise Refusal(
            "attribute-missing", f"Give each attribute once: {listing(missing)} has no number."
        )
    return dict(zip(order or Attribute, (int(number) for _, number in given), strict=True))


def _listed_attributes(sheet: Sheet) -> str:
    return ", ".join(f"{attribute} {value}" for attribute, value in sheet.attributes.items())


def _picks(sheet: Sheet) -> str:
    """Return the picked abilities and their scores in words, tier by tier."""
    tiers = {tier: sheet.picked(tier) for tier in Tier}
    return ". ".join(
        f"{tier.capitalize()}: {', '.join(f'{name} {sheet.score(name)}' for name in names)}"
        for tier, names in tiers.items()
        if names
    )
