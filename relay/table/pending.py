"""All that a game waits for, read from its state: for prompts, `!status` and reminders alike."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from relay.parser import Attempt, Refusal
from relay.table.attendance import name_of
from relay.table.game import Game
from relay.table.names import matches
from relay.table.presence import nick_key
from relay.table.system import Awaited
from relay.table.values import TURN_ORDER, Character, Contest, Fate
from relay.table.wording import difficulty, listing, quote
from relay.table.world import World
from rules.core import Illegal
from storage import games


@dataclass(frozen=True)
class Wait:
    key: str  # Changes when the wait starts afresh.
    what: str
    on: tuple[int, ...]  # Members.
    todo: str
    remind: bool = True
    npc: str = ""  # The one that the GMs answer for, if `todo` does not name it.

    def prompt(self, world: World, game: Game) -> str:
        names = listing((name_of(world, game, game.member(number)) for number in self.on), "or")
        return f"{names or 'Anyone'}{f', for {self.npc}' if self.npc else ''}: {self.todo}"

    def __str__(self) -> str:
        return f"{self.what} Type {self.todo}"


def pending(game: Game) -> list[Wait]:
    contests = game.contests()
    return [
        *(contest_wait(game, contest, numbered=len(contests) > 1) for contest in contests),
        *(wait for character in game.cast.in_play() for wait in character_waits(game, character)),
        *_turn_wait(game),
    ]


def new_prompts(world: World, game: Game, before: list[Wait]) -> str:
    """For what has become pending since."""
    old = {wait.key for wait in before}
    return " ".join(wait.prompt(world, game) for wait in pending(game) if wait.key not in old)


def contest_wait(game: Game, contest: Contest[Any], numbered: bool) -> Wait:
    rules, pair, side = game.system.contests, game.sides(contest), contest.state.awaited
    key = f"{contest.name} {contest.step}"
    about = f" {quote(contest.comment)}" if contest.comment else ""
    standing = rules.standing(contest.state, pair) or f"{pair[side].name} has yet to answer."
    what = f"{contest.name}, {pair[0].name} against {pair[1].name}{about}: {standing}"
    on = game.answering_for(pair[side])
    verb, options = rules.choices(contest.state, side, pair[side])
    which = f" {contest.name}" if numbered else ""
    if unable := [character.name for character in pair if not can_act(game, character)]:
        if all(character.fate is Fate.PLAYING for character in pair):
            todo = f"!yield{which}, or wait until {listing(unable)} can act."
        else:
            todo = f"!yield{which}, or have the GM !cancel {contest.name}."
        return Wait(f"{key} held", what, on, todo, remind=False)
    todo = f"!{verb}{which}{':' * numbered} {options}, or !yield{which}."
    return Wait(key, what, on, todo, npc=pair[side].name if pair[side].npc else "")


def character_waits(game: Game, character: Character[Any]) -> Iterator[Wait]:
    on = game.answering_for(character)
    if owed := game.system.sheets.owed(game, character):
        key = f"{character.id} {owed.key}"
        awaited = {Awaited.PLAYER: on, Awaited.GM: game.gms, Awaited.ANYONE: ()}[owed.on]
        yield Wait(key, owed.what, awaited, owed.todo, owed.remind)
    if call := character.call:
        about = f" {quote(call.comment)}" if call.comment else ""
        what = f"{character.name} is called to check {called_for(call.attempt)}{about}."
        key = f"{character.id} call {call.attempt}"
        yield Wait(key, what, on, "!roll", remind=can_act(game, character))


def called_for(attempt: Attempt) -> str:
    need = f", need {attempt.need}" if attempt.need else ""
    return f"{listing(attempt.names)}{difficulty(attempt.shift)}{need}"


def can_act(game: Game, character: Character[Any]) -> bool:
    try:
        game.system.checks.require_able(game, character)
    except (Illegal, Refusal):
        return False
    return character.fate is Fate.PLAYING


def holders_of_turn(game: Game, name: str) -> tuple[int, ...]:
    """Who answers for a name in the turn order: a character's player, a nick, or the GMs."""
    if character := game.cast.named(name):
        return game.answering_for(character)
    if by_nick := games.last_holders(game.db, game.id, nick_key(name)):
        return tuple(by_nick.values())
    cast = {character.name: character for character in game.cast.in_play()}
    meant = matches(name, cast)
    return game.answering_for(cast[meant[0]]) if len(meant) == 1 else game.gms


def _turn_wait(game: Game) -> Iterator[Wait]:
    if order := game.things.get(TURN_ORDER):
        what = f"It is {order.turn}'s turn, in round {order.round}."
        on = holders_of_turn(game, order.turn)
        yield Wait(f"turn {order.round} {order.turn}", what, on, "!next when it is done.")
