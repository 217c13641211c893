"""Revising and removing a post, in the record, in browsers and wherever it was relayed.

An edit never rolls. Each term that was rolled stays in the post, as it was and in its order, and
once the author has rolled, a wording that they replace is kept for the table to read.
"""

from collections import Counter
from dataclasses import replace

from adapters import messages
from adapters.messages import InlineRoll, Message, Phrase, Span, Speaker, UserText
from relay.api.draft import Draft
from relay.api.request import Request
from relay.game.game import Game
from relay.game.later_rolls import rolls_after
from relay.game.world import World
from relay.mail import inbox
from relay.mail.addresses import Origin
from relay.mail.replies import Replies
from relay.parsing.corrections import Correction, corrected, text_of
from relay.parsing.prose import asides_in, prose_of, story_in
from relay.referee.inline import InlineRolls
from relay.text.refusal import Refusal
from relay.text.wording import echo, mentions, phrase
from storage import games, holds, record
from storage.record import Line

MOST_EDITS = 20  # Of one post.


def spans_of_edit(request: Request, text: str) -> Phrase:
    """Return a new wording in which every [[ ]] may be a term that was rolled. `revise` finds out
    which are, since what counts as a roll may have changed since the post was made."""
    return prose_of(text, lambda _: True, request.incoming.formatting).spans


def note_unrecorded(request: Request) -> None:
    """Note that the sender has posted while no prose is recorded. That still answers a wait, and
    their next edit must not take an older post for it."""
    games.update_member(
        request.db, request.me, posted_after=record.last_seq(request.db, request.game.id)
    )


def edits_speech(request: Request) -> bool:
    """Return whether the message is an edit of one that was posted in a character's voice."""
    source = inbox.source_of(request.incoming) if request.incoming.edit else None
    return any(map(is_voiced, record.from_source(request.db, source))) if source else False


def is_voiced(post: Line) -> bool:
    """Return whether a post stands, and is in a character's voice."""
    speaker = None if post.retracted else messages.load(post.message).speaker
    return bool(speaker and speaker.character)


def follow_edit(draft: Draft, said: Message, *, by_command: bool, named: bool = False) -> bool:
    """Revise the post whose message the sender has edited in their own client, and return whether
    that is all there is to do. An edit that leaves only asides removes the post, and is still to be
    relayed. Who speaks is changed only by a command such as `!say`, by a proxy bot's copy, or if
    the speaker is `named` before a colon."""
    if (post := _edited_post(draft, said)) is None:
        _require_not_held(draft.request)
        return False
    if post.retracted:
        raise Refusal("post-removed", "That post has been removed, so nobody got your edit.")
    if post.scene != draft.game.scene:
        raise Refusal(
            "edit-moves-post",
            "An edit cannot move a post to another scene, so it stays as it was, where it was. "
            "Delete it, and send it again.",
        )
    # What a command posts is relayed to its own room too, and the client cannot change that copy.
    origin = None if by_command and draft.request.place else draft.request.origin
    if story_in(said.spans):
        by_proxy = draft.request.incoming.persona and not any(rolls_after(draft.game, post))
        revise(draft, post, said if by_command or by_proxy or named else said.spans, origin)
        return True
    _with_terms(_rolled_spans(draft.game, post), ())  # This refuses to let rolled dice vanish.
    remove(draft.world, draft.game, post, draft.replies, origin)
    return False


def correct(draft: Draft, post: Line, correction: Correction) -> None:
    revise(draft, post, corrected(_rolled_spans(draft.game, post), correction))


def revise(
    draft: Draft, post: Line, wording: Message | Phrase, origin: Origin | None = None
) -> None:
    """Give a post new words, or with a whole message a new speaker too. `origin` is where the
    author's own client has made the change already."""
    game, earlier = draft.game, messages.load(post.message)
    has_rolled = any(rolls_after(game, post))
    said = _with_speaker(earlier, wording, has_rolled)
    said = replace(said, spans=_with_terms(_rolled_spans(game, post), said.spans))
    if not (story := story_in(said.spans)):
        raise Refusal("empty-edit", "That would leave nothing. To remove the post, type !retract.")
    kept = replace(said, spans=story)
    if kept != earlier:
        if (post.edits or 0) >= MOST_EDITS:
            raise Refusal(
                "too-many-edits",
                f"A post can be edited {MOST_EDITS} times, so this one stays as it was. "
                "You can still !retract it.",
            )
        post = record.revise(game.db, post, messages.dump(kept), keep_earlier=has_rolled)
    elif not asides_in(said.spans):
        return
    inbox.change_post(draft.world, game, post, with_asides=draft.request.incoming.edit, edit=said)
    draft.replies.revision(game, post, earlier, said, origin)
    tell_of_new_dice(draft, story, earlier.spans)


