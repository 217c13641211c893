"""Making a check, which may answer the GM's call for one."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from adapters.messages import Phrase
from relay.api import actors
from relay.api.draft import Draft
from relay.game.calls import called_for
from relay.game.impacts import LastRoll
from relay.game.models import AnyCharacter
from relay.game.procedure import AnyProcedure, Deed
from relay.game.record import LineKind
from relay.game.system import Action, Checked, Situation
from relay.parsing.attempts import Attempt
from relay.procedures import offers
from relay.procedures.lifecycle import require_able
from relay.procedures.waits import call_for
from relay.referee.impacts import carry_out, unseen, withhold
from relay.referee.moves import apply_transition, play_of
from relay.referee.results import is_recorded, note_retry, report_result
from relay.text.refusal import Refusal
from relay.text.wording import Wording, joined, phrase
from rules.meters import NOBODY, Effect
from storage import record


def make_check(draft: Draft, action: Action[Any]) -> None:
    """Roll a check and report it. One that answers a call, or is owed, is always recorded."""
    who, result, was_called = roll_check(draft, action)
    if was_called:
        draft.record(phrase("{}, {}.", who, result), LineKind.ROLL)
    else:
        report_result(draft, phrase("{}, {}.", who, result))


def roll_check(draft: Draft, action: Action[Any]) -> tuple[Wording, Phrase, bool]:
    """Roll a check for the caller to record. Return who made it, how it went, and whether it
    was owed."""
    game, character, attempt = draft.game, action.character, action.attempt
    called = _call_answered(draft, action)
    if character:
        require_able(game, character, Deed.ANSWER if called else Deed.ACT)
    if called:
        asked, call = called
        answer = game.system.checks.as_answered(asked, attempt, not action.as_called)
        if answer is None:
            raise Refusal(
                "against-the-call",
                f"The GM has called for {called_for(asked)}. Type !roll.",
            )
        attempt = answer
    recorded = called is not None or action.as_called or is_recorded(draft)
    now = situation_of(draft, character, attempt, recorded=recorded)
    checked = game.system.checks.check(now, character, attempt, draft.dice)
    if called:
        rules = game.system.rules_of(call)
        apply_transition(draft, call, rules.checked(play_of(draft, call), checked.result))
    retry = note_check(draft, character, attempt, checked)
    who = actors.credited(draft.request, character) if character else draft.author
    done: Phrase = ()
    if recorded:
        done = conclude(draft, character, attempt, checked, _answered(draft, character, attempt))
    is_owed = called is not None or action.as_called
    text = phrase("{}{}", checked.text, () if is_owed else retry)
    return who, joined(". ", [text, done]), is_owed


def situation_of(
    draft: Draft, character: AnyCharacter | None, attempt: Attempt, *, recorded: bool
) -> Situation:
    """Return the game's situation with the foe of an attempt, or refuse that foe."""
    game = draft.game
    if attempt.foe_id is None:
        return game.situation
    foe = game.state.get(game.system.sheets.kind, attempt.foe_id)
    if foe is None:
        raise Refusal("foe-gone", f"{attempt.foe} is in this game no longer. Name another foe.")
    if character and foe.id == character.id:
        raise Refusal("both-sides", f"{foe.name} cannot be on both sides. Name someone else.")
    if foe.secret and not recorded:
        raise Refusal(
            "foe-off-the-record",
            "A roll at an NPC goes on the record, so make it at the table, or with !secret.",
        )
    if recorded:
        game.cast.rely_on(foe)
    return replace(game.situation, foe=foe)


def note_check(
    draft: Draft, character: AnyCharacter | None, attempt: Attempt, checked: Checked
) -> Phrase:
    """Put a check in the facts, and count it as its character's action. Return any mark that it is
    a retry."""
    result = checked.result
    draft.facts |= {"result": result.text, "success": result.success, **checked.facts}
    if character:
        actors.note_roll(draft, character, attempt.names)
    return note_retry(draft, [f"{character.id if character else ''}:{n}" for n in attempt.names])


def conclude(
    draft: Draft,
    character: AnyCharacter | None,
    attempt: Attempt,
    checked: Checked,
    answered: Collection[str],
    unpaid: tuple[Effect, ...] = (),
) -> Phrase:
    """Do all that a recorded check does, and return what its own sentence says of that. `answered`
    are the keys of the procedures that wait for it, and `unpaid` what an earlier form of it cost.

    Its costs are settled before its result, so that an amendment can take back just the result.
    """
    game, aftermath, subject = draft.game, draft.aftermath, character.id if character else NOBODY
    if checked.for_gms:
        aftermath.tell_gms(checked.for_gms)
    costs, withheld = unseen(draft, checked.costs)
    paid, unpaid = aftermath.change(costs, subject), unpaid + withheld
    impact = withhold(draft, checked.impact, subject, unpaid)
    aftermath.settle()
    start = offers.mark(game)
    waiting = [
        each for key in answered if (each := game.state.get(game.system.procedure_kind, key))
    ]
    done = carry_out(draft, impact, subject)
    for procedure in waiting:
        if (rules := game.system.rules_of(procedure)).is_answered_by(procedure.data, attempt):
            aftermath.move(procedure, partial(rules.checked, result=checked.result))
    aftermath.settle()
    if character:
        gms_only = not (draft.guard.in_the_open or actors.answers_for(draft.request, character))
        if checked.trace:
            seq, changed = record.last_seq(draft.db, game.id) + 1, offers.changed_after(game, start)
            last = LastRoll(
                subject, seq, attempt, checked.trace, checked.offered, changed, (*answered,), unpaid
            )
            offers.keep(game, last, gms_only=gms_only)
            aftermath.offer(last)
        else:
            offers.end(game, subject, gms_only=gms_only)
    return joined("; ", [paid, done])


def _answered(draft: Draft, character: AnyCharacter | None, attempt: Attempt) -> list[str]:
    """Return the keys of the procedures that wait for this check. A secret roll answers none."""
    game = draft.game
    own = game.procedures_of(character) if character and draft.guard.in_the_open else []
    return [p.key for p in own if game.system.rules_of(p).is_answered_by(p.data, attempt)]


def _call_answered(draft: Draft, action: Action[Any]) -> tuple[Attempt, AnyProcedure] | None:
    """Return the called check that this action answers, if any, with its procedure. A skill named
    in private is practice, but a bare answer to the call belongs to the table."""
    if draft.guard.declared_private or not (draft.request.at_table or action.as_called):
        return None
    return call_for(draft.game, action.character, action.attempt)
