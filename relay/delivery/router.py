"""Hands each letter to its courier, and tells couriers when to try again."""

import asyncio
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import replace
from functools import partial

from adapters.events import Connected, Event, Incoming, Reachable, Roster
from adapters.messages import Message
from relay.delivery.couriers import Courier, RoomCourier
from relay.delivery.ledger import Located, News, Report, Revision
from relay.delivery.limits import FOR_A_PLAYER, FOR_A_ROOM
from relay.delivery.mailbox import Mailbox
from relay.delivery.network import Network
from relay.delivery.private import Directory, PlayerCourier, Proofs
from relay.mail.addresses import (
    Address,
    BrowserAddress,
    ChatAddress,
    PlayerAddress,
    PrivateAddress,
    RoomAddress,
)
from relay.mail.outbox import Letter, LetterKind, address_of
from relay.people.presence import Place
from storage.gaps import Gap
from storage.people import Proof

DRAIN_POLL_SECONDS = 0.02
_UNKNOWN_PLAYER = 0  # In place of an id, when the database cannot say who someone is.


class Delivery:
    def __init__(
        self,
        networks: Mapping[str, Network],
        directory: Directory,
        report: Callable[[Report], None],
    ) -> None:
        self._tasks: asyncio.TaskGroup | None = None
        self._networks = networks
        self._directory = directory
        self._report = report
        self._couriers: dict[Address, Courier] = {}
        # Those of their addresses that are no room's, so that a roll need not walk every room.
        self._private: dict[PrivateAddress, None] = {}

    def post(self, letters: Iterable[Letter], appeared: Iterable[int] = ()) -> None:
        """Hand letters to their couriers, and retry the mail of players who have appeared."""
        for letter in letters:
            self._courier_for(letter.to).add(letter)
        if players := set(appeared):
            for address in self._private:
                if address.player_id in players:
                    self._couriers[address].retry()

    def revise(self, news: Iterable[News], gaps: Iterable[Gap]) -> None:
        """Tell couriers what the database holds that they do not know of."""
        by_courier = defaultdict(list)
        for each in news:
            match each:
                case Revision():
                    by_courier[self._courier_for(each.old.to)].append(each)
                case Located():
                    self._courier_for(each.letter.to).locate(each)
                case Letter():
                    self.post([each])
        for courier, theirs in by_courier.items():
            courier.revise(theirs)
        for gap in gaps:
            self._courier_for(address_of(gap)).add_gap(gap.lines)

    def note(self, event: Event) -> None:
        """Have couriers try again after an event that may have opened a way."""
        if isinstance(event, Roster):
            self._networks[event.network].returners.note(event)
            if courier := self._couriers.get(RoomAddress(event.network, event.room)):
                courier.retry()
        elif isinstance(event, Connected):
            for courier in self._couriers.values():
                courier.note_connection()
        elif isinstance(event, Reachable) and (
            courier := self._couriers.get(ChatAddress(_UNKNOWN_PLAYER, event.proof))
        ):
            courier.retry()

    def say_unsaved(self, place: Place, said: Message) -> None:
        """Say something in a room, with no help from the database."""
        self.post([Letter(None, LetterKind.REPLY, said, time.time(), RoomAddress(*place))])

    def answer_unsaved(self, message: Incoming, answer: Message) -> None:
        """Answer a message where it came from, with no help from the database."""
        network, person = message.network, message.sender
        room = None if message.discreet else message.thread or message.room
        answer = replace(answer, answers=message.id) if message.discreet else answer
        to = RoomAddress(network, room) if room else PlayerAddress(_UNKNOWN_PLAYER)
        letter = Letter(None, LetterKind.REPLY, answer, time.time(), to)

        async def as_heard() -> list[Proof]:
            return [Proof(person.proofs[0], _UNKNOWN_PLAYER, 0, network, person.address, 0)]

        if room:
            self.post([letter])
        elif (chat := ChatAddress(_UNKNOWN_PLAYER, person.proofs[0])) not in self._couriers:
            self._start(chat, self._player_courier(chat, as_heard)).add(letter)

    async def run(self) -> None:
        """Run the couriers until cancelled. Letters posted after that stay in the outbox."""
        async with asyncio.TaskGroup() as self._tasks:
            for address, courier in list(self._couriers.items()):
                self._start(address, courier)
            try:
                await asyncio.Event().wait()
            finally:
                self._tasks = None

    async def drain(self, seconds: float) -> None:
        """Wait up to this long for the receipts of lines that are on their way."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while any(courier.unconfirmed for courier in self._couriers.values()):
                    await asyncio.sleep(DRAIN_POLL_SECONDS)

    async def sent_all(self, place: Place) -> None:
        """Return once a room has no mail waiting or on its way."""
        while (courier := self._couriers.get(RoomAddress(*place))) and not courier.is_idle:
            await asyncio.sleep(DRAIN_POLL_SECONDS)

    def _courier_for(self, address: Address) -> Courier:
        """Return the courier of an address, starting one if there is none.

        All of a player's mail shares a courier, to keep its order. Mail for just one chat has
        another, so that it holds up no other mail while that chat is out of reach.
        """
        if isinstance(address, PlayerAddress):
            address = PlayerAddress(address.player_id)
        if courier := self._couriers.get(address):
            return courier
        assert not isinstance(address, BrowserAddress)
        if isinstance(address, RoomAddress):
            box = Mailbox(address, FOR_A_ROOM, self._report)
            courier = RoomCourier(box, self._networks, address)
        else:
            courier = self._player_courier(address, partial(self._proofs, address))
        return self._start(address, courier)

    def _player_courier(self, address: Address, proofs: Proofs) -> Courier:
        box = Mailbox(address, FOR_A_PLAYER, self._report)
        return PlayerCourier(box, self._networks, self._directory, proofs)

    async def _proofs(self, to: ChatAddress | PlayerAddress) -> list[Proof] | None:
        """Return the proofs by which this address may be reached, or None if its player is gone."""
        proofs = await self._directory.proofs_of(to.player_id)
        if proofs and isinstance(to, ChatAddress):
            return [proof for proof in proofs if proof.proof == to.proof]
        return proofs

    def _start(self, address: Address, courier: Courier) -> Courier:
        """Register a courier until it finishes. It runs now, or else once `run` is called."""

        async def run() -> None:
            await courier.run()
            del self._couriers[address]
            if not isinstance(address, RoomAddress):
                del self._private[address]

        self._couriers[address] = courier
        if not isinstance(address, RoomAddress):
            self._private[address] = None
        if self._tasks:
            self._tasks.create_task(run())
        return courier
