"""Trying one part of a message on a draft: all of it happens, or the sender is told why not."""

import re
from collections.abc import Callable
from itertools import chain, pairwise
from typing import NamedTuple

from adapters.messages import CommandRef, Phrase, Span
from relay.api.command import Command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.engine.budget import Budget
from relay.engine.completing import is_usable
from relay.engine.outcome import Outcome, log_bug
from relay.packs.files import StillReading
from relay.text import dice_text
from relay.text.refusal import Misuse, NotAllowed, Refusal
from relay.text.wording import joined, listing, phrase, sentences_of, without_commands
from rules.core import Illegal
from rules.dice import DiceError
from storage import games
from storage.usage import OverBudget


class Tried(NamedTuple):
    draft: Draft  # The draft that was tried if it took effect, or else one with only the refusal.
    took_effect: bool


def try_draft(
    draft: Draft, action: Callable[[Draft], object], outcome: Outcome, budget: Budget
) -> Tried:
    """Run an action on a fresh draft. If it fails, undo it and return another draft that says why.
    One that goes past the budget raises `OverBudget` instead."""
    request = draft.request
    try:
        with draft.db.savepoint(), budget:
            action(draft)
            budget.charge_letters(draft.replies.letters)
    except (OverBudget, StillReading):
        raise
    except Exception as error:
        refusal = _as_refusal(draft, error)
        if request.is_tapped:
            refusal = _for_form(draft, refusal)
        # The game in hand still has the changes that were rolled back.
        here = request.here and request.world.game(games.matching(draft.db, id=request.here.id)[0])
        answer = Draft(request.moved_to(here and here.in_scene(request.game.scene)))
        answer.guard = draft.guard
        _say_why(answer, refusal)
        outcome.refuse(refusal.code)
        return Tried(answer, took_effect=False)
    outcome.dice += draft.faces
    outcome.facts |= draft.recorded_facts | draft.facts
    return Tried(draft, took_effect=True)


def _as_refusal(draft: Draft, error: Exception) -> Refusal:
    """Return what to tell the sender of an error. An unexpected one is logged as a bug."""
    if isinstance(error, Misuse) and not draft.request.is_tapped:
        command = draft.command
        example = f", for example {command.examples[0]}" if command.usage else ""
        usage = phrase("Type {}{}", command.synopsis, example)
        return Refusal(error.code, joined(" ", [error.spans, usage]))
    if isinstance(error, Refusal):
        return error
    if isinstance(error, DiceError):
        return Refusal(error.code, dice_text.explain(error))
    if isinstance(error, Illegal):
        return Refusal(error.code, draft.game.system.explain(error, draft.subject))
    log_bug(error)
    return Refusal("bug", "Sorry, that went wrong on my side. Nothing was rolled or changed.")


def _for_form(draft: Draft, refusal: Refusal) -> Refusal:
    """Return a refusal that names commands by their titles. Its first sentence gives the cause, and
    stays. Of the rest, any advice on what to type gives way to the titles alone."""
    request, (cause, *later) = draft.request, sentences_of(refusal.spans)
    advice = tuple(chain.from_iterable(later))
    others = (
        each.title
        for each in _commands_in(request, advice)
        if isinstance(each, Command) and each.name != draft.command.name
        if each.title and is_usable(request, each)
    )
    titles = listing((f"“{each}”" for each in dict.fromkeys(others)), "or")
    titled = [
        f"“{each.title or each.name}”" if isinstance(each, Command) else each
        for each in _commands_in(request, cause)
    ]
    said = (*titled, *without_commands(advice))
    refusal.spans = joined(" ", [said, titles and f"Commands has {titles}."])
    return refusal


def _commands_in(request: Request, spans: Phrase) -> list[Span | Command]:
    """Return the spans, with each of the game's commands in place of its name."""
    found: list[Span | Command] = list(spans)
    for index, (span, after) in enumerate(pairwise([*spans, ""])):
        if isinstance(span, CommandRef):  # Its name may have a second word, as `game close` has.
            second = re.match(r" \w+", after) if isinstance(after, str) else None
            if second and (command := request.commands.get(span.verb + second[0])):
                found[index : index + 2] = command, second.string[second.end() :]
            else:
                found[index] = request.commands.get(span.verb, span)
    return found


def _say_why(draft: Draft, refusal: Refusal) -> None:
    """Give the sender the refusal, in private if a room could learn a secret from it."""
    request, text = draft.request, refusal.spans
    if request.in_public and draft.guard.refuses_in_private and not isinstance(refusal, NotAllowed):
        draft.tell(text)
        draft.answer_here("That did not work; I have said why in private.")
    elif (
        request.in_chat
        and request.here
        and (scene := draft.game.side_scene)
        and not (request.incoming.scene or request.doubt)
    ):
        setting = f"(This chat is in {scene.name}; for the whole table, start with !in main:)"
        draft.answer_here(joined(" ", [text, setting]))
    elif (
        request.in_chat
        and request.here
        and draft.world.is_one_of_several(draft.game, request.player.id)
    ):
        setting = f"(This chat is set to {draft.game.name}; !game use NAME changes that.)"
        draft.answer_here(joined(" ", [text, setting]))
    else:
        draft.answer_here(text)
