"""Mending and removing posts, for clients that cannot, and asking what a post said before."""

from dataclasses import replace
from itertools import islice
from typing import Annotated

from adapters import messages
from adapters.messages import NEWLINE, Message
from relay.api import actors
from relay.api.command import Argument, Needs, Parameter
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.reach import require_place
from relay.api.request import Request
from relay.arguments.people import PersonName
from relay.arguments.text import FreeText, Spoken
from relay.commands.story.held import room_of
from relay.game import search
from relay.game.record import retold
from relay.game.secrecy import Visibility, is_in_story
from relay.parsing.corrections import Correction
from relay.parsing.text import fold
from relay.referee import posts, voices
from relay.roster.attendance import Attendee
from relay.text.form import Form
from relay.text.refusal import NotAllowed, Refusal
from relay.text.wording import Wording, count, joined, phrase
from storage import private_texts, record
from storage.games import Member
from storage.record import Line

POSTS_SEARCHED = 200  # How many posts `!wordings` looks through for one with earlier wordings.
MOST_BYTES_SHOWN = 30_000  # Of stored wordings, in one answer.
_UNRECORDED = "That post came between sessions, so I did not record it, and cannot change it."


class PostId(Argument[Line | None]):
    """A post, by the id of its message. A button gives it, and it is never typed."""

    required = False

    def take(self, draft: Draft, text: str) -> tuple[str, str]:
        return "", text

    def parse(self, draft: Draft, text: str) -> Line | None:
        if not text:
            return None
        post = record.post_with_id(draft.db, draft.game.id, text)
        if post is None or not draft.request.view.sees(post):
            raise Refusal("unknown-post", "That post is not in the story any more.")
        return post

    def fill(self, draft: Draft, form: Form, parameter: Parameter) -> str:
        """Ask for nothing, so that the sender's latest post is meant."""
        return ""


NamedPost = Annotated[Line | None, PostId()]


@command(
    "edit",
    "!edit Vex creeps along the wall.",
    title="Replace your latest post",
    usage="TEXT",
    aliases=("reword",),  # Each alias here serves someone whose macro or game has the first name.
    in_the_open=True,
    timeless=True,
    reserved=False,
)
def edit(draft: Draft, post: NamedPost, text: Spoken) -> None:
    """Replaces your latest post. Keep its dice as they were, since an edit rolls nothing. For a
    small slip, just type s/teh/the/."""
    request, is_typed = draft.request, post is None
    post = post or _own_latest(request, "Send the new words as a post of their own.")
    if post.member != request.me.number:
        raise NotAllowed("not-your-post", "Only its author can edit a post.")
    # A button's box holds the post's words alone, so a `Name:` there is some of those words.
    may_name = is_typed and (posts.is_voiced(post) or actors.voice(request))
    if may_name and (chosen := voices.by_name(request, text)):
        was = messages.load(post.message).speaker
        assert was
        spans = posts.spans_of_edit(request, chosen.text)
        posts.revise(draft, post, Message(spans, replace(was, character=chosen.name)))
    else:
        posts.revise(draft, post, posts.spans_of_edit(request, text))
    if not request.at_table:
        draft.tell("The table has your post in its new words.")


@command(
    "retract",
    "!retract",
    "!retract bob",
    title="Remove the latest post",
    usage="[NICK]",
    aliases=("unpost",),
    timeless=True,
    reserved=False,
)
def retract(
    draft: Draft, post: NamedPost, author: Annotated[Attendee | None, PersonName()] = None
) -> None:
    """Removes your latest post for good, though its rolls stand. A GM can name someone, to remove
    theirs."""
    request = draft.request
    if post is None and author:
        post = _latest(request, author.member, "They have no post in this game to remove.")
    post = post or _own_latest(request, "To remove the post, type !retract with your own nick.")
    if post.member != request.me.number and not request.is_gm:
        raise NotAllowed("not-gm", "Only a GM can remove someone else's post.")
    posts.remove(draft.world, draft.game, post, draft.replies, origin=None)
    draft.answer_here(phrase("{}, that post is gone from the story.", draft.author))


@command(
    "wordings",
    "!wordings",
    "!wordings ann lock",
    title="Show earlier wordings",
    aliases=("edits",),
    visibility=Visibility.ASKER,
    reserved=False,
)
def wordings(draft: Draft, words: Annotated[str, FreeText("WORDS")] = "") -> None:
    """Shows what a post said before it was edited, if its author had rolled by then. It takes the
    latest such post, or the latest that has these words or names."""
    view = draft.reply_view
    found = (
        search.find(view, words, POSTS_SEARCHED)
        if words
        else islice(record.with_earlier_wordings(draft.db, draft.game.id), POSTS_SEARCHED)
    )
    for post in found:
        if earlier := view.earlier_wordings(post):
            draft.reply(_history(post, earlier))
            return
    draft.reply("I found no post that was edited after its author had rolled.")


def correct(draft: Draft, correction: Correction) -> None:
    """Apply `s/old/new/` to the sender's latest post."""
    require_place(draft.request, Needs.GAME)
    if not draft.request.at_table:
        raise NotAllowed(
            "not-a-seat", "This chat is not your seat, so I changed nothing. Send it at the table."
        )
    draft.take_part()
    post = _own_latest(draft.request, "To mend a private text, send it again.")
    posts.correct(draft, post, correction)


def note_private_text(request: Request) -> None:
    """Note that the sender has typed a private text here, which their next edit may be for."""
    if request.in_game and request.member:
        after = record.last_seq(request.db, request.game.id)
        private_texts.note(request.db, request.game.id, request.player.id, _place(request), after)


def _place(request: Request) -> str:
    """Return where the sender types: a room or their private chat, and any scene that they
    named."""
    return " ".join(filter(None, [room_of(request), fold(request.incoming.scene)]))


def _own_latest(request: Request, advice: str) -> Line:
    """Return the sender's latest post, unless they may mean a private text that followed it."""
    post = _latest(request, request.me, "You have no post in this game yet.")
    place = (request.game.id, request.player.id, _place(request))
    if private_texts.last_after(request.db, *place) >= post.seq:
        raise Refusal(
            "after-private-text",
            "You have written something private here since your latest post, and may mean that, "
            f"so I changed nothing. {advice}",
        )
    return post


def _latest(request: Request, author: Member | None, if_none: str) -> Line:
    """Return the author's latest post in the request's scene. For a message that came late, that is
    the latest when it was typed."""
    for post in record.posts_by(request.db, request.game.id, author.number) if author else ():
        is_later = request.incoming.late and post.at > request.at
        if is_in_story(request.game, post) and not is_later:
            if author and (author.posted_after or 0) >= post.seq:
                raise Refusal("post-unrecorded", _UNRECORDED)
            return post
    raise Refusal("no-post", if_none)


def _history(post: Line, earlier: list[Line]) -> Wording:
    """Return the post's wordings from the oldest on, as many as fit, and then its present one."""
    lines: list[Wording] = []
    size = 0
    for index, wording in enumerate(earlier):
        if index and (size := size + len(wording.message)) > MOST_BYTES_SHOWN:
            lines.append(f"A browser shows {count(len(earlier) - index, 'more wording')}.")
            break
        lines.append(phrase("Then: {}" if index else "Before: {}", retold(wording)))
    return joined(NEWLINE, [*lines, phrase("Now: {}", retold(post))])
