"""Prose, and speaking in character."""

from dataclasses import replace
from typing import Annotated

from adapters.messages import EDITED, NEWLINE, Manner, Message, Phrase, Speaker
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.arguments.characters import SpeakerName
from relay.arguments.text import Spoken
from relay.game.models import AnyCharacter
from relay.mail import inbox
from relay.mail.addresses import Origin
from relay.mail.outbox import LetterKind
from relay.parsing.prose import prose_of, story_in
from relay.referee import lateness, posts
from relay.referee.inline import InlineRolls
from relay.referee.voices import Voiced
from relay.text.refusal import Refusal
from relay.text.wording import phrase
from storage.record import Line

Voice = Annotated[AnyCharacter, SpeakerName()]


def relay(draft: Draft, spans: Phrase, kind: LetterKind) -> None:
    """Pass on what the sender typed to the other places of its scene, without recording it. From a
    room that is not one of those, it goes only to the rooms beside that."""
    request = draft.request
    acts = request.incoming.action and kind is LetterKind.PROSE
    said = _as_typed(
        draft, spans, Speaker(draft.author, None, Manner.ACTS if acts else Manner.SAYS)
    )
    if request.place and request.place not in draft.world.rooms(draft.game):
        draft.replies.beside(request.place, kind, said)
    else:
        draft.replies.prose(draft.game, said, request.origin, kind)


def chat(draft: Draft, spans: Phrase) -> None:
    """Relay talk that is no part of the story: an audience's, or that of a room for other talk."""
    relay(draft, spans, LetterKind.PROSE)


def narrate(draft: Draft, spans: Phrase, unknown_command: bool, voiced: Voiced) -> Line | None:
    """Relay prose, and return the line that the record keeps of it, if any. A first line that may
    be another bot's command is relayed but not recorded."""
    manner = Manner.ACTS if draft.request.incoming.action else Manner.SAYS
    story = spans
    if unknown_command:
        story = spans[spans.index(NEWLINE) :] if NEWLINE in spans else ()
    # An aside by itself is the player's own.
    speaker = Speaker(
        draft.author, voiced.name if voiced.name and story_in(story) else None, manner
    )
    if draft.request.incoming.edit:
        if posts.follow_edit(draft, Message(story, speaker), by_command=False, named=voiced.named):
            return None
        spans, story = posts.unrolled(spans), posts.unrolled(story)
    said = _as_typed(draft, spans, speaker)
    line = _keep(draft, replace(said, spans=story))
    draft.replies.prose(draft.game, said, draft.request.origin, line=line)
    return line


def _as_typed(draft: Draft, spans: Phrase, speaker: Speaker) -> Message:
    """Return the words as the sender's own message, marked if it is an edit or came late."""
    spans = (EDITED, *spans) if draft.request.incoming.edit else spans
    return draft.request.marked_if_late(Message(spans, speaker))


@command("say", "!say Vex: Stand back!", title="Speak as", in_the_open=True, timeless=True)
def say(draft: Draft, character: Voice, text: Spoken) -> None:
    """Speaks as a character that you control."""
    speak(draft, text, character)


@command(
    "emote",
    "!emote Vex: bows low",
    title="Act as",
    aliases=("me",),
    in_the_open=True,
    timeless=True,
)
def emote(draft: Draft, character: Voice, text: Spoken) -> None:
    """Acts as a character that you control."""
    speak(draft, text, character, Manner.ACTS)


def speak(
    draft: Draft, text: str, character: AnyCharacter | None = None, manner: Manner = Manner.SAYS
) -> Line | None:
    """Post prose that came with a command to the whole table, and roll its dice. Return the line
    that the record keeps of it, if any."""
    speaker = Speaker(draft.author, character.mention() if character else None, manner)
    draft.guard.note_speech()
    if draft.request.incoming.edit:
        return _speak_again(draft, Message(posts.spans_of_edit(draft.request, text), speaker))
    inline = InlineRolls(draft.request, character)
    prose = prose_of(text, inline.is_roll, draft.request.incoming.formatting)
    if prose.rolls and not draft.request.at_table:
        raise Refusal(
            "prose-dice-in-private",
            "Dice in prose are rolled only at the table: send this in the room.",
        )
    said = Message(prose.spans, speaker)
    line = _keep(draft, said)
    draft.replies.prose(draft.game, draft.request.marked_if_late(said), _seat(draft), line=line)
    if character and (draft.request.in_ooc_room or not draft.request.at_table):
        draft.answer_here(phrase("The table has heard {}.", character))
    inline.hint(draft)
    if prose.rolls and lateness.has_play_moved_on(draft.request):
        draft.answer_here(lateness.not_run(draft.request, f"[[{prose.rolls[0]}]]"))
    elif prose.rolls:
        inline.roll(draft, prose.rolls, line)
    return line


def _speak_again(draft: Draft, said: Message) -> Line | None:
    """Follow the edit of a command's prose. If it had made no post, make one and return that."""
    if posts.follow_edit(draft, said, by_command=True):
        return None
    line = _keep(draft, said := replace(said, spans=posts.unrolled(said.spans)))
    flagged = draft.request.marked_if_late(replace(said, spans=(EDITED, *said.spans)))
    draft.replies.prose(draft.game, flagged, _seat(draft), line=line)
    return line


def _seat(draft: Draft) -> Origin | None:
    """Return the private chat or browser that a command came from, which does not get its prose
    back. A room does, since the others there have seen only the command."""
    return None if draft.request.place else draft.request.origin


def _keep(draft: Draft, said: Message) -> Line | None:
    """Record prose without its asides. Return None if nothing is left, or none is recorded now."""
    request, edit = draft.request, draft.request.incoming.edit
    if edit:
        posts.tell_of_new_dice(draft, said.spans)
    if not request.game.played or request.is_audience or not (story := story_in(said.spans)):
        return None
    if not request.game.records_prose:
        posts.note_unrecorded(request)
        return None
    line = request.game.add_prose(
        replace(said, spans=story), request.at, inbox.source_of(request.incoming), edit
    )
    draft.edited.add(line.seq)  # A later part of the same edit is another post.
    return line
