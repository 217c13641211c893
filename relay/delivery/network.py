"""A connection, as couriers share it."""

from adapters.base import Adapter
from relay.delivery.pacer import Pacer

RETRIES_IN_A_BURST = 3
LINES_PER_RETRY = 10


class Network:
    def __init__(self, adapter: Adapter, burst: int, seconds_per_line: float) -> None:
        self.adapter = adapter
        self.pacer = Pacer(burst, seconds_per_line)
        # However many places refuse the bot, together they get only a small share of the lines.
        self.retries = Pacer(RETRIES_IN_A_BURST, LINES_PER_RETRY * seconds_per_line)
        self.connected_at = 0.0
