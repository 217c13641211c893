"""Packs: a GM's own files of lists, NPC templates and pages."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

from adapters.messages import NEWLINE
from relay.api.command import Argument, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.packs import PackName, PartName
from relay.commands.dice.lists import begin_change, is_preparing
from relay.game import packs
from relay.game.models import PACK, RANDOM_LIST, Pack
from relay.game.packs import PackPart
from relay.game.secrecy import Visibility
from relay.packs.files import files_in
from relay.packs.values import SORTS, BadPack, PackDirectory, Packed
from relay.parsing.names import pick, title_of, whole_matches
from relay.parsing.text import fold
from relay.text.refusal import Refusal
from relay.text.wording import Wording, count, joined, listing, phrase, quote

_MOST_NAMED = 40
_MOST_REMARKS = 3  # As a pack is added. `!pack NAME` has more.
_BYTES_IN_A_UNIT = 50  # Of a pack that is added, against its message's budget.


class PackFile(Argument[Packed]):
    """One of the host's files by its stem, or the code that a browser got for its upload."""

    label = "Pack"
    listed = True
    usage = "NAME"

    def parse(self, draft: Draft, text: str) -> Packed:
        if uploaded := draft.world.packs.uploaded(draft.request.player.id, text):
            return uploaded
        if not (files := _host_files(draft.request)):
            raise Refusal(
                "no-packs",
                "The host's rules folder has no packs. Have the host put your file there, or "
                "upload it at the GM's desk in the browser.",
            )
        whole = whole_matches(title_of(text), files)
        whole = whole or [name for name, path in files.items() if fold(path.name) == fold(text)]
        name = whole[0] if whole else pick(title_of(text) or text, files, "The host has no pack")
        try:
            return draft.world.packs.read(files[name])
        except BadPack as fault:
            raise Refusal(fault.code, "I cannot use {}. {}", name, fault.spans) from None

    def completions(self, request: Request) -> list[str]:
        return list(_host_files(request))


@command(
    "pack",
    "!pack",
    "!pack marsh",
    title="List packs",
    aliases=("packs",),
    visibility=Visibility.ASKER,
    reserved=False,
)
def pack(draft: Draft, name: Annotated[Pack | None, PackName()] = None) -> None:
    """Lists this game's packs, which are files of lists, NPC templates and pages. With a name, it
    gives that pack's credit and what is in it."""
    if name:
        draft.reply(_described(draft, name))
        return
    view = draft.reply_view
    held = (f"{each.name} (hidden)" if each.hidden else each.name for each in view.packs())
    names = listing(held, most=packs.MOST_PACKS)
    offered = listing(_host_files(draft.request), "or", _MOST_NAMED) if view.gm else ""
    more = f"The host has {offered}: type !pack add NAME" if offered else ""
    how = "" if names or more else "A GM adds one with !pack add NAME, or in the browser."
    draft.reply(joined(" ", [f"Packs: {names}." if names else "No packs yet.", more, how]))


