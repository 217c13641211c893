"""Runs the script that is named first, in a bot that never takes its server for a slow one.

A result may pass a slow server's backlog, and on a busy machine every server is slow. Without that,
the check of order need allow nothing.
"""

import runpy
import sys
from math import inf

from relay.delivery import couriers

if __name__ == "__main__":
    assert couriers.TELLING_WAIT_SECONDS
    couriers.TELLING_WAIT_SECONDS = inf
    del sys.argv[0]
    runpy.run_path(sys.argv[0], run_name="__main__")
