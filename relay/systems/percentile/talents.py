"""Odd powers and possessions."""

from typing import Annotated

from relay.api import actors
from relay.api.command import Pane, Parameter
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.characters import Actor, ActorName
from relay.arguments.text import Offered, Words
from relay.game.procedure import Answer, Deed, Pending
from relay.game.system import Action, Situation
from relay.parsing.attempts import Attempt
from relay.parsing.names import pick
from relay.parsing.text import tidy
from relay.procedures import lifecycle
from relay.referee.checks import make_check
from relay.systems.percentile import lookup
from relay.systems.percentile.lookup import Hero
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import phrase
from rules import percentile


class Taker(ActorName):
    """The character who takes a talent. In text with no =, the colon stands for that sign, and so
    does not end a name."""

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        return super().take(draft, text) if "=" in text else ("", text)


class NewTalent(Words):
    usage = "TALENT = SKILL"

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return ask_for_talent(form, draft.subject) if draft.subject else ""


@command("talent", "!talent Skeleton Key = Lock Picking", title="Take a talent", pane=Pane.SHEET)
def take(
    draft: Draft,
    character: Annotated[Hero, Taker()],
    talent: Annotated[str, NewTalent()],
) -> None:
    """Takes a starting talent: an odd power or possession, tied to one of your skills."""
    name, skill = read(character, talent)
    sheet, house = character.sheet, draft.game.house
    lifecycle.permit(draft.game, character, Deed.IMPROVE)
    colour = percentile.missing_colour(sheet, house)
    if character.npc:
        sheet = percentile.add_talent(sheet, name, skill)
    else:
        sheet = percentile.take_starting_talent(sheet, name, skill, house)
    draft.game.cast.save(character, sheet=sheet)
    kind = f"{colour} talent" if colour else "talent"
    text = phrase(
        "{} takes the {} {}, tied to {}.",
        actors.credited(draft.request, character),
        kind,
        name,
        skill,
    )
    draft.record(text, hint=f"It needs no roll: !use {name}")


_TALENT = Offered("TALENT", "Talent", lambda _, hero: hero.sheet.talents if hero else ())


@command("use", "!use Smoke Bomb", title="Use a talent", in_the_open=True, pane=Pane.SHEET)
def use(draft: Draft, character: Actor, talent: Annotated[str, _TALENT]) -> None:
    """Uses a talent. Unopposed, it just works."""
    if not character.sheet.talents:
        raise Refusal(
            "no-talent", f"{character.name} has no talent. Take one with !talent NAME = SKILL"
        )
    name = pick(talent, character.sheet.talents, f"{character.name} has no talent")
    make_check(draft, Action(character, Attempt((name,))))


def ask_for_talent(form: Form, hero: Hero) -> str:
    """Ask in a form for a new talent, and return the text for `read`."""
    name = form.name("Name of the talent", example="such as Skeleton Key", required=True)
    return f"{name} = {form.choice('Tied to', hero.sheet.skills)}"


def read(hero: Hero, text: str) -> tuple[str, str]:
    """Parse `NAME = SKILL` into the new talent's name and the skill's full name."""
    talent, _, skill = map(tidy, text.partition("=" if "=" in text else ":"))
    if not talent or not skill:
        raise Misuse("usage", "Name the talent, then = and one of your skills.")
    return lookup.fresh(talent, hero.sheet), lookup.skill(hero, skill)


def pending(now: Situation, hero: Hero) -> Pending | None:
    """Return the wait for the talent that the setting requires, if the character lacks it."""
    if colour := percentile.missing_colour(hero.sheet, now.house):
        what = f"{hero.name} cannot act without the {colour} talent that this setting requires."
        taking = Answer("Take the talent…", "talent", {"character": hero.name}, asks=True)
        todo = f"!talent NAME = SKILL, for the {colour} talent."
        return Pending("colour", what, todo, more=(taking,))
    return None
