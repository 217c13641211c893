"""The HTTP interface of a seat in the browser.

Use only relative addresses, since a proxy may have stripped the start of the path. GET changes
nothing, and a POST must come from this origin. Templates are in `../templates`.

    GET  static/FILE    from `../static`. As static/VERSION/FILE, a browser keeps it for good
    GET  /              303 to the lobby, or with no session `door.html`
    POST /              a form of `nonce` and `code`, which holds a key or a link: 303, or the page
    GET  join/CODE      `join.html`, which asks before the link is used (see `joining.py`)
    POST join/CODE      a form of `nonce` and `name`: 303 to the table, or the page again
    GET  table/         303 to the player's latest game, or to the lobby
    GET  table/N/       `table.html`. N is a game's id, or 0 for the lobby, which has the player's
                        inbox and takes commands such as `!game new`. Its script `#first` is the
                        JSON {story, state}, as from `story?at=unread` and `state`
    GET  table/worker.js
                        the service worker, which is here so that its scope is every table

The rest are under `table/N/`, and speak JSON. An error is `{error}`, a sentence to show, with 400
(a bad body), 401 (no session), 403 (another origin), 404 (no seat here), 409 (a bad cursor: load
the story again), 429 or 503. After 429, 503 or no answer, send the same POST again. A body over
128 KiB gets 413, with no JSON.

Each takes `scene=NAME` in its query, for the tab of a side scene (see `tabs.py`). Its story, stream
and state are then that scene's, and a post is played there, or refused if the tab is closed.

    GET  story      {lines, earlier, later, target, unread, skipped, cursor, sight}: the newest 100
                    lines, or fewer if they are long, oldest first.
                    `earlier` and `later` are null, or the `upto` and the
                    `after` of the pages beside it. `unread` counts the story's unread lines, up to
                    1,000, and `skipped` is whether any comes before this page. When the state has
                    another `sight`, load the story again. The query may give:
                    upto=CURSOR or after=CURSOR   the page that ends or starts there
                    at=BOOKMARK or at=unread      the page around that line, whose id is `target`
                    now=CURSOR                    leave out what is later, as the stream brings it
    GET  stream?after=CURSOR   server-sent events; `Last-Event-ID` comes before `after`
    GET  state                 the state, as the stream sends it
    GET  sheet/ID              a sheet. Fetch it again when its `version` in the cast changes
    GET  rules                 {text}: the game's rules file, which is empty for all but a GM
    GET  house                 {rules: [{name, meaning, value, takes, options}]}
    GET  handout?name=NAME     {html, markdown}. Only a GM gets the second
    GET  material?text=WORDS   {found: [{sort, name, pack, hidden}], more}: the first lists,
                               templates and pages with those words, and how many more have them
    GET  commands              {commands: [{name, title, summary, group, about_character,
                               only_looks}]}: all that the player could use here
    POST form       {command, values, picked}: see `relay/text/form.py`. Answers {title, character,
                    summary, fields, headline, notes, problem, actions: [button]}. While there is a
                    `problem`, no action may be sent
    POST upload?name=FILE&size=BYTES&at=OFFSET
                    a piece of a pack's file, as it is. The last answers {code, name, summary,
                    replaces, parts: [{sort, name, size}], credit, remarks}, and `pack add` takes
                    that code as its name
    POST post       {id, text} or {id, invocation}, where `id` is 8 to 64 random characters, and
                    the same for a retry or a second tap. Answers {ok, repeated, lost, game,
                    lines, rest}: `game` is where the post left its sender, if at any, and `lines`
                    are their answers. Those come by the stream too, except a credential, which
                    comes only here, with `code` and any `link`. If any of the post took effect,
                    `rest` is the lines of its text that did not, and otherwise null. A repeat gets
                    the first answer again, unless that is `lost` (see `answers.py`)
    POST preview    as `post`, but nothing is sent or rolled. Answers {lines: [{kind, html}]}
    POST invitation {code}. Answers {live, same}: whether the game has an invitation, and whether
                    it is that one. Both are false for all but a GM
    POST read       {cursor}: the player has seen the story up to there
    POST complete   {text}, up to the caret. Answers {usage, command, completions: [{text, label,
                    detail}]}, where `text` takes the place of all that was sent, and `command` is
                    null or {name, audience, whole_game, takes_lines}
    POST find       {text, before}: as `!find`. Answers {lines, earlier}, the newest 20 first.
                    `earlier` is null, or the `before` of the next page. Each has a `bookmark`
    GET  push       {subscription}: null, or this session's {endpoint, posts}
    GET  push/key   {key}: the `applicationServerKey` to subscribe with
    POST push       {subscription}: {endpoint, p256dh, auth, posts}, or null to end it. It is for
                    all of the player's games

The stream's events:

    lines       {lines, changed, cursor}. Show a line unless its `id` is shown already. Each of
                `changed` is {id, line}: if `id` is shown, put `line` in its place, or remove it
    state       once, at the start
    patch       {changes}, whenever the state differs. Each has `at`, the keys and indexes that lead
                to a piece of it, and either the new `value` of that, or for a list the `items`
                that take the place of those from `start` up to `end`
    heartbeat   every 20 seconds
    end         {why}: `session` or `seat` (it is gone), `reload` (load the story again), `replaced`
                (by the player's newer streams; reopen when looked at) or `restart` (reopen soon)

The values, in which only `html` is markup:

    line        {id, kind, audience, at, html, speaker, entry, mine, actions: [button]}, set by
                `seat_lines.html`. `audience` is table, scene, gms or you. `kind` is prose, entry,
                heading, aside, notice, pause, whisper, reply, warning or credential. `entry` is
                like #12 or s3. A line of the record has the `scene` of its tab, and one that
                reveals a side scene has that one's name as `reveals`.
                One that is from no game of the player's tabs has `elsewhere`, which names its own.
                In a page or a stream, it has `unread`, and the `cursor` just after it.
                Prose has `removable`, and if it is the player's own, its `markdown` to edit
    button      {label, invocation}. With `asks` it opens that command's form. A wait's has `odds`
    invocation  {command, arguments, acting, comment, wait, scope, within}. All but `command` may be
                left out, and the arguments are text, by the names of the command function's
                parameters. `within` is `main` or `private`, as for `!in`, whatever the tab
    scope       {kind, name}: the one thing that a form changes. With no name, it only adds
    state       {version, player, games: [{id, name, unread, waiting}], game, me}. A page whose
                own `version` or `player` differs is out of date, and reloads.
                In the lobby `game` is null. At a table it is {id, name, system, scene, chronicle,
                time, rules_file, session, invited, forgotten}, where `forgotten` counts the
                members who have no player, and a page reloads when it changes. `me` is {name, gm,
                chair, shortcuts, character, playing, may_add, voice}. `chair` names the GM's
                commands that they may use, `shortcuts` are [{name, title, pane, for_gms}],
                `character` is the sheet to show first, and `playing` their `!play`. The lobby has
                `shelved`, which is [{name, runs}].
                tabs      [{name, open, revealed, characters, watched, unread, waiting}]. The first
                          is the main story's, and `tab` is the name of this one
                sheets    [sheet], the player's own characters in play
                cast      [{id, name, player, state, npc, in_play, present, mine, controlled,
                          meters: [meter], version}]
                waits     [{html, detail, character, tracks, on: [name], on_each, mine, since,
                          contest, choices: [button], more: [button]}]
                clocks    [meter], with `hidden`, `in_scene` if this scene's players see it, and
                          `for_anyone` if players may move it
                lists     [{name, hidden, deck, shared}]
                packs     [{name, hidden, shared}]
                handouts  [{name, hidden}]
                turns     null, or {round, turn, places: [{name, score, character}]}
                here      [{name, where, online, roles, gm, takes_part, banned, me}]
                banned    [{name, label}], for a GM. `!unban` takes the label
    sheet       as in the cast, and {scale, details, notes, private_notes, gm_notes, advances,
                can_roll, tracks: [{name, steps, at, detail}],
                ratings: [{name, score, maximum, group, hidden, odds, rolls}]}
    meter       {name, value, minimum, maximum}

Everything else is a command: `invite`, `web` for a second device, `whisper`, `say`, `call`...
"""

