"""A defined game's rolls, from a resolved attempt to the words of the result."""

from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import partial

from adapters.messages import Verdict
from relay.game.check_forms import CheckForm
from relay.game.impacts import Impact
from relay.game.system import Checked, Checks, Situation
from relay.parsing.attempts import Attempt
from relay.systems.defined import attempts, fields, telling
from relay.systems.defined.attempts import roll_of
from relay.systems.defined.boards import Hero, board_of, id_of
from relay.systems.defined.loading import endings_of
from relay.text.dice_text import explain
from relay.text.refusal import Refusal
from relay.text.wording import Wording, joined, phrase
from rules.core import DiceSource
from rules.defined import amending, rolls
from rules.defined.board import Board
from rules.defined.definition import NOTHING, Definition
from rules.defined.evaluation import HiddenMistake
from rules.defined.rolls import PlayedRoll, Setup
from rules.defined.sheets import Sheet
from rules.dice import DiceError
from rules.dice.rolling import Roller
from rules.meters import NOBODY, Operation


class DefinedChecks(Checks[Sheet]):
    def __init__(self, game: Definition) -> None:
        self._game = game
        self.options = endings_of(game.rolls)

    def read(self, text: str) -> Attempt:
        return attempts.read(self._game, self.options, text)

    def fill(self, asked: CheckForm) -> str:
        return fields.ask_for_roll(self._game, asked)

    def resolve(self, character: Hero | None, typed: Attempt) -> Attempt:
        attempt = attempts.resolve(self._game, character, typed)
        attempts.require_no_tens_dice(roll_of(self._game, attempt), typed.shift)
        return attempt

    def as_called(self, attempt: Attempt) -> Attempt:
        """Return a GM's call with its `+N` as a bonus, which leaves `+N` for the player's own."""
        attempts.require_foe(roll_of(self._game, attempt), attempt)
        return replace(attempt, shift=attempt.shift + attempt.modifier, modifier=0)

    def as_answered(self, asked: Attempt, typed: Attempt, restated: bool) -> Attempt | None:
        """Return the called check with the player's bonus, options and amounts added. Return None
        if they typed another roll, need, amount or foe."""
        added = {word for word, _ in typed.options.items() - asked.options.items()}
        if not added <= roll_of(self._game, asked).options.keys():
            return None
        amounts = typed.amounts | asked.amounts
        if typed.foe_id not in (None, asked.foe_id) or typed.amounts.items() - amounts.items():
            return None
        if typed.modifier and not restated and asked.names == (str(typed.modifier),):
            own = f"{'bonus' if typed.modifier > 0 else 'penalty'} {abs(typed.modifier)}"
            raise Refusal(
                "bonus-in-call",
                f"The call has that number. Type !roll, or !roll {own} to add it again.",
            )
        bonus = typed.shift + typed.modifier
        if restated and asked.shift in (typed.shift, bonus):  # The call's bonus counts once.
            bonus -= asked.shift
        own_dice = Counter(typed.dice) - Counter(asked.dice if restated else ())
        dice, options = (*asked.dice, *own_dice.elements()), asked.options | typed.options
        return replace(asked, modifier=bonus, options=options, dice=dice, amounts=amounts)

    def check(
        self, now: Situation, character: Hero | None, attempt: Attempt, dice: DiceSource
    ) -> Checked:
        game = self._game
        attempt = attempts.resolve(game, character, attempt)  # A call may be older than the rules.
        attempts.require_foe(roll := roll_of(game, attempt), attempt)
        board = board_of(game, now.clocks, character, now.foe)
        numbers = board.numbers(id_of(character))
        asked = attempts.declared(roll, attempt, numbers)
        setup = rolls.setup_of(asked, board, id_of(character), id_of(now.foe))
        moved = roll.moved_by(setup.own_hidden) if setup.own_hidden else ()
        if clocks := [meter.name for meter in game.meters if meter.shared and meter.name in moved]:
            raise Refusal(
                "npc-meter-in-clock",
                f"That roll would show an NPC's meter in the clock {clocks[0]}. Roll its dice with "
                "!secret, and move the clock yourself.",
            )
        for word in asked.options if character else ():
            assert character is not None
            does = roll.options[word].does
            telling.require_affordable(does, board, setup.parties, character, word, option=True)
        lead = attempts.named(game, character, attempt, numbers)
        return made(
            partial(rolls.play, setup), dice, board, setup, lead, (character, now.foe), numbers
        )


