"""Dice for any game."""

from typing import Annotated

from relay.api import actors
from relay.api.command import Needs
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments import rollers
from relay.arguments.skills import OwedMove
from relay.arguments.text import Choices
from relay.game.system import Action
from relay.parsing.prose import LONGEST_COMMENT, as_typed, comment_of
from relay.referee.checks import make_check
from relay.referee.dice import DiceOrSkill, RepeatedDice, Rollable
from relay.referee.moves import make_move
from relay.referee.results import is_recorded, note_totals, report_result
from relay.text.dice_text import describe
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import joined, phrase, quote
from rules import dice

MOST_CHOICES = 100


@command(
    "roll",
    "!roll 2d6+1",
    "!roll 4d6kh3 strength",
    "!roll 3#d20+5>=15",
    "!roll d20+5 adv; d8+3",
    title="Roll dice",
    usage="DICE [comment]",
    aliases=("r",),
    borrowed=("dice",),
    needs=Needs.NOTHING,
    in_the_open=True,
    on_menu=True,
)
def roll(draft: Draft, dice: Annotated[Rollable, DiceOrSkill()]) -> None:
    """Rolls dice. You can also put [[2d6]] inside a sentence. In a game, add a rating or a meter by
    its name, as in 2d6+cool, or name a skill to check it. Alone, it makes the roll that the GM has
    called for."""
    _roll(draft, dice)


@command("rr", "!rr 3 2d6", title="Roll several times", needs=Needs.NOTHING, in_the_open=True)
def repeat(draft: Draft, dice: Annotated[Rollable, RepeatedDice()]) -> None:
    """Rolls the same dice several times."""
    _roll(draft, dice)


@command(
    "choose",
    "!choose left, right, back",
    title="Choose at random",
    needs=Needs.NOTHING,
    in_the_open=True,
)
def choose(draft: Draft, options: Annotated[list[str], Choices()]) -> None:
    """Picks one of your choices at random."""
    if len(options) < 2:
        raise Misuse("too-few-choices", "Give at least two choices, with commas between.")
    if len(options) > MOST_CHOICES or max(map(len, options)) > LONGEST_COMMENT:
        raise Refusal(
            "too-many-choices",
            f"Give at most {MOST_CHOICES} choices, of {LONGEST_COMMENT} characters each.",
        )
    draft.facts["choice"] = chosen = options[draft.dice(range(1, len(options) + 1)) - 1]
    between = " or " if any("," in each for each in options) else ", "
    among = quote(between.join(options), 150)
    report_result(draft, phrase("{}: {}, chosen from {}.", draft.author, quote(chosen), among))


def _roll(draft: Draft, asked: Rollable) -> None:
    """Make the move, the check or the rolls that were asked for, and report the result."""
    if isinstance(asked, OwedMove):
        make_move(draft, asked.procedure, asked.move)
        return
    if isinstance(asked, Action):
        make_check(draft, asked)
        return
    character = (
        actors.meant(draft.request) if any(each.names for each in asked) else draft.request.acting
    )
    if is_recorded(draft):
        rollers.note_rolled(draft, character, asked)
    results = dice.roll_all(asked, draft.dice)
    retry = note_totals(draft, asked[0], [outcome for result in results for outcome in result])
    comments = [comment_of(request.comment) for request in asked]
    if len(asked) == 1:  # A single roll's comment becomes the entry's.
        draft.comment_with(comment_of(f"{as_typed(comments.pop())} {as_typed(draft.comment)}"))
    described = joined("; ", map(describe, asked, results, comments or [None]))
    roller = phrase("{} ({})", character, draft.author) if character else draft.author
    report_result(draft, phrase("{}: {}{}", roller, described, retry))
