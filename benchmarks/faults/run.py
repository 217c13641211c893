"""One run: a table of every kind, played through rounds of faults.

In a round each kind suffers its own faults in turn, side by side with the other kinds, and the bot
is killed in the midst of that. A fault strikes right after a burst of messages, while answers are
on their way. Another burst follows it, and a third meets the bot as it comes back.
"""

import asyncio
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from functools import partial
from itertools import starmap
from random import Random

from benchmarks.faults import evidence, in_order, sequences
from benchmarks.faults.games import RULES, Cast, Opening
from benchmarks.faults.kinds.base import eventually
from benchmarks.faults.kinds.browser import Browsers
from benchmarks.faults.kinds.discord import Discord
from benchmarks.faults.kinds.irc import Irc
from benchmarks.faults.kinds.matrix import Matrix
from benchmarks.faults.kinds.xmpp import Xmpp
from benchmarks.faults.places import LISTED, ROOM, SEAT, Fault
from benchmarks.faults.talk import Talk
from tests.support.bot import Bot
from tests.support.processes import until

KINDS = (Irc, Xmpp, Matrix, Discord, Browsers)
KILL = ("bot", "kill")
ROUND = [KILL] * 2 + [(kind.name, fault) for kind in KINDS for fault in kind.faults]
BURST = 2
SECONDS_PER_MESSAGE = 4  # Between bursts.
MOVE_SECONDS = 2  # At least, between the moves of a sequence.
FRESH_SECONDS = 2  # A fault waits for its network to take any older letters.
SETTLE_SECONDS = 90  # What has not arrived by then counts as missing.


def deal(seed, faults):
    """Rounds, of which each but the last has every fault."""
    random = Random(seed)
    sizes = (min(len(ROUND), faults - dealt) for dealt in range(0, faults, len(ROUND)))
    return [random.sample(ROUND, size) for size in sizes]


