"""Coming back, for ever."""

import asyncio
import logging
from collections.abc import Awaitable, Callable
from time import monotonic
from typing import NoReturn

from adapters.base import retry_delays

log = logging.getLogger(__name__)


async def keep_up(attempt: Callable[[], Awaitable[float | None]], steady: float) -> NoReturn:
    """Repeat an attempt, which returns when it got in, if it did.

    Only a success that lasted `steady` seconds makes retries quick again: being let in and
    thrown out at once must lead to back-off as well.
    """
    delays = retry_delays()
    while True:
        try:
            since = await attempt()
        except Exception:
            log.exception("An unexpected error interrupted XMPP; trying again")
        else:
            if since is not None and monotonic() - since >= steady:
                delays = retry_delays()
        await asyncio.sleep(next(delays))
