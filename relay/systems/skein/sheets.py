"""Making, changing and showing a Skein sheet."""

import re
from dataclasses import replace

from relay.commands.characters import coaching
from relay.parser import Refusal, items_of
from relay.table import actors
from relay.table.command import Who, command
from relay.table.game import Game
from relay.table.names import pick
from relay.table.record import Facts
from relay.table.system import Owed, Rating, Revised, Sheets, SheetView
from relay.table.things import Kind
from relay.table.turn import Turn
from relay.table.values import Character
from relay.table.wording import listing
from rules import skein
from rules.skein import ABILITIES, Attribute, Sheet, Tier

Hero = Character[Sheet]
_ATTRIBUTE = re.compile(r"(?:([^\W\d]+) ?[=:]? ?)?(-?[0-9]{1,4})(?![0-9])(?:-|[ ,;/.]*(?:and )?)")
_WORDS = re.compile(r"(?i)weap\w* \w+|missile use|sex appeal|\S+")


def ability(typed: str) -> str:
    if typed.title() in list(Attribute):
        based = (name for name, each in ABILITIES.items() if each.first == typed.title())
        raise Refusal(
            f"{typed.title()} is an attribute, which is fixed at creation and never rolled. "
            f"Name an ability, such as {listing(based, 'or')}."
        )
    return pick(typed, ABILITIES, "Skein has no ability")


class SkeinSheets(Sheets[Sheet]):
    kind = Kind("character", Character[Sheet])
    blank = Sheet()

    def scores(self, sheet: Sheet) -> dict[str, int]:
        return sheet.scores

    def create(self, turn: Turn, text: str, draft: Hero | None) -> Revised[Sheet]:
        if text.lower() == "random":
            sheet = skein.random_character(turn.game.house, turn.world.chance)
        else:
            sheet = skein.create(_attributes(turn, text), turn.game.house)
            # Mending the attributes should not cost the picks.
            sheet = replace(sheet, picks=draft.sheet.picks) if draft else sheet
        return Revised(sheet, ". ".join(filter(None, [_listed_attributes(sheet), _picks(sheet)])))

    def rate(self, sheet: Sheet, typed: str, rating: int, before: Sheet) -> Revised[Sheet]:
        name = ability(typed)
        return Revised(skein.set_rating(sheet, name, rating), name)

    def unset(self, character: Hero, typed: str) -> Revised[Sheet]:
        name = ability(typed)
        if name not in character.sheet.ratings:
            raise Refusal(f"No GM has set {character.name}'s {name}. To make it 0, use !set.")
        return Revised(skein.unset_rating(character.sheet, name), name)

    def advance(self, turn: Turn, character: Hero, text: str) -> Revised[Sheet]:
        name = ability(text)
        sheet = skein.improve(character.sheet, name)
        return Revised(sheet, _gain(name, character.sheet, sheet))

    def view(self, game: Game, character: Hero) -> SheetView:
        sheet, maxima = character.sheet, character.sheet.maxima
        ratings = tuple(
            Rating(name, score, maxima.get(name), f"{ABILITIES[name].kind.capitalize()}s")
            for name, score in sheet.scores.items()
            if sheet.attributes or name in sheet.ratings
        )
        details = {"Attributes": _listed_attributes(sheet)} if sheet.attributes else {}
        if not sheet.ready:
            details["Still to pick"] = still_to_pick(sheet.missing)
        return SheetView(
            ratings, scale=20, details=details, condition="" if sheet.ready else "a draft"
        )

    def facts(self, game: Game, character: Hero) -> Facts:
        return {"scores": character.sheet.scores, "maxima": character.sheet.maxima}

    def owed(self, game: Game, character: Hero) -> Owed | None:
        sheet = character.sheet
        if sheet.ready:
            return None
        what = f"{character.name} has abilities to pick: {still_to_pick(sheet.missing)}."
        if sheet.picks:
            rest = f"the last {sum(sheet.missing.values())}"
            first = next(iter(sheet.missing))
            return Owed("draft", what, f"!pick and {rest}, best first, or !pick {first} ABILITY.")
        todo = (
            "!pick and nine abilities, best first: two get their full starting value, three half "
            f"and four a third. Choose from {', '.join(ABILITIES)}."
        )
        return Owed("draft", what, todo)

    def next_step(self, game: Game, character: Hero) -> str:
        scores = character.sheet.scores
        return f"try !check {max(scores, key=scores.__getitem__)}."


