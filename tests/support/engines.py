"""Debian's Firefox and WebKit, which Playwright cannot drive.

Both call outside hosts of their own accord, so they start only in a network namespace that has
nothing but loopback. `processes.isolated` runs a program in one.
"""

import json
import os
import subprocess
from contextlib import AsyncExitStack
from pathlib import Path

from marionette_driver.marionette import Marionette
from selenium.webdriver import Remote, WebKitGTKOptions

from tests.support.processes import HOST, Process, free_port, listening, program, until

SIZE = {"width": 500, "height": 800}  # Firefox goes no narrower.
_DISPLAY = ":1"
# The first element in view that matches a selector, and has this label or text.
_FIND = """const [selector, name] = arguments;
    const names = e => [e.ariaLabel, e.textContent, e.labels?.[0]?.textContent];
    return [...(document.querySelector(":modal") ?? document).querySelectorAll(selector)].find(
        e => e.checkVisibility({visibilityProperty: true}) && names(e).some(n => n?.trim() === name)
    ) ?? null"""


class Engine(AsyncExitStack):
    """One window, in which things are found by their label or text."""

    def __init__(self, folder):
        super().__init__()
        folder.mkdir()
        self.folder = folder
        self.driver = None

    async def __aenter__(self):
        links = json.loads(subprocess.check_output([program("ip"), "-json", "link", "show", "up"]))
        assert [link["ifname"] for link in links if link] == ["lo"], "Start it under `isolated`"
        await self._start()
        self.driver.set_window_rect(**SIZE)
        return self

    async def _run(self, *argv):
        """Start a program that shares nothing with the user's own desktop."""
        own = [f"PATH={os.environ['PATH']}", f"HOME={self.folder}", f"DISPLAY={_DISPLAY}"]
        process = Process(argv, self.folder)
        process.argv = ["env", "--ignore-environment", *own, *process.argv]
        return await self.enter_async_context(process)

    def script(self, source, *arguments):
        raise NotImplementedError

    async def find(self, selector, name):
        return await until(lambda: self.script(_FIND, selector, name), every=0.1)

    async def fill(self, label, text):
        (await self.find("input, textarea", label)).send_keys(text)

    async def tap(self, name):
        self._tap(await self.find("button", name))

    def story(self):
        # In Firefox any script gives None if a tap leads to another page meanwhile.
        return self.script("return document.querySelector('[role=log]')?.textContent") or ""

    async def sees(self, text):
        await until(lambda: text in self.story(), every=0.1)


class Firefox(Engine):
    async def _start(self):
        port = free_port()
        (self.folder / "user.js").write_text(f'user_pref("marionette.port", {port});')
        await self._run(program("firefox-esr"), "--headless", "--marionette", "--profile", ".")
        await until(lambda: listening(port))
        self.driver = Marionette(HOST, port)
        self.driver.start_session()
        self.callback(self.driver.delete_session)

    def go(self, url):
        self.driver.navigate(url)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, arguments)

    def screenshot(self):
        return self.driver.screenshot(format="binary", full=False)

    def _tap(self, element):
        finger = self.driver.actions.sequence("pointer", "finger", {"pointerType": "touch"})
        finger.click(element).perform()


class WebKit(Engine):
    async def _start(self):
        # With no file for its socket or its lock, the display is this namespace's alone.
        only_here = ["-nolisten", "unix", "-displayfd", "1"]
        screen = await self._run(program("Xvfb"), _DISPLAY, *only_here)
        await until(lambda: _DISPLAY[1:] in screen.output.split())
        port = free_port()
        await self._run(program("WebKitWebDriver"), f"--port={port}")
        await until(lambda: listening(port))
        options = WebKitGTKOptions()
        options.binary_location = str(next(Path("/usr/lib").glob("*/webkit2gtk-*/MiniBrowser")))
        options.add_argument("--automation")
        self.driver = Remote(f"http://{HOST}:{port}", options=options)
        self.callback(self.driver.quit)

    def go(self, url):
        self.driver.get(url)

    def script(self, source, *arguments):
        return self.driver.execute_script(source, *arguments)

    def screenshot(self):
        return self.driver.get_screenshot_as_png()

    def _tap(self, element):
        element.click()  # Its driver would send a touch as a mouse too.
