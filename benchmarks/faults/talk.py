"""What people send. Each message has a word of its own, such as `roll12`, by which it is traced."""

import asyncio
from time import monotonic
from typing import NamedTuple

from benchmarks.faults.kinds.base import eventually
from benchmarks.faults.places import CHAT, ROOM, SCENE, SEAT, TAB, Place

WEIGHTS = {"roll": 4, "prose": 4, "secret": 1.5, "whisper": 1.5, "edit": 1.5, "removal": 0.7}
TEXTS = {
    "roll": "!roll 1d1000 # {word}",
    "prose": "{word}",
    "secret": "!secret 1d1000 # {word}",
    "whisper": "!whisper {detail}: {word}",
    "move": "{detail} # {word}",
}
FRESH_POSTS = 3  # A change is to one of the newest, whose copies may still be on their way.


class Sent(NamedTuple):
    place: Place
    at: float
    readers: frozenset = frozenset()  # All who may hear it, unless it is for the whole table.
    in_scene: bool = False
    post: str = ""  # The word of the post that it edits or removes.

    @property
    def person(self):
        return self.place.person


class Talk:
    def __init__(self, kinds, cast):
        self.sent = {}  # By word, in order.
        self._kinds, self._cast = kinds, cast
        self._kind_of = {person: kind for kind in kinds for person in kind.people}
        self._posts = {}  # What its sender's client knows each by, until it is removed.

    async def burst(self, random, messages, pause, favoured=None):
        """About half are from the favoured kind."""
        for _ in range(messages):
            await asyncio.sleep(random.random() * pause)
            here = await eventually(lambda: [kind for kind in self._kinds if not kind.away])
            kind = random.choice(here + [favoured] * 3 * (favoured in here))
            (sort,) = random.choices(list(WEIGHTS), WEIGHTS.values())
            if sort in TEXTS:
                self._say_at_random(random, random.choice(kind.people), sort)
            elif posts := self.changeable(kind)[-FRESH_POSTS:]:
                self.change(random.choice(posts), sort)
            else:
                self._say_at_random(random, random.choice(kind.people), "prose")

    def _say_at_random(self, random, person, sort):
        if sort in ("roll", "prose") and person in self._cast.in_scene and random.random() < 0.5:
            self.say_in_scene(person, sort)
        else:
            table = self.place(person).table
            others = [p for p in self._kind_of if p != person and self.place(p).table == table]
            self.say(person, sort, random.choice(others), discreet=random.random() < 0.7)

    def place(self, person, sorts=(ROOM, SEAT)):
        return self._kind_of[person].place(person, sorts)

    def is_away(self, person):
        return self._kind_of[person].away

    def say(self, person, sort, detail="", discreet=True):
        """Return its word. `detail` is a whisper's reader, or a move's command."""
        place = self.place(person)
        reader = {"secret": self._cast.gms[place.table], "whisper": detail}.get(sort)
        if reader and discreet:
            place = self.place(person, (SEAT, CHAT))
        readers = frozenset({person, reader} if reader else ())
        return self._send(sort, Sent(place, monotonic(), readers), detail=detail)

    def say_in_scene(self, person, sort):
        """Return its word. Only the GM has to name the scene."""
        place = self.place(person, (TAB, CHAT))
        lead = f"!in {SCENE}: " * (person == self._cast.gms[place.table])
        return self._send(sort, Sent(place, monotonic(), self._cast.in_scene, True), lead)

    def _send(self, sort, sent, lead="", detail=""):
        word = f"{sort}{len(self.sent)}"
        self.sent[word] = sent
        text = lead + TEXTS[sort].format(word=word, detail=detail)
        handle = self._kind_of[sent.person].say(sent.place, text)
        if sort == "prose" and not lead:
            self._posts[word] = handle
        return word

    def changeable(self, kind):
        """Return the words of the newest posts that this kind's people could change just now."""
        theirs = [word for word in self._posts if self.sent[word].person in kind.people]
        return [
            word
            for word in theirs[-2 * FRESH_POSTS :]
            if kind.can_change(self.sent[word].place, self._posts[word], word)
        ]

    def leave_posts(self):
        """Change none of those sent so far."""
        self._posts.clear()

    def change(self, post, sort):
        """Edit a post, so that it has its own word and the edit's, or remove it."""
        word, original = f"{sort}{len(self.sent)}", self.sent[post]
        self.sent[word] = original._replace(at=monotonic(), post=post)
        kind = self._kind_of[original.person]
        if sort == "edit":
            kind.edit(original.place, self._posts[post], f"{post} {word}")
        else:
            kind.remove(original.place, self._posts.pop(post), word)
        return word
