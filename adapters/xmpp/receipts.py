"""Sending, and learning whether a message arrived."""

import asyncio
from collections.abc import Callable
from xml.etree.ElementTree import Element

from adapters.xmpp.connection import Connection
from adapters.xmpp.failures import Declined, Failure

RECEIPT_SECONDS = 60.0


def not_sent() -> asyncio.Future[bool]:
    receipt: asyncio.Future[bool] = asyncio.get_running_loop().create_future()
    receipt.set_result(False)
    return receipt


class Receipts:
    """The messages on their way to one room, or to contacts."""

    def __init__(self, connection: Connection) -> None:
        self._connection = connection
        self._waiting: dict[str, asyncio.Future[bool]] = {}

    def send(self, message: Element) -> asyncio.Future[bool]:
        """The receipt is False unless `settle` says otherwise in time."""
        id, loop = message.attrib["id"], asyncio.get_running_loop()
        receipt = self._waiting[id] = loop.create_future()
        timer = loop.call_later(RECEIPT_SECONDS, self.settle, id, False)
        receipt.add_done_callback(lambda _: timer.cancel())
        receipt.add_done_callback(lambda _: self._waiting.pop(id))
        self._connection.write(message)
        return receipt

    def send_privately(
        self, message: Element, via: str, went_astray: Callable[[], bool] = lambda: False
    ) -> asyncio.Future[bool]:
        """A ping follows the message as far as `via`, so any bounce comes before its answer."""

        async def confirm() -> None:
            self.settle(message.attrib["id"], await self._answers(via) and not went_astray())

        receipt = self.send(message)
        barrier = asyncio.create_task(confirm())
        receipt.add_done_callback(lambda _: barrier.cancel())
        return receipt

    def settle(self, id: str, arrived: bool) -> bool:
        """Returns whether a receipt was waiting for this."""
        receipt = self._waiting.get(id)
        if receipt is None or receipt.done():
            return False
        receipt.set_result(arrived)
        return True

    def abandon(self) -> None:
        for id in self._waiting:
            self.settle(id, False)

    async def _answers(self, peer: str) -> bool:
        try:
            await self._connection.ping(peer)
        except Failure as failure:
            return isinstance(failure, Declined) and not failure.temporary
        return True
