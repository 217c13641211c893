"""The other common XMPP server, with the same names as `tests.support.prosody`."""

import atexit
import json
import shutil
from contextlib import closing
from functools import cache
from http.client import HTTPConnection
from pathlib import Path
from tempfile import mkdtemp

from tests.support.processes import (
    HOST,
    PATIENCE,
    Process,
    fill,
    free_port,
    listening,
    make_certificates,
    program,
)
from tests.support.prosody import DOMAIN, PASSWORD


class Ejabberd(Process):
    """An Erlang node with no name, so that no epmd starts."""

    def __init__(self, folder):
        self.port, self.tls_port, self.api_port = free_port(), free_port(), free_port()
        self.ca_file = make_certificates(folder)
        ports = {"port": self.port, "tls_port": self.tls_port, "api_port": self.api_port}
        environment = {
            "HOME": str(folder),
            "EJABBERD_CONFIG_PATH": str(fill("ejabberd.yml", folder, **ports)),
            "EJABBERD_LOG_PATH": str(folder / "ejabberd.log"),
            "ERL_LIBS": str(next(Path("/usr/lib").glob("*/ejabberd-*/ebin")).parents[1]),
        }
        with_the_tests = ["setpriv", "--pdeathsig", "KILL"]  # Even if they are killed.
        erlang = [program("erl"), "-noinput", "+S", "1", "+sbwt", "none"]
        argv = [*with_the_tests, *erlang, "-mnesia", "dir", '"spool"', "-s", "ejabberd"]
        super().__init__(argv, folder, environment)

    def ready(self):
        return all(map(listening, (self.port, self.tls_port, self.api_port)))

    def register(self, *names):
        for name in set(names) - set(self._ask("registered_users", host=DOMAIN)):
            self._ask("register", user=name, host=DOMAIN, password=PASSWORD)

    def clear(self):
        """Forget every room and account, with their archives, and any failed login."""
        for room in self._ask("muc_online_rooms", service="global"):
            name, _, service = room.partition("@")
            self._ask("destroy_room", name=name, service=service)
        for name in self._ask("registered_users", host=DOMAIN):
            self._ask("unregister", user=name, host=DOMAIN)
        self._ask("unban_ip", address=HOST)

    def _ask(self, command, **arguments):
        """On a busy machine it listens long before it has finished starting."""
        with closing(HTTPConnection(HOST, self.api_port, timeout=4 * PATIENCE)) as connection:
            connection.request("POST", f"/{command}", json.dumps(arguments))
            response = connection.getresponse()
            answer = response.read()
        assert response.status == 200, answer
        return json.loads(answer)


async def shared_ejabberd():
    """It takes seconds to start, so the tests of one process take turns with one."""
    server = _server()
    if server.child is None or server.child.poll() is not None:
        await server.start()
    server.clear()
    return server


@cache
def _server():
    server = Ejabberd(Path(mkdtemp(prefix="ejabberd-")))

    @atexit.register
    def end():
        if server.child:
            server.child.kill()
            server.child.wait()
        shutil.rmtree(server.folder)

    return server
