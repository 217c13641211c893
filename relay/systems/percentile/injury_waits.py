"""What an injury waits for at each stage, with the words and buttons of its prompt."""

from collections.abc import Sequence

from relay.game.procedure import (
    Answer,
    Awaited,
    Move,
    Outlook,
    Pending,
)
from relay.parsing.attempts import Attempt
from relay.systems.percentile.lookup import STAY_CONSCIOUS, Hero, lent_name, lent_ratings
from relay.text.wording import duration, listing
from rules.percentile import Injury, Recovery, Rung, injury


def owed_roll(hero: Hero, stay: Move) -> Pending:
    what = f"{hero.name} is hit, and must roll to stay conscious."
    todo = f"{_typed(hero, 'stay')}, or {_typed(hero, 'stay', 'SKILL')} with a similar skill."
    answers = [_answer(hero, STAY_CONSCIOUS, "stay", [injury.STAY_CONSCIOUS])]
    answers += (_answer(hero, s, "stay", [n], skill=s) for s, n in _known_skills(hero).items())
    more = _asking(hero, "With a bonus or penalty…", "stay")
    return Pending("hit", what, todo, answers=tuple(answers), more=more, roll=stay)


def owed_check(outlook: Outlook[Injury], recovery: Recovery) -> Pending:
    """Return the wait for an unsettled recovery's next check."""
    (hero,) = outlook.cast
    if recovery.skills:
        todo = f"{_typed(hero, 'recover')} for the next check, or {_typed(hero, 'recover', 'all')}."
        rated = dict(recovery.lent) | hero.sheet.skills
        stack = [rated[each] for each in recovery.skills if each in rated]
        answers = [
            _answer(hero, "Next check", "recover", stack),
            _answer(hero, "Every check", "recover", skills="all"),
        ]
    else:
        carer = None if recovery.carer is None else outlook.character(recovery.carer)
        lent = lent_ratings(outlook.as_seen(carer)) if carer and outlook.can_act(carer) else {}
        todo = first_check(hero, carer if lent else None)
        offered = (_known_skills(hero) | lent).items()
        answers = [_answer(hero, name, "recover", [n], skills=name) for name, n in offered]
    what = f"{hero.name}'s recovery stands at {recovery.rung}."
    return Pending(
        f"recover {recovery.rung}",
        what,
        todo,
        answers=(*answers, _answer(hero, "No check", "recover", skills="none")),
        more=_asking(hero, "Another way…", "recover"),
        detail="Each success shortens it by a step, and a failure is final.",
    )


def owed_length(hero: Hero, rung: Rung) -> Pending:
    """Return the wait for the GM to say how long a settled recovery takes."""
    # With 2d4, the longest of one rung is still shorter than the shortest of the next.
    length = str(rung) if rung is Rung.ONE_HOUR else f"2d4 {rung}"
    what = f"{hero.name} needs {rung} to recover."
    todo = f"!discharge {hero.name} in {length} to count it down, or !discharge {hero.name} now."
    answers = (
        _answer(hero, f"Discharge in {length}", "discharge", length=length),
        _answer(hero, f"Discharge {hero.name}", "discharge"),
    )
    more = _asking(hero, "Another length…", "discharge")
    return Pending("settled", what, todo, Awaited.GM, remind=False, answers=answers, more=more)


def countdown(hero: Hero, minutes: int) -> Pending:
    """Return the wait for the rest of a recovery to pass. An undo may leave it no minutes."""
    what, todo = f"{hero.name} is due back on their feet.", f"!discharge {hero.name}"
    answers: tuple[Answer, ...] = (_answer(hero, f"Discharge {hero.name}", "discharge"),)
    if minutes:
        left = duration(minutes)
        what = f"{hero.name} is recovering, with {left} to go."
        todo = f"!time +{left} lets it all pass, or {todo} ends it sooner."
        answers = (Answer(f"Let {left} pass", "time", {"minutes": left}), *answers)
    # The key has the minutes, so that a button cannot pass time that has passed already.
    return Pending(f"due {minutes}", what, todo, Awaited.GM, remind=False, answers=answers)


def first_check(hero: Hero, carer: Hero | None = None) -> str:
    """Return the words that say how to make, or decline, a recovery's first check."""
    skills = "what" if hero.npc else f"whichever of {listing(hero.sheet.skills, 'or')}"
    check, decline = _typed(hero, "recover", "SKILL"), _typed(hero, "recover", "none")
    lent = f", or {_typed(hero, 'recover', lent_name('SKILL', carer))}" if carer else ""
    return f"{check}, with {skills} helps to heal{lent}, or else {decline}. A failure is final."


def _typed(hero: Hero, verb: str, rest: str = "") -> str:
    """Return a command as it must be typed, which for an NPC is with its name."""
    if hero.npc:
        rest = f"{hero.name}: {rest}" if rest else hero.name
    return f"!{verb} {rest}".strip()


def _answer(
    hero: Hero, label: str, command: str, ratings: Sequence[int] = (), **arguments: str
) -> Answer:
    """Return one of the character's answers, with the ratings of the check that it rolls."""
    attempt = Attempt(tuple(map(str, ratings))) if ratings else None
    return Answer(label, command, {"character": hero.name, **arguments}, attempt=attempt)


def _asking(hero: Hero, label: str, command: str) -> tuple[Answer]:
    """Return the answer that opens a command's form for the character."""
    return (Answer(label, command, {"character": hero.name}, asks=True),)


def _known_skills(hero: Hero) -> dict[str, int]:
    """Return the skills that a prompt may offer. It is public, so they are none of an NPC's."""
    return {} if hero.npc else hero.sheet.skills
