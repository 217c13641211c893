"""The ways in: the front door, which takes a key or a link, and the page that a link opens."""

import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass, replace
from urllib.parse import parse_qsl

from aiohttp import web

from adapters.rendering import Renderer
from relay.engine.browsing import Arrived
from relay.engine.outcome import Outcome
from relay.game.world import World
from relay.parsing.text import plain
from relay.people import browsers
from relay.people.credentials import INVITATION, KEY, LINK, credentials_in, digest
from relay.roster import admission
from relay.web.responses import html_page, notice, redirect
from relay.web.seat.cookies import Cookies
from relay.web.seat.reader import SeatReader
from relay.web.seat.viewer import player_of
from storage import games, people

LONGEST_NAME = 40


@dataclass(frozen=True)
class _Link:
    """What following a link would do for one browser."""

    game: str | None = None  # The name of the game, if the link is an invitation.
    name: str | None = None  # Who the browser will be. None if it has to give a name.
    keeps_session: bool = False
    replaces: str | None = None  # The other player whom the browser will stop being.


@dataclass(frozen=True)
class JoinPage:
    cookies: Cookies
    reader: SeatReader
    ask: Callable[[Arrived], Awaitable[Outcome]]
    prefix: str

    async def door(self, request: web.Request) -> web.Response:
        """Send a browser that has a session to its games, unless it has come to give a key."""
        token = self.cookies.token(request)
        if token and "key" not in request.query and await self._is_session(token):
            return redirect("table/0/")
        return door_page("./")

    async def knock(self, request: web.Request) -> web.Response:
        """Follow the link that was given at the front door, or log the browser in by its key."""
        form = await _form(request)
        code = next(iter(credentials_in(form.get("code", ""))), "")
        if code.startswith((INVITATION, LINK)):
            return redirect(f"join/{code}")
        owner = await self.reader.read(lambda world: _owner_of(world, code), code)
        if owner is None:
            wrong = "That key is wrong or has ended. Ask your GM for a link."
            return door_page("./", 422, wrong if code else "That is neither a key nor a link.")
        old_token = self.cookies.token(request)
        is_known = old_token and await self._is_session(old_token)
        token = (
            old_token
            if old_token and is_known
            else self.cookies.new_token(code, form.get("nonce", ""))
        )
        outcome = await self.ask(Arrived(browsers.proof_of(token), code, owner.nick))
        if not (outcome.ok or outcome.refusal == "own-key"):
            return door_page("./", 422, "That key cannot be used. Ask your GM for a link.")
        response = redirect("table/")
        self.cookies.give(response, token)
        return response

    async def show(self, request: web.Request) -> web.Response:
        return _page(await self._link(request))

    async def submit(self, request: web.Request) -> web.Response:
        """Use the link and redirect to the table with a session's cookie, or else show why not."""
        form = await _form(request)
        code, name = _code(request), " ".join(plain(form.get("name", "")).split())
        old_token = self.cookies.token(request)
        new_token = self.cookies.new_token(code, form.get("nonce", ""))
        link = await self._link(request)
        if link and not await self._is_session(new_token):
            if (name or not link.name) and (
                not 0 < len(name) <= LONGEST_NAME or credentials_in(name)
            ):
                return _page(link, name, f"Give a name of up to {LONGEST_NAME} characters.")
            token = old_token if old_token and link.keeps_session else new_token
            outcome = await self.ask(Arrived(browsers.proof_of(token), code, name))
            if outcome.ok:
                return self._to_table(token, outcome.game)
            if outcome.refusal == "name-taken":
                link = replace(link, name=None)
            if outcome.answers:
                return _page(link, name, Renderer(self.prefix).message(outcome.answers[0].message))
        # The link is spent, but perhaps by this same form, sent twice.
        return self._to_table(new_token, None) if await self._is_session(new_token) else _page(None)

    async def _link(self, request: web.Request) -> _Link | None:
        code, session = _code(request), self.cookies.session(request)
        return await self.reader.read(lambda world: _look_up(world, code, session), code)

    async def _is_session(self, token: str) -> bool:
        session = browsers.proof_of(token)
        return bool(await self.reader.read(lambda world: player_of(world, session), session))

    def _to_table(self, token: str, game_id: int | None) -> web.Response:
        response = redirect(f"../table/{game_id}/" if game_id else "../table/")
        self.cookies.give(response, token)
        return response


def door_page(root: str, status: int = 200, problem: str = "") -> web.Response:
    """Return the page that takes a key or a link. `root` is the way from its address to `/`."""
    nonce = secrets.token_hex()
    return html_page("door.html", status, root=root, nonce=nonce, problem=problem)


async def _form(request: web.Request) -> dict[str, str]:
    return dict(parse_qsl((await request.read()).decode(errors="replace")))


def _owner_of(world: World, key: str) -> people.Player | None:
    return people.player(world.db, key_hash=digest(key)) if key.startswith(KEY) else None


def _look_up(world: World, code: str, session: str | None) -> _Link | None:
    """Return what a code would do for this session, or None if it has ended. No code works for a
    browser or a player that the host has banned."""
    db, player = world.db, player_of(world, session)
    if session and admission.is_banned_by_host(db, proofs=[session]):
        return None
    name = player.nick if player else None
    if (game := games.find(db, invitation_hash=digest(code))) and game.open:
        return _Link(game.name, name, keeps_session=bool(player))
    link = browsers.live_link(db, code, world.clock())
    if link is None or admission.is_banned_by_host(db, link.player_id):
        return None
    if (owner := people.player(db, id=link.player_id)) is None:  # The host's, for a new player.
        return _Link(name=name, keeps_session=bool(player))
    same = player is not None and player.id == owner.id
    return _Link(name=owner.nick, keeps_session=same, replaces=None if same else name)


def _code(request: web.Request) -> str:
    """Return the code in the URL, without any full stop or bracket that a chat program added."""
    return next(iter(credentials_in(request.match_info["code"])), "")


def _page(link: _Link | None, name: str = "", problem: str = "") -> web.Response:
    """Return the form that asks before a link is used, or with no link say that it has ended."""
    if link is None:
        advice = "It may have been used, or have run out. Ask for a new one."
        return notice(404, "This link has ended", advice)
    status, nonce = 422 if problem else 200, secrets.token_hex()
    return html_page("join.html", status, link=link, nonce=nonce, name=name, problem=problem)
