"""A task for each room or player with mail, which sends it whenever they can be reached."""

import asyncio
import time
from abc import ABC, abstractmethod
from contextlib import suppress
from functools import partial

from adapters.base import Outgoing
from relay.delivery.mailbox import Mailbox, Message
from relay.delivery.network import Network
from relay.delivery.refusals import PROBE, Refusals
from storage.mail import Letter

RETRY_SECONDS = 60  # The longest wait between tries, when nothing says that one might work.
# A server that reads slowly must not get so far behind that receipts time out and lines repeat.
MOST_UNCONFIRMED = 50_000  # Characters.


class Courier(ABC):
    def __init__(self, box: Mailbox) -> None:
        self.unconfirmed = 0  # Characters.
        self._box = box
        self._refusals = Refusals()
        self._stirred = asyncio.Event()

    def add(self, letter: Letter) -> None:
        self._box.add(letter)
        self._stir()

    def retry(self) -> None:
        """Something has changed, so the place may now be reachable."""
        self._stir()

    async def run(self) -> None:
        """Until all is delivered or given up."""
        while True:
            self._stirred.clear()
            self._box.expire(time.time())
            if self._may_send:
                if (pause := self._refusals.pause) > 0:
                    await self._rest(pause)
                elif not await self._deliver() and self._box:
                    await self._rest(RETRY_SECONDS)
            elif self.unconfirmed:
                await self._stirred.wait()
            else:
                return

    @abstractmethod
    async def _deliver(self) -> bool:
        """Try to send something. False if the place cannot be reached now."""

    @abstractmethod
    def _is_open(self, network: Network) -> bool:
        """Whether a line that has just failed was refused, rather than lost with the link."""

    @property
    def _may_send(self) -> bool:
        # After a refusal, one line at a time shows whether the trouble has passed.
        window = 0 if self._refusals.count else MOST_UNCONFIRMED
        return bool(self._box) and self.unconfirmed <= window

    def _stir(self) -> None:
        self._refusals.hurry()
        self._stirred.set()

    async def _rest(self, seconds: float) -> None:
        self._box.trim()
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._stirred.wait()

    async def _await_turn(self, network: Network, party: str) -> bool:
        """Returns whether lines are scarce. If so, other results had time to share this one."""
        pacer = network.pacer
        if self._refusals.count:
            await network.retries.turn(party)
        scarce = pacer.strained
        await pacer.turn(party)
        if scarce and (since := self._box.packable_since):
            await asyncio.sleep(min(pacer.linger, since + pacer.linger - time.time()))
        return scarce

    def _send(self, network: Network, to: str, private: bool, pack: bool) -> None:
        """For a line that the pacer has already counted."""
        retrying = self._refusals.count > 0
        if self._refusals.needs_probe:
            message = Message(PROBE)
        else:
            message = self._next_message(network, to, pack and not retrying)
        self.unconfirmed += len(message.text) + 1
        receipt = network.adapter.send(Outgoing(to, message.text, private))
        receipt.add_done_callback(partial(self._on_receipt, network, message, retrying))

    def _next_message(self, network: Network, to: str, pack: bool) -> Message:
        box, pacer = self._box, network.pacer
        budget, multiline = network.adapter.budget(to), network.adapter.multiline
        allowance = max(pacer.allowance, 0) + 1
        if pacer.seconds_per_line:
            box.trim(int(allowance))
            box.thin_prose(budget, multiline, pacer.seconds_per_line)
        return box.take(budget, multiline=multiline, pack=pack, allowance=allowance)

    def _on_receipt(
        self, network: Network, message: Message, retrying: bool, receipt: asyncio.Future[bool]
    ) -> None:
        self.unconfirmed -= len(message.text) + 1
        self._stirred.set()
        if not receipt.cancelled() and receipt.result():
            self._on_taken(message, retrying)
        elif self._is_open(network):
            self._on_refused(message, retrying)
        else:
            self._box.put_back(message)
            self._refusals = Refusals()

    def _on_taken(self, message: Message, retrying: bool) -> None:
        self._box.confirm(message)
        if retrying and self._refusals.needs_probe:
            self._refusals.pass_probe()
        elif retrying:
            self._refusals = Refusals()

    def _on_refused(self, message: Message, retrying: bool) -> None:
        if self._refusals.probe_passed:
            self._box.abandon(message)
            self._refusals = Refusals()
            return
        self._box.put_back(message)
        if retrying or not self._refusals.count:  # Lines that went together count once.
            self._refusals.add()


class RoomCourier(Courier):
    def __init__(self, box: Mailbox, network: Network | None, room: str) -> None:
        """With no network, the room has left the configuration, and its mail will expire."""
        super().__init__(box)
        self._network = network
        self._room = room

    async def _deliver(self) -> bool:
        network = self._network
        if network is None or not self._is_open(network):
            self._refusals = Refusals()  # They were only the first sign of being out of the room.
            return False
        pack = await self._await_turn(network, self._room)
        if self._may_send and self._is_open(network):
            self._send(network, self._room, private=False, pack=pack)
        return True

    def _is_open(self, network: Network) -> bool:
        return network.adapter.in_room(self._room)
