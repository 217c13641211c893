"""Private messages between the people at a table."""

import re

from relay.commands.games import require_place
from relay.parser import Refusal, fold, subject_of
from relay.table import attendance, identity
from relay.table.command import Heard, Needs, command
from relay.table.turn import Turn
from relay.table.wording import echo, label
from storage import mail
from storage.mail import LetterKind

MOST_WHISPERS_WAITING = 50
MOST_WORDS_IN_NAME = 5
_FIRST_NAME = re.compile(r"<[^<>]+>[:,]?|\S*")  # A copied label may hold spaces.
# `[GAME]` inside a copied label, just before the colon, or after the first word.
_GAME_IN_LABEL = re.compile(r"(?:<[^<>]*|[^:]*(?= \[[^][]*\]>? ?:)|[^\s:]+) \[([^][]+)\]")


@command(
    "whisper",
    "NICK: TEXT",
    "!whisper bob: the porter is lying",
    needs=Needs.NOTHING,  # The nick may name the table.
    heard=Heard.PRIVATE,
    free_text=True,
    line_joiner="\n",
)
def whisper(turn: Turn) -> None:
    """Sends a private message to someone at this table, on any network. It waits if they are
    away."""
    _move_to_named_game(turn)
    require_place(turn, Needs.TABLE)
    target, text = _target_and_text(turn)
    member = target.member
    if member is None or not member.took_part or member.player_id is None:
        raise Refusal(f"{target.nick} has not taken part here, so I will not write to them.")
    _require_reachable(turn, member.player_id, target.nick)
    via = target.person.proofs[0] if target.person else member.seat
    _send(turn, member.player_id, text, via)
    # Whoever last had the nick may go by another now, and the sender should see that.
    present = target.person and attendance.label_of(turn.world, turn.game, target)
    name = present or turn.name_of(member.number)
    name += turn.replies.which_game(turn.game, turn.player.id)
    away = "" if target.person or member.seat else ", who gets it once I can reach them"
    seen = " Those in your room saw you type it: next time, use this private chat."
    turn.tell(f"Whispered to {name}{away}.{seen if turn.place else ''}")


def _move_to_named_game(turn: Turn) -> None:
    """`ann [Lantern]`, from a whisper's label, means Ann of that game, whichever is in use."""
    marked = _GAME_IN_LABEL.match(turn.typed.rest)
    if turn.place or not marked:
        return
    rows = turn.world.open_games_of(turn.player.id)
    named = [row for row in rows if fold(row.name) == fold(marked[1])]
    if named[1:]:
        raise Refusal("Two of your games have that name. Choose with !game use, and leave it out.")
    if named:
        turn.move_to(turn.world.game(named[0]))


def _target_and_text(turn: Turn) -> tuple[attendance.Attendee, str]:
    """The nick is all before a colon if someone is called that, or else the first word."""
    typed = turn.typed
    nick, text = subject_of(typed.rest)[0], typed.after(":")
    first = _FIRST_NAME.findall(typed.rest)[0]
    if not nick or not _is_name(turn, nick, first):
        _require_one_word_name(turn)
        nick, text = first.rstrip(":,"), typed.raw[len(first) :].strip()
    if not nick or not text:
        raise turn.usage()
    return attendance.find(turn.world, turn.game, nick), text


def _is_name(turn: Turn, text: str, first_word: str) -> bool:
    is_label = text.rstrip(">").endswith("]") and text.startswith(f"{first_word} [")
    return " " not in text or is_label or attendance.knows(turn.world, turn.game, text)


def _require_one_word_name(turn: Turn) -> None:
    """Or `!whisper ada marie hello` would go to Ada, when it may be meant for Ada Marie."""
    words = turn.typed.rest.split()[:MOST_WORDS_IN_NAME]
    if words and not words[0].startswith("<"):
        for length in range(len(words), 1, -1):
            name = " ".join(words[:length]).rstrip(",")
            if attendance.knows(turn.world, turn.game, name):
                raise Refusal(f"Put a colon after the name, as in !whisper {echo(name)}: TEXT")


def _require_reachable(turn: Turn, player_id: int, nick: str) -> None:
    if not identity.can_return(turn.db, player_id):
        raise Refusal(f"{nick} was a guest and has gone, so I would not know them again.")
    letters = mail.waiting(turn.db, player_id=player_id, kind=LetterKind.WHISPER)
    if (waiting := sum(bool(letter.label) for letter in letters)) >= MOST_WHISPERS_WAITING:
        raise Refusal(f"{waiting} whispers already wait for {nick}, which is the limit.")


def _send(turn: Turn, player_id: int, text: str, via: str | None) -> None:
    which = turn.replies.which_game(turn.game, player_id)
    sender = label(f"{turn.name} whispers{which}")
    turn.replies.to_player(player_id, LetterKind.WHISPER, text, sender, via)
    if turn.world.has_seat(player_id):
        # Sent as a whisper, so that it waits just as long.
        warning = (
            f"To answer in private, type !whisper {turn.name}{which}: TEXT. "
            "Anything else that you write here goes to the table."
        )
        turn.replies.to_player(player_id, LetterKind.WHISPER, turn.worded(warning), via=via)
