"""From the outbox to the networks: order, fairness, pacing and receipts."""

from relay.delivery.network import Network
from relay.delivery.sorting import Delivery

__all__ = ["Delivery", "Network"]
