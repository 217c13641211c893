"""A pack, or one of its pages or NPC templates, as an argument."""

from relay.api.command import Argument
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game import packs, secrecy
from relay.game.models import Pack
from relay.game.packs import PackPart
from relay.packs.values import Sort
from relay.parsing.names import pick, title_of, whole_matches
from relay.text.refusal import Refusal
from relay.text.wording import echo, listing


class PackName(Argument[Pack]):
    """One of the game's packs. A hidden one answers only to its whole name, and only to a GM."""

    label = "Pack"
    listed = True
    usage = "NAME"

    def parse(self, draft: Draft, text: str) -> Pack:
        known = {each.name: each for each in draft.request.view.packs()}
        offered = [each.name for each in draft.reply_view.packs()]
        names = whole_matches(title_of(text), known) or offered
        found = known[pick(title_of(text) or text, names, "This game has no pack")]
        if found.hidden:
            draft.guard.touch_secret()
        return found

    def completions(self, request: Request) -> list[str]:
        return [each.name for each in request.view.packs()]


class PartName(Argument[PackPart]):
    """A page, or else a template, that the sender may read."""

    label = "Page"
    usage = "PAGE"

    def parse(self, draft: Draft, text: str) -> PackPart:
        request = draft.request
        found = whole_part(request, "page", text) or whole_part(request, "template", text)
        if not found:
            view = draft.reply_view
            parts = {p.name: p for p in (*view.pack_parts("template"), *view.pack_parts("page"))}
            found = parts[pick(text, parts, "You can read no page")]
        if not secrecy.view(draft.game).knows_part(found):
            draft.guard.touch_secret()
        return found

    def completions(self, request: Request) -> list[str]:
        view = request.view
        return [each.name for each in (*view.pack_parts("page"), *view.pack_parts("template"))]


def whole_part(request: Request, sort: Sort, typed: str) -> PackPart | None:
    """Return the part that the sender knows by this whole name, or refuse if there are several."""
    found = list(filter(request.view.knows_part, packs.named(request.game, sort, title_of(typed))))
    if found[1:]:
        known = filter(secrecy.view(request.game).knows_part, found) if request.in_public else found
        names = listing((each.name for each in known), "or") or "in several packs"
        raise Refusal(
            "ambiguous-name", "{} could be {}. Type more of the name.", echo(typed), names
        )
    return found[0] if found else None
