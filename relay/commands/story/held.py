"""Holding prose that may not be meant for the table, and sending it when its sender says where."""

import json

from adapters.events import Formatting, Markup
from adapters.markdown import as_markdown
from adapters.messages import Span, Spoiler, UserText
from adapters.rendering import PLAIN
from relay.api import reach
from relay.api.command import Needs
from relay.api.declaring import command
from relay.api.draft import Draft
from relay.api.request import Doubt, Request
from relay.commands.story import whispers
from relay.game import side_scenes
from relay.game.game import Game
from relay.game.secrecy import Visibility
from relay.mail.outbox import LetterKind
from relay.parsing.prose import prose_of
from relay.parsing.text import LONGEST_MESSAGE, MOST_LINES, lines_of
from relay.roster import attendance
from relay.text.refusal import NotAllowed
from relay.text.wording import Wording, count, echo, joined, phrase, quote
from storage import games, holds, mail
from storage.games import Member
from storage.holds import Hold

SECONDS_KEPT = 24 * 3600
MOST_HOLDS = 20
FORMATTING = Formatting(Markup.MARKDOWN)  # Of held text, whatever network it came from.
# The `Hold.readers` of prose that follows no command, and only waits to be told where to go.
_NO_COMMAND = "null"

_NO_MORE_WORDS = (
    "Type just !send to post the text that I hold for you, or !send private. "
    "To write to one person, type !whisper NICK: TEXT."
)


def room_of(request: Request) -> str:
    """Return the sender's room in the form that `Hold.room` stores."""
    return " ".join(request.place or ())


def keep(draft: Draft, hold: Hold, text: str, why: Wording = "") -> None:
    """Add prose to a hold. If the hold was empty, tell the sender, with `why` if it is given."""
    heard = draft.request.incoming
    text = _in_markdown(text, heard.formatting)
    source = mail.digest_of(heard.network, heard.id) if heard.id else None
    if hold.text:
        texts = (_as_line(hold.text, hold.action), _as_line(text, heard.action))
        # A hold of several messages has no source, so that retracting one keeps the others.
        source = hold.source if hold.source == source else None
        hold = hold._replace(text="\n".join(texts), action=False, source=source)
    else:
        game_id = draft.request.here.id if draft.request.here else None
        hold = hold._replace(text=text, action=heard.action, source=source, game_id=game_id)
        draft.answer_here(why or _notice(draft.request, hold))
    holds.save(draft.db, hold._replace(at=draft.request.now))
    if len(hold.text) > LONGEST_MESSAGE or len(lines_of(hold.text)) > MOST_LINES:
        raise NotAllowed(
            "hold-too-long",
            f"Nobody got that, and I cannot hold it: I hold {LONGEST_MESSAGE:,} characters and "
            f"{MOST_LINES} lines at a time. Type !send or !send private, and then send it again.",
        )
    if sum(bool(each.text) for each in holds.of_player(draft.db, hold.player_id)) > MOST_HOLDS:
        raise NotAllowed(
            "too-many-holds",
            f"Nobody got that, and I cannot hold it: {MOST_HOLDS} texts of yours are held already. "
            "Type !send or !send private for the latest, and then send it again.",
        )


def keep_for_a_game(draft: Draft, text: str) -> None:
    """Hold a seated player's prose, and ask which of their games it is for."""
    which = reach.which_game(draft.request)
    _keep_unplaced(draft, text, f"I am holding what you write, until you type !send. {which}")


def keep_for_a_scene(draft: Draft, text: str) -> None:
    """Hold the prose of a player who is in several side scenes or has just left one, and say
    why."""
    request, verb = draft.request, _verb(draft.request)
    if request.doubt is Doubt.SEVERAL:
        why = reach.which_scene(request, verb)
    else:
        post = f"{verb} to post it to {_audience(request)}, or " if request.at_table else ""
        why = f"You have left a side scene. Type {post}{verb} private to have it sent back to you."
    _keep_unplaced(draft, text, f"I am holding what you write. {why}")


def _keep_unplaced(draft: Draft, text: str, question: str) -> None:
    """Hold prose that follows no command, with any such that is held already."""
    begun = (hold for hold in _held_here(draft.request)[-1:] if hold.readers == _NO_COMMAND)
    hold = next(
        begun,
        Hold(
            None,
            draft.request.player.id,
            room_of(draft.request),
            draft.request.now,
            readers=_NO_COMMAND,
        ),
    )
    keep(draft, hold, text, question)


@command(
    "send",
    title="Send held text",
    aliases=("release",),  # The alias serves someone whose macro or game has its own `!send`.
    needs=Needs.NOTHING,
    if_more=_NO_MORE_WORDS,
    near_private=True,
    reserved=False,
)
def send(draft: Draft) -> None:
    """Posts your last held text to the table. I hold text back when it might be the rest of a
    private command."""
    if (hold := _latest(draft)) is None:
        return
    meant = games.find(draft.db, id=hold.game_id) if hold.game_id else None
    if meant and (draft.request.here is None or draft.game.id != meant.id):
        how = "It must be open again first."
        if not draft.request.place and meant.open:
            how = f"First type !game use {meant.name}"
        raise NotAllowed(
            "held-for-other-game", f"You wrote that for another game, so I did not post it. {how}"
        )
    if not draft.request.at_table:
        if draft.request.here is None and draft.world.plays_by_chat(draft.request.player.id):
            raise NotAllowed("which-game", reach.which_game(draft.request))
        raise NotAllowed(
            "not-a-seat",
            "This chat is not your seat at a table, so I cannot post it. Type !send private.",
        )
    draft.release(hold)
    draft.guard.note_speech()
    _tell_of_older(draft, hold)


