"""An injury as a procedure, from the hit to the discharge. `injury_commands.py` plays it."""

from collections.abc import Collection, Mapping, Sequence, Set
from dataclasses import replace

from adapters.messages import Phrase
from relay.game.game import Game
from relay.game.models import Fate
from relay.game.procedure import (
    Answer,
    Awaited,
    Deed,
    Outlook,
    Pending,
    Play,
    Procedure,
    ProcedureRules,
    Setting,
    SheetStatus,
    Track,
    Transition,
)
from relay.game.record import Facts
from relay.systems.percentile import injury_waits
from relay.systems.percentile.checks import describe
from relay.systems.percentile.lookup import STAY_CONSCIOUS, Hero
from relay.text.refusal import Refusal
from relay.text.wording import Wording, count, duration, joined, phrase
from rules import percentile
from rules.percentile import MINUTES_TO_TEND, UNHURT, Check, Health, Injury, Rung

ABILITIES = "abilities"  # The part of a sheet that says which skills and talents it has.
_CONDITIONS = {Health.CONSCIOUS: "", Health.OVERDUE: "knocked out, overdue"}


class Injuries(ProcedureRules[Injury]):
    name = "injury"
    data = Injury

    def awaits(self, outlook: Outlook[Injury]) -> Pending | None:
        injury, (hero,) = outlook.procedure.data, outlook.cast
        if injury.hit or injury.knocked_out_at is None:
            return injury_waits.owed_roll(hero, stay)
        if (to_go := injury.minutes_left(outlook.minute)) is not None:
            return injury_waits.countdown(hero, to_go)
        if injury.recovery and injury.recovery.settled:
            return injury_waits.owed_length(hero, injury.recovery.rung)
        if injury.recovery:
            return injury_waits.owed_check(outlook, injury.recovery)
        if hero.npc:  # A fallen foe is nothing to wait for.
            return None
        name = hero.name
        tending = (Answer(f"Tend {name}", "tend", {"patient": name}),)
        if injury.health(outlook.minute) is Health.OVERDUE:
            killing = (Answer(f"Kill {name}…", "kill", {"character": name}, asks=True),)
            what, todo = (
                f"{name} was not tended within the hour.",
                f"!tend {name}, or !kill {name}.",
            )
            return Pending("overdue", what, todo, Awaited.GM, answers=tending, more=killing)
        left = count(injury.knocked_out_at + MINUTES_TO_TEND - outlook.minute, "minute")
        todo = f"!tend {name}, within {left} of game time."
        return Pending(
            "down",
            f"{name} is knocked out.",
            todo,
            Awaited.ANYONE,
            answers=tending,
            more=(Answer("Choose who tends…", "tend", {"patient": name}, asks=True),),
            detail=f"Someone must tend them within {left} of game time.",
        )

    def elapsed(self, setting: Setting[Injury]) -> Transition[Injury] | None:
        """Discharge a patient whose time is up."""
        is_up = setting.procedure.data.minutes_left(setting.minute) == 0
        return discharge(setting) if is_up else None

    def is_possible(self, data: Injury) -> bool:
        """Return whether play could have stored this: a recovery, a hit or a knock-out."""
        if recovery := data.recovery:
            return not data.conscious and (recovery.due is None or recovery.settled)
        return data.hit == data.conscious

    def permit(self, setting: Setting[Injury], deed: Deed) -> None:
        """Refuse a deed that the injury forbids. A patient cannot act, but may answer a call."""
        injury, (hero,) = setting.procedure.data, setting.cast
        if deed is Deed.ACT:
            percentile.require_unhurt(injury, setting.minute)
        elif deed is Deed.ANSWER:
            percentile.require_awake(injury, setting.minute)
        elif deed is Deed.IMPROVE:
            percentile.require_hit_answered(injury)
        elif not injury.conscious:
            raise Refusal(
                "remake-unconscious", f"{hero.name} is out of action, and cannot be made again now."
            )

    def condition(self, setting: Setting[Injury]) -> SheetStatus:
        injury, (hero,) = setting.procedure.data, setting.cast
        health = injury.health(setting.minute)
        word = _CONDITIONS.get(health, health)
        facts = {} if hero.fate is Fate.DEAD else _facts(injury, setting.minute)
        if not (recovery := injury.recovery):
            return SheetStatus(word, facts=facts)
        outlook = "settled" if recovery.settled else "unless checks shorten it"
        detail = f"{recovery.rung}, {outlook}"
        if (left := injury.minutes_left(setting.minute)) is not None:
            detail = f"{duration(left)} to go" if left else "due back now"
        track = Track("Recovery", tuple(Rung), recovery.rung)
        return SheetStatus(word, {track.name: detail}, (track,), facts)

    def rests_on(self, data: Injury) -> Set[str]:
        return {ABILITIES} if data.recovery else set()

    def renamed(self, data: Injury, role: int, old: str, new: str) -> Injury | None:
        if not (data.recovery and old in data.recovery.skills):
            return None
        skills = tuple(new if each == old else each for each in data.recovery.skills)
        return replace(data, recovery=replace(data.recovery, skills=skills))

    def pruned(self, data: Injury, skills: Collection[str]) -> Injury:
        """Return the injury without any recovery skill that is neither in `skills` nor lent."""
        if not (recovery := data.recovery):
            return data
        kept = tuple(each for each in recovery.skills if each in {*skills, *dict(recovery.lent)})
        return replace(data, recovery=replace(recovery, skills=kept))


