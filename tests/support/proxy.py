"""A TCP proxy on loopback that can cut its links or let them go silent."""

import asyncio
from contextlib import suppress

from tests.support.processes import HOST, free_port


class Proxy:
    def __init__(self, target_port):
        self.target_port = target_port
        self.port = free_port()
        self._writers = set()
        self._silent = set()

    def cut(self):
        """Drop every link now open, as a reset would."""
        for writer in self._writers:
            writer.transport.abort()

    def silence(self):
        """Swallow all that crosses the links now open, closes included. New links work."""
        self._silent |= self._writers

    async def _pump(self, reader, writer):
        self._writers.add(writer)
        with suppress(OSError):
            while data := await reader.read(65536):
                if writer not in self._silent:
                    writer.write(data)
        if writer not in self._silent:
            writer.close()

    async def _link(self, reader, writer):
        try:
            far_reader, far_writer = await asyncio.open_connection(HOST, self.target_port)
        except OSError:
            writer.close()
            return
        with suppress(asyncio.CancelledError):
            await asyncio.gather(self._pump(reader, far_writer), self._pump(far_reader, writer))

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._link, HOST, self.port)
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()