@command(
    "pack add",
    "!pack add marsh",
    title="Add the host's pack",
    aliases=("packs add",),
    who=Who.GM,
    visibility=Visibility.PRIVATE,
    in_the_open=True,
    for_peers=True,
    reserved=False,
)
def add_pack(draft: Draft, name: Annotated[Packed, PackFile()]) -> None:
    """Gives this game its own copy of a pack from the host's folder, in place of any of that name.
    The table hears nothing of one that you add in private, until someone draws from it there."""
    request, game, directory = draft.request, draft.game, name.directory
    draft.db.usage.charge(min(sum(map(len, name.contents.values())), 5 * 2**20) // _BYTES_IN_A_UNIT)
    if old := game.state.get(PACK, fold(name.name)):
        begin_change(draft, old)
    if preparing := is_preparing(request):
        draft.guard.touch_preparation()
    hidden = old.hidden if old else preparing
    packs.install(
        game, name, hidden=hidden, shared=request.is_peer and not (request.is_gm and hidden)
    )
    draft.facts |= {f"{sort}s": len(directory.of_sort(sort)) for sort in SORTS}
    again = ", which replaces the one of that name" if old else ""
    draft.record(
        phrase("{} adds the pack {}, with {}{}.", draft.author, name.name, directory.summary, again)
    )
    draft.tell(joined(NEWLINE, _advice(draft, name)))


@command(
    "pack drop",
    "!pack drop marsh",
    title="Remove a pack",
    aliases=("pack remove", "packs drop"),
    who=Who.GM,
    in_the_open=True,
    for_peers=True,
    reserved=False,
)
def drop_pack(draft: Draft, name: Annotated[Pack, PackName()]) -> None:
    """Removes a pack. The NPCs that were made from it stay."""
    begin_change(draft, name)
    draft.game.state.put(PACK, None, fold(name.name))
    draft.record(phrase("{} removes the pack {}.", draft.author, name.name))


@command(
    "pack read",
    "!pack read Face Danger",
    title="Read from a pack",
    visibility=Visibility.ASKER,
    reserved=False,
)
def read_page(draft: Draft, name: Annotated[PackPart, PartName()]) -> None:
    """Shows a page from a pack, such as a move. For a GM, it shows an NPC template too."""
    lines: tuple[str, ...]
    if name.listed.sort == "page":
        lines = packs.page_of(draft.game, name).lines
    else:
        template = packs.template_of(draft.game, name)
        numbers = ", ".join(map(" ".join, (*template.ratings, *template.meters)))
        lines = (numbers, *template.lines) if numbers else template.lines
    draft.reply(
        joined(NEWLINE, [f"{name.listed.name}, from {name.pack.name}:", *map(quote, lines)])
    )


def reveal(draft: Draft, hidden: Pack) -> None:
    """Tell the table of a hidden pack. It can then list its lists, and read its pages."""
    draft.enter_scene(None)
    draft.game.state.put(PACK, replace(hidden, hidden=False), fold(hidden.name))
    draft.record(phrase("{} reveals the pack {}.", draft.author, hidden.name))


def _host_files(request: Request) -> dict[str, Path]:
    """Return the host's packs by name. Files that share a stem are told apart by their endings."""
    paths = files_in(request.world.catalogue.library.folders)
    stems = [fold(path.stem) for path in paths]
    return {title_of(p.name if stems.count(fold(p.stem)) > 1 else p.stem): p for p in paths}


def _advice(draft: Draft, added: Packed) -> list[Wording]:
    """Return what the sender is told of a new pack: how to use it, and what was left out."""
    directory, state = added.directory, draft.game.state
    verbs = {"list": "!draw", "template": "!npc", "page": "!pack read"}
    firsts = (each for sort in SORTS for each in directory.of_sort(sort)[:1])
    tries = listing((f"{verbs[each.sort]} {each.name}" for each in firsts), "or")
    own = (state.get(RANDOM_LIST, fold(each.name)) for each in directory.of_sort("list"))
    covered = listing(
        each.name for each in own if each and (draft.request.is_gm or not each.hidden)
    )
    instead = f"This game's own {covered} comes first. For the pack's, put {added.name} before it."
    return [
        f"Try {tries}. For all that it holds, type !pack {added.name}",
        instead if covered else "",
        *_remarks(directory, _MOST_REMARKS),
    ]


def _described(draft: Draft, held: Pack) -> Wording:
    """Return a pack's credit, and as much of its directory as the reader may see."""
    view, directory = draft.reply_view, packs.directory(draft.game, held)
    lines: list[Wording] = [f"The pack {held.name}."]
    if directory.credit:
        lines = [phrase("The pack {}: {}", held.name, quote(directory.credit))]
    for sort, noun in SORTS.items():
        if names := [each.listed.name for each in view.pack_parts(sort) if each.pack == held]:
            lines.append(f"{count(len(names), noun)}: {listing(names, most=_MOST_NAMED)}.")
    return joined(NEWLINE, [*lines, *(_remarks(directory, _MOST_NAMED) if view.gm else ())])


def _remarks(directory: PackDirectory, most: int) -> list[Wording]:
    left = len(directory.remarks) - most
    more = f"That leaves {count(left, 'more remark')} on the file." if left > 0 else ""
    return [*map(quote, directory.remarks[:most]), more]
