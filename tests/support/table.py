"""The practice table, in this process."""

from relay.practice import Practice
from storage.files import open_database


class Table:
    def __init__(self, path):
        self.path = path
        self._open()

    def _open(self):
        self.db = open_database(self.path)
        self.db.driver.execute("PRAGMA synchronous = OFF")  # Only slower, with no power cut.
        self.practice = Practice(self.db)

    def restart(self):
        self.db.close()
        self._open()

    def enter(self, line):
        return self.practice.enter(line)

    def play(self, script):
        """Enter lines that must all be accepted, and return the last answer."""
        for line in script.strip().splitlines():
            answer = self.enter(line)
            assert answer.ok, (line, answer)
        return answer


def said(answer):
    return "\n".join(reply.text for reply in answer.replies)
