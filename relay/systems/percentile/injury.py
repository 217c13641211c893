"""Hits, knock-outs and recovery."""

import re
from collections.abc import Callable

from relay.commands.characters import prompt_for
from relay.parser import Refusal, attempt_of, fold, subject_of
from relay.systems.percentile import lookup
from relay.systems.percentile.checks import describe, describe_stay
from relay.systems.percentile.lookup import STAY_CONSCIOUS, Hero
from relay.table import actors
from relay.table.command import Who, command
from relay.table.game import Game
from relay.table.names import matches, pick
from relay.table.record import Facts
from relay.table.system import Awaited, Owed
from relay.table.turn import Turn
from relay.table.values import MINUTE
from relay.table.wording import count, listing
from rules import percentile
from rules.percentile import MINUTES_TO_TEND, Health, Recovery, Rung, Sheet


@command("hit", "NAME[, NAME]", "!hit Vex # a grenade", who=Who.GM)
def hit(turn: Turn) -> None:
    """Calls for a Stay Conscious roll."""
    game, struck = turn.game, []
    for hero in actors.several(turn, turn.typed.args):
        turn.subject = hero
        struck.append(game.cast.save(hero, sheet=percentile.hit(hero.sheet, game.minute)))
    names = listing(hero.name for hero in struck)
    turn.record(f"{names} {'are' if struck[1:] else 'is'} hit.", prompt=prompt_for(turn, *struck))


@command("stay", "[SKILL]", "!stay", "!stay Parkour")
def stay(turn: Turn) -> None:
    """Answers a hit: roll under Stay Conscious 50, or one similar skill, or be knocked out."""
    hero, text = _whose(turn, lambda character: character.sheet.hit)
    typed = attempt_of(text)
    if typed.names[1:]:
        raise Refusal(
            "This is the one check that never stacks. Type !stay, or !stay and one skill."
        )
    named = [n for n in typed.names if fold(n) not in (fold(STAY_CONSCIOUS), "conscious")]
    skill = lookup.skill(hero, named[0]) if named else None
    shift = lookup.shift_of(typed)
    sheet, check = percentile.stay(hero.sheet, skill, turn.game.minute, turn.dice, shift)
    turn.facts["success"] = check.success
    outcome = "stays conscious" if check.success else "is knocked out"
    text = f"{actors.credited(turn, hero)}, {describe_stay(check)}: {hero.name} {outcome}."
    _record(turn, hero, sheet, text, rolled=(skill,) if skill else ())


@command("ko", "NAME", "!ko Vex", who=Who.GM)
def knock_out(turn: Turn) -> None:
    """Knocks a character out, with no roll."""
    hero = _patient(turn, turn.typed.args)
    sheet = percentile.knock_out(hero.sheet, turn.game.minute)
    _record(turn, hero, sheet, f"{hero.name} is knocked out.")


@command("tend", "NAME[: RUNG]", "!tend Vex", "!tend Vex: days", aliases=("heal",))
def tend(turn: Turn) -> None:
    """Tends a knocked-out character within the hour, which starts its recovery. Only a GM can tend
    later, or set the rung."""
    game = turn.game
    name, text = subject_of(turn.typed.args)
    if not name:
        name, text = actors.leading_name(turn, text)
    by_gm = turn.is_gm and not turn.acting
    carer = None if by_gm else actors.actor(turn)
    if carer:
        game.system.checks.require_able(game, carer)
    patient = _patient(turn, name or text)
    rung = _rung(text) if name and text else None
    sheet = percentile.tend(patient.sheet, game.minute, by_gm=by_gm, rung=rung)
    if carer:
        game.cast.note_action(carer)
    who = actors.credited(turn, carer) if carer else turn.name
    text = f"{who} tends {patient.name}, whose recovery starts at {rung or Rung.MONTHS}."
    _record(turn, patient, sheet, text)


@command(
    "recover", "[NAME:] [SKILL, SKILL] [all]", "!recover Parkour", "!recover Vex: Parkour, all"
)
def recover(turn: Turn) -> None:
    """Makes a recovery check, or with all makes every one that remains. The first names the skills.
    Each success shortens the recovery, until one fails."""
    game = turn.game
    hero, text = _whose(turn, lambda character: character.sheet.recovery is not None)
    text, every = re.subn(r"(?i)(^|[, ]+)all$", "", text)
    typed, recovery = attempt_of(text), hero.sheet.recovery
    skills = [lookup.skill(hero, name) for name in typed.names]
    if recovery and not (skills or recovery.skills or recovery.settled):
        raise Refusal(f"The first check needs a skill. Type {_first_check(hero)}")
    arguments = (hero.sheet, skills, game.house, game.minute, turn.dice, lookup.shift_of(typed))
    if every:
        sheet, checks = percentile.recover_all(*arguments)
    else:
        sheet, check = percentile.recover(*arguments)
        checks = (check,)
    assert sheet.recovery
    turn.facts["success"] = checks[-1].success
    rolls = ". ".join(map(describe, checks))
    state = "settles at" if sheet.recovery.settled else "shortens to"
    outcome = f"The recovery {state} {sheet.recovery.rung}."
    text = f"{actors.credited(turn, hero)} checks for recovery, {rolls}. {outcome}"
    _record(turn, hero, sheet, text, rolled=sheet.recovery.skills)


