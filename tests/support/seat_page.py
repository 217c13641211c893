"""A seat in a real browser, used as a player would use it."""

import asyncio
import re
from contextlib import asynccontextmanager
from pathlib import Path

from playwright.async_api import async_playwright, expect

from tests.support.processes import PATIENCE, program

AXE = Path(__file__).parents[2] / "node_modules/axe-core/axe.min.js"
UNUSED_FEATURES = [
    # The address bar's pop-ups are pages too, and cost each context more than the one under test.
    "WebUIOmniboxPopup",
    "WebUIOmniboxAimPopup",
    # Chromium heeds only one such list, so this repeats Playwright's.
    "AimEnabled",
    "AvoidCorsURLLoaderRestartOnRedirect",
    "AvoidUnnecessaryBeforeUnloadCheckSync",
    "DestroyProfileOnBrowserClose",
    "HttpsFirstBalancedModeAutoEnable",
    "HttpsUpgrades",
    "LensOverlay",
    "MediaRouter",
    "NetworkTimeServiceQuerying",
    "OptimizationHints",
    "PaintHolding",
    "PreconnectToSearch",
    "SuppressFullscreenFromUnfocusedView",
    "ThirdPartyStoragePartitioning",
]
FLAGS = [
    f"--disable-features={','.join(UNUSED_FEATURES)}",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
PHONE = {"viewport": {"width": 360, "height": 720}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1280, "height": 800}}
VIOLATIONS = """async () => (await axe.run({resultTypes: ["violations"]})).violations
    .filter(({impact}) => ["serious", "critical"].includes(impact))
    .map(({id, nodes}) => `${id}: ${nodes.map(node => node.html)}`)"""

expect.set_options(timeout=PATIENCE * 1000)


@asynccontextmanager
async def chromium():
    async with async_playwright() as playwright:
        browser = await playwright.chromium.launch(executable_path=program("chromium"), args=FLAGS)
        yield browser
        await browser.close()


class Seat:
    """`complaints` holds its script errors and breaches of the content security policy."""

    def __init__(self, page):
        self.page = page
        self.log = page.get_by_role("log", include_hidden=True)
        self.box = page.get_by_role("textbox", name="Message")
        self.dialog = page.get_by_role("dialog")
        self.question = page.get_by_role("alertdialog")
        self.unsent = page.locator("#unsent")
        self.waiting = page.get_by_role("region", name="Waiting on you")
        self.complaints = []
        page.on("pageerror", lambda error: self.complaints.append(error.stack))
        page.on("console", self._logged)

    @classmethod
    async def take(cls, browser, link, name=None, screen=PHONE, **options):
        options = screen | {"reduced_motion": "reduce"} | options
        seat = cls(await (await browser.new_context(**options)).new_page())
        await seat.page.goto(link)
        if name:
            await seat.page.get_by_label("Your name").fill(name)
        await seat.press("Take a seat")
        await seat.is_live()
        return seat

    def _logged(self, message):
        if not message.text.startswith("Failed to load resource"):
            self.complaints.append(message.text)

    async def is_live(self):
        await expect(self.page.locator("#account")).not_to_be_empty()
        await expect(self.page.locator("#connection")).to_be_empty()

    def button(self, name, within=None):
        return (within or self.page).get_by_role("button", name=name, exact=True)

    async def press(self, name, within=None):
        await self.button(name, within).click()

    async def answers(self, name):
        """Press one of the buttons that wait, whatever odds it shows."""
        await self.waiting.get_by_role("button", name=re.compile(f"^{name}")).click()

    async def pane(self, name):
        await self.page.get_by_label("Panes").get_by_role("button", name=name).click()

    def field(self, label):
        return self.dialog.get_by_label(label.replace("_", " "), exact=True)

    async def enters(self, **fields):
        """Fill in the dialog, whose fields are named by their labels. True ticks a box, and a
        choice is made by the start of its label."""
        for label, value in fields.items():
            field = self.field(label)
            if isinstance(value, bool):
                await field.set_checked(value)
            elif await field.evaluate("element => element.tagName") == "SELECT":
                option = field.get_by_role("option").filter(has_text=re.compile(f"^{value}")).first
                await field.select_option(await option.get_attribute("value"))
            else:
                await field.fill(value)

    async def submit(self, action, **fields):
        """Fill in the dialog as `enters` does, send it, and wait until it has worked."""
        form = await self.dialog.locator("form").element_handle()
        await self.enters(**fields)
        await self.press(action, self.dialog)
        await form.wait_for_element_state("hidden")

    async def command(self, title):
        """Open a command's form from the list of them all."""
        await self.press("Commands")
        await self.dialog.get_by_role("searchbox").fill(title)
        await (
            self.dialog.get_by_role("button")
            .filter(has=self.page.get_by_text(title, exact=True))
            .click()
        )

    async def link(self, button):
        await self.press(button)
        link = await self.dialog.get_by_role("textbox").input_value()
        await self.press("Close")
        return link

    async def says(self, *texts):
        for text in texts:
            await self.box.fill(text)
            await self.press("Send")

    @asynccontextmanager
    async def slow_posts(self):
        """Hold back the page's posts until the block ends."""
        released = asyncio.Event()

        async def hold(route):
            await released.wait()
            await route.continue_()

        await self.page.route("**/post", hold)
        yield
        released.set()

    async def loses_an_answer(self):
        """Let the next post reach the server, and cut off its answer."""

        async def lose(route):
            await route.fetch()
            await route.abort()

        await self.page.route("**/post", lose, times=1)

    async def reload(self):
        await self.page.reload()
        await self.is_live()

    async def choose(self, label, option):
        await self.page.get_by_label(label, exact=True).select_option(label=option)

    def lines(self, pattern):
        return self.log.locator(".row").filter(has_text=re.compile(pattern))

    async def sees(self, *patterns):
        """Each in exactly one line."""
        for pattern in patterns:
            await expect(self.lines(pattern)).to_have_count(1)

    async def is_accessible(self, schemes=("dark", "light")):
        """In these colour schemes, and with nothing cut off at the side."""
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate(AXE.read_text(encoding="utf-8"))
        for scheme in schemes:
            await self.page.emulate_media(color_scheme=scheme)
            assert await self.page.evaluate(VIOLATIONS) == [], scheme
        too_wide = "all => all.filter(e => e.scrollWidth > e.clientWidth).map(e => e.id)"
        assert await self.page.locator("body, .pane, dialog").evaluate_all(too_wide) == []
