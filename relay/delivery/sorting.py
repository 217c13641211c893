"""Hands each letter to its courier, and tells couriers when to try again."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Iterable, Mapping
from contextlib import suppress
from functools import partial

from adapters.events import Incoming
from relay.delivery.couriers import Courier, Network, PlayerCourier, RoomCourier
from relay.delivery.mailbox import MOST_FOR_A_PLAYER, MOST_FOR_A_ROOM, Mailbox
from storage.mail import Letter, LetterKind
from storage.people import Proof

WATCH_SECONDS = 0.25
EXPIRY_SECONDS = 60

Destination = tuple[str | int | None, str | None]


class Delivery:
    def __init__(
        self,
        networks: Mapping[str, Network],
        prefix: str,
        proofs_of: Callable[[int], Awaitable[list[Proof]]],
        done: Callable[[Letter], None],
    ) -> None:
        self._tasks: asyncio.TaskGroup | None = None
        self._networks = networks
        self._mailbox = partial(Mailbox, prefix=prefix, done=done)
        self._proofs_of = proofs_of
        self._couriers: dict[Destination, Courier] = {}

    def post(self, letters: Iterable[Letter], appeared: Iterable[int] = ()) -> None:
        for letter in letters:
            self._courier_for(letter).add(letter)
        for player_id in appeared:
            self.retry((player_id, None))

    def retry(self, destination: Destination) -> None:
        if courier := self._couriers.get(destination):
            courier.retry()

    def answer_unsaved(self, message: Incoming, text: str) -> None:
        """For when the database cannot help, even to say who the sender is."""
        letter = Letter(
            None, LetterKind.REPLY, text, "", time.time(), message.network, message.room
        )
        if message.room:
            self.post([letter])
            return
        person = message.sender

        async def as_heard() -> list[Proof]:
            return [Proof(person.proofs[0], 0, 0, message.network, person.address, 0)]

        destination = (None, person.proofs[0])
        if destination not in self._couriers:
            box = self._mailbox(MOST_FOR_A_PLAYER)
            self._start(destination, PlayerCourier(box, self._networks, as_heard)).add(letter)

    async def run(self) -> None:
        """Until cancelled. Letters posted outside that time stay in the outbox."""
        async with asyncio.TaskGroup() as self._tasks:
            for destination, courier in list(self._couriers.items()):
                self._start(destination, courier)
            try:
                await self._watch()
            finally:
                self._tasks = None

    async def _watch(self) -> None:
        """Try all mail again when a network returns, and give up what has waited too long."""
        connected: set[str] = set()
        expired_at = time.monotonic()
        while True:
            now = {name for name, network in self._networks.items() if network.adapter.connected}
            if due := time.monotonic() - expired_at > EXPIRY_SECONDS:
                expired_at = time.monotonic()
            if due or now - connected:
                for courier in self._couriers.values():
                    courier.box.expire(time.time())
                    courier.retry()
            connected = now
            await asyncio.sleep(WATCH_SECONDS)

    async def drain(self, seconds: float) -> None:
        """Give lines that are on their way the chance of a receipt."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while any(courier.unconfirmed for courier in self._couriers.values()):
                    await asyncio.sleep(WATCH_SECONDS / 10)

    def _courier_for(self, letter: Letter) -> Courier:
        # A pinned letter has a courier of its own, so that it holds up no other.
        only = letter.via if letter.pinned else None
        destination = (
            (letter.player_id, only) if letter.player_id else (letter.network, letter.room)
        )
        if courier := self._couriers.get(destination):
            return courier
        if letter.player_id:
            proofs = partial(self._proofs, letter.player_id, only)
            courier = PlayerCourier(self._mailbox(MOST_FOR_A_PLAYER), self._networks, proofs)
        else:
            network = self._networks.get(letter.network or "")
            courier = RoomCourier(self._mailbox(MOST_FOR_A_ROOM), network, letter.room or "")
        return self._start(destination, courier)

    async def _proofs(self, player_id: int, only: str | None) -> list[Proof]:
        return [proof for proof in await self._proofs_of(player_id) if only in (None, proof.proof)]

    def _start(self, destination: Destination, courier: Courier) -> Courier:
        async def run() -> None:
            await courier.run()
            del self._couriers[destination]

        self._couriers[destination] = courier
        if self._tasks:
            self._tasks.create_task(run())
        return courier