def remove(world: World, game: Game, post: Line, replies: Replies, origin: Origin | None) -> None:
    """Erase every wording of a post. Its rolls stand."""
    replies.removal(game, post, origin)
    inbox.change_post(world, game, post, with_asides=True)
    inbox.drop_retellings(world, game, post)
    record.retract(game.db, post)


def unrolled(spans: Phrase) -> Phrase:
    """Return the spans with their dice as mere text."""
    return _with_terms((), spans)


def tell_of_new_dice(draft: Draft, spans: Phrase, earlier: Phrase = ()) -> None:
    """Tell the author of an edit if it has added dice, since nothing will roll them."""

    def dice_in(spans: Phrase) -> Counter[str]:
        text = "".join(text_of(s) for s in spans if not (isinstance(s, UserText) and s.code))
        return Counter(prose_of(text, InlineRolls(draft.request).is_roll).rolls)

    if added := dice_in(spans) - dice_in(earlier):
        text = "{}, an edit rolls nothing, so {} is only text. To roll it, send a new message."
        draft.answer_here(phrase(text, draft.author, echo(f"[[{next(iter(added))}]]")))


def _edited_post(draft: Draft, said: Message) -> Line | None:
    """Return the sender's post that this part of an edited message stands for. Where the message
    made several, that is the likest of those that no earlier part has taken."""
    request, story = draft.request, "".join(map(text_of, story_in(said.spans)))
    if not story and story_in(prose_of(request.incoming.text).spans):
        return None  # These asides stand beside the post, and not in its place.
    source = inbox.source_of(request.incoming)
    posts = [
        post
        for post in (record.from_source(draft.db, source) if source else ())
        if (post.game_id, post.member) == (draft.game.id, request.me.number)
        and post.seq not in draft.edited
    ]

    def likeness(post: Line) -> float:
        from rapidfuzz.fuzz import ratio  # Only now, since it takes 3 MiB.

        spans = () if post.retracted else messages.load(post.message).spans
        return ratio(story, "".join(map(text_of, spans)))

    post = max(posts, key=likeness) if posts[1:] else next(iter(posts), None)
    if post:
        draft.edited.add(post.seq)
    return post


def _require_not_held(request: Request) -> None:
    source = inbox.source_of(request.incoming)
    if source and any(h.source == source for h in holds.of_player(request.db, request.player.id)):
        raise Refusal(
            "edit-of-held", "I am holding that text, so nobody got your edit. First type !send."
        )


def _with_speaker(earlier: Message, wording: Message | Phrase, has_rolled: bool) -> Message:
    """Return the post's message with its new words. It keeps its id and its author's name."""
    if not isinstance(wording, Message):
        return replace(earlier, spans=wording)
    was, now = earlier.speaker, wording.speaker
    assert was and now
    if _who(was) == _who(now):
        now = replace(now, character=was.character)
    elif has_rolled:
        raise Refusal(
            "edit-changes-speaker", "You have rolled since, so that post must keep its speaker."
        )
    return replace(earlier, spans=wording.spans, speaker=replace(now, name=was.name))


def _who(speaker: Speaker) -> int | str | None:
    """Return the id of the character who speaks, or else the name of a proxy bot's persona."""
    name = speaker.character
    return (name.character or name.text) if name else None


def _rolled_spans(game: Game, post: Line) -> Phrase:
    """Return the post's spans, in which dice are mere text if they were never rolled."""
    spans, roll = messages.load(post.message).spans, record.find(game.db, game.id, post.seq + 1)
    return spans if roll and roll.about == post.seq else unrolled(spans)


def _with_terms(earlier: Phrase, spans: Phrase) -> Phrase:
    """Return a new wording with the earlier one's rolled terms in their places, and any other dice
    as text. Refuse one that lacks a term, repeats one or has them in another order."""
    terms = [span for span in earlier if isinstance(span, InlineRoll)]
    texts, left = [term.text for term in terms], iter(terms)
    placed: list[str] = []
    result: list[Span] = []
    for span in spans:
        if not isinstance(span, InlineRoll):
            result.append(span)
        elif (text := text_of(story_in((span,))[0])) in texts:
            placed.append(text)
            result.append(next(left, span))
        else:
            result += prose_of(span.text).spans
    if placed != texts:
        raise Refusal(
            "edit-changes-dice",
            "Dice that were rolled stay as they were, so the post is unchanged. Keep {}{}.",
            mentions(map(echo, texts)),
            ", in that order and once each" if texts[1:] else " in it, just once",
        )
    return tuple(result)
