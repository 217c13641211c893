"""The practice table, in this process."""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

from relay.app.practice import Practice, Reply, Response
from relay.archive.markup import BBCODE, MARKDOWN
from relay.systems.installed import CATALOGUE, VERBS
from relay.web.pages import export_html
from storage import formats, lineage
from storage.database import Database
from storage.files import open_database


@cache
def _empty_database():
    """The bytes of a file with the tables alone, which is far quicker to copy than to make."""
    with TemporaryDirectory() as folder:
        with Database(path := Path(folder, "empty.db")) as db:
            db.driver.execute("PRAGMA journal_mode = WAL")
            formats.create(db)
        return path.read_bytes()


class Table:
    def __init__(self, path, catalogue=CATALOGUE, verbs=VERBS):
        self.verbs = verbs
        self.catalogue = catalogue
        self.path = path
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(_empty_database())
        self._open()

    def _open(self):
        self.db = open_database(self.path)
        self.db.driver.execute("PRAGMA synchronous = OFF")  # Only slower, with no power cut.
        lineage.name_installation(self.db)
        self.practice = Practice(self.db, self.catalogue, self.verbs)

    def restart(self):
        self.db.close()
        self._open()

    def enter(self, line):
        return self.practice.enter(line)

    @property
    def game(self):
        return self.practice.world.game_at(("console", "table"))

    def exported(self):
        forms = (MARKDOWN.write, BBCODE.write, export_html)
        return Response(replies=[Reply(None, "".join(form(self.game))) for form in forms])

    def query(self, sql, *values):
        return self.db.driver.execute(sql, values).fetchall()

    def state(self):
        things = self.query("SELECT game_id, kind, key, value FROM things")
        return {tuple(key): json.loads(value) for *key, value in things}

    def lines(self):
        """The entries of every record."""
        return self.query("SELECT * FROM lines WHERE number")

    def play(self, script):
        """Enter lines that must all be accepted, and return the last answer."""
        for line in script.strip().splitlines():
            answer = self.enter(line)
            assert answer.ok, (line, answer)
        return answer

    def replayed(self, play):
        """The typed lines of an example, each followed by its indented replies."""
        shown = []
        for line in play.splitlines():
            if not line.startswith(" "):
                shown.append(line)
                for reply in self.enter(line).replies:
                    shown += [f"    {reply.label}{text}" for text in reply.text.split("\n")]
        return "\n".join(shown) + "\n"


def said(answer):
    return "\n".join(reply.text for reply in answer.replies)
