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
            scene = next(record.backwards_of(turn.db, turn.game.id, LineKind.SCENE), None)
            if facts["success"] or (scene and scene.seq > line.seq):
                return ""
            return f" (again, after failing {reference(line)})"
    return ""