INJURIES = Injuries()


def injury_of(game: Game, hero: Hero) -> Procedure[Injury]:
    """Return the character's injury. For one who is unhurt, that is a procedure yet to begin."""
    unhurt = INJURIES.own(hero, UNHURT)
    return game.state.get(game.system.procedure_kind, unhurt.key) or unhurt


# The moves.


def hit(play: Play[Injury]) -> Transition[Injury]:
    return Transition(percentile.hit(play.procedure.data, play.minute))


def stay(play: Play[Injury], skill: str | None = None, shift: int = 0) -> Transition[Injury]:
    """Make the roll to stay conscious, under `skill` or else under Stay Conscious."""
    injury, (hero,) = play.procedure.data, play.cast
    injury, check = percentile.stay(injury, hero.sheet, skill, play.minute, play.dice, shift)
    outcome = "stays conscious" if check.success else _knocked_out(play)
    who, rolled = hero.credited(play.author), describe(check, unnamed=STAY_CONSCIOUS)
    text = phrase("{}, {}: {} {}.", who, rolled, hero, outcome)
    return _transition(play, injury, text, check, (skill,) if skill else ())


def knock_out(play: Play[Injury]) -> Transition[Injury]:
    injury = percentile.knock_out(play.procedure.data, play.minute)
    return _transition(play, injury, phrase("{} {}.", *play.cast, _knocked_out(play)))


def tend(play: Play[Injury], carer: Hero | None, rung: Rung | None) -> Transition[Injury]:
    """Start the recovery. With no carer, it is the GM who tends."""
    injury = percentile.tend(
        play.procedure.data,
        play.minute,
        by_gm=not carer,
        rung=rung,
        carer=carer.id if carer else None,
    )
    who = carer.credited(play.author) if carer else play.author
    text = phrase("{} tends {}, whose recovery starts at {}.", who, *play.cast, rung or Rung.MONTHS)
    return _transition(play, injury, text)


def recover(
    play: Play[Injury], skills: Sequence[str], lent: Mapping[str, int], shift: int, every: bool
) -> Transition[Injury]:
    """Make one recovery check, or every one that remains. `lent` rates a carer's skills."""
    injury, (hero,) = play.procedure.data, play.cast
    recovery = percentile.open_recovery(injury, play.minute)
    if not (skills or recovery.skills):
        how = injury_waits.first_check(hero)
        raise Refusal("missing-skill", f"The first check needs a skill. Type {how}")
    for skill, rating in lent.items():
        recovery = percentile.lend(recovery, skill, rating)
    checks: list[Check] = []
    while not checks or (every and not recovery.settled):
        recovery, check = percentile.recover(
            recovery, hero.sheet, skills, play.house, play.dice, shift
        )
        checks.append(check)
    text = phrase(
        "{} checks for recovery, {}. The recovery {} {}.",
        hero.credited(play.author),
        joined(". ", map(describe, checks)),
        "settles at" if recovery.settled else "shortens to",
        recovery.rung,
    )
    return _transition(play, replace(injury, recovery=recovery), text, checks[-1], recovery.skills)


def decline(play: Play[Injury]) -> Transition[Injury]:
    """Settle the recovery at its present rung, with no check."""
    injury, (hero,) = play.procedure.data, play.cast
    recovery = percentile.after_check(percentile.open_recovery(injury, play.minute), success=False)
    who = hero.credited(play.author)
    text = phrase("{} declines to check. The recovery settles at {}.", who, recovery.rung)
    return _transition(play, replace(injury, recovery=recovery), text)


def schedule(play: Play[Injury], length: int, rolled: Wording) -> Transition[Injury]:
    """Give a settled recovery its length in minutes. `rolled` words any dice that gave it."""
    injury = percentile.schedule(play.procedure.data, play.minute, length)
    if not length:
        text = phrase("{} needs no more time{}, and is back on their feet.", *play.cast, rolled)
        return replace(discharge(play), text=text)
    text = phrase("{} will be back on their feet in {}{}.", *play.cast, duration(length), rolled)
    return replace(_transition(play, injury, text), timed=True)


def discharge(play: Setting[Injury]) -> Transition[Injury]:
    injury = percentile.discharge(play.procedure.data, play.minute)
    return _transition(play, injury, phrase("{} is back on their feet.", *play.cast))


def _knocked_out(play: Play[Injury]) -> str:
    again = " again, and loses that recovery" if play.procedure.data.recovery else ""
    return f"is knocked out{again}"


def _transition(
    play: Setting[Injury],
    injury: Injury,
    text: Phrase,
    check: Check | None = None,
    rolled: tuple[str, ...] = (),
) -> Transition[Injury]:
    """Return a move's outcome, which ends the procedure if unhurt. `rolled` names its skills."""
    return Transition(
        None if injury == UNHURT else injury,
        text,
        ({"success": check.success} if check else {}) | _facts(injury, play.minute),
        # An NPC counts as having acted even without a roll, since the table has now met it.
        acted={0: rolled} if check or play.cast[0].npc else {},
        timed=injury.health(play.minute) is Health.KNOCKED_OUT,  # The hour to tend begins.
    )


def _facts(injury: Injury, minute: int) -> Facts:
    facts: Facts = {"health": injury.health(minute)}
    if injury.recovery:
        facts |= {"rung": injury.recovery.rung, "settled": injury.recovery.settled}
    if (left := injury.minutes_left(minute)) is not None:
        facts["minutes_left"] = left
    return facts
