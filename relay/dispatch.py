"""Playing one part of a message: all of it happens, or none of it and the sender is told why."""

from collections.abc import Callable

from relay import permission
from relay.commands import speech
from relay.commands.dice import inline_rolls, roll_inline
from relay.outcome import Outcome, log_bug
from relay.parser import NotAllowed, Refusal, plain
from relay.reading import Order, Part, Prose, Slip
from relay.table import credentials, dice_text, reminders
from relay.table.command import Heard
from relay.table.turn import Turn
from relay.table.wording import listing
from relay.throttle import Throttle
from rules.core import Illegal
from rules.dice import DiceError
from storage import games

_KEY_SHOWN = (
    "That held a key or an invitation code, so I did not pass it on, and it has ended. "
    "Get a new one with !key or !invite, and send it to me only in private."
)
_KEY_ASTRAY = "That held a key or a code, so I did nothing. Send just !login KEY or !join CODE."
_NOT_A_SEAT = (
    "Only I can read this chat, so nobody got that. To reach one person, type !whisper NICK: TEXT; "
    "to speak as your character, !say TEXT; for more, !help."
)


class Dispatcher:
    def __init__(self) -> None:
        self._commands = Throttle()
        self._hints = Throttle()

    def expire(self, now: float) -> None:
        self._commands.expire(now)
        self._hints.expire(now)

    def play(self, turn: Turn, part: Part, outcome: Outcome) -> None:
        expected = isinstance(part, Order) and part.name in ("login", "join") and not turn.place
        if not expected and credentials.credentials_in(part.text):
            # A slip in private shows the key to nobody, and a guest may have no other proof.
            shown = turn.place is not None or (isinstance(part, Prose) and _is_talk(turn, part))
            if shown:
                credentials.revoke_all(turn, part.text)
            self.refuse(turn, outcome, _KEY_SHOWN if shown else _KEY_ASTRAY)
        elif isinstance(part, Prose):
            self._prose(turn, part, outcome)
        elif isinstance(part, Slip):
            meant = listing((f"!{name}" for name in part.meant), "or")
            self.refuse(turn, outcome, f"I have no such command. Did you mean {meant}?")
        elif self._within_rate(turn, outcome):
            turn.guarded = turn.world.catalogue.commands[None][part.name].heard is Heard.PRIVATE
            if _attempt(turn, outcome, lambda: _run(turn, part)):
                _relay_order(turn, part)
            elif turn.place and not turn.guarded:
                turn.take_part()  # They have spoken at the table, even if to no effect.

    def refuse(self, turn: Turn, outcome: Outcome, text: str) -> None:
        if self._within_rate(turn, outcome):
            turn.answer_here(text)
        outcome.ok = False

    def _prose(self, turn: Turn, prose: Prose, outcome: Outcome) -> None:
        if prose.unknown_command and not turn.place:
            self.refuse(turn, outcome, "I have no such command. Type !help.")
            return
        rolls = [] if turn.message.edit else inline_rolls(plain(prose.unquoted))
        if turn.at_table:
            _attempt(turn, outcome, lambda: speech.prose(turn, prose.text, prose.story))
        elif not rolls and self._hints.count(turn.player.id, turn.now) == 1:
            # Only once a minute, or two bots could keep each other talking.
            turn.tell(_NOT_A_SEAT)
        if rolls and self._within_rate(turn, outcome):
            _attempt(turn, outcome, lambda: _roll_inline(turn, rolls))

    def _within_rate(self, turn: Turn, outcome: Outcome) -> bool:
        limit = turn.world.commands_per_minute
        count = self._commands.count(turn.player.id, turn.at)
        if count == limit + 1:
            turn.answer_here(
                f"{turn.player.nick}, that is over {limit:,} commands in a minute. "
                "I will ignore yours until the minute is up."
            )
        outcome.ok &= count <= limit
        return count <= limit


def _is_talk(turn: Turn, prose: Prose) -> bool:
    return turn.at_table and not prose.unknown_command


def _run(turn: Turn, order: Order) -> None:
    permission.admit(turn, order)
    turn.command.run(turn)
    if turn.here and turn.game.changed:
        assert not turn.game.things.unrecorded, "a change is missing from the record"
        credentials.offer_key(turn, turn.me)
        reminders.track(turn.game, turn.now)


def _roll_inline(turn: Turn, rolls: list[str]) -> None:
    permission.require_timely(turn)
    roll_inline(turn, rolls, turn.name)


def _relay_order(turn: Turn, order: Order) -> None:
    """Ahead of its answer, though only the answer can show that it is safe to pass on."""
    discreet = order.acting or turn.world.catalogue.commands[None][order.name].discreet
    public = turn.entry is not None and not turn.entry.hidden
    if turn.place and not turn.message.edit and not turn.guarded and (public or not discreet):
        answers, turn.replies.letters = turn.replies.letters, []
        speech.relay(turn, order.text)
        turn.replies.letters += answers


def _attempt(turn: Turn, outcome: Outcome, action: Callable[[], None]) -> bool:
    letters, here = len(turn.replies.letters), turn.here
    try:
        with turn.db.savepoint():
            action()
    except Exception as error:
        text = _explanation(turn, error)
        del turn.replies.letters[letters:]
        turn.reset(here and turn.world.game(games.matching(turn.db, id=here.id)[0]))
        outcome.ok = False
        _say_why(turn, text, repeats_nothing=isinstance(error, NotAllowed))
        return False
    outcome.dice += [face for *_, face in turn.thrown]
    outcome.facts |= turn.facts
    return True


def _say_why(turn: Turn, text: str, repeats_nothing: bool) -> None:
    if turn.place and turn.guarded and not repeats_nothing:
        turn.tell(text)
        text = "That did not work; I have said why in private."
    elif not turn.place and turn.here and turn.replies.which_game(turn.game, turn.player.id):
        text += f" (This chat is set to {turn.game.name}; !game use NAME changes that.)"
    turn.answer_here(text)


def _explanation(turn: Turn, error: Exception) -> str:
    if isinstance(error, Refusal):
        return str(error)
    if isinstance(error, DiceError):
        return dice_text.explain(error, "!")
    if isinstance(error, Illegal):
        return turn.game.system.explain(error, turn.subject)
    log_bug(error)
    return "Sorry, that went wrong on my side. Nothing was rolled or changed."
