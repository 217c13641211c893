"""Sending, and learning whether a message arrived."""

import asyncio
from collections.abc import Iterable
from dataclasses import dataclass
from xml.etree.ElementTree import Element

from adapters.xmpp.connection import RECEIPT_PING, Connection
from adapters.xmpp.stanzas import IQ, PING, Address, element, is_temporary, origin

RECEIPT_SECONDS = 60.0
# TCP gives up on a dead link sooner, so a server that still shows a silent device after this long
# is keeping its session, and its messages, until it wakes.
ASLEEP_SECONDS = 30 * 60.0


@dataclass(slots=True)
class _Sent:
    receipt: asyncio.Future[bool]
    witnesses: set[Address]  # Those who were pinged after it, and may yet answer.


class Receipts:
    """The messages on their way to one room, or to contacts."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._open: dict[str, _Sent] = {}

    def send(self, message: Element, witnesses: Iterable[Address] = ()) -> asyncio.Future[bool]:
        """A ping follows the message to each witness, so a bounce comes before their answers.

        A server takes messages for a device whose link has died, so only the device can tell.
        """
        id, loop = message.attrib["id"], asyncio.get_running_loop()
        sent = self._open[id] = _Sent(loop.create_future(), set(witnesses))
        if any(witness.resource for witness in sent.witnesses):
            timer = loop.call_later(ASLEEP_SECONDS, self.settle, id, True)
        else:
            timer = loop.call_later(RECEIPT_SECONDS, self.settle, id, False)
        sent.receipt.add_done_callback(lambda _: timer.cancel())
        sent.receipt.add_done_callback(lambda _: self._open.pop(id))
        self._connection.write(message)
        for witness in sent.witnesses:
            ping = element(IQ, element(PING), type="get", to=str(witness), id=RECEIPT_PING + id)
            self._connection.write(ping)
        return sent.receipt

    def settle(self, id: str, arrived: bool) -> bool:
        """Returns whether a receipt was waiting for this."""
        sent = self._open.get(id)
        if sent is None or sent.receipt.done():
            return False
        sent.receipt.set_result(arrived)
        return True

    def answered(self, answer: Element) -> None:
        """A witness that knows no pings answers with an error, which is as good."""
        id = answer.attrib["id"].removeprefix(RECEIPT_PING)
        if not is_temporary(answer):
            self.settle(id, True)
        elif id in self._open:
            self._strike(id, origin(answer))

    def left(self, witness: Address) -> None:
        for id in self._open:
            self._strike(id, witness)

    def abandon(self) -> None:
        for id in self._open:
            self.settle(id, False)

    def _strike(self, id: str, witness: Address) -> None:
        witnesses = self._open[id].witnesses
        if witness in witnesses:
            witnesses.remove(witness)
            if not witnesses:
                self.settle(id, False)