import asyncio
from collections import Counter
from collections.abc import Callable
from functools import partial
from typing import Protocol, TypeVar

from aiohttp import web
from aiohttp.typedefs import Handler
from pydantic import ValidationError

from adapters.rendering import Renderer
from relay.engine.browsing import BrowserRequest, HasRead, Posted, Subscribed, Unsubscribed
from relay.engine.outcome import Outcome, log_bug
from relay.engine.throttle import Throttle
from relay.game.world import World
from relay.mail.outbox import Letter
from relay.people import browsers
from relay.people.credentials import KEY
from relay.roster.seating import latest_seat
from relay.text.refusal import Refusal
from relay.text.wording import spans_of
from relay.web import character_views, pages, static_files
from relay.web.compression import compressed
from relay.web.html_renderer import HtmlRenderer
from relay.web.push.notifier import Notifier
from relay.web.render_pool import Busy
from relay.web.responses import PAGE_HEADERS, html_page, notice, redirect
from relay.web.seat import (
    completions,
    forms,
    material,
    panels,
    preparation,
    preview,
    requests,
    search,
    sheets,
    story,
)
from relay.web.seat.answers import Answers
from relay.web.seat.cookies import Cookies
from relay.web.seat.joining import JoinPage, door_page
from relay.web.seat.lines import Json, private_line
from relay.web.seat.reader import SeatReader
from relay.web.seat.streams import Full, Stream, Streams
from relay.web.seat.uploads import Piece, Uploads, uploader
from relay.web.seat.viewer import NoSeat, NoSession, Viewer
from relay.web.static_files import STATIC, STATIC_VERSION
from storage import subscriptions
from storage.subscriptions import Subscription