@command("discharge", "NAME", "!discharge Vex", who=Who.GM)
def discharge(turn: Turn) -> None:
    """Returns a recovering character to play."""
    hero = _patient(turn, turn.typed.args)
    sheet = percentile.discharge(hero.sheet, turn.game.minute)
    _record(turn, hero, sheet, f"{hero.name} is back on their feet.")


def facts(game: Game, sheet: Sheet) -> Facts:
    known: Facts = {"health": percentile.health(sheet, game.minute)}
    if sheet.recovery:
        known |= {"rung": sheet.recovery.rung, "settled": sheet.recovery.settled}
    return known


def owed(game: Game, hero: Hero) -> Owed | None:
    sheet, name = hero.sheet, hero.name
    if sheet.hit:
        todo = f"{_typed(hero, 'stay')}, or {_typed(hero, 'stay', 'SKILL')} with a similar skill."
        return Owed("hit", f"{name} is hit, and must roll to stay conscious.", todo)
    if sheet.recovery:
        return _recovery_owed(hero, sheet.recovery)
    if sheet.knocked_out_at is None or hero.npc:  # A fallen foe is nothing to wait for.
        return None
    if percentile.health(sheet, game.minute) is Health.OVERDUE:
        what = f"{name} was not tended within the hour."
        return Owed("overdue", what, f"!tend {name}, or !kill {name}.", Awaited.GM)
    left = count(sheet.knocked_out_at + MINUTES_TO_TEND - game.minute, "minute")
    todo = f"!tend {name}, within {left} of game time."
    return Owed("down", f"{name} is knocked out.", todo, Awaited.ANYONE)


def _recovery_owed(hero: Hero, recovery: Recovery) -> Owed:
    if recovery.settled:
        what = f"{hero.name} needs {recovery.rung} to recover."
        todo = f"!discharge {hero.name} when that time has passed."
        return Owed("settled", what, todo, Awaited.GM, remind=False)
    again = f"{_typed(hero, 'recover')} for the next check, or {_typed(hero, 'recover', 'all')}."
    what = f"{hero.name}'s recovery stands at {recovery.rung}."
    return Owed(f"recover {recovery.rung}", what, again if recovery.skills else _first_check(hero))


def _first_check(hero: Hero) -> str:
    skills = "what" if hero.npc else f"whichever of {listing(hero.sheet.skills, 'or')}"
    return f"{_typed(hero, 'recover', 'SKILL')}, with {skills} helps to heal. A failure is final."


def _typed(hero: Hero, verb: str, rest: str = "") -> str:
    """A GM has to say which NPC is meant."""
    if hero.npc:
        rest = f"{hero.name}: {rest}" if rest else hero.name
    return f"!{verb} {rest}".strip()


def _patient(turn: Turn, name: str) -> Hero:
    if not name:
        raise turn.usage()
    turn.subject = actors.living(turn.game.cast.find(name, unmet_too=turn.is_gm))
    return turn.subject


def _rung(typed: str) -> Rung:
    spellings = {rung.value: rung for rung in Rung}
    spellings["1h"] = spellings["one hour"] = Rung.ONE_HOUR
    return spellings[pick(typed, spellings, "A recovery has no rung", list(Rung))]


def _whose(turn: Turn, awaited: Callable[[Hero], bool]) -> tuple[Hero, str]:
    """`!recover Vex` names a character, unless that is a skill of the one who is awaited."""
    name, text = subject_of(turn.typed.args)
    own = filter(awaited, [turn.acting] if turn.acting else actors.mine(turn))
    skills = ["all", *(skill for hero in own for skill in hero.sheet.skills)]
    first = next(iter(attempt_of(text).names), "")
    if not name and not matches(first, skills):
        name, text = actors.leading_name(turn, text)
    return actors.actor(turn, name, awaited), text


def _record(turn: Turn, hero: Hero, sheet: Sheet, text: str, rolled: tuple[str, ...] = ()) -> None:
    if hero.sheet.conscious and not sheet.conscious:
        # The hour to tend runs from now, so the clock must not be undone to before it.
        turn.game.things.put(MINUTE, turn.game.things.get(MINUTE))
    hero = turn.game.cast.save(hero, sheet=sheet)
    if turn.thrown or hero.npc:
        turn.game.cast.note_action(hero, rolled)
    turn.facts |= facts(turn.game, sheet)
    turn.record(text, prompt=prompt_for(turn, hero))
