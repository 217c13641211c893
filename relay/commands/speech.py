"""Prose, and speaking in character."""

import re

from relay.commands.dice import inline_rolls, roll_inline
from relay.parser import Refusal, fold, plain, subject_of
from relay.table import actors
from relay.table.command import command
from relay.table.names import matches, slips
from relay.table.record import LineKind
from relay.table.turn import Turn
from relay.table.wording import echo

_OUT_OF_CHARACTER = re.compile(r"\(\(.*?\)\)|^\(\(.*?$", re.DOTALL | re.MULTILINE)
_TIME_OF_DAY = re.compile(r"[^:]*[0-9]:[0-9]")  # The first colon is that of `10:30`.


def relay(turn: Turn, text: str, action: bool = False) -> None:
    """Pass on what the sender typed to the table's other places."""
    marks = "[late] " * (turn.message.late is not None) + "[edited] " * turn.message.edit
    origin = turn.place or turn.player.id
    turn.replies.prose(turn.game, turn.name, marks + text, action, origin)


def prose(turn: Turn, text: str, story: str) -> None:
    """`story` is the part of the text that belongs in the chronicle."""
    relay(turn, text, turn.message.action)
    kind = LineKind.ACTION if turn.message.action else LineKind.PROSE
    _keep(turn, kind, turn.name, story)


@command(
    "say", "NAME: TEXT", "!say Vex: Stand back!", discreet=True, free_text=True, line_joiner="\n"
)
def say(turn: Turn) -> None:
    """Speaks as a character that you control."""
    _in_character(turn, LineKind.SPEECH)


@command(
    "emote",
    "NAME: TEXT",
    "!emote Vex: bows low",
    aliases=("me",),
    discreet=True,
    free_text=True,
    line_joiner="\n",
)
def emote(turn: Turn) -> None:
    """Acts as a character that you control."""
    _in_character(turn, LineKind.EMOTE)


def _in_character(turn: Turn, kind: LineKind) -> None:
    name = _speaker_named(turn)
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


def _speaker_named(turn: Turn) -> str:
    """What stands before a colon, unless that is part of the speech, as in `Listen: I know`."""
    name, cast = subject_of(turn.typed.rest)[0], turn.game.cast
    if not name or cast.named(name):
        return name
    if turn.acting or _TIME_OF_DAY.match(turn.typed.rest):
        return ""
    if matches(name, (each.name for each in cast.all() if each.known or turn.is_gm)):
        return name
    own = [each.name for each in cast.played_by(turn.me.number)]
    if near := [each for each in own if slips(fold(name), fold(each)) == 1]:
        raise Refusal(f"This game has no character {echo(name)}. Did you mean {near[0]}?")
    if turn.is_gm:
        raise Refusal(
            f"This game has no character {echo(name)}. Start with one from !party, "
            "or bring in someone new with !npc NAME."
        )
    return ""


def _keep(turn: Turn, kind: LineKind, speaker: str, text: str) -> None:
    lines = _OUT_OF_CHARACTER.sub("", text).split("\n")
    kept = "\n".join(line.strip() for line in lines if line.strip())
    if kept and turn.game.played:
        edited = "[edited] " * turn.message.edit
        turn.game.add_prose(kind, turn.me.number, speaker, edited + kept, turn.at)
