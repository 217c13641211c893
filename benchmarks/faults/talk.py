"""What people send. Each message has a word of its own, such as `roll12`, by which it is traced."""

import asyncio
from typing import NamedTuple

from benchmarks.faults.kinds.base import eventually

WEIGHTS = {"roll": 4, "prose": 3, "secret": 1.5, "whisper": 1.5}
TEXTS = {
    "roll": "!roll 1d1000 # {word}",
    "prose": "{word}",
    "secret": "!secret 1d1000 # {word}",
    "whisper": "!whisper {reader}: {word}",
}


class Sent(NamedTuple):
    person: str
    privately: bool
    reader: str | None  # The one other person who may hear it, unless it is for the table.


class Talk:
    def __init__(self, kinds, gm):
        self.sent = {}  # By word, in order.
        self._kinds, self._gm = kinds, gm
        self._people = [person for kind in kinds for person in kind.people]

    async def burst(self, random, messages, pause, favoured=None):
        """About half are from the favoured kind."""
        for _ in range(messages):
            await asyncio.sleep(random.random() * pause)
            here = await eventually(lambda: [kind for kind in self._kinds if not kind.away])
            kind = random.choice(here + [favoured] * 3 * (favoured in here))
            (sort,) = random.choices(list(WEIGHTS), WEIGHTS.values())
            person = random.choice(kind.people)
            other = random.choice([each for each in self._people if each != person])
            self.say(kind, person, sort, other, discreet=random.random() < 0.7)

    def say(self, kind, person, sort, other=None, discreet=True):
        """Returns its word."""
        word, reader = f"{sort}{len(self.sent)}", {"secret": self._gm, "whisper": other}.get(sort)
        privately = person in kind.seated or bool(reader and discreet)
        self.sent[word] = Sent(person, privately, reader)
        kind.say(person, TEXTS[sort].format(word=word, reader=reader), privately)
        return word
