"""Seats in browsers, which send and listen as `outbox.js` and `stream.js` do."""

import asyncio
import json
import re
from contextlib import suppress
from secrets import token_hex

import aiohttp

from benchmarks.faults.kinds.base import Kind, eventually
from tests.support.browser import Browser, text_of
from tests.support.processes import HOST, free_port
from tests.support.proxy import RequestWatcher

PAUSE_SECONDS = 0.25
SILENCE_SECONDS = 2  # The page waits longer, which makes no difference to the bot.
PASSING = (408, 429, 502, 503, 504)


class Page(Browser):
    def __init__(self, url):
        super().__init__(url)
        self.shown = {}  # By id.
        self.unsent = asyncio.Queue()
        self.listening = False
        self._cursor = ""

    async def open(self, invitation, name):
        await self.enter(invitation, name)
        self._show(await self.get("story"))
        for work in (self._keep_sending(), self._keep_listening()):
            self.callback(_end, asyncio.create_task(work))

    async def _keep_sending(self):
        while True:
            post = {"id": token_hex(8), "text": await self.unsent.get()}
            while not await self._is_answered(post):
                await asyncio.sleep(PAUSE_SECONDS)

    async def _is_answered(self, post):
        with suppress(aiohttp.ClientError):
            async with self.http.post(self.address("post"), json=post) as response:
                answer = await response.read()
                assert response.ok or response.status in PASSING, answer
                return response.ok

    async def _keep_listening(self):
        while True:
            with suppress(aiohttp.ClientError):
                await self._listen()
            self.listening = False
            await asyncio.sleep(PAUSE_SECONDS)

    async def _listen(self):
        async with self.http.get(self.address(f"stream?after={self._cursor}"), timeout=None) as got:
            assert got.ok or got.status in PASSING, await got.text()
            self.listening, unread = got.ok, b""
            async for data in got.content.iter_any():
                *events, unread = (unread + data).split(b"\n\n")
                for event in events:
                    if event.startswith(b"event: lines\n"):
                        self._show(json.loads(event.partition(b"\ndata: ")[2]))

    def _show(self, news):
        self._cursor = news["cursor"]
        for line in news["lines"]:
            self.shown.setdefault(line["id"], as_in_chat(line))


def _end(task):
    if not task.cancel():
        task.result()


def as_in_chat(line):
    """A page sets a roll's comment above it, and draws its dice."""
    if line["kind"] != "entry":
        return text_of(line)
    *purpose, result = (text_of({"html": p}) for p in re.findall("<p.*?</p>", line["html"], re.S))
    return " ".join([line["entry"], result, *(f'"{each}"' for each in purpose)])


class Browsers(Kind):
    name = "browser"
    faults = ("cut", "silence", "lose_answer")
    seated = ("ida", "joe")
    shows_own_posts = True

    def __init__(self, folder):
        super().__init__(folder)
        self.pages = {}

    async def start(self):
        self.link = await self.enter_async_context(RequestWatcher(free_port()))
        self.url = f"http://{HOST}:{self.link.port}"
        for person in self.people:
            self.pages[person] = await self.enter_async_context(Page(self.url))

    def configure(self, settings):
        settings["web"] = {"listen": f"{HOST}:{self.link.target_port}", "url": self.url}

    async def take_seats(self, invitation):
        for person, page in self.pages.items():
            await page.open(invitation, person)

    def is_served(self):
        return all(page.listening for page in self.pages.values())

    def say(self, person, text, privately):
        self.pages[person].unsent.put_nowait(text)

    def heard(self, person, privately):
        return list(self.pages[person].shown.values()) if person in self.pages else []

    async def cut(self):
        knocks = len(self.link.knocks)
        self.link.cut()
        await eventually(lambda: len(self.link.knocks) > knocks)

    async def silence(self):
        self.link.silence()
        await asyncio.sleep(SILENCE_SECONDS)
        await self.cut()

    async def lose_answer(self):
        await self.link.lose_answer(rb"POST \S+/post ")
