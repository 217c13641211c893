"""Putting back what an entry changed."""

import json
from typing import Any

from relay.table.game import Game
from relay.table.record import LineKind
from storage import record, state
from storage.record import Line
from storage.state import Change


def stands(line: Line) -> bool:
    """Whether this is an entry that could be struck."""
    return line.number is not None and not line.struck_by and line.kind != LineKind.UNDO


def blockers(game: Game, entry: Line) -> list[Line]:
    """The later entries that stand and changed the same things, the latest first."""
    seqs = set()
    for change in _changes(game, entry):
        fields = _fields(game, change)
        for later in state.later_changes(game.db, change):
            theirs = _fields(game, later)
            if fields is None or theirs is None or fields.keys() & theirs:
                seqs.add(later.seq)
    lines = (record.find(game.db, game.id, seq=seq) for seq in sorted(seqs, reverse=True))
    return [line for line in lines if line and stands(line)]


def restore(game: Game, entry: Line) -> None:
    for change in _changes(game, entry):
        value, fields = change.before, _fields(game, change)
        now = state.read(game.db, game.id, change.kind, change.key)
        if fields is not None and now is not None:
            character = json.loads(now)
            if "acted" in fields and _named_since(game, entry, character["name"]):
                del fields["acted"]  # Only a first action sets it, but a later one may stand.
            value = json.dumps(character | fields, ensure_ascii=False, separators=(",", ":"))
        game.things.write(change.kind, change.key, value)


def _changes(game: Game, entry: Line) -> list[Change]:
    """Without those that only guard a thing: they have nothing to put back."""
    return [c for c in state.changes_by(game.db, game.id, entry.seq) if c.before != c.after]


def _named_since(game: Game, entry: Line, name: str) -> bool:
    later = record.forwards(game.db, game.id, entry.seq + 1)
    return any(stands(line) and name in line.text for line in later)


def _fields(game: Game, change: Change) -> dict[str, Any] | None:
    """The old value of each field that changed, or None if the thing changed as a whole.

    A character's fields are independent, so a note does not stand in the way of undoing a hit.
    """
    if change.kind != game.system.sheets.kind.name or not change.before or not change.after:
        return None
    after = json.loads(change.after)
    return {name: old for name, old in json.loads(change.before).items() if after[name] != old}
