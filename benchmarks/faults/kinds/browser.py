"""Seats in browsers, which send and listen as `outbox.js` and `stream.js` do."""

import asyncio
import json
import re
from contextlib import suppress
from secrets import token_hex

import aiohttp

from benchmarks.faults.kinds.base import Kind, Screen, eventually
from benchmarks.faults.places import SCENE, TAB, Place
from tests.support.browser import Browser, text_of
from tests.support.processes import HOST, free_port
from tests.support.proxy import RequestWatcher

PAUSE_SECONDS = 0.25
SILENCE_SECONDS = 2  # The page waits longer, which makes no difference to the bot.
PASSING = (408, 429, 502, 503, 504)


class Page(Browser):
    def __init__(self, url):
        super().__init__(url)
        self._clear()

    def _clear(self):
        self.heard, self.screen = {}, Screen()  # By id.
        self.unsent = asyncio.Queue()
        self.listening = False
        self._cursor = ""

    def at(self, scene):
        tab = super().at(scene)
        tab._clear()
        return tab

    async def open(self):
        self._show(await self.get("story"))
        for work in (self._keep_sending(), self._keep_listening()):
            self.callback(_end, asyncio.create_task(work))

    async def _keep_sending(self):
        while True:
            post = {"id": token_hex(8)} | await self.unsent.get()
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
            if line["id"] not in self.heard:
                self.heard[line["id"]] = self.screen[line["id"]] = as_in_chat(line)
        for change in (each for each in news.get("changed", ()) if each["id"] in self.screen):
            if change["line"]:
                self.screen[change["id"]] = as_in_chat(change["line"])
            else:
                self.screen.pop(change["id"])


def _end(task):
    if not task.cancel():
        task.result()


def as_in_chat(line):
    """A page sets a roll's comment above it, and draws its dice."""
    if line["kind"] != "entry":
        return text_of(line).partition(" Earlier wording")[0]
    *purpose, result = (text_of({"html": p}) for p in re.findall("<p.*?</p>", line["html"], re.S))
    result = re.sub("[“”]", '"', result)
    return " ".join([line["entry"], result, *(f'"{each}"' for each in purpose)])


class Browsers(Kind):
    name = "browser"
    faults = ("cut", "silence", "lose_answer")
    seated = ("ida", "joe")
    in_scene = "joe"
    shows_own_posts = True

    def __init__(self, folder):
        super().__init__(folder)
        self.pages = {}  # By place.
        self.places.append(Place(self.name, self.in_scene, TAB))

    async def start(self):
        self.link = await self.enter_async_context(RequestWatcher(free_port()))
        self.url = f"http://{HOST}:{self.link.port}"
        for seat in map(self.place, self.seated):
            self.pages[seat] = await self.enter_async_context(Page(self.url))

    def configure(self, settings):
        settings["web"] = {"listen": f"{HOST}:{self.link.target_port}", "url": self.url}

    async def take_seats(self, invitation):
        for seat, page in self.pages.items():
            await page.enter(invitation, seat.person)
            await page.open()

    async def open_tab(self):
        tab = self.pages[self.place(self.in_scene)].at(SCENE)
        self.pages[self.place(self.in_scene, (TAB,))] = tab
        await tab.open()

    def is_served(self):
        return all(page.listening for page in self.pages.values())

    def say(self, place, text):
        self.pages[place].unsent.put_nowait({"text": text})
        return text

    def can_change(self, place, handle, word):
        """A post has its buttons once it is shown."""
        return bool(self._id_of(place, word))

    def edit(self, place, handle, text):
        self._invoke(place, "edit", post=self._id_of(place, handle), text=text)

    def remove(self, place, handle, word):
        self._invoke(place, "retract", post=self._id_of(place, handle))

    def _id_of(self, place, word):
        screen = reversed(self.pages[place].screen.items())
        return next((id for id, text in screen if word in text.split()), None)

    def _invoke(self, place, command, **arguments):
        invocation = {"command": command, "arguments": arguments}
        self.pages[place].unsent.put_nowait({"invocation": invocation})

    def heard(self, place):
        return list(self.pages[place].heard.values())

    def shown(self, place):
        return list(self.pages[place].screen.values())

    def gone(self, place):
        return self.pages[place].screen.gone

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
