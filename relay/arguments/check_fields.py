"""Asking for a check in a form, and showing its odds there. Each game adds its own fields."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from typing import Any

from relay.api.draft import Draft
from relay.arguments.characters import others_met
from relay.game.check_forms import CheckForm, Purpose
from relay.game.models import AnyCharacter
from relay.game.system import Action
from relay.procedures.waits import call_for
from relay.text.form import Form, Labels
from relay.text.refusal import Refusal
from relay.text.wording import percent
from rules.core import Illegal, Work
from rules.dice import DiceError


def ask_for_check(
    draft: Draft, form: Form, purpose: Purpose, cast: Sequence[AnyCharacter], roll: str = ""
) -> str:
    """Have the game ask for a check by these characters, and return it as it would be typed."""
    game, names = draft.game, Labels()
    sheets, seen = game.system.sheets, list(map(draft.request.view.character, cast))
    for each in seen:
        for name, score in sheets.scores(each.sheet).items():
            names[name] = name if seen[1:] else f"{name} {sheets.shown(name, score)}"
    meters = list(dict.fromkeys(meter.name for each in seen for meter in each.meters.values()))
    foes = [] if purpose.in_contest else others_met(draft.request, cast)
    asked = CheckForm(form, purpose, names, sheets.ratings, meters, foes, roll)
    return game.system.checks.fill(asked)


def show_odds(draft: Draft, form: Form, action: Action[Any]) -> None:
    """Put a check's chance in the form, unless it has none or that would show an NPC's numbers."""
    game, hero, attempt = draft.game, action.character, action.attempt
    foe = None if attempt.foe_id is None else game.cast[attempt.foe_id]
    if game.system.odds is None or (foe and foe.secret and not draft.request.is_gm):
        return
    with suppress(Illegal, Refusal, DiceError):
        called, _ = call_for(game, hero, attempt) or (None, None)
        if called:
            answered = game.system.checks.as_answered(called, attempt, restated=True)
            if answered is None or answered.foe_id != attempt.foe_id:
                return
            action = replace(action, attempt=answered)
            form.notes.append(
                "These are the odds as it was called. A secret roll ignores the call."
            )
        facts = game.system.odds.of_check(replace(game.situation, foe=foe), action, Work()).facts
        if "chance" in facts:
            form.headline = f"{percent(Fraction(facts['chance']))} to succeed"
        results = facts.get("results", {}).items()
        form.notes += [" · ".join(f"{name} {percent(Fraction(n))}" for name, n in results)]
