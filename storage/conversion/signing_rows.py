"""`signing`, applied to the rows of a database in format 0002."""

import json
import sqlite3
from collections.abc import Iterator
from typing import Any

from storage.conversion.messages import Json
from storage.conversion.signing import Signing, letter

_dumps = json.JSONEncoder(ensure_ascii=False, separators=(",", ":")).encode


def sign_all(db: sqlite3.Connection) -> None:
    writers: dict[str, int] = {}
    for (game,) in db.execute("SELECT id FROM games").fetchall():
        writers |= _sign_game(db, game)
    nicks = {nick for (nick,) in db.execute("SELECT nick FROM members")}
    db.create_function("signed", 1, lambda old: _dumps(letter(json.loads(old), writers, nicks)))
    for table in ("outbox", "inbox"):
        db.execute(f"UPDATE {table} SET message = signed(message)")


def _sign_game(db: sqlite3.Connection, game: int) -> dict[str, int]:
    """Returns the member of each comment, by its text. No line's words change, nor its index."""
    nicks = (
        "SELECT nick, member FROM nicks WHERE game_id = ? ORDER BY member",
        "SELECT author, member FROM lines WHERE game_id = ? AND member"
        " GROUP BY 1, 2 ORDER BY min(seq)",
        "SELECT nick, number FROM members WHERE game_id = ? ORDER BY number",
    )
    signing = Signing(row for sql in nicks for row in db.execute(sql, (game,)))
    entries = "SELECT seq FROM lines WHERE game_id = ? AND number ORDER BY seq"
    for (seq,) in db.execute(entries, (game,)).fetchall():
        at = "WHERE game_id = ? AND seq = ?"
        (line,) = _rows(db, f"SELECT * FROM lines {at}", game, seq)
        changes = list(_rows(db, f"SELECT * FROM changes {at}", game, seq))
        message, pieces = signing.line(line, changes)
        if message != line["message"]:
            db.execute(f"UPDATE lines SET message = ? {at}", (_dumps(message), game, seq))
        for old, new in zip(changes, pieces, strict=True):
            if new != old:
                sides, path = (new["before"], new["after"]), new["path"]
                stored = (None if side is None and not path else _dumps(side) for side in sides)
                db.execute(
                    f"UPDATE changes SET path = ?, before = ?, after = ? {at}"
                    " AND kind = ? AND key = ? AND path = ?",
                    (
                        _dumps(path),
                        *stored,
                        game,
                        seq,
                        old["kind"],
                        old["key"],
                        _dumps(old["path"]),
                    ),
                )
    for thing in list(_rows(db, "SELECT * FROM things WHERE game_id = ?", game)):
        if (value := signing.value(thing["kind"], thing["key"], thing["value"])) != thing["value"]:
            db.execute(
                "UPDATE things SET value = ? WHERE game_id = ? AND kind = ? AND key = ?",
                (_dumps(value), game, thing["kind"], thing["key"]),
            )
    return signing.writers


def _rows(db: sqlite3.Connection, sql: str, *values: object) -> Iterator[Json]:
    def parsed(name: str, value: Any) -> Any:
        is_json = name in ("message", "path", "before", "after", "value")
        return json.loads(value) if is_json and value is not None else value

    rows = db.execute(sql, values)
    names = [name for name, *_ in rows.description]
    return ({name: parsed(name, x) for name, x in zip(names, row, strict=True)} for row in rows)
