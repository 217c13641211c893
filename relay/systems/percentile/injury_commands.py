"""The commands for hits, knock-outs and recovery. Their moves are in `injuries.py`."""

import re
from typing import Annotated

from relay.api import actors
from relay.api.command import Argument, Pane, Parameter, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import ActorName, Living, LivingName, Several, before_colon
from relay.arguments.numbers import Amount, Duration, ask_for_length
from relay.arguments.skills import SKILLS, Skills
from relay.commands.characters.making import prompt_for
from relay.parsing.attempts import Attempt
from relay.parsing.names import matches, pick
from relay.parsing.text import fold
from relay.procedures.lifecycle import require_able
from relay.referee.moves import apply_transition, make_move, play_of
from relay.systems.percentile import carers, injuries, injury_fields, lookup
from relay.systems.percentile.injuries import injury_of
from relay.systems.percentile.lookup import STAY_CONSCIOUS, Hero
from relay.text.form import Form, Labels
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import mentions, phrase
from rules.percentile import Rung

Struck = Annotated[Hero, ActorName(lambda game, hero: injury_of(game, hero).data.hit)]
NO_SKILL = Attempt()
_LENGTHS = ("1 hour", "2d4 hours", "2d4 days", "2d4 weeks", "2d4 months")
_BEFORE_LENGTH = re.compile(r"(.+?),? (?:in|after) (?=[0-9(+.-]|d[0-9%])(.+)", re.IGNORECASE)


class RecoveringName(ActorName):
    def __init__(self) -> None:
        super().__init__(lambda game, hero: bool(injury_of(game, hero).data.recovery))

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        """Split off the name, if there is one. What comes just before `by` is a skill, even if a
        character's name starts with it."""
        name, rest = super().take(draft, text)
        is_skill = not before_colon(text)[0] and fold(rest).startswith("by ")
        return ("", text) if is_skill else (name, rest)


Recovering = Annotated[Hero, RecoveringName()]


class TendedName(LivingName):
    label = "Patient"

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        name = super().fill(draft, form, parameter)
        injury_fields.ask_for_carer(draft, form, name)
        return name


class SimilarSkill(Skills):
    """The skill with which a hit is answered."""

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return injury_fields.ask_for_stay(form, draft.subject) if draft.subject else ""


class PatientName(LivingName):
    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        """End the name at the `in` before a length, so that `Vex in` is not short for Vex Ink."""
        parts = _BEFORE_LENGTH.fullmatch(text)
        if parts and not before_colon(text)[0] and not draft.game.cast.named(text):
            return parts[1], parts[2]
        return super().take(draft, text)


class RecoveryLength(Argument[Amount | None]):
    """A length of game time, or None for `now`."""

    usage = "LENGTH"

    def parse(self, draft: Draft, text: str) -> Amount | None:
        if fold(text) == "now":
            return None
        try:
            return Duration().parse(draft, re.sub(r"(?i)^(?:in|after) ", "", text))
        except Refusal as refusal:
            if refusal.code not in ("bad-duration", "time-backwards"):
                raise
            raise Misuse(
                "bad-duration", "Give a length above zero, such as 3 days or 2d4 weeks."
            ) from None

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return ask_for_length(form, Labels(now="No time at all", **Labels.of(_LENGTHS)))


class RungName(Argument[Rung]):
    usage = "RUNG"

    def parse(self, draft: Draft, text: str) -> Rung:
        spellings = {rung.value: rung for rung in Rung}
        spellings["1h"] = spellings["one hour"] = Rung.ONE_HOUR
        if not draft.request.is_gm and not matches(text, spellings):
            raise Refusal(
                "skill-in-tending",
                "Tending takes no skill and no roll. Type !tend and just the name.",
            )
        return spellings[
            pick(text, spellings, "Tending takes no skill, and there is no rung", list(Rung))
        ]

    def completions(self, request: Request) -> list[str]:
        return list(Rung)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        """Ask only a GM who tends in person."""
        is_by_gm = draft.request.is_gm and not draft.request.acting
        return form.choice("Recovery starts at", list(Rung), start=Rung.MONTHS) if is_by_gm else ""


class RecoverySkills(Argument[tuple[Attempt, bool]]):
    """The skills of a recovery check, and whether every check that remains is to be made."""

    usage = "SKILL, SKILL, all, or none"
    required = False

    def parse(self, draft: Draft, text: str) -> tuple[Attempt, bool]:
        text, every = re.subn(r"(?i)(?<![^, ])all$", "", text)
        return SKILLS.parse(draft, text), bool(every)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return injury_fields.ask_for_recovery(draft, form, draft.subject) if draft.subject else ""


