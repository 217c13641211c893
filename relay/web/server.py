"""The web server: its routes, and the headers that every response carries."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, closing

from aiohttp import web
from aiohttp.typedefs import Handler

from relay.config import Config, Web, cannot_listen
from relay.game.catalogue import Catalogue
from relay.web import pages
from relay.web.connections import Connections, claim_descriptors
from relay.web.render_pool import Busy, RenderPool
from relay.web.rendering import POLICY
from relay.web.responses import notice
from relay.web.seat.site import Seats
from relay.web.static_files import STATIC_VERSION
from storage.readonly import read_only

HEADERS = {
    "Content-Security-Policy": f"{POLICY}; frame-ancestors 'none'",
    "Referrer-Policy": "no-referrer",
    "X-Robots-Tag": "noindex, nofollow",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",  # `!publish off` and `!undo` must show at once.
}
PAGES: dict[str, pages.Page] = {
    "/g/{game}/": pages.story,
    "/g/{game}/contents": pages.contents,
    "/g/{game}/characters/": pages.cast,
    "/g/{game}/characters/{character}": pages.character,
    "/g/{game}/dice": pages.dice,
    "/r/{roll}": pages.roll,
}
SHUTDOWN_SECONDS = 1
LONGEST_BODY = 128 * 1024

log = logging.getLogger(__name__)
# aiohttp's own messages can quote a request, and with it a token.
_silent = logging.Logger("silent", logging.CRITICAL + 1)


@asynccontextmanager
async def serving(
    config: Config, catalogue: Catalogue, healthy: Callable[[], bool], seats: Seats | None = None
) -> AsyncIterator[None]:
    """Serve the pages, and any seats, for as long as the context lasts."""
    assert config.web is not None
    connections = Connections(claim_descriptors())
    async with RenderPool(read_only(config.database), catalogue) as pool:
        runner = web.AppRunner(
            _application(pool, healthy, connections, seats),
            handler_cancellation=True,  # Without this, a stream would outlast its browser.
            access_log=None,
            logger=_silent,
            shutdown_timeout=SHUTDOWN_SECONDS,
        )
        await runner.setup()
        try:
            assert runner.server is not None
            with closing(await _listen(connections.counting(runner.server), config.web)):
                yield
        finally:
            if seats:
                seats.streams.close_all()
            await runner.cleanup()


async def _listen(protocol: Callable[[], asyncio.Protocol], settings: Web) -> asyncio.Server:
    loop = asyncio.get_running_loop()
    try:
        server = await loop.create_server(protocol, settings.host, settings.port)
    except OSError as error:
        raise cannot_listen("web.listen", settings.listen, error) from None
    log.info("Serving pages on %s", settings.listen)
    return server


def _application(
    pool: RenderPool, healthy: Callable[[], bool], connections: Connections, seats: Seats | None
) -> web.Application:
    async def health(_: web.Request) -> web.Response:
        return web.Response(text="ok\n") if healthy() else web.Response(status=503, text="unwell\n")

    app = web.Application(middlewares=[connections.answering], client_max_size=LONGEST_BODY)
    app.on_response_prepare.append(_protect)
    app.router.add_get("/healthz", health)
    for path, page in PAGES.items():
        app.router.add_get(path, _handler(pool, page))
        if path.endswith("/"):
            app.router.add_get(path.removesuffix("/"), _add_slash)
    if seats:
        app.add_routes(seats.routes.definitions())
        app.router.add_get("/table", _add_slash)
        app.router.add_get("/table/{game:[0-9]+}", _add_slash)
    app.router.add_get("/{anything:.*}", _missing)
    return app


def _handler(pool: RenderPool, page: pages.Page) -> Handler:
    """Return the handler for a page. It logs each kind of bug only once."""
    logged: set[type[Exception]] = set()

    async def handle(request: web.Request) -> web.Response:
        try:
            html = await pool.render(page, {**request.query, **request.match_info})
        except pages.Missing:
            return await _missing(request)
        except Busy:
            return notice(503, "Too many readers", "Try again in a moment.")
        except Exception as error:
            if type(error) not in logged:
                logged.add(type(error))
                log.exception("A bug in the %s page", page.__name__)
            return notice(500, "This page went wrong", "The game itself is unharmed.")
        return web.Response(text=html, content_type="text/html")

    return handle


async def _missing(_: web.Request) -> web.Response:
    advice = "The link may be cut short, or its GM may have withdrawn it. Ask at the table."
    return notice(404, "Nothing is here", advice)


async def _add_slash(request: web.Request) -> web.Response:
    """Redirect to the same address with a slash at its end."""
    # The address is relative, like every link, since a proxy may have stripped the path's start.
    return web.Response(status=308, headers={"Location": f"./{request.rel_url.raw_name}/"})


async def _protect(request: web.Request, response: web.StreamResponse) -> None:
    """Add the security and caching headers that a response does not have yet."""
    if request.path.startswith(f"/static/{STATIC_VERSION}/") and response.status == 200:
        response.headers["Cache-Control"] = "max-age=31536000, immutable"
    for name, value in HEADERS.items():
        response.headers.setdefault(name, value)
    response.headers["Server"] = "Tableside"
