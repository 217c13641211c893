"""What one message costs the whole server, and how much each seat is sent, with six seats open.

Run it with `python -m benchmarks.seats`.
"""

import asyncio
import json
import tempfile
from pathlib import Path
from statistics import median

from relay.web.seat.streams import PANEL_DELAY_SECONDS
from tests.support.browser import BrowserGame, WebBot

SEATS = 6
NPCS = (20, 200)
ROUNDS = 15
MESSAGES = {
    "prose": "The gulls wheel over the market, and nobody looks up.",
    "a roll": "!check Grit",
    "!hp -1": "!hp -1",
}


def _cpu_ms(bot):
    """Of all its threads."""
    threads = Path(f"/proc/{bot.child.pid}/task").glob("*/schedstat")
    return sum(int(each.read_text().split()[0]) for each in threads) / 1e6


async def add_npcs(gm, count):
    """The table meets every other one."""
    for number in range(count):
        await gm.does(f"!npc Guard{number}: Spear 40, Bribery 30, Running 55")
        if number % 2:
            await gm.does(f"!as Guard{number}: check Spear")


async def _cost(bot, browser, streams, text):
    cpu, counts = _cpu_ms(bot), [len(stream.events) for stream in streams]
    await browser.does(text)
    await asyncio.sleep(2 * PANEL_DELAY_SECONDS)  # A state that has not changed sends no event.
    sent = (stream.events[count:] for stream, count in zip(streams, counts, strict=True))
    return _cpu_ms(bot) - cpu, max(len(json.dumps(each, separators=(",", ":"))) for each in sent)


async def _measure(folder, npcs, rounds):
    async with (
        WebBot(folder, commands_per_minute=10_000) as bot,
        await BrowserGame(bot).open() as game,
    ):
        browsers = [game.gm, game.ann, game.bob]
        while len(browsers) < SEATS:
            browsers.append(await game.newcomer(f"Player{len(browsers)}"))
            await browsers[-1].does(f"!new Hero{len(browsers)}: Kung Fu, Fast Talk, Grit")
        await add_npcs(game.gm, npcs)
        await game.gm.does("!meter Vex: HP 900")
        for browser in browsers:
            await browser.send("read", {"cursor": (await browser.get("story"))["cursor"]})
        streams = [await browser.listen() for browser in browsers]
        for stream in streams:
            await stream.state(lambda state: all(each["online"] for each in state["here"]))
        figures = {}
        for name, text in MESSAGES.items():
            costs = [await _cost(bot, game.ann, streams, text) for _ in range(rounds)]
            cpu, sent = map(median, zip(*costs, strict=True))
            figures[name] = {"ms of CPU": round(cpu, 1), "bytes to a seat": sent}
        return figures


def measure(rounds=ROUNDS):
    figures = {}
    for npcs in NPCS:
        with tempfile.TemporaryDirectory() as folder:
            figures[f"{npcs} NPCs"] = asyncio.run(_measure(Path(folder), npcs, rounds))
    return figures


if __name__ == "__main__":
    print(json.dumps(measure(), indent=2))
