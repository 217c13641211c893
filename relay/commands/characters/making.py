"""A player's commands for making and changing their own characters."""

from collections.abc import Sequence
from typing import Annotated

from relay.api import actors
from relay.api.command import Parameter
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import Actor, ControlledName, NewName, present
from relay.arguments.meters import Adjustment
from relay.arguments.text import Offered, Paragraphs, Words
from relay.game.models import PLAYING, AnyCharacter
from relay.game.procedure import Deed
from relay.game.system import Feature
from relay.parsing.names import require_no_number
from relay.parsing.text import fold
from relay.procedures import lifecycle
from relay.procedures.waits import character_waits, prompts
from relay.referee.rating import give_starting_meters, rate, revise
from relay.referee.remaking import (
    character_to_remake,
    kept_and_lost,
    own_meters,
    require_nothing_to_lose,
)
from relay.text.form import Form
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import Wording, joined, phrase


class OldName(ControlledName):
    """The character to rename. A name is no secret, so its sheet does not count as read."""

    usage = "OLD"

    def parse(self, draft: Draft, text: str) -> AnyCharacter:
        return actors.controlled(draft, text)


class NewSheet(Words):
    """What a new character's sheet is made from, which the game's rules will read."""

    usage = "…"

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        return draft.game.system.sheets.fill(form, draft.game.situation)


class Improvement(Words):
    """What an advance is spent on, which the game's rules will read."""

    usage = "SKILL"

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        rules, character = draft.game.system.advancement, draft.subject
        return rules.fill(form, draft.game.situation, character) if rules and character else ""


def _playable(request: Request, _: object) -> list[str]:
    return [*(c.name for c in present(request) if actors.controls(request, c)), "none"]


@command("new", title="Make a character", borrowed=("create",), whole_game=True)
def new(
    draft: Draft, name: Annotated[str, NewName(or_ends_at=", ")], sheet: Annotated[str, NewSheet()]
) -> None:
    """Makes your character. You may make it again until it has acted."""
    make(draft, name, sheet)


def make(draft: Draft, name: str, text: str = "", ratings: Sequence[Adjustment] = ()) -> None:
    """Make the sender's character, or make it again. The game's rules make a sheet from the text,
    and the ratings are then added to it."""
    game, earlier = draft.game, character_to_remake(draft, name)
    # The name is claimed first, so that a bad one is refused before any die is rolled.
    character = (
        game.cast.rename(earlier, name) if earlier else game.cast.add(name, draft.request.me.number)
    )
    if earlier and fold(name) != fold(earlier.name):
        require_nothing_to_lose(draft.request, earlier, name)
    lifecycle.permit(game, character, Deed.REMAKE)
    lifecycle.lapse(game, character)
    made = game.system.sheets.create(game.situation, text, earlier, draft.dice, draft.chance)
    advances = character.advances + character.spent  # A new sheet refunds those spent.
    retyped = {fold(each.name) for each in ratings}
    kept = {
        key: each
        for key, each in own_meters(draft.request, character).items()
        if key not in retyped
    }
    character = game.cast.save(character, advances=advances, spent=0, meters=kept)
    character, _ = revise(draft.request, character, made.sheet)
    parts = [made.text, rate(draft, character, ratings), give_starting_meters(draft, character)]
    if earlier:
        parts += kept_and_lost(draft.request, earlier, game.cast[character.id], kept)
    deed = phrase("creates {}", character)
    if earlier:
        renamed = phrase(" as {}", character) if character.name != earlier.name else ""
        deed = phrase("makes {} again{}", earlier, renamed)
    said = joined(": ", [deed, joined("; ", parts)])
    draft.record(phrase("{} {}.", draft.author, said))
    coach(draft, game.cast[character.id])
    if game.cast.played_by(draft.request.me.number)[1:]:
        how = f"!play {character.name} chooses whom your commands are for"
        draft.tip("several characters", f"{how}, and !as NAME: COMMAND uses another for once.")


@command("advance", title="Spend an advance", feature=Feature.ADVANCEMENT)
def advance(draft: Draft, character: Actor, skill: Annotated[str, Improvement()] = "") -> None:
    """Spends an advance."""
    game, rules = draft.game, draft.game.system.advancement
    assert rules is not None
    if character.advances < 1:
        raise Refusal(
            "no-advance", f"{character.name} has no advance to spend. The GM gives one with !award."
        )
    if not skill:
        raise Misuse("usage")
    lifecycle.permit(game, character, Deed.IMPROVE)
    revised = rules.spend(game.situation, character, skill, draft.dice)
    if draft.thrown:  # A die rolled here must not be escaped by making the character again.
        game.cast.note_action(character)
    left, spent = character.advances - 1, character.spent + 1
    game.cast.save(character, sheet=revised.sheet, advances=left, spent=spent)
    draft.record(
        phrase("{} spends an advance: {}.", actors.credited(draft.request, character), revised.text)
    )


@command("rename", "!rename Vex: Vesper")
def rename(
    draft: Draft,
    character: Annotated[AnyCharacter, OldName()],
    name: Annotated[str, Words("NEW", label="New name")],
) -> None:
    """Renames a character."""
    renamed = draft.game.cast.rename(character, require_no_number(name))
    if renamed.name == character.name:
        raise Refusal("same-name", f"{character.name} has that name already.")
    draft.record(phrase("{} renames {} to {}.", draft.author, character, renamed))


@command("play", "!play Vex", title="Choose your character", timeless=True)
def play(
    draft: Draft, name: Annotated[str, Offered("NAME, or none", "Character", _playable)] = ""
) -> None:
    """Chooses which of your characters your commands are for."""
    state, me = draft.game.state, draft.request.me.number
    if not name:
        draft.reply(phrase("You are playing {}. !play NAME changes that.", actors.actor(draft)))
    elif name.lower() == "none":
        state.put(PLAYING, None, me)
        draft.record(phrase("{} no longer has a chosen character.", draft.author))
    else:
        character = actors.actor(draft, name)
        state.put(PLAYING, character.id, me)
        draft.game.cast.rely_on(character)
        draft.record(phrase("{} now plays {}.", draft.author, character))


@command("as", "!as Vex: roll d20", title="", near_private=True)
def act_as(draft: Draft, text: Annotated[str, Paragraphs("NAME: COMMAND")]) -> None:
    """Runs one command as a character that you control. A GM can do this with any character."""
    # A well-formed `!as` has already been replaced by the command inside it.
    raise Misuse("usage", "Give a name, a colon, then a command. To speak as someone, use !say.")


def coach(draft: Draft, character: AnyCharacter) -> None:
    """Tell the sender what a character that is being made still needs, or else how to play it."""
    game = draft.game
    if draft.request.is_tapped:  # The page has a button for whatever is next.
        return
    if prompt := prompt_for(draft.request, character):
        (draft.tell if draft.guard.private else draft.answer_here)(prompt)
    else:
        step = game.system.sheets.next_step(game.situation, character)
        draft.tip(f"play {game.system.name}", phrase("{} is ready: {}", character, step))


def prompt_for(request: Request, *characters: AnyCharacter) -> Wording:
    """Return a prompt that says who is awaited for these characters, and what to type."""
    waits = (wait for character in characters for wait in character_waits(request.game, character))
    return prompts(request.world, request.game, waits)
