"""Writing a whole game as JSON, one row at a time."""

import json
from collections.abc import Iterator
from typing import Any

from relay.archive.chronicle import moment
from relay.archive.gamefile import FORMAT, SECTIONS, VERSION, Checksum
from relay.table.game import Game
from storage import games, reading, record, state
from storage.record import Line


def write_json(game: Game) -> Iterator[str]:
    checksum, contents = Checksum(), _contents(game)

    def summed(section: str, value: object) -> str:
        checksum.add(section, value)
        return json.dumps(value, ensure_ascii=False)

    yield f'{{\n  "format": "{FORMAT}",\n  "version": {VERSION},\n'
    for section in SECTIONS:
        if isinstance(content := contents[section], Iterator):
            yield f'  "{section}": ['
            for index, row in enumerate(content):
                yield f"{',' if index else ''}\n    {summed(section, row)}"
            yield "\n  ],\n"
        else:
            yield f'  "{section}": {summed(section, content)},\n'
    yield f'  "checksum": "{checksum}"\n}}\n'


def _contents(game: Game) -> dict[str, object]:
    db = game.db
    return {
        "name": game.name,
        "system": game.system.name,
        "members": ({"number": m.number, "nick": m.nick} for m in games.members_of(db, game.id)),
        "counters": state.counters_of(db, game.id),
        "things": (
            {"kind": thing.kind, "key": thing.key, "value": _parsed(thing.value)}
            for thing in state.read_all(db, game.id)
        ),
        "lines": map(_line, record.forwards(db, game.id)),
        "changes": (
            {"seq": seq, "kind": kind, "key": key, "before": _parsed(old), "after": _parsed(new)}
            for _, seq, kind, key, old, new in reading.all_changes(db, game.id)
        ),
    }


def _line(line: Line) -> dict[str, object]:
    fields = {
        "seq": line.seq,
        "kind": line.kind,
        "hidden": True if line.hidden else None,
        "number": line.number,
        "member": line.member,
        "speaker": line.speaker,
        "text": line.text,
        "at": moment(line).isoformat(),
        "facts": _parsed(line.facts),
        "dice": _parsed(line.dice),
        "struck_by": line.struck_by,
    }
    return {name: value for name, value in fields.items() if value is not None}


def _parsed(stored: str | None) -> Any:
    return None if stored is None else json.loads(stored)
