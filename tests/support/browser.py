"""A browser's seat as its page uses it, over plain HTTP."""

import asyncio
import copy
import html
import json
import re
import secrets
import time
from contextlib import AsyncExitStack, suppress
from functools import reduce
from operator import getitem

import aiohttp
from yarl import URL

from relay.people import browsers
from storage import mail
from storage.files import open_beside_bot
from tests.support.bot import Bot
from tests.support.processes import HOST, free_port, until

LINK = r"http\S+/join/ts\w+-\w+"


def text_of(line):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", line["html"])).split())


def patched(state, changes):
    state = copy.deepcopy(state)
    for change in changes:
        holder = [state]
        *way, last = 0, *change["at"]
        inner = reduce(getitem, way, holder)
        if "value" in change:
            inner[last] = change["value"]
        else:
            inner[last][change["start"] : change["end"]] = change["items"]
        (state,) = holder
    return state


class Stream:
    """`events` is all that has come, as names and values. `latest` is the state that they make."""

    def __init__(self, response):
        self.events = []
        self.times = []
        self.latest = None
        self._response = response
        self._task = asyncio.create_task(self._read())

    def of(self, name):
        return [data for kind, data in self.events if kind == name]

    @property
    def lines(self):
        return [line for data in self.of("lines") for line in data["lines"]]

    @property
    def changed(self):
        return [change for data in self.of("lines") for change in data["changed"]]

    @property
    def cursor(self):
        return self.of("lines")[-1]["cursor"]

    async def shows(self, pattern):
        def found():
            return [line for line in self.lines if re.search(pattern, text_of(line))]

        await until(found)
        return found()[0]

    async def state(self, condition=bool):
        await until(lambda: self.latest and condition(self.latest))
        return self.latest

    async def ends(self):
        await until(self._task.done)
        return self.of("end")[0]["why"]

    def close(self):
        self._task.cancel()
        self._response.close()

    async def _read(self):
        with suppress(aiohttp.ClientError):
            while block := await self._response.content.readuntil(b"\n\n"):
                fields = dict(line.split(": ", 1) for line in block.decode().strip().split("\n"))
                self.times.append(time.perf_counter())
                name, data = fields["event"], json.loads(fields["data"])
                self.events.append((name, data))
                if name in ("state", "patch"):
                    self.latest = data if name == "state" else patched(self.latest, data["changes"])


class Browser(AsyncExitStack):
    def __init__(self, url):
        super().__init__()
        self.url = url
        self.game = 0
        self.scene = ""
        jar = aiohttp.CookieJar(unsafe=True)
        self.http = aiohttp.ClientSession(cookie_jar=jar, headers={"Origin": url})
        self.push_async_exit(self.http)

    def address(self, path, game=None):
        address = f"{self.url}/table/{self.game if game is None else game}/{path}"
        return str(URL(address).update_query(scene=self.scene)) if self.scene else address

    def at(self, scene):
        """The same browser, in a side scene's tab."""
        tab = copy.copy(self)
        tab.scene = scene
        return tab

    async def enter(self, link, name="", status=200, nonce=None):
        form = {"name": name, "nonce": nonce or secrets.token_hex()}
        async with self.http.post(link, data=form) as response:
            assert response.status == status, await response.text()
            if status == 200:
                self.game = int(response.url.parts[-2])
            return await response.text()

    async def get(self, path, status=200, game=None):
        async with self.http.get(self.address(path, game)) as response:
            assert response.status == status, await response.text()
            return await response.json()

    async def send(self, path, body, status=200, game=None):
        async with self.http.post(self.address(path, game), json=body) as response:
            assert response.status == status, await response.text()
            return await response.json()

    async def post(self, what, id=None, **options):
        """Text, or a button or an invocation."""
        given = {"text": what} if isinstance(what, str) else {"invocation": what}
        body = {"id": id or secrets.token_hex(8)}
        body |= (
            {"invocation": what["invocation"]} if "label" in given.get("invocation", ()) else given
        )
        answer = await self.send("post", body, **options)
        self.game = answer.get("game") or self.game
        return answer | {"text": " ".join(map(text_of, answer.get("lines", ())))}

    async def does(self, *posts):
        for what in posts:
            answer = await self.post(what)
            assert answer["ok"], answer
        return answer

    async def rolls(self, character, rating):
        """Roll as a tap on a sheet does."""
        form = await self.send("form", {"command": "check", "picked": [character, rating]})
        return await self.does(form["actions"][0])

    async def link(self, command):
        return (await self.does(command))["lines"][0]["link"]

    async def story(self):
        """All of it."""
        page = await self.get("story")
        lines = page["lines"]
        while page["earlier"]:
            page = await self.get(f"story?upto={page['earlier']}")
            lines = page["lines"] + lines
        return lines

    async def read(self):
        return "\n".join(map(text_of, await self.story()))

    async def listen(self, after=""):
        response = await self.http.get(self.address(f"stream?after={after}"), timeout=None)
        assert response.status == 200, await response.text()
        stream = Stream(response)
        self.callback(stream.close)
        return stream


def web_section(push_service=None):
    added = {"push_hosts": [push_service.host]} if push_service else {}
    return {"listen": f"{HOST}:{free_port()}"} | added


class WebBot(Bot):
    """A bot with pages and no network."""

    def __init__(self, folder, push_service=None, **settings):
        web = web_section(push_service)
        self.url = f"http://{web['listen']}"
        super().__init__(folder, {}, {}, web=web, **settings)
        if push_service:
            self.env["SSL_CERT_FILE"] = str(push_service.ca_file)

    async def start(self):
        await super().start()
        await self.logs("Serving pages")


def host_link(bot):
    """As `tableside invite` makes one, without the wait for it to start."""
    with open_beside_bot(bot.database, create=False) as db, db.transaction():
        return browsers.address(
            mail.mark(db, browsers.WEB_ADDRESS), browsers.new_link(db, None, time.time())
        )


class BrowserGame(AsyncExitStack):
    """Mara runs it, Ann plays Vex and Bob plays Brick."""

    def __init__(self, bot):
        super().__init__()
        self.bot = bot

    def browser(self):
        return self.push_async_exit(Browser(self.bot.url))

    async def newcomer(self, name):
        browser = self.browser()
        await browser.enter(self.invitation, name)
        return browser

    async def open(self):
        self.gm = self.browser()
        await self.gm.enter(host_link(self.bot), "Mara")
        await self.gm.does("!game new Salt Market percentile")
        self.invitation = await self.gm.link("!invite")
        self.ann, self.bob = await self.newcomer("Ann"), await self.newcomer("Bob")
        await self.ann.does("!new Vex: Parkour, Lockpicking, Grit")
        await self.bob.does("!new Brick: Kung Fu, Fast Talk, Grit")
        return self
