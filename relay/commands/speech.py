"""Prose, speaking in character, and whispers."""

import re

from relay.commands.dice import inline_rolls, roll_inline
from relay.parser import Refusal, plain, subject_of
from relay.table import actors, attendance, identity
from relay.table.command import Heard, Needs, command
from relay.table.record import LineKind
from relay.table.turn import Turn
from relay.table.wording import label
from storage import mail
from storage.mail import LetterKind

MOST_WHISPERS_WAITING = 50
_FIRST_NAME = re.compile(r"<[^<>]+>[:,]?|\S*")  # A copied label may hold spaces.
_OUT_OF_CHARACTER = re.compile(r"\(\(.*?\)\)|^\(\(.*?$", re.DOTALL | re.MULTILINE)


def relay(turn: Turn, text: str, action: bool = False) -> None:
    """Pass on what the sender typed to the table's other places."""
    marks = "[late] " * (turn.message.late is not None) + "[edited] " * turn.message.edit
    origin = turn.place or turn.player.id
    turn.replies.prose(turn.game, turn.name, marks + text, action, origin)


def prose(turn: Turn, text: str) -> None:
    relay(turn, text, turn.message.action)
    kind = LineKind.ACTION if turn.message.action else LineKind.PROSE
    _keep(turn, kind, turn.name, text)


@command("say", "NAME: TEXT", "!say Vex: Stand back!", discreet=True, free_text=True)
def say(turn: Turn) -> None:
    """Speaks as a character that you control."""
    _in_character(turn, LineKind.SPEECH)


@command("emote", "NAME: TEXT", "!emote Vex: bows low", discreet=True, free_text=True)
def emote(turn: Turn) -> None:
    """Acts as a character that you control."""
    _in_character(turn, LineKind.EMOTE)


@command(
    "whisper",
    "NICK: TEXT",
    "!whisper bob: the porter is lying",
    needs=Needs.TABLE,
    heard=Heard.PRIVATE,
    free_text=True,
)
def whisper(turn: Turn) -> None:
    """Sends a private message to someone at this table, on any network. It waits if they are
    away."""
    target, text = _target_and_text(turn)
    member = target.member
    if member is None or not member.took_part or member.player_id is None:
        raise Refusal(f"{target.nick} has not taken part here, so I will not write to them.")
    if not identity.can_return(turn.db, member.player_id):
        raise Refusal(f"{target.nick} was a guest and has gone, so I would not know them again.")
    waiting = mail.waiting(turn.db, player_id=member.player_id, kind=LetterKind.WHISPER)
    if len(waiting) >= MOST_WHISPERS_WAITING:
        raise Refusal(
            f"{len(waiting)} whispers already wait for {target.nick}, which is the limit."
        )
    sender = f"{turn.name} whispers{turn.replies.which_game(turn.game, member.player_id)}"
    via = target.person.proofs[0] if target.person else member.seat
    turn.replies.to_player(member.player_id, LetterKind.WHISPER, text, label(sender), via)
    # Whoever last had the nick may go by another now, and the sender should see that.
    present = target.person and attendance.label_of(turn.world, turn.game, target)
    name = present or turn.name_of(member.number)
    away = "" if target.person or member.seat else ", who gets it once I can reach them"
    seen = " Those in your room saw you type it: next time, whisper here." if turn.place else ""
    turn.tell(f"Whispered to {name}{away}.{seen}")


def _target_and_text(turn: Turn) -> tuple[attendance.Attendee, str]:
    """The nick is all before a colon if someone is called that, or else the first word."""
    typed = turn.typed
    nick, text = subject_of(typed.rest)[0], typed.after(":")
    first = _FIRST_NAME.findall(typed.rest)[0]
    if not nick or (" " in nick and not attendance.knows(turn.world, turn.game, nick)):
        nick, text = first.rstrip(":,"), typed.raw[len(first) :].strip()
    if not nick or not text:
        raise turn.usage()
    return attendance.find(turn.world, turn.game, nick), text


def _in_character(turn: Turn, kind: LineKind) -> None:
    name, _ = subject_of(turn.typed.rest)
    if turn.acting and not turn.game.cast.named(name):
        name = ""
    character = actors.actor(turn, name)
    text = turn.typed.after(":") if name else turn.typed.raw
    if not text:
        raise turn.usage()
    speaker = f"{character.name} ({turn.name})"
    turn.replies.prose(turn.game, speaker, text, kind.acted_out, origin=None)
    if not turn.at_table:
        turn.tell(f"The table has heard {character.name}.")
    _keep(turn, kind, speaker, text)
    if expressions := inline_rolls(plain(text)):
        if not turn.at_table:
            raise Refusal("Dice in prose are rolled only at the table: send this in the room.")
        roll_inline(turn, expressions, speaker)
        turn.guarded = True  # The table has the speech, and need not also get it as typed.


def _keep(turn: Turn, kind: LineKind, speaker: str, text: str) -> None:
    lines = _OUT_OF_CHARACTER.sub("", text).split("\n")
    kept = "\n".join(line.strip() for line in lines if line.strip())
    if kept and turn.game.played:
        edited = "[edited] " * turn.message.edit
        turn.game.add_prose(kind, turn.me.number, speaker, edited + kept, turn.at)