T = TypeVar("T")

STREAM_HEADERS = {"Content-Type": "text/event-stream", "X-Accel-Buffering": "no"}
MOST_POSTS_WAITING = 8  # How many of one player's requests may wait for the engine.
ENGINE_SECONDS = 15


class TooMany(Exception):
    """One player posts faster than they may."""


_TABLE = "/table/{game:[0-9]{1,9}}/"
_ERRORS: dict[type[Exception], tuple[int, str]] = {
    ValidationError: (400, "That request is not one that this page sends."),
    NoSession: (401, "This browser has no seat. Ask your GM for a link, or type !web in chat."),
    NoSeat: (404, "You have no seat at that table, or its game has been shelved."),
    pages.Missing: (404, "There is no such character."),
    story.BadCursor: (409, "The story has to be loaded again."),
    TooMany: (429, "You are sending too much at once. Wait a moment."),
    Busy: (503, "The server is busy. Try again in a moment."),
    Full: (503, "The server has no room for another browser just now."),
    TimeoutError: (503, "I cannot save just now. Try again in a moment."),
}


class EngineQueue(Protocol):
    stalled: bool

    def ask(self, request: BrowserRequest) -> asyncio.Future[Outcome]:
        """Queue a request, and return a future that is done once it has been committed."""


class Routes:
    def __init__(
        self,
        world: World,
        engine: EngineQueue,
        lines: SeatReader,
        panels: SeatReader,
        streams: Streams,
        notifier: Notifier,
    ) -> None:
        assert world.web_url
        self._url, self._prefix, self._clock = world.web_url, world.prefix, world.clock
        self._plain = Renderer(world.prefix)
        self._engine, self._notifier = engine, notifier
        self._lines, self._panels, self._streams = lines, panels, streams
        self._cookies = Cookies(world.web_url)
        self._joining = JoinPage(self._cookies, lines, self._ask, world.prefix)
        # No network paces a browser, and a post that is turned away here can be sent again.
        self._posts_per_minute = 2 * world.commands_per_minute
        self._posts = Throttle()
        self._waiting: Counter[int] = Counter()
        self._answers = Answers()
        self._uploads = Uploads(world.packs)

    def definitions(self) -> list[web.AbstractRouteDef]:
        page, data = self._guarded(_notice), self._guarded(_error)
        return [
            web.get(f"/static/{STATIC_VERSION}/{{file}}", static_files.serve),
            web.get("/static/{file}", static_files.serve),
            web.get("/", page(self._joining.door)),
            web.post("/", page(self._joining.knock)),
            web.get("/join/{code}", page(self._joining.show)),
            web.post("/join/{code}", page(self._joining.submit)),
            web.get("/table/worker.js", _service_worker),
            web.get("/table/", page(self._latest_game)),
            web.get(_TABLE, page(self._page)),
            web.get(_TABLE + "story", data(self._story)),
            web.get(_TABLE + "stream", data(self._stream), allow_head=False),
            web.get(_TABLE + "state", data(self._state)),
            web.get(_TABLE + "sheet/{character}", data(self._sheet)),
            web.get(_TABLE + "rules", data(self._rules)),
            web.get(_TABLE + "house", data(self._house)),
            web.get(_TABLE + "handout", data(self._handout)),
            web.get(_TABLE + "material", data(self._material)),
            web.get(_TABLE + "commands", data(self._commands)),
            web.post(_TABLE + "form", data(self._form)),
            web.post(_TABLE + "upload", data(self._upload)),
            web.post(_TABLE + "post", data(self._post)),
            web.post(_TABLE + "invitation", data(self._invitation)),
            web.post(_TABLE + "read", data(self._mark_read)),
            web.post(_TABLE + "preview", data(self._preview)),
            web.post(_TABLE + "complete", data(self._complete)),
            web.post(_TABLE + "find", data(self._find)),
            web.get(_TABLE + "push", data(self._subscription)),
            web.get(_TABLE + "push/key", data(self._push_key)),
            web.post(_TABLE + "push", data(self._subscribe)),
        ]

    def _guarded(self, refuse: Callable[[int, str], web.Response]) -> Callable[[Handler], Handler]:
        """Return a decorator that checks a POST's origin, and answers errors with `refuse`."""

        def guard(handler: Handler) -> Handler:
            async def handle(request: web.Request) -> web.StreamResponse:
                if request.method == "POST" and not self._cookies.is_from_here(request):
                    return refuse(403, f"That came from another site. This one is {self._url}")
                try:
                    return await handler(request)
                except tuple(_ERRORS) as error:
                    status, text = _ERRORS[type(error)]
                    return refuse(status, self._plain.phrase(spans_of(text)))
                except Refusal as refusal:
                    return refuse(400, self._plain.phrase(refusal.spans))
                except ConnectionError:
                    raise
                except Exception as error:
                    log_bug(error)
                    return refuse(500, "That went wrong on my side.")

            return handle

        return guard

    async def _latest_game(self, request: web.Request) -> web.Response:
        try:
            game = await self._as_viewer(
                request, self._lines, lambda v: latest_seat(v.world, v.player)
            )
        except NoSession:
            return door_page("../", 401)
        return redirect(f"./{game or 0}/")

    async def _page(self, request: web.Request) -> web.Response:
        online = self._streams.online(_game(request))

        def values(viewer: Viewer) -> Json:
            state = panels.state(viewer, online | {viewer.player.id})
            return {
                "first": {"story": story.history(viewer, {"at": story.UNREAD}), "state": state},
                "title": viewer.seat[0].name if viewer.seat else "Tableside",
                "game_id": viewer.game_id or 0,
                "player_id": viewer.player.id,
            }

        try:
            given = await self._as_viewer(request, self._panels, values)
        except NoSeat:
            return redirect("../")
        except NoSession:
            return door_page("../../", 401)
        response = html_page("table.html", prefix=self._prefix, **given)
        # Setting the same cookie again puts off its expiry.
        self._cookies.give(response, self._cookies.token(request) or "")
        return compressed(request, response)

    async def _story(self, request: web.Request) -> web.Response:
        return await self._json(request, lambda viewer: story.history(viewer, request.query))

    async def _state(self, request: web.Request) -> web.Response:
        online = self._streams.online(_game(request))
        return await self._json(request, lambda viewer: panels.state(viewer, online))

    async def _sheet(self, request: web.Request) -> web.Response:
        def sheet(viewer: Viewer) -> Json:
            view, wanted = viewer.view, request.match_info["character"]
            if view is None or (found := character_views.find(view, wanted)) is None:
                raise pages.Missing
            return sheets.sheet(view, found)

        return await self._json(request, sheet)

    async def _rules(self, request: web.Request) -> web.Response:
        return await self._json(request, panels.rules)

    async def _house(self, request: web.Request) -> web.Response:
        return await self._json(request, preparation.house_rules)

    async def _handout(self, request: web.Request) -> web.Response:
        name = request.query.get("name", "")
        return await self._json(request, lambda viewer: preparation.handout(viewer, name))

    async def _material(self, request: web.Request) -> web.Response:
        typed = request.query.get("text", "")
        return await self._json(request, lambda viewer: material.find(viewer, typed))

    async def _commands(self, request: web.Request) -> web.Response:
        return await self._json(request, forms.listed)

    async def _form(self, request: web.Request) -> web.Response:
        asked = requests.Filling.model_validate_json(await request.read())
        return await self._json(request, lambda viewer: forms.filled(viewer, asked))

    async def _upload(self, request: web.Request) -> web.Response:
        piece, content = Piece.model_validate(dict(request.query)), await request.read()
        player_id, held = await self._as_viewer(request, self._panels, uploader)
        return web.json_response(await self._uploads.take(player_id, held, piece, content))

    async def _invitation(self, request: web.Request) -> web.Response:
        code = requests.Invitation.model_validate_json(await request.read()).code
        return await self._json(request, lambda viewer: panels.invitation(viewer, code))

    async def _preview(self, request: web.Request) -> web.Response:
        post = requests.Post.model_validate_json(await request.read())
        return await self._json(request, lambda viewer: preview.preview(viewer, post))

    async def _complete(self, request: web.Request) -> web.Response:
        draft = requests.UnfinishedLine.model_validate_json(await request.read())
        return await self._json(request, lambda viewer: completions.complete(viewer, draft.text))

    async def _find(self, request: web.Request) -> web.Response:
        asked = requests.Search.model_validate_json(await request.read())
        return await self._json(request, lambda v: search.find(v, asked.text, asked.before))

    async def _stream(self, request: web.Request) -> web.StreamResponse:
        """Send events from the request's cursor, or from now, until the stream ends."""
        cursor = request.headers.get("Last-Event-ID") or request.query.get("after")

        def start(viewer: Viewer) -> Stream:
            position = story.position_at(viewer, cursor) if cursor else story.latest(viewer)
            player, game = viewer.player.id, viewer.game_id
            return Stream(viewer.session, player, game, viewer.scene, viewer.gm, position)

        response = web.StreamResponse(headers=STREAM_HEADERS)
        stream = await self._as_viewer(request, self._lines, start)
        with self._streams.holding(stream):
            await response.prepare(request)
            await self._streams.serve(stream, response)
        return response

    async def _post(self, request: web.Request) -> web.Response:
        """Have the engine play a post, and respond with its answer. A repeat gets the first one."""
        post, game = requests.Post.model_validate_json(await request.read()), _game(request)
        session, player = await self._as_viewer(
            request, self._lines, lambda v: (v.session, v.player)
        )
        self._posts.expire(now := self._clock())
        if self._posts.count(player.id, now) > self._posts_per_minute:
            raise TooMany
        invocation = post.invocation.at(game) if post.invocation else None
        within = post.invocation.within if post.invocation else ""
        posted = Posted(
            session, game, post.id, post.text or "", invocation, _scene(request), within
        )
        outcome = await self._ask(posted, player.id)
        first = self._answers.to(posted)
        flags = {"repeated": outcome.repeated, "lost": outcome.repeated and first is None}
        return web.json_response((first or self._answer(outcome)) | flags)

    async def _mark_read(self, request: web.Request) -> web.Response:
        cursor = requests.Read.model_validate_json(await request.read()).cursor

        def mark(viewer: Viewer) -> HasRead:
            position = story.position_at(viewer, cursor)
            game = viewer.game_id or 0
            return HasRead(viewer.session, viewer.player.id, game, position, viewer.scene)

        read = await self._as_viewer(request, self._lines, mark)
        await self._ask(read, read.player_id)
        return web.json_response({})

    async def _subscription(self, request: web.Request) -> web.Response:
        _, own = await self._as_viewer(request, self._panels, _with_subscription)
        shown = own and {"endpoint": own.endpoint, "posts": bool(own.posts)}
        return web.json_response({"subscription": shown})

    async def _push_key(self, request: web.Request) -> web.Response:
        await self._as_viewer(request, self._panels, lambda viewer: None)  # Only checks the seat.
        return web.json_response({"key": await self._notifier.sender.public_key()})

    async def _subscribe(self, request: web.Request) -> web.Response:
        """Store this session's push subscription, or end it if the body gives none."""
        device = requests.PushSettings.model_validate_json(await request.read()).subscription
        viewer, old = await self._as_viewer(request, self._panels, _with_subscription)
        if device:
            new = Subscription(viewer.session, **device.model_dump())
            await self._notifier.sender.require_usable(new)
            await self._ask(Subscribed(viewer.session, new), viewer.player.id)
        elif old:
            await self._ask(Unsubscribed(viewer.session, old.endpoint), viewer.player.id)
        return web.json_response({})

    async def _ask(self, request: BrowserRequest, player_id: int = 0) -> Outcome:
        """Have the engine handle a request, and return the outcome. Raise `TooMany` if this player
        has too many waiting, which is not checked without a `player_id`.

        A request that times out may still be saved. A post's id makes its retry harmless.
        """
        if self._engine.stalled:
            raise TimeoutError
        if player_id and self._waiting[player_id] >= MOST_POSTS_WAITING:
            raise TooMany
        self._waiting[player_id] += 1
        answer = self._engine.ask(request)
        answer.add_done_callback(lambda _: self._waiting.subtract([player_id]))
        if isinstance(request, Posted):  # Keep the answer even if the browser stops waiting.
            answer.add_done_callback(partial(self._keep_answer, request))
        return await asyncio.wait_for(asyncio.shield(answer), ENGINE_SECONDS)

    def _keep_answer(self, post: Posted, done: asyncio.Future[Outcome]) -> None:
        if not (done.cancelled() or done.exception() or done.result().repeated):
            self._answers.keep(post, self._answer(done.result()))

    def _answer(self, outcome: Outcome) -> Json:
        """Return the body of the response to a post."""
        return {
            "ok": outcome.ok and not outcome.rest,  # In the lobby, nobody gets prose.
            "game": outcome.game,
            "lines": [self._line(each) for each in outcome.answers if not each.message.entry],
            "rest": "\n".join(outcome.rest) if outcome.played else None,
        }

    def _line(self, letter: Letter) -> Json:
        """Return the JSON for one answer to a post, with the code and link of any credential."""
        line = private_line(HtmlRenderer(self._prefix), letter.kind, letter.message, letter.at)
        if code := letter.code:
            line["code"] = code
            line["link"] = None if code.startswith(KEY) else browsers.address(self._url, code)
        return line

    async def _json(self, request: web.Request, work: Callable[[Viewer], Json]) -> web.Response:
        """Run `work` as the request's viewer on the panels' thread, and respond with its result.
        For a GET that is compressed, so it must hold no credential."""
        result = await self._as_viewer(request, self._panels, work)
        return compressed(request, web.json_response(result))

    async def _as_viewer(
        self, request: web.Request, reader: SeatReader, work: Callable[[Viewer], T]
    ) -> T:
        session = self._cookies.session(request)
        return await reader.as_viewer(session, _game(request), _scene(request), work)


async def _service_worker(_: web.Request) -> web.FileResponse:
    return web.FileResponse(STATIC / "worker.js", headers=PAGE_HEADERS)


def _with_subscription(viewer: Viewer) -> tuple[Viewer, Subscription | None]:
    return viewer, subscriptions.of_session(viewer.world.db, viewer.session)


def _game(request: web.Request) -> int | None:
    """Return the id of the game in the address, or None for the lobby or if it names none."""
    return int(request.match_info.get("game", 0)) or None


def _scene(request: web.Request) -> str:
    """Return the name of the side scene in the address, or "" for the main story or the lobby."""
    return requests.Query.model_validate(dict(request.query)).scene if _game(request) else ""


def _notice(status: int, text: str) -> web.Response:
    return notice(status, "You are not at the table", text)


def _error(status: int, text: str) -> web.Response:
    return web.json_response({"error": text}, status=status)
