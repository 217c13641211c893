"""Real servers as child processes, on loopback."""

import asyncio
import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

HOST = "127.0.0.1"
PATIENCE = 30  # Seconds before a wait counts as a failure.
TEMPLATES = Path(__file__).with_name("templates")

_reservations = []


def free_port():
    """A port that stays ours while its server is down, even with tests running side by side."""
    holder = socket.socket()
    holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
    holder.bind((HOST, 0))
    _reservations.append(holder)
    return holder.getsockname()[1]


def program(name):
    path = shutil.which(name, path=f"{os.environ['PATH']}:/usr/sbin")
    if path is None:
        raise FileNotFoundError(f"{name} is not installed; scripts/test installs it")
    return path


def isolated(*argv):
    """Return a command that runs a program with only loopback, and ends its children with it."""
    as_root = [] if os.geteuid() == 0 else ["--map-root-user"]
    unshare = [program("unshare"), *as_root, "--net", "--pid", "--mount-proc", "--kill-child"]
    return [*unshare, "sh", "-c", '"$0" link set lo up && exec "$@"', program("ip"), *argv]


def fill(template, folder, **values):
    """Copy a template into the folder, with @DIR@ and each @NAME@ replaced."""
    text = (TEMPLATES / template).read_text()
    for name, value in {"dir": folder, **values}.items():
        text = text.replace(f"@{name.upper()}@", str(value))
    (folder / template).write_text(text)
    return folder / template


def make_certificates(folder):
    """Write a throw-away authority (ca.crt) and a certificate for localhost, once."""
    if (folder / "ca.crt").exists():
        return folder / "ca.crt"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes -days 30"
    for arguments in (
        "-keyout ca.key -out ca.crt -subj /CN=Test -addext keyUsage=critical,keyCertSign",
        "-keyout server.key -out server.crt -subj /CN=localhost -CA ca.crt -CAkey ca.key"
        " -addext basicConstraints=critical,CA:FALSE -addext extendedKeyUsage=serverAuth"
        " -addext subjectAltName=DNS:localhost,DNS:rooms.localhost,IP:127.0.0.1",
    ):
        argv = f"{request} {arguments}".split()
        subprocess.run(argv, cwd=folder, check=True, capture_output=True)
    # Started by root, ngircd reads it as "nobody".
    (folder / "server.key").chmod(0o644)
    return folder / "ca.crt"


async def until(condition, seconds=PATIENCE, every=0.02):
    """Wait for something that gives no event of its own, such as a port or a log line."""
    async with asyncio.timeout(seconds):
        while not (result := condition()):
            await asyncio.sleep(every)
    return result


def listening(port):
    with socket.socket() as probe:
        return probe.connect_ex((HOST, port)) == 0


class Process:
    """A program that runs in its folder, and can be stopped and started again."""

    user = None  # To run as, if not the tests' own.

    def __init__(self, argv, folder, env=None):
        self.argv = [str(part) for part in argv]
        self.folder = folder
        self.env = os.environ | (env or {})
        self.log = folder / f"{Path(self.argv[0]).name}.out"
        self.child = None

    def ready(self):
        return True

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    async def start(self):
        with self.log.open("ab") as out:
            self.child = subprocess.Popen(
                self.argv,
                cwd=self.folder,
                env=self.env,
                stdin=subprocess.DEVNULL,
                stdout=out,
                stderr=out,
                process_group=0,
                user=self.user,
                group=self.user,
            )
        # The slowest servers take many seconds to start, and longer beside other tests.
        await until(lambda: self.ready() or self.child.poll() is not None, 4 * PATIENCE)
        assert self.child.poll() is None, self.output

    async def stop(self, how=signal.SIGTERM):
        """Returns the exit status."""
        with suppress(ProcessLookupError):
            self.child.send_signal(how)
        await until(lambda: self.child.poll() is not None)
        return self.child.returncode

    async def __aenter__(self):
        await self.start()
        return self

    async def __aexit__(self, *_):
        await self.stop(signal.SIGKILL)