@command(
    "pick",
    "NINE ABILITIES, or full A, B, or half A, B, C, or third A, B, C, D",
    "!pick singing, perception, stealth, charm, brawling, agility, etiquette, medicine, streetwise",
    "!pick full singing, tracking",
)
def pick_abilities(turn: Turn) -> None:
    """Picks two abilities at their full starting value, three at half and four at a third, at once
    or bit by bit. Picking a whole share again replaces it."""
    tiered = re.fullmatch(r"(?i)(full|half|third)(?:[:, ]+(.*))?", turn.typed.args)
    hero = actors.actor(turn, awaited=lambda character: not character.sheet.ready)
    if hero.acted and hero.sheet.ready:
        raise Refusal(f"{hero.name} has acted, so the picks stand. !advance improves an ability.")
    if not (items := items_of((tiered[2] or "") if tiered else turn.typed.args)):
        raise turn.usage()
    # Without commas, each word is an ability, but for the few that have two.
    names = list(map(ability, items if items[1:] else _WORDS.findall(items[0])))
    if tiered:
        sheet = skein.pick(hero.sheet, Tier(tiered[1].lower()), names)
    elif len(names) == sum(hero.sheet.missing.values()):  # Just what the draft still lacks.
        sheet = hero.sheet
        for tier, number in hero.sheet.missing.items():
            sheet, names = skein.pick(sheet, tier, names[:number]), names[number:]
    else:
        sheet = skein.pick_all(hero.sheet, names)
    hero = turn.game.cast.save(hero, sheet=sheet)
    text = f"{actors.credited(turn, hero)} has picked. {_picks(sheet)}."
    turn.record(text, hint=coaching(turn, hero))


@command("train", "NAME: SKILL", "!train Vex: Singing", who=Who.GM, discreet=True)
def train(turn: Turn) -> None:
    """Adds 1 to a skill. Talents cannot be trained."""
    name, text = actors.name_and_rest(turn)
    hero, skill = actors.actor(turn, name), ability(text)
    sheet = skein.train(hero.sheet, skill)
    turn.game.cast.save(hero, sheet=sheet)
    turn.record(f"{hero.name} trains: {_gain(skill, hero.sheet, sheet)}.", hidden=hero.npc)


def still_to_pick(missing: dict[Tier, int]) -> str:
    return listing(
        f"{number} at {'a third' if tier is Tier.THIRD else tier}"
        for tier, number in missing.items()
    )


def _gain(name: str, before: Sheet, after: Sheet) -> str:
    return f"{name} goes from {before.score(name)} to {after.score(name)}"


def _attributes(turn: Turn, text: str) -> dict[Attribute, int]:
    given = _ATTRIBUTE.findall(text)
    named = [name for name, _ in given if name]
    left_over = _ATTRIBUTE.sub("", text)
    if left_over or len(given) != len(Attribute) or len(named) not in (0, len(given)):
        raise turn.usage(f"Give a number for each of {listing(Attribute)}.")
    spellings = {attribute.value: attribute for attribute in Attribute}
    typed = ("Honor" if name.lower() == "honour" else name for name in named)
    order = [spellings[pick(name, spellings, "Skein has no attribute")] for name in typed]
    if missing := [attribute for attribute in Attribute if named and attribute not in order]:
        raise Refusal(f"Give each attribute once: {listing(missing)} has no number.")
    return dict(zip(order or Attribute, (int(number) for _, number in given), strict=True))


def _listed_attributes(sheet: Sheet) -> str:
    return ", ".join(f"{attribute} {value}" for attribute, value in sheet.attributes.items())


def _picks(sheet: Sheet) -> str:
    tiers = {tier: sheet.picked(tier) for tier in Tier}
    return ". ".join(
        f"{tier.capitalize()}: {', '.join(f'{name} {sheet.score(name)}' for name in names)}"
        for tier, names in tiers.items()
        if names
    )
