"""How soon a table can be used on a poor phone, after taking a seat and on a second visit.

Run it with `python -m benchmarks.phone`.
"""

import asyncio
import json
import random
import re
import secrets
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from statistics import median

from adapters import messages
from benchmarks.seats import add_npcs
from storage import record
from storage.files import open_beside_bot
from tests.support.browser import BrowserGame, WebBot
from tests.support.seat_page import PHONE, Seat, chromium

ROUND_TRIP_MS = 400
BYTES_A_SECOND = 1_600_000 / 8
CPU_SLOWED = 4
SECONDS_ON_JOIN_PAGE = (0, 1.5)  # No time at all, and enough to type a short name.
REPEATS = 3
GAMES = {"usual": (2_000, 20, 200), "ten times": (20_000, 200, 10_000)}  # Lines, NPCs, characters.
WORDS = re.findall(
    "[a-z]+", (Path(__file__).parents[1] / "docs/developing/architecture.md").read_text()
)
# The page notes the time itself, from the start of its navigation, which is the press. Send works
# as soon as anything is drawn, because `table.js` runs after every module that it imports.
WATCH = """
window.usable = new Promise((resolve) => {
  new MutationObserver((_, watcher) => {
    const drawn = ["#story .row", "#sheet h2, #cast button"];
    if (!drawn.every((each) => document.querySelector(each))) return;
    watcher.disconnect();
    requestAnimationFrame(() => setTimeout(() => resolve(Math.round(performance.now()))));
  }).observe(document, { childList: true, subtree: true });
});
"""
PAINTED = "() => new Promise((done) => requestAnimationFrame(() => setTimeout(done)))"
PRESS = """([name, ms]) => {
  document.querySelector("input[name=name]").value = name;
  setTimeout(() => document.querySelector("form").requestSubmit(), ms);
}"""


async def _write_story(game, lines, characters):
    """A hundred posts are played, and then copied until the story is long enough."""
    chance = random.Random(1)
    for _ in range(100):
        await game.gm.does(" ".join(chance.choices(WORDS, k=characters))[:characters])
    with open_beside_bot(game.bot.database, create=False) as db, db.transaction():
        last = record.last_seq(db, game.gm.game)
        posts = list(record.forwards(db, game.gm.game, last - 99))
        for seq in range(last + 1, lines + 1):
            post = posts[seq % len(posts)]
            said = replace(messages.load(post.message), id=secrets.token_hex(8))
            record.append(db, post._replace(seq=seq, message=messages.dump(said), at=time.time()))


async def _phone(browser):
    context = await browser.new_context(**PHONE)
    await context.add_init_script(WATCH)
    page = await context.new_page()
    control = await context.new_cdp_session(page)
    speeds = {"downloadThroughput": BYTES_A_SECOND, "uploadThroughput": BYTES_A_SECOND}
    await control.send("Network.enable")
    await control.send(
        "Network.emulateNetworkConditions", {"offline": False, "latency": ROUND_TRIP_MS} | speeds
    )
    await control.send("Emulation.setCPUThrottlingRate", {"rate": CPU_SLOWED})
    return Seat(page)


async def _visits(browser, game, seconds):
    """Return the milliseconds of a newcomer's first visit, and of a second with a character."""
    seat, name = await _phone(browser), f"Guest{secrets.token_hex(3)}"
    await seat.page.goto(game.invitation, wait_until="commit")
    await seat.page.wait_for_selector("form")
    await seat.page.evaluate(PAINTED)
    await seat.page.evaluate(PRESS, [name, seconds * 1000])
    await seat.page.wait_for_url("**/table/*/", wait_until="commit")
    first = await seat.page.evaluate("usable")
    await seat.says(f"!new {name}: Kung Fu, Fast Talk, Grit")
    await seat.page.wait_for_selector("#sheet h2", state="attached")
    await seat.is_live()
    table = seat.page.url
    await seat.page.goto("about:blank")
    await seat.page.goto(table, wait_until="commit")
    second = await seat.page.evaluate("usable")
    await seat.page.context.close()
    return first, second


async def _measure(folder, lines, npcs, characters):
    async with (
        WebBot(folder, commands_per_minute=10_000) as bot,
        await BrowserGame(bot).open() as game,
        chromium() as browser,
    ):
        await add_npcs(game.gm, npcs)
        await _write_story(game, lines, characters)
        figures, returns = {}, []
        for seconds in SECONDS_ON_JOIN_PAGE:
            visits = [await _visits(browser, game, seconds) for _ in range(REPEATS)]
            first, second = zip(*visits, strict=True)
            figures[f"ms to take a seat, after {seconds} s on the join page"] = median(first)
            returns += second
        return figures | {"ms for a second visit": round(median(returns))}


def measure():
    figures = {}
    for name, sizes in GAMES.items():
        with tempfile.TemporaryDirectory() as folder:
            figures[name] = asyncio.run(_measure(Path(folder), *sizes))
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
