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
        self._to_clients = set()
        self._shut = False
        self.knocks = []  # When each client came, by the loop's clock.

    def cut(self):
        """Drop every link now open, as a reset would."""
        for writer in self._writers:
            writer.transport.abort()

    def silence(self):
        """Swallow all that crosses the links now open, closes included. New links work."""
        self._silent |= self._writers

    def deafen(self):
        """Swallow only what the server sends on the links now open."""
        self._silent |= self._to_clients

    def shut(self):
        """Cut the links, and hang up on new ones until `reopen`."""
        self._shut = True
        self.cut()

    def reopen(self):
        self._shut = False

    def cut_silent(self):
        """As when a server at last gives up on a dead link."""
        for writer in self._silent:
            writer.transport.abort()

    async def _pump(self, reader, writer):
        self._writers.add(writer)
        with suppress(OSError):
            while data := await reader.read(65536):
                if writer not in self._silent:
                    writer.write(data)
        if writer not in self._silent:
            writer.close()

    async def _link(self, reader, writer):
        self.knocks.append(asyncio.get_running_loop().time())
        if self._shut:
            writer.close()
            return
        self._to_clients.add(writer)
        self._writers.add(writer)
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
