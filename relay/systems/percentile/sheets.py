"""Making, changing and showing a percentile sheet."""

from dataclasses import replace

from relay.parser import Refusal, items_of, rated
from relay.systems.percentile import injury, lookup, talents
from relay.systems.percentile.lookup import Hero
from relay.table import actors
from relay.table.command import Who, command
from relay.table.game import Game
from relay.table.names import matches, pick, require_commas
from relay.table.record import Facts
from relay.table.system import Owed, Rating, Revised, Sheets, SheetView
from relay.table.things import Kind
from relay.table.turn import Turn
from relay.table.values import Character, Fate
from relay.table.wording import listing
from rules import percentile
from rules.contest import Side
from rules.percentile import Health, Rung, Sheet


class PercentileSheets(Sheets[Sheet]):
    kind = Kind("character", Character[Sheet])
    blank = Sheet()

    def scores(self, sheet: Sheet) -> dict[str, int]:
        return sheet.skills

    def create(self, turn: Turn, text: str, draft: Hero | None) -> Revised[Sheet]:
        if draft and not draft.sheet.conscious:
            raise Refusal(f"{draft.name} is out of action, and cannot be made again now.")
        if len(items := items_of(text)) != 3:
            raise turn.usage("A character starts with three skills, with commas between.")
        if all(map(rated, items)):
            raise turn.usage("Dice set the ratings, so give only the names.")
        skills: list[str] = []
        for item in items:
            skills.append(lookup.unused(item, skills))
        sheet = percentile.create(skills, turn.dice, draft.sheet.starting_dice if draft else ())
        return Revised(replace(sheet, hit=bool(draft and draft.sheet.hit)), _starting(sheet))

    def rate(self, sheet: Sheet, typed: str, rating: int, before: Sheet) -> Revised[Sheet]:
        # A word inside a name does not count here: `Fu 30` beside Kung Fu is a new skill.
        known = [n for n in matches(typed, before.skills) if n.lower().startswith(typed.lower())]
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

    def advance(self, turn: Turn, character: Hero, text: str) -> Revised[Sheet]:
        sheet, house = character.sheet, turn.game.house
        word, _, rest = text.partition(" ")
        if word.lower() == "talent":
            talent, skill = talents.read(turn, character, rest)
            sheet = percentile.add_talent(sheet, talent, skill)
            return Revised(sheet, f"the talent {talent} ({skill})")
        if word.lower() == "new":
            if not rest:
                raise turn.usage("Name the new skill.")
            skill = lookup.fresh(rest, sheet)
            sheet, die = percentile.learn(sheet, skill, house, turn.dice)
            rolled = "" if die is None else f" (rolled {die:02})"
            return Revised(sheet, f"the new skill {skill} {sheet.skills[skill]}{rolled}")
        text = text.removesuffix("+10").strip()
        if not matches(text, [*sheet.skills, *sheet.talents, lookup.STAY_CONSCIOUS]):
            skills = listing(sheet.skills, "or")
            raise Refusal(f"Improve {skills}, or learn something with !advance new SKILL")
        skill = lookup.skill(character, text)
        improved = percentile.improve(sheet, skill, house)
        change = f"{skill} goes from {sheet.skills[skill]} to {improved.skills[skill]}"
        return Revised(improved, change)

    def rename_part(self, turn: Turn, character: Hero, old: str, new: str) -> str:
        game, sheet = turn.game, character.sheet
        old = lookup.skill_or_talent(character, old)
        new = lookup.unused(new, [name for name in (*sheet.skills, *sheet.talents) if name != old])
        call = character.call
        if call:
            names = tuple(new if name == old else name for name in call.attempt.names)
            call = replace(call, attempt=replace(call.attempt, names=names))
        game.cast.save(character, sheet=percentile.rename(sheet, old, new), call=call)
        for contest in game.contests():
            if character.id in contest.sides:
                side = Side(contest.sides.index(character.id))
                state = percentile.rename_in_contest(contest.state, side, old, new)
                renamed = replace(contest, state=state)
                game.things.put(game.system.contests.kind, renamed, contest.number)
        return f"{old} to {new}"

    def view(self, game: Game, character: Hero) -> SheetView:
        sheet, health = character.sheet, percentile.health(character.sheet, game.minute)
        details = {}
        if sheet.talents:
            details["Talents"] = ", ".join(f"{t} ({skill})" for t, skill in sheet.talents.items())
        if recovery := sheet.recovery:
            outlook = "settled" if recovery.settled else "unless checks shorten it"
            details["Recovery"] = f"{recovery.rung}, {outlook}"
        return SheetView(
            tuple(Rating(*skill) for skill in sheet.skills.items()),
            scale=100,
            details=details,
            condition="" if health is Health.CONSCIOUS else health,
            ladder=tuple(Rung) if recovery else (),
            rung=recovery.rung if recovery else None,
        )

    def facts(self, game: Game, character: Hero) -> Facts:
        sheet = character.sheet
        health = {"health": "dead"} if character.fate is Fate.DEAD else injury.facts(game, sheet)
        return {"scores": sheet.skills, "talents": sheet.talents, **health}

    def owed(self, game: Game, character: Hero) -> Owed | None:
        return injury.owed(game, character) or talents.owed(game, character)

    def next_step(self, game: Game, character: Hero) -> str:
        first = next(iter(character.sheet.skills), "SKILL")
        left = percentile.starting_talents_left(character.sheet, game.house)
        talent = f" You may also take a talent, an odd power or possession: !talent NAME = {first}."
        return f"try !check {first}.{talent if left else ''}"


@command("reroll", "NAME", "!reroll Vex", who=Who.GM)
def reroll(turn: Turn) -> None:
    """Rolls the three starting dice anew, for a character that has not acted."""
    if not turn.typed.args:
        raise turn.usage()
    hero = actors.actor(turn, turn.typed.args)
    if hero.acted:
        raise Refusal(f"{hero.name} has acted, so the dice stand. !set changes a rating.")
    sheet = percentile.reroll(hero.sheet, turn.dice)
    turn.game.cast.save(hero, sheet=sheet)
    turn.record(f"{turn.name} rerolls {hero.name}: {_starting(sheet)}.")


def _starting(sheet: Sheet) -> str:
    rolled = zip(sheet.skills.items(), sheet.starting_dice, strict=False)
    return ", ".join(f"{skill} {rating} (rolled {die:02})" for (skill, rating), die in rolled)
