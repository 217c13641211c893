"""The commands that amend a roll after its dice have fallen, such as `!push`."""

from dataclasses import replace
from functools import partial
from typing import Annotated

from relay.api import actors
from relay.api.command import Command, Parameter
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.characters import ActorName
from relay.arguments.text import Words
from relay.game.impacts import NO_IMPACT, WITHHELD, LastRoll
from relay.game.record import LineKind, reference
from relay.game.system import Checked, Situation
from relay.parsing.attempts import CheckWord, attempt_of
from relay.procedures import offers
from relay.procedures.lifecycle import require_able
from relay.referee.checks import conclude, note_check, situation_of
from relay.referee.results import deferral
from relay.systems.defined import attempts, telling
from relay.systems.defined.amounts import read_amounts, with_words
from relay.systems.defined.boards import Hero, board_of, id_of
from relay.systems.defined.checks import made
from relay.systems.defined.fields import ask_for_amounts
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import count, joined, listing, phrase
from rules.core import DiceSource
from rules.defined import amending, rolls
from rules.defined.definition import After, Definition
from rules.defined.evaluation import WouldRoll
from storage.record import Audience, Line


class Amounts(Words):
    """The amounts that an after takes."""

    def __init__(self, after: After) -> None:
        super().__init__("AMOUNTS")
        self._after = after

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return ask_for_amounts(form, self._after.takes)


def after_commands(game: Definition) -> list[Command]:
    """Return a command for each word that names an after, in whichever rolls."""
    words = dict.fromkeys(word for roll in game.rolls for word in roll.afters)
    return [_after_command(game, word) for word in words]


def _after_command(game: Definition, word: str) -> Command:
    having = [roll for roll in game.rolls if word in roll.afters]
    takes = having[0].afters[word].takes

    def run(
        draft: Draft,
        character: Annotated[Hero, ActorName()],
        amounts: Annotated[str, Amounts(having[0].afters[word])] = "",
    ) -> None:
        _amend(draft, game, character, word, amounts)

    usage = " ".join(["[NAME:]", *(f"[{each} N]" for each in takes)])
    examples = [f"!{word} 1"] if takes else []
    made = command(word, *examples, usage=usage, in_the_open=True, reserved=False)(run)
    rolled = listing((roll.name for roll in having), "or", most=6)
    does = having[0].afters[word].help or f"Amends your latest roll, if that was {rolled}."
    summary = f"{does} See !rules {having[0].name}."
    return replace(made, summary=summary)


def _amend(draft: Draft, game: Definition, hero: Hero, word: str, text: str) -> None:
    """Take back what the latest roll's result did, and record the roll as this after changes it."""
    last, entry = _amendable(draft, game, hero, word)
    require_able(draft.game, hero)
    offers.take_back(draft.game, last)
    if entry.audience == Audience.SECRET:  # Nothing of the old result is left for its reveal to do.
        draft.game.state.put(WITHHELD, NO_IMPACT, entry.number)
    draft.aftermath.start_afresh()
    hero = draft.game.cast[hero.id]
    now = situation_of(draft, hero, last.attempt, recorded=True)
    result = _amended(game, now, hero, last, word, text, draft.dice)
    note_check(draft, hero, last.attempt, result)
    draft.facts["amends"] = entry.number
    taken_back = " Whatever it did is taken back." if _shows_changes(draft, last) else ""
    done = conclude(draft, hero, last.attempt, result, last.answered, last.unpaid)
    who, told = actors.credited(draft.request, hero), joined(". ", [result.text, done])
    lead = phrase("{} amends {} with {}.{}", who, reference(entry), word, taken_back)
    draft.record(phrase("{} {}.", lead, told), LineKind.ROLL, prompt=deferral(draft))


def _amendable(draft: Draft, game: Definition, hero: Hero, word: str) -> tuple[LastRoll, Line]:
    """Return the character's latest roll with its entry, or refuse unless the after is on offer."""
    found = offers.latest(draft.game, hero, by_gm=draft.request.is_gm)
    if found and found[1].audience == Audience.SECRET:
        draft.guard.keep_secret()
    roll = attempts.roll_of(game, found[0].attempt) if found else None
    if not (found and roll and roll.digest == found[0].trace.roll and word in roll.afters):
        rolled = listing((each.name for each in game.rolls if word in each.afters), "or", most=6)
        alone = " and in no contest" if game.has_contests else ""
        raise Refusal(
            "nothing-to-amend",
            f"{hero.name} has nothing to !{word}. It amends the latest roll, if that was {rolled}"
            f"{alone}.",
        )
    last, entry = found
    if why := offers.why_ended(draft.game, last, entry):
        raise Refusal("offer-ended", f"It is too late to amend {reference(entry)}: {why}.")
    if last.trace.afters.count(word) >= (times := roll.afters[word].times):
        most = "once" if times == 1 else count(times, "time")
        raise Refusal("after-used", f"A roll can be amended with !{word} only {most}.")
    return found


def _amended(
    game: Definition,
    now: Situation,
    hero: Hero,
    last: LastRoll,
    word: str,
    text: str,
    dice: DiceSource,
) -> Checked:
    attempt, trace = last.attempt, last.trace
    after = (roll := attempts.roll_of(game, attempt)).afters[word]
    board = board_of(game, now.clocks, hero, now.foe)
    amounts = read_amounts(_typed(after, text), after.takes, board.numbers(hero.id), roll.name)
    asked = attempts.declared(roll, attempt, trace.numbers)
    present = rolls.setup_of(
        replace(asked, amounts={**asked.amounts, **amounts}), board, hero.id, id_of(now.foe)
    )
    first = replace(present, asked=asked, values=trace.values)
    first = replace(first, hidden=first.hidden | {*trace.hidden} - trace.steps.keys())
    telling.require_affordable(after.does, board, first.parties, hero, word)
    revision = amending.AfterRequest(word, amounts, present.values, present.hidden)
    lead = attempts.named(game, hero, attempt, trace.numbers)
    lead, amend = lead[:1].upper() + lead[1:], partial(amending.amend, first, trace, revision)
    try:
        return made(amend, dice, board, first, lead, (hero, now.foe), trace.numbers)
    except amending.Unmet:
        rule = f"The rule is: {after.help}" if after.help else f"It works only if {after.test}."
        raise Refusal("after-unmet", f"You cannot !{word} that roll. {rule}") from None
    except WouldRoll:
        raise Refusal(
            "test-would-roll", f"!{word} is tried before any dice fall, so give it plain numbers."
        ) from None


def _typed(after: After, text: str) -> dict[str, str]:
    """Return the amounts that were typed after the command."""
    words = tuple(CheckWord(word, takes_amount=True) for word in after.takes)
    typed = attempt_of(f"0 {with_words(text, after.takes, ())}", words)
    if replace(typed, amounts={}) != attempt_of("0"):
        raise Misuse("usage")
    return typed.amounts


def _shows_changes(draft: Draft, last: LastRoll) -> bool:
    """Return whether the old result may have told of a change. Whether an NPC's sheet did change is
    a secret."""
    game = draft.game
    sheets = (int(each.key) for each in last.changed if each.kind == game.system.sheets.kind.name)
    return bool(last.attempt.foe) or any(not game.cast[each].secret for each in sheets)
