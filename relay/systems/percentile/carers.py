"""The skills that a recovery names: the patient's own, and a carer's, as in `Medicine by Doc`.

A GM may name any skill of anyone's. A player may name only what the table knows, so an NPC lends
just the skills that it has rolled in the open, at the ratings that it had then.
"""

import re
from dataclasses import dataclass

from relay.api import actors
from relay.api.draft import Draft
from relay.parsing.attempts import Attempt
from relay.parsing.names import matches, parted_by_and
from relay.procedures.lifecycle import require_able
from relay.systems.percentile import lookup
from relay.systems.percentile.injuries import injury_of
from relay.systems.percentile.lookup import Hero
from relay.text.refusal import Refusal

BY_CARER = re.compile(r"(.+) by (.+)", re.IGNORECASE)


@dataclass(frozen=True)
class Loan:
    carer: Hero
    skill: str
    rating: int


def recovery_skills(
    draft: Draft, patient: Hero, typed: Attempt
) -> tuple[list[str], dict[str, Loan]]:
    """Return the skills' full names, and by those names the ones that a carer would lend."""
    tender = tender_of(draft, patient)
    offered = lookup.lent_ratings(draft.request.view.character(tender)) if tender else {}
    named, loans = [], {}
    for name in parted_by_and(typed.names, [*lookup.names(patient.sheet), *offered]):
        lent = BY_CARER.fullmatch(name)
        if lent and not matches(name, patient.sheet.skills):
            loan = _loan(draft, patient, lent[1], lent[2])
            named.append(lookup.lent_name(loan.skill, loan.carer))
            loans[named[-1]] = loan
        else:
            named.append(lookup.skill(patient, name))
    return named, loans


def borrow(draft: Draft, patient: Hero, loans: dict[str, Loan]) -> dict[str, int]:
    """Return the ratings of the loans that the recovery does not have yet, and count each as its
    carer's action. Refuse one that is not the sender's to name, or whose carer cannot act."""
    game, by_gm = draft.game, draft.request.is_gm
    tender, held = tender_of(draft, patient), lent_already(draft, patient)
    fresh = {name: loan for name, loan in loans.items() if name not in held}
    for loan in fresh.values():
        if not (by_gm or loan.carer == tender):
            allowed = f"your own, or one of {tender.name}'s" if tender else "your own"
            raise Refusal(
                "carer-needs-gm",
                f"{loan.carer.name} did not tend {patient.name}, so only a GM can name that "
                f"skill. Name {allowed}.",
            )
        require_able(game, draft.focus_on(actors.living(loan.carer)))
        # Noting the skill shows an NPC's present rating, which a player's check does not use.
        game.cast.note_action(loan.carer, [loan.skill] if by_gm else [])
    draft.focus_on(patient)
    return {name: loan.rating for name, loan in fresh.items()}


def lent_already(draft: Draft, patient: Hero) -> dict[str, int]:
    """Return the ratings that the patient's recovery has borrowed, by name."""
    recovery = injury_of(draft.game, patient).data.recovery
    return dict(recovery.lent) if recovery else {}


def tender_of(draft: Draft, patient: Hero) -> Hero | None:
    """Return the character who tended the patient, if any did."""
    game, recovery = draft.game, injury_of(draft.game, patient).data.recovery
    if recovery is None or recovery.carer is None:
        return None
    return game.state.get(game.system.sheets.kind, recovery.carer)


def _loan(draft: Draft, patient: Hero, typed_skill: str, typed_carer: str) -> Loan:
    """Return the loan that is meant, from the carer's sheet as the sender knows it."""
    carer = actors.find(draft, typed_carer)
    seen = draft.request.view.character(carer)
    if draft.request.is_gm:
        draft.guard.touch(carer)
    elif carer.secret and not matches(typed_skill, seen.sheet.skills):
        raise Refusal(
            "carer-needs-gm",
            f"{carer.name} has not been seen to roll that, so it is for a GM to type "
            f"!recover {patient.name}: SKILL by {carer.name}",
        )
    skill = lookup.skill(seen, typed_skill)
    return Loan(carer, skill, seen.sheet.skills[skill])
