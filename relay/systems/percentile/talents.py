"""Odd powers and possessions."""

from relay.commands.checks import make_check
from relay.parser import Refusal, subject_of, tidy
from relay.systems.percentile import lookup
from relay.systems.percentile.lookup import Hero
from relay.table import actors
from relay.table.command import command
from relay.table.game import Game
from relay.table.names import pick
from relay.table.system import Owed
from relay.table.turn import Turn
from rules import percentile


@command("talent", "NAME = SKILL", "!talent Skeleton Key = Lock Picking", discreet=True)
def take(turn: Turn) -> None:
    """Takes a starting talent: an odd power or possession, tied to one of your skills."""
    name, text = subject_of(turn.typed.args) if "=" in turn.typed.args else ("", turn.typed.args)
    hero = actors.actor(turn, name)
    talent, skill = read(turn, hero, text)
    colour = percentile.missing_colour(hero.sheet, turn.game.house)
    if hero.npc:
        sheet = percentile.add_talent(hero.sheet, talent, skill)
    else:
        sheet = percentile.take_starting_talent(hero.sheet, talent, skill, turn.game.house)
    turn.game.cast.save(hero, sheet=sheet)
    kind = f"{colour} talent" if colour else "talent"
    text = f"{actors.credited(turn, hero)} takes the {kind} {talent}, tied to {skill}."
    turn.record(text, hidden=hero.npc, hint=f"It needs no roll: !use {talent}")


@command("use", "TALENT", "!use Smoke Bomb")
def use(turn: Turn) -> None:
    """Uses a talent. Unopposed, it just works."""
    name, text = subject_of(turn.typed.args)
    if not text:
        raise turn.usage()
    hero = actors.actor(turn, name)
    if not hero.sheet.talents:
        raise Refusal(f"{hero.name} has no talent. Take one with !talent NAME = SKILL")
    make_check(turn, f"{hero.name}: {pick(text, hero.sheet.talents, f'{hero.name} has no talent')}")


def read(turn: Turn, hero: Hero, text: str) -> tuple[str, str]:
    """`NAME = SKILL`."""
    talent, _, skill = map(tidy, text.partition("=" if "=" in text else ":"))
    if not talent or not skill:
        raise turn.usage("Name the talent, then = and one of your skills.")
    return lookup.fresh(talent, hero.sheet), lookup.skill(hero, skill)


def owed(game: Game, hero: Hero) -> Owed | None:
    if colour := percentile.missing_colour(hero.sheet, game.house):
        what = f"{hero.name} cannot act without the {colour} talent that this setting requires."
        return Owed("colour", what, f"!talent NAME = SKILL, for the {colour} talent.")
    return None
