"""The fields with which forms ask for the moves of an injury."""

from relay.api import actors
from relay.api.draft import Draft
from relay.arguments.characters import present
from relay.game.check_forms import bonus_in, shift_text, spaced
from relay.procedures.lifecycle import can_act
from relay.systems.percentile import carers, lookup
from relay.systems.percentile.injuries import injury_of
from relay.systems.percentile.lookup import STAY_CONSCIOUS, Hero
from relay.text.form import Form, Labels
from relay.text.wording import percent
from rules.percentile import injury
from rules.percentile.odds import recovery_chances, stack_chance


def ask_for_carer(draft: Draft, form: Form, patient: str) -> None:
    """Ask who tends the patient, and go on as that character. A GM may choose nobody."""
    request = draft.request
    own = (c for c in present(request) if actors.controls(request, c) and c.name != patient)
    able = {each.name: each for each in own if can_act(draft.game, each)}
    if name := form.choice("Carer", able, required=not request.is_gm):
        draft.act_as(able[name])


def ask_for_stay(form: Form, hero: Hero) -> str:
    """Ask for the one skill with which to answer a hit, and show its chance."""
    rated = {STAY_CONSCIOUS: injury.STAY_CONSCIOUS, **hero.sheet.skills}
    skill = form.choice("Skill", _labelled(rated), start=STAY_CONSCIOUS)
    bonus = bonus_in(form, lookup.BONUS_STEP)
    if skill:
        form.headline = f"{percent(stack_chance([rated[skill]], bonus))} to stay conscious"
    return spaced(skill, shift_text(bonus))


def ask_for_recovery(draft: Draft, form: Form, patient: Hero) -> str:
    """Ask for a recovery check, and show the chance of each length at which it could settle."""
    recovery = injury_of(draft.game, patient).data.recovery
    if recovery is None or recovery.settled:
        form.require(False, f"{patient.name} has no recovery check to make.")
        return ""
    rated, named = dict(recovery.lent) | patient.sheet.skills, list[str]()
    if not recovery.skills:
        named = form.several("Skills that help to heal", _labelled(patient.sheet.skills))
        lent = _ask_for_lender(draft, form, patient)
        named += form.several("The carer's skills", _labelled(lent))
        form.require(bool(named), "Tick at least one skill.")
        rated |= lent
    bonus = bonus_in(form, lookup.BONUS_STEP)
    every = form.tick("Go on until a check fails")
    if stack := [rated[each] for each in recovery.skills or named if each in rated]:
        ends = recovery_chances(stack, recovery.rung, bonus).items()
        form.headline = f"{percent(stack_chance(stack, bonus))} to shorten it"
        form.notes.append(
            " · ".join(f"{rung} {percent(chance)}" for rung, chance in ends if chance)
        )
    return spaced(", ".join(named), shift_text(bonus), "all" if every else "")


def _ask_for_lender(draft: Draft, form: Form, patient: Hero) -> dict[str, int]:
    """Return the ratings that the patient may borrow. A GM is asked whose."""
    request, carer = draft.request, carers.tender_of(draft, patient)
    if request.is_gm:
        others = {each.name: each for each in present(request) if each.id != patient.id}
        start = carer.name if carer else ""
        carer = others.get(form.choice("Carer", others, start=start, required=False))
    return lookup.lent_ratings(request.view.character(carer)) if carer else {}


def _labelled(ratings: dict[str, int]) -> Labels:
    return Labels({name: f"{name} {rating}" for name, rating in ratings.items()})