def made(
    play: Callable[[DiceSource], PlayedRoll],
    dice: DiceSource,
    board: Board,
    setup: Setup,
    lead: str,
    heroes: tuple[Hero | None, Hero | None],
    numbers: Mapping[str, int],
) -> Checked:
    """Play a roll or an amendment, and return it as `_checked` does. One that cannot be finished
    has no verdict, if a refusal would give a free try of an NPC's numbers or of the dice."""
    (hero, foe), fallen = heroes, list[int]()

    def noted(faces: range) -> int:
        fallen.append(dice(faces))
        return fallen[-1]

    with telling.explained(hero, foe):
        try:
            played = play(noted if setup.asked.amounts or setup.roll.afters else dice)
        except DiceError as error:
            if not (fallen or isinstance(error, HiddenMistake)) or (hero and hero.secret):
                raise
            named, verdict = (
                phrase("{}, at {}", lead, foe) if foe else lead,
                Verdict("No verdict", None),
            )
            text = phrase("{}. {}, since its dice cannot all be rolled", named, verdict)
            why = joined("", [explain(error, comments=False)])
            return Checked(text, verdict, {"veiled": True}, for_gms=why)
    return _checked(board, setup, played, lead, heroes, numbers)


def _checked(
    board: Board,
    setup: Setup,
    played: PlayedRoll,
    lead: str,
    heroes: tuple[Hero | None, Hero | None],
    numbers: Mapping[str, int],
) -> Checked:
    """Return a roll as the shared code takes it. `lead` words the attempt, `heroes` are the roller
    and its foe, and `numbers` are those of the names that were typed with it."""
    (hero, foe), roll, game = heroes, setup.roll, board.game
    facts: dict[str, object] = {"notes": list(played.notes)} if roll.notes else {}
    if telling.hides_dice(setup, played):
        facts["veiled"] = True
    if not setup.is_veiled:
        facts |= {s.name: s.total for s in played.steps if s.name == "total" and not s.hidden}
    named = phrase("{}, at {}", lead, foe) if foe else lead
    shown = joined(". ", [telling.said(roll.say), telling.numbers_of(setup, played)])
    sentences: list[Wording] = [joined(": ", [named, shown]), *telling.outcome(roll, played)]
    if hero is None:
        sentences.append(_on_no_sheet(game, played))
    for_gms: Wording = ""
    if foe and foe.secret and telling.hidden_steps(played):
        for_gms = phrase("The roll at {}: {}.", foe, telling.numbers_of(setup, played, whole=True))
    does, begin = played.result.does if played.result else NOTHING, None
    if does.begin:
        begin = id_of(foe if does.begin.foes else hero), f"sequence {does.begin.name}"
    trace, offered = played.trace if hero else None, list[str]()
    if hero and trace:
        typed = {*setup.asked.stats, *(n for used in setup.asked.named.values() for n in used)}
        trace = replace(trace, numbers={n: value for n, value in numbers.items() if n in typed})
        if not hero.secret:  # What is offered would tell the table of an NPC's numbers.
            paid = board.copy()
            paid.apply(played.costs, Roller(min))
            offered = amending.offered(roll, trace, paid, setup.parties)
    return Checked(
        joined(". ", sentences),
        telling.verdict_of(roll, played),
        facts,
        Impact(played.effects, does.draw, begin if begin and begin[0] != NOBODY else None),
        joined("", [for_gms]),
        trace,
        tuple(offered),
        played.costs,
    )


def _on_no_sheet(game: Definition, played: PlayedRoll) -> str:
    """Return what a roll with a bare rating would have done to its character."""
    clocks = {meter.name for meter in game.meters if meter.shared}
    order = {name: at for at, name in enumerate([*game.meter_rules, *game.stats])}
    effects = sorted((*played.costs, *played.effects), key=lambda each: order.get(each.name, 0))
    owed = ", ".join(
        f"{e.name} {e.amount:+}" if e.operation is Operation.ADD else f"{e.name} set to {e.amount}"
        for e in effects
        if e.character == NOBODY and e.name not in clocks and not e.hidden
    )
    return owed and f"{owed}, on no sheet"
