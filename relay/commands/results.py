"""Where the result of a roll or a check goes."""

from collections.abc import Collection
from itertools import islice

from relay.table.record import LineKind, facts_of, reference
from relay.table.turn import Turn
from storage import record

LINES_THAT_ARE_RECENT = 50


def publish(turn: Turn, text: str, comment: str | None = None, secret: bool = False) -> None:
    if secret or turn.at_table:
        turn.record(text, LineKind.ROLL, hidden=secret, comment=comment)
    else:
        turn.tell(f"Off the record, {turn.commented(text, comment)}")


def note_retry(turn: Turn, tried: Collection[str], secret: bool) -> str:
    """Words that give away another try at what the sender has just failed."""
    turn.facts["tried"] = sorted(tried)
    if turn.here is None:
        return ""
    own_lines = record.backwards_by(turn.db, turn.game.id, turn.me.number)
    for line in islice(own_lines, LINES_THAT_ARE_RECENT):
        facts = facts_of(line)
        if line.struck_by or (line.hidden and not secret):
            continue
        if not set(tried).isdisjoint(facts.get("tried", ())):
            if facts["success"] or line.seq < _latest_heading(turn):
                return ""
            return f" (again, after failing {reference(line)})"
    return ""


def _latest_heading(turn: Turn) -> int:
    """A new scene or session makes it a new attempt."""
    kinds = (LineKind.SCENE, LineKind.SESSION)
    latest = (next(record.backwards_of(turn.db, turn.game.id, kind), None) for kind in kinds)
    return max((line.seq for line in latest if line), default=0)
