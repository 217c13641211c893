"""Compressing responses, without letting their length give a secret away.

Someone who chooses part of a compressed text can guess at the rest by its length (the BREACH
attack). So the join page is never compressed, nor the answer to a POST, which may hand out or
repeat a credential. The address of a published page may be in any story or state, and is compressed
apart from all that is around it.
"""

import re
import zlib

from aiohttp import hdrs, web

LEAST_BYTES = 1000  # Anything shorter fits in a packet anyway.
_GZIP = 16 + zlib.MAX_WBITS
_PUBLISHED = re.compile(rb"(/[gr]/[0-9a-f]{24,})")
_ACCEPTED = re.compile(r"\bgzip\b(?!\s*;\s*q=0(?![.0-9]*[1-9]))")


def gzipped(body: bytes) -> bytes:
    """Return the body in gzip. A full flush makes the compressor forget all that came before."""
    packer = zlib.compressobj(wbits=_GZIP)
    pieces = (packer.compress(p) + packer.flush(zlib.Z_FULL_FLUSH) for p in _PUBLISHED.split(body))
    return b"".join(pieces) + packer.flush()


def compressed(
    request: web.Request, response: web.Response, ready: bytes | None = None
) -> web.Response:
    """Return the response in gzip, if the browser takes that. `ready` is its body in gzip."""
    body = response.body
    if request.method == hdrs.METH_GET and isinstance(body, bytes) and len(body) >= LEAST_BYTES:
        response.headers[hdrs.VARY] = hdrs.ACCEPT_ENCODING
        if _ACCEPTED.search(request.headers.get(hdrs.ACCEPT_ENCODING, "")):
            response.headers[hdrs.CONTENT_ENCODING] = "gzip"
            response.body = ready or gzipped(body)
    return response