@command(
    "hit", "!hit Vex # a grenade", pane=Pane.SHEET, who=Who.GM, in_the_open=True, for_peers=True
)
def hit(draft: Draft, characters: Several) -> None:
    """Calls for a Stay Conscious roll, even from a patient who is recovering."""
    for hero in map(draft.focus_on, characters):
        injury = injury_of(draft.game, hero)
        apply_transition(draft, injury, injuries.hit(play_of(draft, injury)))
    text = phrase("{} {} hit.", mentions(characters), "are" if characters[1:] else "is")
    draft.record(text, prompt=prompt_for(draft.request, *characters))


@command("stay", "!stay", "!stay Parkour", title="Stay conscious", in_the_open=True)
def stay(
    draft: Draft, character: Struck, skill: Annotated[Attempt, SimilarSkill()] = NO_SKILL
) -> None:
    """Answers a hit: roll under Stay Conscious 50, or one similar skill, or be knocked out."""
    if lookup.parted(character, skill.names)[1:]:
        raise Refusal(
            "stay-never-stacks",
            "This is the one check that never stacks. Type !stay, or !stay and one skill.",
        )
    named = [n for n in skill.names if fold(n) not in (fold(STAY_CONSCIOUS), "conscious")]
    used = lookup.skill(character, named[0]) if named else None
    make_move(draft, injury_of(draft.game, character), injuries.stay, used, lookup.shift_of(skill))


@command(
    "ko",
    "!ko Vex",
    title="Knock out",
    pane=Pane.SHEET,
    who=Who.GM,
    in_the_open=True,
    for_peers=True,
)
def knock_out(draft: Draft, character: Living) -> None:
    """Knocks a character out, with no roll."""
    make_move(draft, injury_of(draft.game, character), injuries.knock_out)


@command("tend", "!tend Vex", "!tend Vex: days", aliases=("heal",), in_the_open=True)
def tend(
    draft: Draft,
    patient: Annotated[Hero, TendedName()],
    rung: Annotated[Rung | None, RungName()] = None,
) -> None:
    """Tends a knocked-out character within the hour, which starts its recovery. Only a GM can tend
    later, or set the rung."""
    game, by_gm = draft.game, draft.request.is_gm and not draft.request.acting
    if carer := None if by_gm else actors.actor(draft):
        require_able(game, carer)
        game.cast.note_action(carer)
    draft.focus_on(patient)
    make_move(draft, injury_of(game, patient), injuries.tend, carer, rung)


@command(
    "recover",
    "!recover Parkour",
    "!recover Vex: Parkour, all",
    "!recover Vex: Medicine by Doc",
    in_the_open=True,
)
def recover(
    draft: Draft, character: Recovering, skills: Annotated[tuple[Attempt, bool], RecoverySkills()]
) -> None:
    """Makes a recovery check. Name your skills the first time, and add all to make every check that
    remains. Each success shortens the recovery, until one fails. Type none to stop and take it as
    it stands. You may also name a skill of whoever tended you, and a GM anyone's."""
    typed, every = skills
    injury, shift = injury_of(draft.game, character), lookup.shift_of(typed)
    if [fold(name) for name in typed.names] != ["none"]:
        named, loans = carers.recovery_skills(draft, character, typed)
        lent = carers.borrow(draft, character, loans)
        make_move(draft, injury, injuries.recover, named, lent, shift, every)
    elif shift:
        raise Refusal(
            "bonus-with-none", "With none nothing is rolled, so it takes no bonus or penalty."
        )
    else:
        make_move(draft, injury, injuries.decline)


@command(
    "discharge",
    "!discharge Vex in 2d4 days",
    "!discharge Vex",
    usage="NAME [in LENGTH]",
    who=Who.GM,
    in_the_open=True,
    for_peers=True,
)
def discharge(
    draft: Draft,
    character: Annotated[Hero, PatientName()],
    length: Annotated[Amount | None, RecoveryLength()] = None,
) -> None:
    """Gives a settled recovery its length, which game time counts down. With no length, it returns
    the patient to play now."""
    injury = injury_of(draft.game, character)
    if length is None:
        make_move(draft, injury, injuries.discharge)
    else:
        make_move(draft, injury, injuries.schedule, int(length.value), length.rolled)
