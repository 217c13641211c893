"""Dice for any game."""

import re
from collections.abc import Sequence

from relay.commands import checks
from relay.commands.results import note_retry, publish
from relay.parser import LONGEST_COMMENT, Refusal, items_of
from relay.table.command import Heard, Needs, command
from relay.table.dice_text import describe
from relay.table.pending import pending
from relay.table.turn import Turn
from relay.table.wording import quote
from rules import dice
from rules.dice import Outcome

MOST_CHOICES = 100
_INLINE = re.compile(r"\[\[([^\[\]]+)\]\]")
_DIE = re.compile(r"(?<![a-z])d[0-9%]", re.IGNORECASE)


@command(
    "roll",
    "DICE [comment]",
    "!roll 2d6+1",
    "!roll 4d6kh3 strength",
    "!roll 3#d20+5>=15",
    aliases=("r",),
    needs=Needs.NOTHING,
)
def roll(turn: Turn) -> None:
    """Rolls dice; [[2d6]] inside a sentence does too. In a game it also takes a skill, and alone
    it answers the GM's call."""
    _dice_or_check(turn, secret=False)


@command(
    "secret",
    "DICE or SKILL",
    "!secret 2d6",
    aliases=("rh",),
    needs=Needs.TABLE,
    heard=Heard.PRIVATE,
    line_joiner=" # ",  # They may say what the roll is for.
)
def secret(turn: Turn) -> None:
    """Rolls for you and the GMs alone, numbered s1, s2…"""
    _dice_or_check(turn, secret=True)


@command("rr", "TIMES DICE", "!rr 3 2d6", needs=Needs.NOTHING)
def repeat(turn: Turn) -> None:
    """Makes one roll several times."""
    times, _, expression = turn.typed.rest.partition(" ")
    if not times.isdecimal() or not expression:
        raise turn.usage()
    _roll(turn, f"{times}#{expression.strip()}", secret=False)


@command("choose", "A, B, C", "!choose left, right, back", needs=Needs.NOTHING)
def choose(turn: Turn) -> None:
    """Picks one at random."""
    options = items_of(turn.typed.args)
    if len(options) == 1:
        options = re.split(r" or | ?\| ?", options[0], flags=re.IGNORECASE)
    if len(options) < 2:
        raise turn.usage("Give at least two choices, with commas between.")
    if len(options) > MOST_CHOICES or max(map(len, options)) > LONGEST_COMMENT:
        raise Refusal(f"Give at most {MOST_CHOICES} choices, of {LONGEST_COMMENT} characters each.")
    chosen = options[turn.dice(range(1, len(options) + 1)) - 1]
    turn.facts["choice"] = chosen
    publish(turn, f"{turn.name}: {quote(chosen)}, chosen from {quote(', '.join(options), 150)}.")


def inline_rolls(text: str) -> list[str]:
    """The dice in [[double brackets]]. Anything else in them is only text."""
    return [inner for inner in _INLINE.findall(text) if dice.starts_with_dice(inner.strip())]


def roll_inline(turn: Turn, expressions: Sequence[str], speaker: str) -> None:
    requests = [dice.parse(expression.strip()) for expression in expressions]
    results = dice.roll_all(requests, turn.dice)
    outcomes = [outcome for result in results for outcome in result]
    described = (
        turn.commented(describe(request, result), request.comment)
        for request, result in zip(requests, results, strict=True)
    )
    retry = _note_facts(turn, requests[0].notation, outcomes, secret=False)
    publish(turn, f"{speaker}: {'; '.join(described)}{retry}", comment="")


def _dice_or_check(turn: Turn, secret: bool) -> None:
    text = turn.typed.rest
    if turn.in_game and checks.answers_call(turn) and not secret:
        checks.make_check(turn, turn.typed.args, secret)
    elif dice.starts_with_dice(text):
        _roll(turn, text, secret)
    elif not turn.typed.args:
        waits = pending(turn.game) if turn.in_game else []
        mine = next((wait for wait in waits if wait.remind and turn.me.number in wait.on), None)
        raise Refusal(str(mine)) if mine and not secret else turn.usage()
    elif _DIE.search(turn.typed.args):
        raise turn.usage("Put the dice first.")
    elif turn.in_game:
        checks.make_check(turn, turn.typed.args, secret)
    else:
        raise turn.usage("That is not dice, and no game is open here to have skills.")


def _roll(turn: Turn, text: str, secret: bool) -> None:
    request = dice.parse(text)
    outcomes = dice.roll(request, turn.dice)
    retry = _note_facts(turn, request.notation, outcomes, secret)
    as_typed = turn.typed.raw[-len(request.comment) :] if request.comment else ""
    roller = f"{turn.acting.name} ({turn.name})" if turn.acting else turn.name
    publish(turn, f"{roller}: {describe(request, outcomes)}{retry}", as_typed, secret)


def _note_facts(turn: Turn, notation: str, outcomes: Sequence[Outcome], secret: bool) -> str:
    if len(outcomes) > 1:
        turn.facts["totals"] = [outcome.total for outcome in outcomes]
        return ""
    turn.facts["total"] = outcomes[0].total
    if outcomes[0].success is None:
        return ""
    turn.facts["success"] = outcomes[0].success
    return note_retry(turn, [notation], secret)
