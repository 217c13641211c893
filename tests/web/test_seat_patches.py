"""A stream sends only what has changed in the state, and what it has sent is never out of date."""

import json
import random
from collections import Counter, defaultdict
from contextlib import closing
from dataclasses import replace

import pytest

from adapters.events import Roster
from relay.web.seat import panels, patches
from relay.web.seat.memo import Memo, NotedPresence, noted_clock
from relay.web.seat.viewer import Viewer
from storage import acts, games, people, tracking
from storage.database import Database
from storage.following import Follower
from tests.play.test_secrecy import GM, SecretPlay
from tests.support.browser import patched

# Changes that chance would seldom bring about. Every page is compared after each.
OPENING = """
    <mara> !as Guard: check Stealth
    <mara> !as Guard: check Singing
    <mara> !undo
    <mara> !undo
    <mara> !call Vex: Charm
    <mara> !init Vex 9, Brick 4
    <mara> !ask Brick: Well?
    <bob> I think so.
    <dee> !help
    <ann> !away 3 days
    /wait 30h
    <mara> !gm add ann
    <mara> !gm remove ann
"""


class Stale(AssertionError):
    pass


def as_sent(value):
    return json.loads(json.dumps(value))


class WatchedPlay(SecretPlay):
    """After each line, some of the pages catch up by a patch, and are compared with new ones."""

    def __init__(self, system, pick):
        super().__init__(Counter(), system)
        self.pick, self.share, self.world = pick, 1, self.table.practice.world
        db = self.follower = Follower(self.table.path, self.table.db.journal())
        self.following = replace(self.world, db=db, clock=noted_clock(db, self.world.clock))
        self.following.presence = NotedPresence(db)
        self.memos, self.sent, self.pages = defaultdict(Memo), {}, {}

    def close(self):
        self.follower.close()
        super().close()

    def viewer(self, world, nick, scene):
        (row,) = games.matching(world.db, name="Test")
        (member,) = [each for each in games.members_of(world.db, row.id) if each.nick == nick]
        player = people.player(world.db, id=member.player_id)
        return Viewer(world, "", player, None, None).seated((world.game(row), member), scene)

    def enter(self, line):
        answer = super().enter(line)
        for place in self.world.table_at:
            roster = self.world.presence.roster(place)
            if roster != self.following.presence.roster(place):
                self.following.presence.update(roster)
        for tab in (GM, ""), ("ann", ""), *(("bob", name) for name in list(self.scenes)[:1]):
            if self.pick.random() < self.share:
                self.compare(tab, line)
        return answer

    def empty_the_room(self):
        """That writes nothing to the database."""
        for presence in (self.world.presence, self.following.presence):
            presence.update(Roster("console", "table", ()))
        self.compare((GM, ""), "everyone left")

    def compare(self, tab, line):
        with self.follower.transaction():
            viewer = self.viewer(self.following, *tab)
            with self.memos[tab].of(viewer) as memo:
                state = panels.state(viewer, set(), memo)
        changes = as_sent(patches.between(self.sent.get(tab), state))
        self.sent[tab], self.pages[tab] = state, patched(self.pages.get(tab), changes)
        self.seen.update(change["at"][0] for change in changes if change["at"])
        with self.world.db.transaction(writing=False):
            fresh = as_sent(panels.state(self.viewer(self.world, *tab), set()))
        if wrong := patches.between(self.pages[tab], fresh):
            raise Stale(f"{tab} lacks {wrong} after {line}")


def run(seeds):
    seen = Counter()
    for seed in seeds:
        pick = random.Random(seed)
        with closing(WatchedPlay("pbta" if seed % 2 else "percentile", pick)) as game:
            for line in OPENING.strip().splitlines():
                assert game.enter(line.strip()).ok
            game.empty_the_room()
            game.share = 0.5
            steps = [game.tell_a_secret, game.undo_at_any_depth, game.play, game.play] * 2
            steps += [game.roll_a_hidden_meter, game.reveal_a_roll, game.take_back_a_post]
            steps += [game.prepare, game.play_apart, game.end_a_scene]
            for step in pick.choices(steps, k=20):
                step(pick)
            seen += game.seen
    return seen


def test_patches_keep_a_page_as_a_new_one_would_be():
    seen = run(range(2))
    assert seen.keys() >= {"cast", "sheets", "waits", "tabs", "clocks", "me", "turns", "here"}


@pytest.mark.parametrize(
    ("owner", "name", "faulty"),
    [
        (Database, "note_read", lambda *_: None),
        (acts, "_noted", lambda db, game, character, found: found),
        (tracking.WriteJournal, "since", lambda *_: {("lines",)}),
        (NotedPresence, "_noted", lambda self, place: place),
    ],
)
def test_a_planted_fault_is_found(monkeypatch, owner, name, faulty):
    monkeypatch.setattr(owner, name, faulty)
    with pytest.raises(Stale):
        run(range(2))


async def test_a_seat_is_sent_only_what_changed_and_nothing_of_a_secret(game):
    await game.gm.does("!npc Guard: Spear 40", "!as Guard: check Spear", "!meter Brick: HP 9")
    stream, for_gm = await game.ann.listen(), await game.gm.listen()
    await stream.state(lambda state: sum(each["online"] for each in state["here"]) == 2)
    before = len(stream.events)
    await game.gm.does("!meter Guard: HP 5", "!gmnote Vex: plugh", "!npc Zyxwv: Qwerty 77")
    await for_gm.state(lambda state: len(state["cast"]) == 4)
    assert not stream.events[before:]
    await game.bob.does("!hp -1")
    fresh = await game.ann.get("state")
    await stream.state(lambda state: state == fresh)
    (patch,) = [data for name, data in stream.events[before:] if name != "lines"]
    assert "Guard" not in str(patch) and "Vex" not in str(patch) and len(str(patch)) < 300
