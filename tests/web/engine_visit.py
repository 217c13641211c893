"""One player's visit in Firefox or WebKit. `test_engines.py` runs it with only loopback."""

import asyncio
import sys
from pathlib import Path

from tests.support import engines
from tests.support.browser import BrowserGame, WebBot, host_link

DRAWN_THOUGH_HIDDEN = """return [...document.querySelectorAll("[hidden]")]
    .filter(element => element.getClientRects().length).map(element => element.outerHTML)"""
# Whether each command that the story names is on one line, at each of many widths.
COMMANDS_ARE_WHOLE = """const story = document.querySelector("[role=log]"), ranges = [], whole = [];
    const texts = document.createTreeWalker(story, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
        for (const {index} of texts.currentNode.data.matchAll(/![a-z]/g)) {
            ranges.push(document.createRange());
            ranges.at(-1).setStart(texts.currentNode, index);
            ranges.at(-1).setEnd(texts.currentNode, index + 2);
        }
    }
    const tops = range => new Set([...range.getClientRects()].filter(r => r.width).map(r => r.y));
    for (let width = 280; width < 440; width += 4) {
        story.style.width = `${width}px`;
        whole.push(...ranges.map(range => tops(range).size === 1));
    }
    story.style.width = "";
    return whole"""
APPEARANCE = "return getComputedStyle(arguments[0]).appearance"


async def visit(engine_class, folder):
    async with (
        WebBot(folder / "bot") as bot,
        await BrowserGame(bot).open() as game,
        engine_class(folder / "engine") as cy,
    ):

        async def roll(die):
            for button in ("Roll dice", die, "Roll"):
                await cy.tap(button)
            await cy.sees(f"1{die} [")

        cy.go(host_link(bot))
        await cy.fill("Your name", "Cy")
        await cy.tap("Take a seat")
        await cy.find("button", "Open a game")
        assert not (drawn := cy.script(DRAWN_THOUGH_HIDDEN)), drawn

        cy.go(game.invitation)
        await cy.tap("Take a seat")
        await cy.sees("creates Vex")
        await roll("d20")
        await cy.fill("Message", "!help")
        await cy.tap("Send")
        await cy.sees("!whisper")
        assert set(cy.script(COMMANDS_ARE_WHOLE)) == {True}, "A line breaks within a command"
        # WebKit paints a native menu as a grey box, whatever its background.
        assert cy.script(APPEARANCE, await cy.find("select", "To")) == "none"

        await bot.crash()
        await bot.start()
        await game.gm.does("The storm has passed.")
        await cy.sees("The storm has passed.")
        await roll("d8")
        rolls = [text for _, text in bot.record("kind = 'roll' AND author = 'Cy'")]
        assert [cy.story().count(text) for text in rolls] == [1, 1], (rolls, cy.story())


if __name__ == "__main__":
    asyncio.run(visit(getattr(engines, sys.argv[1]), Path(sys.argv[2])))
