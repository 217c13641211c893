"""The files in `static`, which are read once at the start, and the modules that each imports."""

import hashlib
import mimetypes
import re
from functools import cache
from pathlib import Path

from aiohttp import web

from relay.web.compression import compressed, gzipped

STATIC = Path(__file__).with_name("static")
_FILES = {path.name: path.read_bytes() for path in sorted(STATIC.iterdir())}
# This hash is in the static files' addresses, so a browser can keep them until one changes.
STATIC_VERSION = hashlib.sha256(b"".join(_FILES.values())).hexdigest()[:12]
_IMPORT = re.compile(r'^(?:import|export\b[^;"]*\bfrom)\b[^;"(]*"\./([^"]+)";', re.MULTILINE)


@cache
def modules_of(entry: str) -> list[str]:
    """Return a module and all that must load before it runs, the nearest first. That leaves out
    what is loaded later by `import()`."""
    found = [entry]
    for name in found:
        found += dict.fromkeys(n for n in _IMPORT.findall(_FILES[name].decode()) if n not in found)
    return found


async def serve(request: web.Request) -> web.Response:
    """Respond with the file that the address names."""
    if (name := request.match_info["file"]) not in _FILES:
        raise web.HTTPNotFound
    response = web.Response(body=_FILES[name], content_type=mimetypes.guess_type(name)[0])
    return compressed(request, response, _gzipped(name))


@cache
def _gzipped(name: str) -> bytes:
    return gzipped(_FILES[name])
