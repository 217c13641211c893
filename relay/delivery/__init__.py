"""From the outbox to the networks: order, fairness, pacing and receipts."""

from relay.delivery.couriers import Network
from relay.delivery.pacer import Pacer
from relay.delivery.sorting import Delivery

__all__ = ["Delivery", "Network", "Pacer"]
