"""Making NPCs: from typed ratings, from a pack's template or from another NPC."""

import re
from typing import Annotated, NamedTuple

from relay.api.command import Argument, Pane, Parameter, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import NewName
from relay.arguments.meters import Adjustment
from relay.arguments.packs import whole_part
from relay.arguments.skills import FirstRatings
from relay.game import packs, secrecy
from relay.game.models import AnyCharacter, Fate
from relay.game.packs import PackPart
from relay.game.secrecy import Visibility
from relay.parsing.names import pick
from relay.parsing.text import plain
from relay.referee.copies import copy_npc, fill_in, free_names
from relay.referee.rating import give_starting_meters, rate
from relay.text.form import Form
from relay.text.refusal import Refusal
from relay.text.wording import Wording, joined, mentions, phrase

MOST_AT_ONCE = 20
# `Wolf x4` is four wolves, but `Robot X4` is a name.
_HOW_MANY = re.compile(r"(?:([0-9]{1,4}) ?[xX×] |([0-9]{1,4})×)(.+)|(.+) [x×]([0-9]{1,4})")


class Wanted(NamedTuple):
    name: str
    how_many: int | None  # None for one that takes no number.
    model: AnyCharacter | PackPart | None


class NpcName(Argument[Wanted]):
    """A new NPC's name, or `4x Wolf` for several, with whatever of that name they are made from."""

    usage = "[4x] NAME"
    separator = ": "

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        if ":" not in plain(text) and (_HOW_MANY.fullmatch(text) or self._template(draft, text)):
            return text, ""
        return NewName().take(draft, text)

    def parse(self, draft: Draft, text: str) -> Wanted:
        how_many = None
        if found := _HOW_MANY.fullmatch(text):
            text, how_many = found[3] or found[4], int(found[1] or found[2] or found[5])
            if not 1 <= how_many <= MOST_AT_ONCE:
                raise Refusal("too-many-npcs", f"Make from 1 to {MOST_AT_ONCE} NPCs at once.")
            npc = draft.game.cast.named(text)
            is_model = npc and npc.npc and npc.fate is Fate.PLAYING
            if npc and is_model and (draft.request.is_gm or npc.shared):
                return Wanted(npc.name, how_many, npc)
        if template := self._template(draft, text):
            return Wanted(template.listed.name, how_many, template)
        return Wanted(NewName().parse(draft, text), how_many, None)

    def completions(self, request: Request) -> list[str]:
        return [each.name for each in request.view.pack_parts("template")]

    def _template(self, draft: Draft, text: str) -> PackPart | None:
        return whole_part(draft.request, "template", text)

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        name = form.name(
            "Name", suggested=self.completions(draft.request), required=True, half=True
        )
        form.require(not _HOW_MANY.fullmatch(name), "Give the number only under “How many”.")
        how_many = form.number("How many", range(1, MOST_AT_ONCE + 1), start=1) or 1
        return f"{how_many}x {name}" if how_many > 1 else name


@command(
    "npc",
    title="New NPC",
    pane=Pane.DESK,
    who=Who.GM,
    visibility=Visibility.PRIVATE,
    for_peers=True,
)
def npc(draft: Draft, name: Annotated[Wanted, NpcName()], ratings: FirstRatings = ()) -> None:
    """Makes an NPC with just these ratings, which stay hidden until they are rolled. A pack's
    template gives one with its own, and 4x Wolf makes four, from a template or another NPC. Where
    the GM's chair is shared, one that a player makes, or a GM at the table, is open to all."""
    request, cast = draft.request, draft.game.cast
    wanted = _settled(draft, name, has_ratings=bool(ratings))
    shared = request.is_peer and (request.in_main_story or not request.is_gm)
    shared &= _is_open(draft, wanted.model)
    if shared:
        draft.guard.note_shared()
    made, sheets = list[AnyCharacter](), list[Wording]()
    for each in (
        free_names(draft, wanted.name, wanted.how_many) if wanted.how_many else [wanted.name]
    ):
        character = cast.add(each, None, shared)
        if wanted.how_many:
            character = cast.save(character, group=wanted.name)
        if shared:
            cast.note_action(character)
        if made and not draft.faces:  # With no dice, they all come out the same.
            first = cast[made[0].id]
            cast.save(first, id=character.id, name=character.name)
            sheets.append(sheets[0])
        else:
            sheets.append(_filled(draft, character, wanted.model, list(ratings)))
        made.append(character)
    draft.record(phrase("{} creates the {}.", draft.author, _described(made, sheets)))
    if isinstance(wanted.model, PackPart) and wanted.model.listed.size:
        draft.tip("read a template", f"For the rest of it, type !pack read {wanted.model.name}")
    draft.tip(
        "play an npc",
        f"Use !as {made[0].name}: COMMAND and !say {made[0].name}: TEXT. "
        "Its name is no secret, since players can challenge it.",
    )


def _settled(draft: Draft, wanted: Wanted, *, has_ratings: bool) -> Wanted:
    """Return what is to be made. One NPC with typed ratings has just those, and several need
    something to be made from."""
    if has_ratings and not wanted.how_many:
        return wanted._replace(model=None)
    if wanted.model or has_ratings or not wanted.how_many:
        return wanted
    templates = {each.name: each for each in draft.request.view.pack_parts("template")}
    template = templates[pick(wanted.name, templates, "This game has no template or NPC")]
    return Wanted(template.listed.name, wanted.how_many, template)


def _is_open(draft: Draft, model: AnyCharacter | PackPart | None) -> bool:
    """Return whether the whole table may see a copy of this."""
    if isinstance(model, PackPart):
        return secrecy.view(draft.game).knows_part(model)
    return model is None or not model.secret


def _filled(
    draft: Draft,
    character: AnyCharacter,
    model: AnyCharacter | PackPart | None,
    ratings: list[Adjustment],
) -> Wording:
    """Give a new NPC its numbers, and return the words for them."""
    copied: Wording = ""
    if isinstance(model, PackPart):
        copied = fill_in(draft, character, packs.template_of(draft.game, model))
    elif model:
        copied = copy_npc(draft, character, model)
    rated = joined("; then ", [copied, rate(draft, draft.game.cast[character.id], ratings)])
    return joined("; ", [rated or "no ratings", give_starting_meters(draft, character)])


def _described(made: list[AnyCharacter], sheets: list[Wording]) -> Wording:
    if not made[1:]:
        return phrase("NPC {}: {}", made[0], sheets[0])
    if all(sheet == sheets[0] for sheet in sheets):
        return phrase("NPCs {}, each: {}", mentions(made, most=MOST_AT_ONCE), sheets[0])
    each = (phrase("{}: {}", *pair) for pair in zip(made, sheets, strict=True))
    return phrase("NPCs {}", joined(". ", each))
