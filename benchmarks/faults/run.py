"""One run: a table of every kind, played through rounds of faults.

In a round each kind suffers its own faults in turn, side by side with the other kinds, and the bot
is killed in the midst of that. A fault strikes right after a burst of messages, while answers are
on their way. Another burst follows it, and a third meets the bot as it comes back.
"""

import asyncio
import re
import time
from collections import Counter
from contextlib import AsyncExitStack, suppress
from random import Random

from benchmarks.faults import evidence
from benchmarks.faults.kinds.base import eventually
from benchmarks.faults.kinds.browser import Browsers
from benchmarks.faults.kinds.discord import Discord
from benchmarks.faults.kinds.irc import Irc
from benchmarks.faults.kinds.matrix import Matrix
from benchmarks.faults.kinds.xmpp import Xmpp
from benchmarks.faults.talk import Talk
from tests.support.bot import Bot
from tests.support.browser import LINK
from tests.support.processes import until

KINDS = (Irc, Xmpp, Matrix, Discord, Browsers)
KILL = ("bot", "kill")
ROUND = [KILL] * 2 + [(kind.name, fault) for kind in KINDS for fault in kind.faults]
BURST = 2
SECONDS_PER_MESSAGE = 4  # Between bursts.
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
        self.struck = Counter()  # As figures.
        self.under_way = set()
        self._kills = 0
        networks = [kind for kind in self.kinds if kind.in_room]
        self._gms_kind = networks[seed % len(networks)]
        self.talk = Talk(self.kinds, gm=self._gms_kind.in_room[0])

    async def play(self, rounds):
        """Returns the evidence."""
        await self._start()
        await self._open_game()
        trickle = asyncio.create_task(self._trickle())
        self.callback(trickle.cancel)
        for number, faults in enumerate(rounds):
            await self._play_round(number, faults)
        trickle.cancel()
        await self._all_served()
        with suppress(TimeoutError):
            await self._roll_call("prose", SETTLE_SECONDS)
        return await evidence.gather(self.bot, self.kinds, self.talk.sent)

    async def _start(self):
        async with asyncio.TaskGroup() as group:
            for kind in self.kinds:
                group.create_task(self.push_async_exit(kind).start())
        settings = {"networks": {}, "tables": {"salt": []}, "commands_per_minute": 100_000}
        for kind in self.kinds:
            kind.configure(settings)
        self.bot = Bot(self.folder / "bot", newcomer=True, **settings)
        self.bot.argv[:1] = next(k.program for k in self.kinds if isinstance(k, Discord))
        for kind in self.kinds:
            kind.bot = self.bot
        evidence.keep_letters(self.bot)
        self.push_async_callback(self._end_bot)
        await self.bot.launch()
        await eventually(self.bot.in_rooms)

    async def _end_bot(self):
        if self.bot.child:
            await self.bot.crash()

    async def _open_game(self):
        kind, (gm,) = self._gms_kind, self._gms_kind.in_room
        kind.say(gm, "!game new Storm percentile", privately=False)
        kind.say(gm, "!invite", privately=False)
        link = await eventually(lambda: re.search(LINK, " ".join(kind.heard(gm, privately=True))))
        for kind in self.kinds:
            await kind.take_seats(link[0])
        await self._roll_call("prose")
        for kind in self.kinds:
            self.talk.say(kind, kind.seated[-1], "whisper", gm)
        await self._roll_call("secret")  # So that the bot knows everyone's private chat.

    async def _roll_call(self, sort, seconds=None):
        """Everyone sends one more message. Once those have got everywhere, so has all before."""
        words = {self.talk.say(k, person, sort) for k in self.kinds for person in k.people}

        def has_settled():
            recorded = evidence.words_in(evidence.record_of(self.bot))
            return words <= set(recorded) and not self.bot.query("SELECT 1 FROM outbox")

        await until(has_settled, seconds, every=0.2)
        last = self.talk.say(self._gms_kind, *self._gms_kind.in_room, "roll")

        def has_arrived():
            heard = evidence.heard_by(self.kinds).items()
            at_table = (lines for place, lines in heard if place.sort != "private chat")
            return all(last in evidence.words_in(lines) for lines in at_table) and has_settled()

        await until(has_arrived, seconds, every=0.2)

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
        self._note_end(*KILL)

    def _note_start(self, name, fault, begun):
        begun.append(fault)
        self.under_way.add(f"{name} {fault}")
        self.struck["faults", name] += 1
        self.struck[f"faults: {fault.replace('_', ' ')}", name] += 1
        self._log(f"{name} {fault} strikes")

    def _note_end(self, name, fault):
        self.under_way.remove(f"{name} {fault}")
        self._log(f"{name} {fault} has passed")

    def _log(self, text):
        with (self.folder / "faults.log").open("a") as log:
            print(time.strftime("%X"), f"after message {len(self.talk.sent) - 1}:", text, file=log)
