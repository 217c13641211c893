"""IRC servers for tests, their services, and a bouncer."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
from pathlib import Path
from tempfile import mkdtemp

from tests.support.processes import (
    HOST,
    Process,
    fill,
    free_port,
    listening,
    make_certificates,
    program,
)

HYBRID = Path(sys.prefix, "packages/ircd-hybrid/usr")  # Where scripts/test unpacks it.
NOBODY = 65534
ZNC_PASSWORD = "tableside/net:loopback-only"

# Debian's defaults: a burst of about ten lines, then one a second.
USUAL_LIMITS = (
    'threshold="10" commandrate="1000" fakelag="yes"'
    ' recvq="8192" softsendq="8192" hardsendq="262144"'
)
NO_LIMITS = (
    'threshold="1000000" commandrate="1000000000" fakelag="no"'
    ' recvq="10M" softsendq="10M" hardsendq="10M"'
)
MODERN_MODULES = (
    "cap",
    "ircv3",
    "ircv3_accounttag",
    "ircv3_batch",
    "ircv3_capnotify",
    "ircv3_chghost",
    "ircv3_ctctags",
    "ircv3_echomessage",
    "ircv3_labeledresponse",
    "ircv3_msgid",
    "ircv3_servertime",
    "monitor",
    "namesx",
    "sasl",
    "uhnames",
)


class Ircd(Process):
    unverified = ""  # In front of a user name that no ident server vouches for.

    def __init__(self, argv, folder):
        folder.mkdir(parents=True, exist_ok=True)
        super().__init__(argv, folder)
        self.port = free_port()
        self.tls_port = free_port()
        self.ca_file = make_certificates(folder)

    def ready(self):
        return listening(self.port) and listening(self.tls_port)


class Ngircd(Ircd):
    """No accounts, tags, MONITOR or WHOX, and ASCII case mapping."""

    unverified = "~"

    def __init__(self, folder, password=""):
        options = ["--nodaemon", "--passive", "--config", folder / "ngircd.conf"]
        super().__init__([program("ngircd"), *options], folder)
        # Without these it searches for a prime at each start, which takes most of a second.
        group = "openssl genpkey -genparam -algorithm DH -pkeyopt group:ffdhe2048 -out dh.pem"
        subprocess.run(group.split(), cwd=folder, check=True)
        fill("ngircd.conf", folder, port=self.port, tls_port=self.tls_port, password=password)


class Inspircd(Ircd):
    """Flood limits never apply to clients from 127.0.0.2. With `modules=()` it has no CAP."""

    def __init__(self, folder, flood_limits=False, modules=MODERN_MODULES, channels=100):
        options = ["--nofork", "--nopid", "--runasroot", "--config", folder / "inspircd.conf"]
        super().__init__([program("inspircd"), *options], folder)
        self.link_port = free_port()
        fill(
            "inspircd.conf",
            folder,
            port=self.port,
            tls_port=self.tls_port,
            link_port=self.link_port,
            limits=USUAL_LIMITS if flood_limits else NO_LIMITS,
            no_limits=NO_LIMITS,
            channels=channels,
            modules="\n".join(f'<module name="{name}">' for name in modules),
        )


class Atheme(Process):
    """NickServ and SASL for a running InspIRCd. It links again by itself after a restart."""

    def __init__(self, inspircd):
        folder = inspircd.folder
        binary = program("atheme-services")
        modules = next(Path("/usr/lib").glob("*/atheme/modules"))
        config = fill("atheme.conf", folder, modules=modules, link_port=inspircd.link_port)
        self._journal = folder / "atheme.log"
        self._pid_file = folder / "atheme.pid"
        options = ["-n", "-c", config, "-D", folder, "-l", self._journal, "-p", self._pid_file]
        super().__init__([binary, *options], folder)

    async def start(self):
        self._journal.write_text("")
        self._pid_file.unlink(missing_ok=True)
        await super().start()

    @property
    def links(self):
        """How many times it has linked since it started."""
        return self._journal.read_text(errors="replace").count("finished synching with uplink")

    def ready(self):
        return self.links > 0


class Unprivileged(Process):
    """For a program that refuses root. It gets a short path that another user can reach."""

    user = NOBODY if os.geteuid() == 0 else None

    @staticmethod
    def new_folder():
        return Path(mkdtemp(prefix="", dir="/tmp"))

    async def __aenter__(self):
        for path in (self.folder, *self.folder.rglob("*")) if self.user else ():
            os.chown(path, self.user, self.user)
        try:
            return await super().__aenter__()
        except BaseException:
            await self.__aexit__()
            raise

    async def __aexit__(self, *error):
        await super().__aexit__(*error)
        shutil.rmtree(self.folder)


class NoSuchNames:
    """A name server on loopback that knows no name."""

    def __init__(self):
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind((HOST, 0))
        self.port = self._socket.getsockname()[1]
        asyncio.get_running_loop().add_reader(self._socket, self._answer)

    def _answer(self):
        query, asker = self._socket.recvfrom(512)
        self._socket.sendto(query[:2] + b"\x81\x83" + query[4:], asker)

    def close(self):
        asyncio.get_running_loop().remove_reader(self._socket)
        self._socket.close()


class Hybrid(Unprivileged, Ircd):
    """Accounts, but neither SASL nor `account-tag`."""

    unverified = "~"

    def __init__(self, _folder, flood_limits=False):
        folder = self.new_folder()
        shutil.copytree(HYBRID / "lib/ircd-hybrid/modules", folder / "modules")
        self._resolver = NoSuchNames()
        (folder / "ns").write_text(f"nameserver {HOST}\n")
        binary = folder / "ircd-hybrid"
        binary.write_bytes(self._relocated(folder))
        binary.chmod(0o755)
        argv = [binary, "-foreground"]
        for kind in ("log", "pid", "kline", "dline", "xline", "resv"):
            argv += [f"-{kind}file", folder / kind]
        super().__init__([*argv, "-configfile", folder / "hybrid.conf"], folder)
        flags, recvq = ("", 2560) if flood_limits else ("flags = can_flood;", 8000)
        fill(
            "hybrid.conf", folder, port=self.port, tls_port=self.tls_port, flags=flags, recvq=recvq
        )

    def _relocated(self, folder):
        """It has no setting for where its modules are, nor for its name server."""
        code = (HYBRID / "sbin/ircd-hybrid").read_bytes()
        for old, new in {
            b"/usr/lib/ircd-hybrid": bytes(folder).ljust(20, b"/"),
            b"/etc/resolv.conf": bytes(folder / "ns"),
            b"\0domain\0": f"\0{self._resolver.port}".encode().ljust(8, b"\0"),
        }.items():
            assert old in code and len(new) == len(old)
            code = code.replace(old, new)
        return code

    async def __aexit__(self, *error):
        self._resolver.close()
        await super().__aexit__(*error)


class Anope(Unprivileged):
    """NickServ for a running ircd-hybrid."""

    ADDRESS = "NickServ@services.localhost"

    def __init__(self, hybrid):
        folder = self.new_folder()
        fill("anope.conf", folder, port=hybrid.port)
        options = [f"--{kind}dir={folder}" for kind in ("conf", "db", "log")]
        options += ["-n", "--config=anope.conf", "--modulesdir=/usr/lib/anope"]
        super().__init__([program("anope"), *options], folder)

    def ready(self):
        return "is done syncing" in self.output


class Znc(Unprivileged):
    """In front of the server at a port."""

    def __init__(self, link_port):
        folder = self.new_folder()
        self.port = free_port()
        (folder / "configs").mkdir()
        fill("znc.conf", folder / "configs", port=self.port, link_port=link_port)
        super().__init__([program("znc"), "-f", "-d", folder], folder, {"HOME": str(folder)})

    def ready(self):
        return listening(self.port)


def services_for(server):
    return Anope(server) if isinstance(server, Hybrid) else Atheme(server)