@command(
    "send private",
    title="Send held text privately",
    aliases=("send privately",),
    needs=Needs.NOTHING,
    visibility=Visibility.PRIVATE,
    if_more=_NO_MORE_WORDS,
    near_private=True,
)
def send_private(draft: Draft) -> None:
    """Sends your last held text to just the people who got the private command before it."""
    if (hold := _latest(draft)) is None:
        return
    holds.drop(draft.db, id=hold.id)
    text, readers = _as_line(hold.text, hold.action), []
    if hold.command_game_id and (row := games.find(draft.db, id=hold.command_game_id)):
        game = draft.world.game(row)
        readers = _readers(draft.request, game, hold)
    if readers:
        draft.move_to(game)
        to = [attendance.as_now_heard(draft.world, game, m) for m in readers]
        whispers.send(draft, to, text, FORMATTING)
    else:
        lines = joined("\n", map(quote, lines_of(_words_in(text))))
        back = phrase("Nobody else got that command in private, so here is your text:\n{}", lines)
        draft.tell(back, LetterKind.WHISPER)
    _tell_of_older(draft, hold)


def _readers(request: Request, game: Game, hold: Hold) -> list[Member]:
    """Return the other members who got the command that the held text followed. Anyone who has been
    sent away is left out, and a sender who has been sent away gets an empty list."""
    sender = game.member_for(request.player.id)
    members = map(game.member, json.loads(hold.readers) if sender and sender.took_part else ())
    return [m for m in members if m.took_part and m.player_id not in (None, request.player.id)]


def _latest(draft: Draft) -> Hold | None:
    """Stop holding the sender's prose here, and return the hold that followed their last command.

    If that hold is empty, say so and return None. An older text is not taken in its place, since
    the sender may have forgotten it and may mean only to end the holding.
    """
    if draft.comment:
        raise NotAllowed("extra-words", _NO_MORE_WORDS)
    draft.settle_scene()
    here = _held_here(draft.request)
    holds.drop(draft.db, player_id=draft.request.player.id, room=room_of(draft.request), text="")
    if not here:
        raise NotAllowed(
            "nothing-held", "I hold no text of yours here. Type that where you wrote it."
        )
    if here[-1].text:
        return here[-1]
    draft.answer_here(
        "I held nothing after that command, and what you write next goes on as usual."
    )
    _tell_of_older(draft, here[-1])
    return None


def _held_here(request: Request) -> list[Hold]:
    """Return the sender's holds in this room, or in private, with the latest last."""
    return [
        hold
        for hold in holds.of_player(request.db, request.player.id)
        if hold.room == room_of(request)
    ]


def _tell_of_older(draft: Draft, sent: Hold) -> None:
    """Tell the sender if anything but `sent` is still held for them here."""
    if older := [hold for hold in _held_here(draft.request) if hold.id != sent.id]:
        draft.tell(
            phrase(
                "I still hold {} of yours. The next !send or !send private would take {}.",
                count(len(older), "older text"),
                echo(_words_in(older[-1].text)),
            )
        )


def _notice(request: Request, hold: Hold) -> Wording:
    """Return the words that say that prose is being held, and how to send it."""
    what = "that" if request.incoming.arrived is None else "that and what you write next"
    verb = _verb(request)
    post = f"{verb} to post it to {_audience(request)}, or " if request.at_table else ""
    if request.in_chat and request.member and side_scenes.open_to(request.game, request.me.number):
        post += f"!in SCENE: {verb} to post it there, or "
    alone = hold.readers == "[]"
    private = "have it sent back to you" if alone else "give it to those who got the command"
    return phrase(
        "{}, I am holding {}, since it may be more of your last command. Type {}{} private to {}.",
        request.author,
        what,
        post,
        verb,
        private,
    )


def _verb(request: Request) -> str:
    """Return the word for `!send` that the sender's game does not hide."""
    return "!send" if request.commands["send"] is send else "!release"


def _audience(request: Request) -> str:
    """Return what to call the people whom the sender's prose reaches."""
    scene = request.game.side_scene
    return scene.name if scene else "the table"


def _in_markdown(text: str, formatting: Formatting) -> str:
    """Return prose with its styles as Markdown, or as it was typed if that would change its dice,
    its asides or its spoilers."""

    def read(text: str, formatting: Formatting) -> tuple[Span, ...]:
        return prose_of(text, lambda _: True, formatting).spans

    spans = read(text, formatting)
    written = as_markdown(spans)
    was, now = (
        [span for span in each if not isinstance(span, UserText | str)]
        for each in (spans, read(written, FORMATTING))
    )
    return written if was == now else text


def _words_in(text: str) -> str:
    """Return held text without the marks of its styles."""
    spans = prose_of(text, formatting=FORMATTING).spans
    return PLAIN.phrase(
        spans, lambda x: f"||{x.text}||" if isinstance(x, Spoiler) else PLAIN.span(x)
    )


def _as_line(text: str, action: bool) -> str:
    """Return the text with an action between asterisks, since among other lines it has no label."""
    return f"*{text}*" if action else text
