"""Making, changing and showing a percentile sheet."""

from collections.abc import Mapping
from dataclasses import replace

from relay.api import actors
from relay.api.command import Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.characters import Controlled
from relay.commands.characters import making
from relay.game.models import Character, Fate, character_kind
from relay.game.procedure import Pending
from relay.game.record import Facts
from relay.game.state import Path
from relay.game.system import Rating, Revised, Sheets, SheetView, Situation
from relay.parsing.names import matches, parted_by_and, pick, require_commas
from relay.parsing.text import fold, loose, split_at, tidy
from relay.parsing.values import items_of, rated
from relay.procedures import lifecycle
from relay.systems.percentile import lookup, talents
from relay.systems.percentile.injuries import ABILITIES
from relay.systems.percentile.lookup import Hero
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import listing, phrase
from rules import percentile
from rules.core import DiceSource
from rules.percentile import STARTING_SKILLS, Health, Sheet
from rules.percentile.characters import STARTING_TABLE


def _parts(path: Path) -> set[Path | str]:
    """Return the part of a sheet that a piece is in, for undo. Each rating is a part of its own."""
    return {path if path[0] == "skills" and path[1:] else ABILITIES}


class PercentileSheets(Sheets[Sheet]):
    kind = character_kind(Character[Sheet], _parts)

    def scores(self, sheet: Sheet) -> dict[str, int]:
        return sheet.skills

    def names(self, sheet: Sheet) -> list[str]:
        return lookup.names(sheet)

    def with_ratings(self, ratings: Mapping[str, int]) -> Sheet:
        return Sheet(dict(ratings))

    def create(
        self, now: Situation, text: str, earlier: Hero | None, dice: DiceSource, chance: DiceSource
    ) -> Revised[Sheet]:
        items = items_of(text)
        if len(items) < STARTING_SKILLS:  # With enough commas, an "and" is part of a name.
            items[-1:] = parted_by_and(items[-1:])
        if len(items) != STARTING_SKILLS:
            raise Misuse(
                "three-skills", "Give a name and a colon, then three skills with commas between."
            )
        if all(map(rated, items)):
            raise Misuse("ratings-are-rolled", "Dice set the ratings, so give only the names.")
        skills: list[str] = []
        for item in items:
            skills.append(lookup.unused(item, skills))
        sheet = percentile.create(skills, dice, earlier.sheet.starting_dice if earlier else ())
        return Revised(_carried_over(earlier.sheet, sheet) if earlier else sheet, _starting(sheet))

    def fill(self, form: Form, now: Situation) -> str:
        examples = dict(enumerate(("Parkour", "Fast Talk", "Grit"), start=1))
        with form.section("Any three skills"):
            skills = [
                form.name(f"Skill {n}", example=f"such as {each}", required=True)
                for n, each in examples.items()
            ]
        named = list(filter(None, skills))
        form.require(len(set(map(fold, named))) == len(named), "Name three different skills.")
        lowest, highest = min(STARTING_TABLE.values()), max(STARTING_TABLE.values())
        form.headline = f"{len(named)} of {STARTING_SKILLS} skills named"
        form.notes.append(
            f"A die rates each from {lowest} to {highest}, which is its chance in a hundred. "
            "Several skills can be stacked in one check."
        )
        return ", ".join(skills)

    def rate(self, sheet: Sheet, typed: str, rating: int, before: Sheet) -> Revised[Sheet]:
        # A word inside a name does not count here: `Fu 30` beside Kung Fu is a new skill.
        known = [n for n in matches(typed, before.skills) if loose(n).startswith(loose(typed))]
        if known:
            name = pick(typed, known, "")
        else:
            require_commas(typed)
            name = lookup.fresh(typed, sheet)
        return Revised(percentile.set_rating(sheet, name, rating), name)

    def unset(self, character: Hero, typed: str) -> Revised[Sheet]:
        name = lookup.skill_or_talent(character, typed)
        tied = [talent for talent, skill in character.sheet.talents.items() if skill == name]
        return Revised(percentile.remove(character.sheet, name), listing([name, *tied]))

    def view(self, now: Situation, character: Hero) -> SheetView:
        sheet = character.sheet
        tied = ", ".join(f"{talent} ({skill})" for talent, skill in sheet.talents.items())
        ratings = tuple(Rating(*skill) for skill in sheet.skills.items())
        return SheetView(ratings, scale=100, details={"Talents": tied} if tied else {})

    def facts(self, now: Situation, character: Hero) -> Facts:
        return {"talents": character.sheet.talents, **super().facts(now, character)}

    def condition_facts(self, now: Situation, character: Hero) -> Facts:
        return {"health": "dead" if character.fate is Fate.DEAD else Health.CONSCIOUS}

    def pending(self, now: Situation, character: Hero) -> Pending | None:
        return talents.pending(now, character)

    def next_step(self, now: Situation, character: Hero) -> str:
        first = next(iter(character.sheet.skills), "SKILL")
        left = percentile.starting_talents_left(character.sheet, now.house)
        talent = f" You may also take a talent, an odd power or possession: !talent NAME = {first}."
        return f"try !check {first}.{talent if left else ''}"


def rename_character_or_skill(draft: Draft, character: Hero, name: str) -> None:
    """Run `!rename`, which in this game also takes `OLD = NEW` for a skill or a talent."""
    if (names := split_at(name, "=")) is None:
        making.rename.run(draft, character, name)
        return
    game, sheet = draft.game, actors.use(draft, character).sheet
    old = lookup.skill_or_talent(character, tidy(names[0]))
    new = lookup.unused(names[1], [each for each in lookup.names(sheet) if each != old])
    game.cast.save(character, sheet=percentile.rename(sheet, old, new))
    game.cast.note_renamed_rating(character, old, new)
    lifecycle.rename_skill(game, character, old, new)
    draft.record(phrase("{} renames {}'s {} to {}.", draft.author, character, old, new))


@command("reroll", "!reroll Vex", who=Who.GM)
def reroll(draft: Draft, character: Controlled) -> None:
    """Rolls the three starting dice anew, for a character that has not acted."""
    if draft.game.cast.has_acted(actors.living(character)):
        raise Refusal(
            "has-acted", f"{character.name} has acted, so the dice stand. !set changes a rating."
        )
    sheet = percentile.reroll(character.sheet, draft.dice)
    draft.game.cast.save(character, sheet=sheet)
    draft.record(phrase("{} rerolls {}: {}.", draft.author, character, _starting(sheet)))


def _carried_over(old: Sheet, new: Sheet) -> Sheet:
    """Return a remade sheet with each starting talent whose skill it still has. Advances are
    given back, so talents that they bought are not kept."""
    skills = {fold(skill): skill for skill in new.skills}
    talents = {
        talent: skills[fold(skill)]
        for talent, skill in list(old.talents.items())[: old.starting_talents_taken]
        if fold(skill) in skills and fold(talent) not in skills
    }
    return replace(new, talents=talents, starting_talents_taken=len(talents))


def _starting(sheet: Sheet) -> str:
    """Return the starting skills in words, each with the die that rated it."""
    rolled = zip(sheet.skills.items(), sheet.starting_dice, strict=False)
    return ", ".join(f"{skill} {rating} (rolled {die:02})" for (skill, rating), die in rolled)
