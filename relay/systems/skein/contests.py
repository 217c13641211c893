"""Skein's opposed rolls, in words."""

from relay.parser import Refusal, attempt_of
from relay.systems.skein.checks import announced, describe, named, resolve
from relay.systems.skein.sheets import Hero
from relay.table.game import Game
from relay.table.system import Contests, Pair, Played
from relay.table.things import Kind
from relay.table.values import Contest
from rules import skein
from rules.contest import Side
from rules.core import Dice
from rules.skein import ABILITIES, Sheet

State = skein.Contest


class SkeinContests(Contests[Sheet, State]):
    kind = Kind("contest", Contest[State])

    def challenge(self, game: Game, character: Hero, text: str) -> Played[State]:
        attempt = _commit(character, text)
        return Played(skein.challenge(attempt, game.house), named(attempt))

    def answer(self, state: State, pair: Pair[Sheet], text: str, dice: Dice) -> Played[State]:
        state, rolls = skein.answer(state, _commit(pair[1], text), pair[0].sheet, dice)
        told = " ".join(f"{pair[side].name}, {describe(rolls[side])}." for side in Side)
        first, second = ((roll.attempt.ability or "",) for roll in rolls)
        return Played(state, told, (first, second))

    def auto(self, state: State, pair: Pair[Sheet], dice: Dice) -> Played[State]:
        scores = pair[Side.DEFENDER].sheet.scores
        return self.answer(state, pair, max(scores, key=scores.__getitem__), dice)

    def concede(self, state: State, pair: Pair[Sheet]) -> Played[State]:
        return Played(skein.concede(state), f"{pair[Side.DEFENDER].name} yields.")

    def standing(self, state: State, pair: Pair[Sheet]) -> str:
        if not state.over:
            return ""
        return "It is a DRAW." if state.winner is None else f"{pair[state.winner].name} WINS."

    def choices(self, state: State, side: Side, character: Hero) -> tuple[str, str]:
        return "answer", "ABILITY"


def _commit(hero: Hero, text: str) -> skein.Attempt:
    attempt = resolve(attempt_of(text))
    if attempt.names[0] not in ABILITIES:
        raise Refusal("A contest needs an ability from the sheet, not a bare rating.")
    return announced(hero, attempt)
