"""Holding prose that may not be meant for the table, and sending it when its sender says where."""

import json

from relay.commands import places, whispers
from relay.commands.context import Context
from relay.commands.declaring import command
from relay.game import attendance
from relay.game.command import Audience, Needs
from relay.game.outbox import LetterKind
from relay.parsing.text import LONGEST_MESSAGE, MOST_LINES
from relay.refusal import NotAllowed
from relay.wording import Wording, count, echo, joined, phrase, quote
from storage import games, holds, mail
from storage.holds import Hold

SECONDS_KEPT = 24 * 3600
MOST_HOLDS = 20

_NO_MORE_WORDS = (
    "Type just !send to post the text that I hold for you, or !send private. "
    "To write to one person, type !whisper NICK: TEXT."
)


def room_of(ctx: Context) -> str:
    """Return where the sender is, as a hold names it."""
    return " ".join(ctx.place or ())


def keep(ctx: Context, hold: Hold, text: str, why: Wording = "") -> None:
    """Add prose to a hold. Its sender is told only when it is the first."""
    heard = ctx.incoming
    if hold.text:
        texts = (_in_words(hold.text, hold.action), _in_words(text, heard.action))
        hold = hold._replace(text="\n".join(texts), action=False)
    else:
        source = mail.digest_of(heard.network, heard.id) if heard.id else None
        game_id = ctx.here.id if ctx.here else None
        hold = hold._replace(text=text, action=heard.action, source=source, game_id=game_id)
        ctx.answer_here(why or _notice(ctx))
    holds.save(ctx.db, hold._replace(at=ctx.now))
    if len(hold.text) > LONGEST_MESSAGE or hold.text.count("\n") >= MOST_LINES:
        raise NotAllowed(
            f"Nobody got that, and I cannot hold it: I hold {LONGEST_MESSAGE:,} characters and "
            f"{MOST_LINES} lines at a time. Type !send or !send private, and then send it again."
        )
    if sum(bool(each.text) for each in holds.of_player(ctx.db, hold.player_id)) > MOST_HOLDS:
        raise NotAllowed(
            f"Nobody got that, and I cannot hold it: {MOST_HOLDS} texts of yours are held already. "
            "Type !send or !send private for the latest, and then send it again."
        )


def keep_for_a_game(ctx: Context, text: str) -> None:
    """Hold a seated player's prose, and ask which of their games it is for."""
    begun = (hold for hold in _held_here(ctx) if not (hold.game_id or hold.command_game_id))
    hold = next(begun, Hold(None, ctx.player.id, room_of(ctx), ctx.now))
    question = f"I am holding what you write, until you type !send. {places.which_game(ctx)}"
    keep(ctx, hold, text, question)


@command(
    "send",
    aliases=("release",),  # For someone whose macro or game has a `!send` of its own.
    needs=Needs.NOTHING,
    if_more=_NO_MORE_WORDS,
    near_private=True,
    reserved=False,
)
def send(ctx: Context) -> None:
    """Posts to the table the text of yours that I last held here, because it might have been the
    rest of a private command."""
    if (hold := _latest(ctx)) is None:
        return
    meant = games.find(ctx.db, id=hold.game_id) if hold.game_id else None
    if meant and (ctx.here is None or ctx.game.id != meant.id):
        how = "It must be open again first." if ctx.place else f"First !game use {meant.name}"
        raise NotAllowed(f"You wrote that for another game than this place is now at. {how}")
    if not ctx.at_table:
        raise NotAllowed(
            "This chat is not your seat at a table, so I cannot post it. Choose a game with "
            "!game use NAME, or type !send private."
        )
    ctx.released = hold
    ctx.guard.note_speech()
    _tell_of_older(ctx, hold)


@command(
    "send private",
    aliases=("send privately",),
    needs=Needs.NOTHING,
    audience=Audience.PRIVATE,
    if_more=_NO_MORE_WORDS,
    near_private=True,
    timeless=True,
)
def send_private(ctx: Context) -> None:
    """Gives the text of yours that I last held here to those who got the command before it."""
    if (hold := _latest(ctx)) is None:
        return
    holds.drop(ctx.db, id=hold.id)
    text, readers = _in_words(hold.text, hold.action), []
    if hold.command_game_id and (row := games.find(ctx.db, id=hold.command_game_id)):
        game = ctx.world.game(row)
        members = (game.member(number) for number in json.loads(hold.readers))
        readers = [each for each in members if each.player_id not in (None, ctx.player.id)]
    if readers:
        ctx.move_to(game)
        whispers.send(ctx, [attendance.as_now_heard(ctx.world, game, m) for m in readers], text)
    else:
        lines = joined("\n", map(quote, text.split("\n")))
        back = phrase("Nobody else got that command in private, so here is your text:\n{}", lines)
        ctx.tell(back, LetterKind.WHISPER)
    _tell_of_older(ctx, hold)


def _latest(ctx: Context) -> Hold | None:
    """Stop holding the sender's prose here, and return the latest that was held."""
    if ctx.comment:
        raise NotAllowed(_NO_MORE_WORDS)
    here = _held_here(ctx)
    holds.drop(ctx.db, player_id=ctx.player.id, room=room_of(ctx), text="")
    if not here:
        raise NotAllowed("I hold no text of yours here. Type !send where you wrote it.")
    if not (texts := [hold for hold in here if hold.text]):
        ctx.answer_here("I held nothing of yours, and what you write next goes on as usual.")
    return texts[-1] if texts else None


def _held_here(ctx: Context) -> list[Hold]:
    return [hold for hold in holds.of_player(ctx.db, ctx.player.id) if hold.room == room_of(ctx)]


def _tell_of_older(ctx: Context, sent: Hold) -> None:
    if older := [hold for hold in _held_here(ctx) if hold.id != sent.id]:
        ctx.tell(
            phrase(
                "I still hold {} of yours. Another !send would post {}.",
                count(len(older), "older text"),
                echo(older[-1].text),
            )
        )


def _notice(ctx: Context) -> Wording:
    what = "that" if ctx.incoming.arrived is None else "that and what you write next"
    verb = "!send" if ctx.commands["send"] is send else "!release"
    post = f"{verb} to post it to the table, or " if ctx.at_table else ""
    return phrase(
        "{}, I am holding {}, since it may be more of your last command. "
        "Type {}{} private to give it to those who got the command.",
        ctx.name,
        what,
        post,
        verb,
    )


def _in_words(text: str, action: bool) -> str:
    """Return the text as one line among others, where an action has no label of its own."""
    return f"*{text}*" if action else text