class Run(AsyncExitStack):
    def __init__(self, folder, seed):
        super().__init__()
        self.folder, self.seed = folder, seed
        self.kinds = [kind(folder) for kind in KINDS]
        self._discord = self.kinds[KINDS.index(Discord)]
        self.struck = Counter()  # As figures.
        self.under_way = {}  # When each fault struck.
        self.passed = []
        self._kills = 0
        self._striking = asyncio.Event()
        self.cast = Cast(self.kinds, seed)
        self.talk = Talk(self.kinds, self.cast)

    async def play(self, rounds):
        """Returns the evidence."""
        await self._start()
        await Opening(self.kinds, self.cast).open()
        await self._one_of_each()
        for kind in self.kinds:
            kind.begin_play()
        async with asyncio.TaskGroup() as group:
            work = (self._trickle(), *map(self._keep_moving, self.cast.gms))
            background = [group.create_task(each) for each in work]
            for number, faults in enumerate(rounds):
                await self._play_round(number, faults)
            for task in background:
                task.cancel()
        await self._all_served()
        with suppress(TimeoutError):
            await self._roll_call("prose", SETTLE_SECONDS)
        return await evidence.gather(self.bot, self.kinds, self.talk.sent, self.passed)

    async def _start(self):
        async with asyncio.TaskGroup() as group:
            for kind in self.kinds:
                group.create_task(self.push_async_exit(kind).start())
        settings = {"networks": {}, "tables": {"salt": []}, "commands_per_minute": 100_000}
        settings["rules"] = str(RULES)
        for kind in self.kinds:
            kind.configure(settings)
        self.bot = Bot(self.folder / "bot", newcomer=True, **settings)
        *python, script, port = self._discord.program
        self.bot.argv[:1] = [*python, in_order.__file__, script, port]
        for kind in self.kinds:
            kind.bot = self.bot
        evidence.keep_letters(self.bot)
        self.push_async_callback(self._end_bot)
        await self.bot.launch()
        await eventually(self.bot.in_rooms)

    async def _end_bot(self):
        if self.bot.child:
            await self.bot.crash()

    async def _one_of_each(self):
        """Send every sort of message before any fault, so that no check is left with nothing."""
        talk = self.talk
        await self._roll_call("prose")
        for kind in self.kinds:
            talk.change(talk.changeable(kind)[0], "edit")
            talk.change(talk.changeable(kind)[-1], "removal")
            talk.say(kind.seated[-1], "whisper", self.cast.gms[LISTED])
        talk.leave_posts()
        for person in sorted(self.cast.in_scene):
            talk.say_in_scene(person, "prose")
        for table in self.cast.gms:
            await self._move(table)
        await self._roll_call("secret")  # So that the bot knows everyone's private chat.

    async def _roll_call(self, sort, seconds=None):
        """Everyone sends one more message. Once those have got everywhere, so has all before."""
        talk, gms = self.talk, self.cast.gms
        words = {talk.say(person, sort) for kind in self.kinds for person in kind.people}
        words |= {talk.say_in_scene(person, "roll") for person in sorted(self.cast.in_scene)}

        def has_settled():
            recorded = evidence.words_in(evidence.lines_of(evidence.records_of(self.bot)))
            return words <= set(recorded) and not self.bot.query("SELECT 1 FROM outbox")

        await until(has_settled, seconds, every=0.2)
        last = {table: talk.say(gm, "roll") for table, gm in gms.items()}
        last_in_scene = talk.say_in_scene(gms[LISTED], "roll")

        def has_heard(place, lines):
            if place.sort in (ROOM, SEAT):
                return last[place.table] in evidence.words_in(lines)
            return place.person not in self.cast.in_scene or last_in_scene in " ".join(lines)

        def has_arrived():
            return all(starmap(has_heard, evidence.heard_by(self.kinds).items())) and has_settled()

        await until(has_arrived, seconds, every=0.2)

    async def _keep_moving(self, table):
        """Make a sequence's next move as a fault strikes, once its last can no longer arrive."""
        while True:
            self._striking.clear()
            await self._striking.wait()
            word = await self._move(table)
            await asyncio.sleep(MOVE_SECONDS)
            is_past = partial(evidence.is_past, self.bot, self.talk.sent, word)
            await until(is_past, None, every=MOVE_SECONDS)

    async def _move(self, table):
        stage, _ = sequences.follow(table, evidence.records_of(self.bot, having="move")[table])
        person = (self.cast.gms if stage.by_gm else self.cast.patients)[table]
        await eventually(lambda: not self.talk.is_away(person))
        return self.talk.say(person, "move", stage.move)

    async def _all_served(self):
        await eventually(lambda: all(kind.is_served() for kind in self.kinds))

    async def _trickle(self):
        random = Random(f"{self.seed} trickle")
        while True:
            await self.talk.burst(random, 1, pause=2 * SECONDS_PER_MESSAGE)

    async def _play_round(self, number, faults):
        begun = []

        async def strike_kind(kind, random):
            for name, fault in faults:
                if name == kind.name:
                    await self._strike(kind, fault, random, begun)

        async def kill(random):
            for place, fault in enumerate(faults):
                if fault == KILL:
                    await eventually(lambda place=place: len(begun) >= place)
                    await self._kill(random, begun)

        async with asyncio.TaskGroup() as group:
            group.create_task(kill(Random(f"{self.seed} {number}")))
            for kind in self.kinds:
                group.create_task(strike_kind(kind, Random(f"{self.seed} {number} {kind.name}")))

    async def _strike(self, kind, fault, random, begun):
        await eventually(kind.is_served)
        await self._caught_up(kind)
        await self.talk.burst(random, BURST, 0.02, kind)
        await eventually(kind.is_served)
        self._note_start(kind.name, fault, begun)
        knocks, kills = len(kind.link.knocks), self._kills
        async with asyncio.TaskGroup() as group:
            passing = group.create_task(getattr(kind, fault)())
            await self.talk.burst(random, BURST, 0.1, kind)
            await until(lambda: passing.done() or len(kind.link.knocks) > knocks, None, every=0.05)
            await self.talk.burst(random, BURST, 0.1, kind)
        await eventually(kind.is_served)
        self._note_end(kind.name, fault)
        if fault == "silence":
            self.struck["silences that no kill cut short", kind.name] += kills == self._kills

    async def _caught_up(self, kind):
        """Or faults could keep the bot off one network until its mail passed the stated limits."""
        waiting = """SELECT 1 FROM outbox WHERE at < ?1 AND (network LIKE ?2
            OR player_id IN (SELECT player_id FROM proofs WHERE network LIKE ?2))"""
        values = time.time() - FRESH_SECONDS, f"{kind.name}:%"
        with suppress(TimeoutError):
            await until(lambda: not self.bot.query(waiting, *values), SETTLE_SECONDS, every=0.2)

    async def _kill(self, random, begun):
        await self.talk.burst(random, 2 * BURST, 0.02)
        self._note_start(*KILL, begun)
        self._kills += 1
        await self.bot.crash()
        await self.talk.burst(random, BURST, 0.1)
        await self.bot.launch()
        await self.talk.burst(random, 2 * BURST, 0.2)
        await eventually(self._discord.is_served)  # Only there does the end of an absence need it.
        self._note_end(*KILL)

    def _note_start(self, name, fault, begun):
        begun.append(fault)
        self._striking.set()
        self.under_way[name, fault] = time.monotonic()
        self.struck["faults", name] += 1
        self.struck[f"faults: {fault.replace('_', ' ')}", name] += 1
        self._log(f"{name} {fault} strikes")

    def _note_end(self, name, fault):
        self.passed.append(Fault(name, fault, self.under_way.pop((name, fault)), time.monotonic()))
        self._log(f"{name} {fault} has passed")

    def _log(self, text):
        with (self.folder / "faults.log").open("a") as log:
            print(
                time.strftime("%X"),
                f"({time.monotonic():.2f})",
                f"after message {len(self.talk.sent) - 1}:",
                text,
                file=log,
            )
