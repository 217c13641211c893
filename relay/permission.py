"""Whether a command may run: here, now, and for this sender. Every spelling comes through here."""

from itertools import islice

from relay.commands.games import require_place
from relay.parser import NotAllowed
from relay.reading import Order
from relay.table import actors
from relay.table.command import Heard, Needs, Who
from relay.table.turn import Turn
from relay.table.wording import listing
from storage import record

LINES_CHECKED_WHEN_LATE = 200


def admit(turn: Turn, order: Order) -> None:
    """Set the turn up for the order, or refuse it."""
    if turn.message.edit:
        raise NotAllowed("An edit runs nothing. Send the command as a new message.")
    if order.name not in turn.commands:
        title = turn.game.system.title
        raise NotAllowed(f"{title} has no !{order.name}. !help all lists what works here.")
    turn.command, turn.typed = turn.commands[order.name], order.typed
    require_place(turn, Needs.GAME if order.acting else turn.command.needs)
    _require_role(turn)
    if turn.command.heard is not Heard.ASKER:
        require_timely(turn)
    if order.acting:
        turn.acting = actors.controlled(turn, order.acting)


def require_timely(turn: Turn) -> None:
    if turn.message.late is None or turn.here is None:
        return
    lines = islice(record.backwards(turn.db, turn.game.id), LINES_CHECKED_WHEN_LATE)
    if any(line.at > turn.at and line.member != turn.me.number for line in lines):
        raise NotAllowed(
            f"{turn.name}, your command came while I was away, and play has moved on since, "
            "so I did not run it. Send it again if it still applies."
        )


def _require_role(turn: Turn) -> None:
    who = turn.command.who
    if who is Who.ANYONE or (who is Who.GM_TO_CHANGE and not turn.typed.rest) or turn.is_gm:
        return
    if who is Who.GM_OR_OPERATOR and turn.place and turn.message.sender.operator:
        return
    gms = listing(map(turn.name_of, turn.game.gms), "or")
    verb = "make a change with" if who is Who.GM_TO_CHANGE else "use"
    refusal = f"Only a GM can {verb} !{turn.command.name}. Ask {gms}."
    raise NotAllowed(actors.lost_key(turn) or refusal)
