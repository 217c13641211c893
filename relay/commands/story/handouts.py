"""Handouts: pages that a GM writes ahead, and shows when the time comes.

Revealing one posts it, so the chronicle, search and browsers have it as they have any post.
"""

from dataclasses import replace
from typing import Annotated

from adapters import messages
from adapters.messages import Message, Name, Speaker
from relay.api.command import Argument, Who
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Request
from relay.arguments.characters import NewName, before_colon
from relay.arguments.text import Paragraphs
from relay.game.models import HANDOUT, Handout
from relay.game.record import facts_of, under_label
from relay.game.secrecy import View, Visibility
from relay.mail import answers
from relay.parsing.names import pick, whole_matches
from relay.parsing.prose import prose_of, story_in
from relay.parsing.text import fold
from relay.referee import posts
from relay.text.refusal import Misuse, Refusal
from relay.text.wording import listing, phrase
from storage import record
from storage.record import Line

MOST_HANDOUTS = 50


class HandoutTitle(Argument[str]):
    """A handout's name, which ends at a colon or with the first line."""

    usage = "NAME"
    separator = ": "

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        first, _, later = text.partition("\n")
        name, rest = before_colon(first)
        return (name, f"{rest}\n{later}") if name else (first, later)

    def parse(self, draft: Draft, text: str) -> str:
        return text

    def completions(self, request: Request) -> list[str]:
        return [each.name for each in request.view.handouts()]


class Page(Paragraphs):
    confidential = True
    past_commands = True

    def resembles(self, text: str) -> bool:
        return ":" in text


@command(
    "handout",
    "!handout Letter: Come to the chapel at midnight.",
    "!handout Letter",
    "!handout",
    title="Write or read a handout",
    aliases=("handouts",),
    who=Who.GM_TO_CHANGE,
    visibility=Visibility.PRIVATE,
    timeless=True,
    reserved=False,
)
def handout(
    draft: Draft, name: Annotated[str, HandoutTitle()] = "", text: Annotated[str, Page()] = ""
) -> None:
    """Writes a page that stays hidden until you reveal it. With just a name it sends you that
    handout, and alone it lists those that you can read."""
    view = draft.request.view
    if text:
        _write(draft, NewName().parse(draft, name), text)
    elif name:
        found = _found(view, name)
        draft.reply(under_label(Speaker(Name(found.name)), page_of(view, found).spans))
    else:
        names = (each.name if each.post else f"{each.name} (hidden)" for each in view.handouts())
        listed = listing(names, most=MOST_HANDOUTS)
        draft.reply(f"Handouts: {listed}." if listed else "There are no handouts for you to read.")


@command(
    "handout drop",
    "!handout drop Letter",
    title="Remove a handout",
    aliases=("handout remove", "handouts drop"),
    who=Who.GM,
    visibility=Visibility.PRIVATE,
    reserved=False,
)
def drop_handout(draft: Draft, name: Annotated[str, HandoutTitle()]) -> None:
    """Removes a handout. If it has been revealed, the story keeps it."""
    gone = _found(draft.request.view, name)
    draft.game.state.put(HANDOUT, None, fold(gone.name))
    draft.record(phrase("{} removes the handout {}.", draft.author, gone.name))


def reveal(draft: Draft, hidden: Handout) -> None:
    """Post a handout in the sender's scene. A long one is not relayed, or it would flood a room."""
    game = draft.game
    seq = record.last_seq(draft.db, game.id) + 2  # The post follows the entry.
    page = Message(
        page_of(draft.request.view, hidden).spans, Speaker(draft.author, Name(hidden.name))
    )
    game.state.put(HANDOUT, replace(hidden, post=seq), fold(hidden.name))
    draft.facts["handout"] = hidden.name
    is_long = answers.is_long(page)
    draft.record(
        phrase("{} reveals the handout {}.", draft.author, hidden.name),
        prompt=f"To read it, type !handout {hidden.name}" if is_long else "",
    )
    post = game.add_prose(page, draft.request.at)
    if not is_long:
        draft.replies.prose(game, page, origin=None, line=post)


def withdraw(draft: Draft, entry: Line) -> None:
    """Remove the post of a handout, if this entry revealed one and is being undone."""
    post = record.find(draft.db, draft.game.id, entry.seq + 1)
    if "handout" in facts_of(entry) and post and not (post.number or post.retracted):
        posts.remove(draft.world, draft.game, post, draft.replies, origin=None)


def _write(draft: Draft, name: str, text: str) -> None:
    """Store a hidden handout, in place of any of that name."""
    game, key = draft.game, fold(name)
    if key.split()[0] in ("drop", "remove"):
        raise Refusal("handout-name-taken", f"!handout {name} would remove one. Use another name.")
    if not (spans := story_in(prose_of(text, formatting=draft.request.incoming.formatting).spans)):
        raise Misuse("only-an-aside", "An aside is not kept, so that leaves nothing.")
    old = game.state.get(HANDOUT, key)
    game.state.put(HANDOUT, Handout(name, messages.dump(Message(spans))), key)
    if game.state.count(HANDOUT) > MOST_HANDOUTS:
        raise Refusal(
            "too-many-handouts",
            f"A game holds {MOST_HANDOUTS} handouts. Remove one with !handout drop NAME.",
        )
    again = ", which replaces the one of that name" if old else ""
    draft.record(phrase("{} writes the hidden handout {}{}.", draft.author, name, again))
    draft.tip("reveal a handout", f"To show it to the table, type !reveal {name}")


def _found(view: View, typed: str) -> Handout:
    """Return the handout that the viewer means. A hidden one answers only to its whole name."""
    known = {each.name: each for each in view.handouts()}
    shown = [name for name, each in known.items() if each.post]
    return known[pick(typed, whole_matches(typed, known) or shown, "You can read no handout")]


def page_of(view: View, of: Handout) -> Message:
    """Return a handout's text, with any edits that its post has had."""
    post = record.find(view.game.db, view.game.id, of.post) if of.post else None
    return messages.load(post.message if post and view.sees(post) else of.text)
