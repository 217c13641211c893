"""Showing the table a secret: a roll, a clock, a list, a handout or a side scene."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated, NamedTuple, assert_never

from relay.api.command import Argument, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.entries import EntryNumber
from relay.commands.characters import clocks
from relay.commands.dice import lists
from relay.commands.dice import packs as pack_commands
from relay.commands.story import handouts
from relay.commands.story import side_scenes as scene_commands
from relay.game import packs, secrecy, side_scenes
from relay.game.models import (
    REVEALED,
    SIDE_SCENE,
    Handout,
    HiddenClock,
    Pack,
    RandomList,
    SideScene,
)
from relay.game.packs import PackPart
from relay.game.record import LineKind, dice_of, facts_of, reference
from relay.parsing.names import whole_matches
from relay.parsing.text import fold
from relay.referee.impacts import release
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import echo, joined, listing, phrase
from storage.record import Line

Prepared = HiddenClock | RandomList | Pack | PackPart | Handout | SideScene
_LIKE_AN_ENTRY = re.compile(r"#|s?[0-9]", re.IGNORECASE)
_KEPT_BACK = {"tried", "revealable", "deferred"}  # Facts of a secret that its reveal leaves out.


class HiddenThing(NamedTuple):
    sort: str  # The word that can be typed before its name, where two share one.
    name: str
    thing: Prepared


class Secret(Argument[Line | Prepared]):
    """A secret roll by its number, or something hidden by its whole name."""

    label = "Secret roll or hidden thing"
    usage = "sN or NAME"
    if_missing = "Give a secret roll's number, or the name of what is hidden."
    harmless = True

    def parse(self, draft: Draft, text: str) -> Line | Prepared:
        hidden = list(_hidden(draft.request))
        found = [each for each in hidden if whole_matches(text, [each.name])]
        found = found or [e for e in hidden if whole_matches(text, [f"{e.sort} {e.name}"])]
        if len(sorts := dict.fromkeys(each.sort for each in found)) > 1:
            draft.guard.touch_secret()
            ways = listing((f"!reveal {sort} {found[0].name}" for sort in sorts), "or")
            raise Refusal("which-secret", f"Several hidden things have that name. Type {ways}")
        if _LIKE_AN_ENTRY.match(text) and (not found or text[1:].isdecimal()):
            return EntryNumber().parse(draft, text)
        if not found:
            raise Refusal(
                "unknown-secret",
                "Nothing hidden is called {}. Give its whole name, or a secret roll's number.",
                echo(text),
            )
        return found[-1].thing

    def split_comment(self, text: str) -> tuple[str, str]:
        return EntryNumber().split_comment(text)

    def completions(self, request: Request) -> list[str]:
        return [each.name for each in _hidden(request)] if request.is_gm else []


@command("reveal", "!reveal s2", "!reveal The sewers", who=Who.GM, in_the_open=True)
def reveal(draft: Draft, entry: Annotated[Line | Prepared, Secret()]) -> None:
    """Shows the table a secret roll, or a hidden clock, list, pack, handout or side scene. A roll
    then moves any meters that waited for that."""
    match entry:
        case Line():
            _reveal_roll(draft, entry)
        case HiddenClock():
            clocks.reveal(draft, entry)
        case RandomList() | Pack() | PackPart() | SideScene() if _would_leave_scene(draft, entry):
            draft.guard.touch_secret()
            raise Refusal(
                "reveal-to-all",
                "That can only be revealed to the whole table, so type it outside this side scene.",
            )
        case RandomList():
            lists.reveal(draft, entry)
        case PackPart():
            lists.reveal(draft, packs.list_of(draft.game, entry))
        case Pack():
            pack_commands.reveal(draft, entry)
        case Handout():
            handouts.reveal(draft, entry)
        case SideScene():
            _reveal_scene(draft, entry)
        case _:
            assert_never(entry)


def _hidden(request: Request) -> Iterator[HiddenThing]:
    """Yield all that a GM could reveal by name. Scenes that share a name come oldest first."""
    view, shown = request.view, secrecy.view(request.game).handouts()
    yield from (HiddenThing("clock", c.meter.name, c) for c in view.hidden_clocks().values())
    yield from (HiddenThing("list", each.name, each) for each in view.lists() if each.hidden)
    yield from (HiddenThing("pack", each.name, each) for each in view.packs() if each.hidden)
    for part in view.pack_parts("list"):
        if packs.is_hidden(view.game, part) and fold(part.name) != fold(part.pack.name):
            yield HiddenThing("list", part.name, part)
    yield from (HiddenThing("handout", h.name, h) for h in view.handouts() if h not in shown)
    yield from (
        HiddenThing("scene", s.name, s) for s in side_scenes.every(view.game) if not s.revealed
    )


def _would_leave_scene(draft: Draft, hidden: Prepared) -> bool:
    """Return whether a GM who is in a side scene has named something other than that scene."""
    return draft.game.side_scene not in (None, hidden)


def _reveal_scene(draft: Draft, scene: SideScene) -> None:
    """Open a side scene's story to everyone, ending it first if it is still running."""
    if scene.present:
        scene_commands.end(draft, scene)
        scene = draft.game.side_scene or scene
    draft.enter_scene(None)
    draft.game.state.put(SIDE_SCENE, replace(scene, revealed=True), scene.number)
    draft.facts["revealed_scene"] = scene.name
    draft.record(
        phrase("{} reveals the side scene {}.", draft.author, scene.name),
        prompt=f"To read it, type !recap {scene.name}",
    )


def _reveal_roll(draft: Draft, entry: Line) -> None:
    if not entry.hidden or draft.game.state.get(REVEALED, entry.number):
        raise Misuse("already-public", f"{reference(entry)} is public already.")
    if secrecy.view(draft.game).sees(entry):
        raise Misuse("already-public", f"Everyone here can see {reference(entry)} already.")
    if entry.kind != LineKind.ROLL or entry.struck_by:
        raise Refusal(
            "not-a-secret-roll",
            f"{reference(entry)} is not a secret roll that stands, so it stays hidden.",
        )
    if not secrecy.is_revealable(draft.game, entry):
        draft.guard.touch(entry)
        raise Refusal(
            "not-revealable",
            f"{reference(entry)} could show an NPC's hidden numbers, so it stays hidden. "
            "Tell the table what happened in your own words.",
        )
    draft.game.state.put(REVEALED, True, entry.number)
    for character in secrecy.characters_in(draft.game, entry):
        if not character.npc:
            draft.game.cast.note_action(character)
    draft.facts |= {name: fact for name, fact in facts_of(entry).items() if name not in _KEPT_BACK}
    shown = joined(" ", [secrecy.revealed(entry), release(draft, entry)])
    text = phrase("{} reveals {}: {}", draft.author, reference(entry), shown)
    dice = [(faces[0], faces[-1], face) for faces, face in dice_of(entry)]
    draft.record(text, LineKind.ROLL, about=entry, dice=dice)
