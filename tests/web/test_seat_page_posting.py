"""What is typed in a browser is posted once, in order, and as the page said it would be."""

import pytest
from playwright.async_api import expect

from tests.support.seat_page import DESKTOP

pytestmark = pytest.mark.server


@pytest.fixture
async def ann(game, take_seat):
    return await take_seat(await game.ann.link("!web"), screen=DESKTOP)


async def test_only_what_was_refused_comes_back_and_an_aside_stays_one(game, ann):
    for typed, back in [
        ("/me jumps.\n!roll 5d1\n!whisper Nobody: psst", "!whisper Nobody: psst"),
        ("!chek Grit", "!chek Grit"),
    ]:
        await ann.says(typed)
        await expect(ann.box).to_have_value(back)
    await ann.box.fill("!check Par")
    await expect(ann.page.get_by_role("option", name="Parkour")).to_be_visible()
    await ann.page.reload()
    await expect(ann.page.locator("#usage")).not_to_be_empty()
    await expect(ann.page.locator("#completions")).to_be_hidden()

    await ann.says("I swing [[1d6/0]].")
    await ann.sees("divides by zero", "I swing")
    await expect(ann.page.locator("#unsent")).to_be_empty()
    await expect(ann.box).to_be_empty()

    await ann.choose("To", "An aside")
    await ann.says("Try this:\n\n!roll 7d1\nif you like")
    await ann.sees("if you like")
    kinds = {line["kind"] for line in await game.bob.story() if "7d1" in line["html"]}
    assert kinds == {"aside"}


async def test_a_page_that_was_cut_off_keeps_its_order_and_shows_no_guess(game, ann):
    page = ann.page
    await game.ann.does("!meter Vex: HP 12")
    await page.clock.install()
    await page.route("**/stream?*", lambda route: route.abort())
    await expect(page.locator(".meter")).to_contain_text("12/12")
    await page.evaluate("dispatchEvent(new Event('online'))")
    async with page.expect_response("**/post"):
        await ann.press("Lower HP")
    await game.gm.does("!undo")
    await page.unroute_all()
    await ann.is_live()
    await expect(page.locator(".meter")).to_contain_text("12/12")

    await page.route("**/post", lambda route: route.abort())
    for text in ("First.", "Second."):
        await ann.says(text)
        await page.clock.fast_forward("06:00")
    await page.reload()
    await expect(ann.button("Send again")).to_have_count(2)


async def test_a_page_follows_a_login_an_upgrade_and_a_game_that_reopens(game, ann):
    await game.gm.does("!whisper Ann: for Ann", "!whisper Bob: for Bob")
    await ann.sees("for Ann")
    key = (await game.bob.does("!key"))["lines"][0]["code"]
    await ann.says(f"!login {key}")
    await ann.sees("for Bob")
    await expect(ann.lines("for Ann")).to_have_count(0)

    await ann.page.evaluate("document.body.dataset.version = 'older'")
    async with ann.page.expect_event("load"):
        await game.gm.does("!scene Dawn")
    await ann.is_live()

    await game.gm.does("!game close")
    await expect(ann.page.locator("#lobby")).to_contain_text("ask its GM for a link")
    assert (await game.gm.post("!game open Salt Market", game=0))["ok"]
    await expect(ann.page.get_by_role("heading", level=1)).to_have_text("Salt Market")
