"""The engine's own thread, so that a slow or locked database never stalls the connections."""

import asyncio
import logging
import time
from contextlib import suppress
from dataclasses import dataclass
from queue import Empty, SimpleQueue

from adapters.events import Event, Incoming
from relay.delivery import Delivery
from relay.engine import Engine
from relay.outcome import Outcome
from storage import mail, people
from storage.database import is_outage
from storage.mail import Letter
from storage.people import Proof

TICK_SECONDS = 1
RETRY_SECONDS = 0.5
MOST_IN_A_COMMIT = 200
MOST_WAITING = 10_000

log = logging.getLogger(__name__)


@dataclass(frozen=True, slots=True)
class Lookup:
    """It waits behind earlier events, so its answer reflects every departure and logout."""

    player_id: int
    answer: asyncio.Future[list[Proof]]


Job = Event | Lookup | int | None  # An int is a letter that is done with; None says stop.


class Worker:
    def __init__(self, engine: Engine, loop: asyncio.AbstractEventLoop) -> None:
        self._engine = engine
        self._db = engine.world.db
        self._loop = loop
        self._jobs: SimpleQueue[Job] = SimpleQueue()
        self._held: list[Job] = []
        self._posted: set[int] = set()
        self._outside_writes: int | None = None
        self._tick_at = 0.0
        self._told: set[tuple[str, str]] = set()
        self._overflowing = False
        self.stalled = False  # The database cannot be written.

    def submit(self, event: Event) -> None:
        full = self._jobs.qsize() + len(self._held) >= MOST_WAITING
        if full and not self._overflowing:
            log.error("Too many messages are waiting for the database, so newer ones are lost")
        self._overflowing = full
        if not (full and isinstance(event, Incoming)):
            self._jobs.put(event)

    def settle(self, letter: Letter) -> None:
        if letter.id is not None:
            self._jobs.put(letter.id)

    async def proofs_of(self, player_id: int) -> list[Proof]:
        lookup = Lookup(player_id, self._loop.create_future())
        self._jobs.put(lookup)
        return await lookup.answer

    def stop(self) -> None:
        """`run` returns once all that was submitted before has been saved."""
        self._jobs.put(None)

    def run(self, delivery: Delivery) -> None:
        stopping = False
        while self._held or not stopping:
            stopping |= self._gather()
            try:
                self._commit(self._held[:MOST_IN_A_COMMIT], delivery)
            except Exception as error:
                if not is_outage(error):
                    raise
                self._stall(error, delivery)
                if stopping:
                    log.error("Stopped with messages that could not be saved, and were not run")
                    return
                time.sleep(RETRY_SECONDS)
            else:
                del self._held[:MOST_IN_A_COMMIT]
                self._resume()

    def _gather(self) -> bool:
        """Take all that has arrived, so that it shares a commit. True if told to stop."""
        stop, wait = False, not self._held and not self.stalled and self._outside_writes is not None
        with suppress(Empty):
            while True:
                job = self._jobs.get(wait, TICK_SECONDS)
                stop, wait = stop or job is None, False
                self._held.append(job)
        return stop

    def _commit(self, jobs: list[Job], delivery: Delivery) -> None:
        db, outcomes, answers = self._db, [], []
        settled = [job for job in jobs if isinstance(job, int)]
        with db.transaction():
            mail.settle(db, settled)
            outside_writes = self._outside_writes
            if time.monotonic() >= self._tick_at:
                # At the start, and after a shell command, the outbox holds letters that we lack.
                if (outside_writes := db.outside_writes) != self._outside_writes:
                    outcomes.append(
                        Outcome(
                            letters=[row for row in mail.waiting(db) if row.id not in self._posted]
                        )
                    )
                outcomes.append(self._engine.tick())
            for job in jobs:
                if isinstance(job, Lookup):
                    answers.append(job)
                elif job is not None and not isinstance(job, int):
                    outcomes.append(self._engine.handle(job))
            found = [(lookup, people.proofs_of(db, lookup.player_id)) for lookup in answers]
        if time.monotonic() >= self._tick_at:
            self._tick_at = time.monotonic() + TICK_SECONDS
        self._outside_writes = outside_writes
        letters = [letter for outcome in outcomes for letter in outcome.letters]
        appeared = {player for outcome in outcomes for player in outcome.appeared}
        self._posted.difference_update(settled)
        self._posted.update(letter.id for letter in letters if letter.id)
        if letters or appeared or found:
            self._loop.call_soon_threadsafe(_announce, delivery, letters, appeared, found)

    def _stall(self, error: Exception, delivery: Delivery) -> None:
        if not self.stalled:
            log.error("Cannot save to %s: %s. Play is held until I can.", self._db.path, error)
        self.stalled = True
        self._engine.forgive()
        text = (
            f"I cannot save just now ({error}), so nothing is rolled or passed on. Do not type it "
            "again: I am holding what you sent, and will go on as soon as I can."
        )
        for job in self._held:
            if isinstance(job, Incoming):
                place = (job.network, job.room or job.sender.proofs[0])
                if place not in self._told:
                    self._told.add(place)
                    self._loop.call_soon_threadsafe(delivery.answer_unsaved, job, text)

    def _resume(self) -> None:
        if self.stalled:
            log.info("The database works again")
        self.stalled = False
        self._told.clear()


def _announce(
    delivery: Delivery,
    letters: list[Letter],
    appeared: set[int],
    found: list[tuple[Lookup, list[Proof]]],
) -> None:
    delivery.post(letters, appeared)
    for lookup, proofs in found:
        if not lookup.answer.cancelled():
            lookup.answer.set_result(proofs)
