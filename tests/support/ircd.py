"""IRC servers for tests: a bare one, a modern one, and services for the modern one."""

from pathlib import Path

from tests.support.processes import (
    Process,
    fill,
    free_port,
    listening,
    make_certificates,
    program,
)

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

    def __init__(self, folder, password=""):
        options = ["--nodaemon", "--passive", "--config", folder / "ngircd.conf"]
        super().__init__([program("ngircd"), *options], folder)
        fill("ngircd.conf", folder, port=self.port, tls_port=self.tls_port, password=password)


class Inspircd(Ircd):
    """Flood limits never apply to clients from 127.0.0.2. With `modules=()` it has no CAP."""

    def __init__(self, folder, flood_limits=False, modules=MODERN_MODULES):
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
