"""A TCP proxy that can cut its links, let them go silent, or impose an IRC server's limits."""

import asyncio
import re
from contextlib import suppress
from dataclasses import replace

from adapters.events import Trouble
from tests.support.processes import HOST, free_port, until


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

    def silence_clients(self):
        """Swallow only what the clients send on the links now open."""
        self._silent |= self._writers - self._to_clients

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
                    self._write(writer, data)
        if writer not in self._silent:
            writer.close()

    def _write(self, writer, data):
        writer.write(data)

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
            upstream = self._upstream(reader, far_writer, writer)
            await asyncio.gather(upstream, self._pump(far_reader, writer))

    def _upstream(self, reader, server, _client):
        return self._pump(reader, server)

    async def __aenter__(self):
        self._server = await asyncio.start_server(self._link, HOST, self.port)
        return self

    async def __aexit__(self, *_):
        self._server.close()
        self.cut()


class HttpLink(Proxy):
    def cut(self):
        """A request that loses its link takes another, so the cut lasts until it is noticed."""
        self._shut = True
        super().cut()

    def reopening(self, link):
        """The adapter's `Link`, on which any trouble ends the cut."""

        def report(event):
            if isinstance(event, Trouble):
                self.reopen()
            link.report(event)

        return replace(link, report=report)


class RequestWatcher(Proxy):
    """For plain HTTP."""

    def __init__(self, target_port):
        super().__init__(target_port)
        self._client_of = {}
        self._awaited = None  # A request's pattern, and the future that waits for it.
        self._unanswered = set()  # The clients that are to lose their answers.

    async def next_request(self, pattern):
        """Returns its client, once it has gone through and before it is answered."""
        self._awaited = pattern, asyncio.get_running_loop().create_future()
        try:
            return await self._awaited[1]
        finally:
            self._awaited = None

    async def lose_answer(self, pattern):
        """Let the next such request through, and cut its link as its answer arrives."""
        client = await self.next_request(pattern)
        self._unanswered.add(client)
        await until(client.is_closing, seconds=None)

    def _upstream(self, reader, server, client):
        self._client_of[server] = client
        return self._pump(reader, server)

    def _write(self, writer, data):
        if writer in self._unanswered:
            writer.transport.abort()
            return
        writer.write(data)
        pattern, seen = self._awaited or (None, None)
        if seen and not seen.done() and re.match(pattern, data):
            seen.set_result(self._client_of[writer])


class SlowReader(Proxy):
    """ircu's flood control, on a faster clock.

    A line costs 2 s and one more for each 120 bytes, a client may be 10 s ahead, and one with more
    than `most_unread` bytes waiting is dropped.
    """

    def __init__(self, target_port, most_unread=1024, second=0.01):
        super().__init__(target_port)
        self.kills = 0
        self._most_unread, self._second = most_unread, second

    async def _upstream(self, reader, server, client):
        self._writers.add(server)
        unread, grew = bytearray(), asyncio.Event()
        reading = asyncio.create_task(self._read_slowly(unread, grew, server))
        try:
            with suppress(OSError):
                while data := await reader.read(65536):
                    unread += data
                    grew.set()
                    if len(unread) > self._most_unread:
                        self.kills += 1
                        client.write(b"ERROR :Closing Link: tableside (Excess Flood)\r\n")
                        break
        finally:
            reading.cancel()
            server.close()

    async def _read_slowly(self, unread, grew, server):
        clock, busy_until = asyncio.get_running_loop().time, 0
        while await grew.wait():
            grew.clear()
            while size := unread.find(b"\n") + 1:
                await asyncio.sleep(busy_until - clock() - 10 * self._second)
                server.write(unread[:size])
                del unread[:size]
                busy_until = max(busy_until, clock()) + (2 + size // 120) * self._second


class FewTargets(Proxy):
    """A limit on new targets: Solanum's 707, or ircu's 439, which it says only four times."""

    def __init__(self, target_port, numeric):
        super().__init__(target_port)
        self.free = 10
        self._numeric, self._known, self._refused = numeric, set(), 0

    async def _upstream(self, reader, server, client):
        self._writers.add(server)
        with suppress(OSError):
            while line := await reader.readline():
                command, target, *_ = [*line.decode().split(), ""]
                if command != "PRIVMSG" or self._admits(target):
                    server.write(line)
                elif self._numeric == 707:
                    client.write(
                        f":s 707 tableside {target} :Targets changing too fast\r\n".encode()
                    )
                elif self._refused <= 4:
                    words = "Target change too fast. Please wait 1 seconds."
                    client.write(f":s 439 tableside {target} :{words}\r\n".encode())
        server.close()

    def _admits(self, target):
        if target not in self._known and self.free:
            self._known.add(target)
            self.free -= 1
        self._refused += target not in self._known
        return target in self._known
