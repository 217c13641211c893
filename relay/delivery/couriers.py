"""A task for each room or player with mail, which sends it whenever they can be reached."""

import asyncio
import time
from abc import ABC, abstractmethod
from collections.abc import Awaitable, Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial

from adapters.base import Adapter, Outgoing
from relay.delivery.mailbox import Line, Mailbox
from relay.delivery.pacer import Pacer
from storage.mail import Letter
from storage.people import Proof

RETRY_SECONDS = 60  # The longest wait between tries, when nothing says that one might work.


@dataclass(frozen=True)
class Network:
    adapter: Adapter
    pacer: Pacer
    private_turn: asyncio.Lock = field(default_factory=asyncio.Lock)


class Courier(ABC):
    def __init__(self, box: Mailbox) -> None:
        self.box = box
        self.unconfirmed = 0
        self._stirred = asyncio.Event()
        self._backoff = 0.0  # Grows while lines are being refused.
        self._resume_at = 0.0

    def add(self, letter: Letter) -> None:
        self.box.add(letter)
        self._stirred.set()

    def retry(self) -> None:
        """Something has changed, so the place may now be reachable."""
        self._resume_at = 0
        self._stirred.set()

    async def run(self) -> None:
        """Until all is delivered."""
        while self.box or self.unconfirmed:
            self._stirred.clear()
            # After a refusal, one line at a time shows whether the trouble has passed.
            if not self.box or (self._backoff and self.unconfirmed):
                await self._stirred.wait()
            elif (pause := self._resume_at - time.monotonic()) > 0:
                await self._rest(pause)
            elif not await self._deliver_one():
                await self._rest(RETRY_SECONDS)

    @abstractmethod
    async def _deliver_one(self) -> bool:
        """False if the place cannot be reached now."""

    async def _rest(self, seconds: float) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stirred.wait()

    async def _linger(self, pacer: Pacer) -> bool:
        """When lines are scarce, let other results catch up to share one. Says if they are."""
        if not pacer.strained:
            return False
        if (first := self.box.first(pacer)).packable:
            await asyncio.sleep(min(pacer.linger, first.letter.at + pacer.linger - time.time()))
        return True

    def _send(self, network: Network, to: str, private: bool, pack: bool) -> None:
        adapter = network.adapter
        text, lines = self.box.take(adapter.budget(to), adapter.multiline, network.pacer, pack)
        self.unconfirmed += 1
        receipt = adapter.send(Outgoing(to, text, private))
        receipt.add_done_callback(partial(self._on_receipt, lines))

    def _on_receipt(self, lines: list[Line], receipt: asyncio.Future[bool]) -> None:
        self.unconfirmed -= 1
        if not receipt.cancelled() and receipt.result():
            self.box.confirm(lines)
            self._backoff = 0
        else:
            self.box.put_back(lines)
            if self._resume_at < time.monotonic():
                self._backoff = min(2 * self._backoff or 1, RETRY_SECONDS)
                self._resume_at = time.monotonic() + self._backoff
        self._stirred.set()


class RoomCourier(Courier):
    def __init__(self, box: Mailbox, network: Network | None, room: str) -> None:
        """With no network, the room has left the configuration, and its mail will expire."""
        super().__init__(box)
        self._network = network
        self._room = room

    async def _deliver_one(self) -> bool:
        network, room = self._network, self._room
        if network is None or not network.adapter.in_room(room):
            return False
        pack = await self._linger(network.pacer)
        await network.pacer.turn(room)
        if self.box and network.adapter.in_room(room):
            self._send(network, room, private=False, pack=pack)
        return True


class PlayerCourier(Courier):
    """Sends only to an address that has been verified with nothing awaited since."""

    def __init__(
        self,
        box: Mailbox,
        networks: Mapping[str, Network],
        proofs: Callable[[], Awaitable[list[Proof]]],
    ) -> None:
        super().__init__(box)
        self._networks = networks
        self._proofs = proofs

    async def _deliver_one(self) -> bool:
        if (found := await self._locate(self._networks)) is None:
            return False
        name, address = found
        network = self._networks[name]
        if not (network.private_turn.locked() or network.pacer.strained) and network.pacer.take(
            None
        ):
            self._send(network, address, private=True, pack=False)
            return True
        await self._linger(network.pacer)
        async with network.private_turn:
            await network.pacer.turn(None)
            if found := await self._locate({name: network}):
                self._send(network, found[1], private=True, pack=True)
        return True

    async def _locate(self, networks: Mapping[str, Network]) -> tuple[str, str] | None:
        """A network and an address on it, if there is still something to send."""
        proofs = [proof for proof in await self._proofs() if proof.network in self._networks]
        via = self.box.via
        for proof in sorted(proofs, key=lambda proof: proof.proof != via):
            adapter = networks[proof.network].adapter if proof.network in networks else None
            if (
                adapter
                and adapter.connected
                and (address := await adapter.find(proof.proof, proof.address))
            ):
                return (proof.network, address) if self.box else None
        if networks is self._networks and all(
            networks[p.network].adapter.connected for p in proofs
        ):
            self.box.drop_prose()  # It is the player who is offline, not the bot.
        return None
