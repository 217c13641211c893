import re

import pytest
from playwright.async_api import expect

from relay.systems.defined.odds import MOST_CURVES
from relay.web.pages import export_html
from tests.archive.samples import HOSTILE, RIGHT_TO_LEFT_CONTEST, game_of, play, play_hostile
from tests.support.pages import sheet_of
from tests.support.seat_page import chromium

pytestmark = pytest.mark.server

# The least contrast between any text and what lies behind it, as WCAG reckons it.
WORST_CONTRAST = """() => {
    const channels = colour => colour.match(/[\\d.]+/g).map(Number);
    const linear = c => (c /= 255) <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4;
    const light = ([r, g, b]) => .2126 * linear(r) + .7152 * linear(g) + .0722 * linear(b) + .05;
    const behind = element => {
        const colour = channels(getComputedStyle(element).backgroundColor);
        return colour[3] === 0 ? behind(element.parentElement) : colour;
    };
    return Math.min(...[...document.body.querySelectorAll("*")].filter(e => e.innerText).map(e => {
        const ratio = light(channels(getComputedStyle(e).color)) / light(behind(e));
        return Math.max(ratio, 1 / ratio);
    }));
}"""
# In pixels on the screen, since a plot's text is scaled with it.
SMALLEST_TEXT = """() => Math.min(...[...document.body.querySelectorAll("*")]
    .filter(e => e.matches(".cover") || [...e.childNodes].some(node => node.data?.trim()))
    .map(e => parseFloat(getComputedStyle(e).fontSize) * (e.getScreenCTM?.().a ?? 1)))"""
TABLES_FIT = """() => [...document.querySelectorAll("table")].every(
    table => table.offsetWidth <= table.parentElement.offsetWidth)"""


@pytest.fixture
async def page():
    async with chromium() as browser:
        page, complaints = await browser.new_page(), []
        page.on("console", lambda message: complaints.append(message.text))
        yield page
    assert complaints == []  # Such as a breach of the content security policy.


async def test_a_reader_finds_their_way(site, table, page):
    play(table, "salt_market")
    await page.goto(site.link("<mara> !publish"))
    await expect(page.get_by_role("heading", level=3)).to_have_text(
        ["The customs house", "Over the rooftops", "A door below the waterline"]
    )
    await expect(page.locator("#e14 s")).to_contain_text("rolled 94")
    await page.get_by_role("link", name="Contents").click()
    await page.get_by_role("link", name="Over the rooftops").click()
    await expect(page.get_by_role("heading", name="Over the rooftops")).to_be_in_viewport()
    await page.get_by_role("link", name="Earlier").first.click()
    await expect(page.get_by_text("Rain has been falling")).to_be_visible()
    await page.get_by_role("link", name="Characters").click()
    await page.get_by_role("link", name="Brick").click()
    await expect(page.get_by_role("list", name="Recovery")).to_be_visible()
    await page.get_by_role("link", name="Dice").click()
    await page.get_by_text("The figures").first.click()
    await expect(page.get_by_role("rowheader", name="90–99")).to_be_visible()


async def test_every_page_fits_a_phone_and_can_be_read(site, table, page):
    play(table, "salt_market")
    table.play(f"<ann> {'Aa' * 200}\n<ann> !roll 100d1000000 {'o' * 200}")
    table.play("<ann> So [[4#d20>9 a leap]] and ||more||\n<ann> Or [[d6]]\n<mara> !undo")
    salt, cited = site.link("<mara> !publish"), site.link("<ann> !cite 32")
    table.play("<mara> !game close")
    play(table, "lantern")
    lantern = site.link("<mara> !publish")
    paths = ("", "?from=22", "contents", "characters/", sheet_of("Brick"), "dice")
    await page.set_viewport_size({"width": 320, "height": 640})
    for url in [*(salt + path for path in paths), cited, lantern, lantern + sheet_of("Pierre")]:
        await page.goto(url)
        for summary in await page.locator("summary").all():
            await summary.click()
        assert await page.evaluate(TABLES_FIT), url
        assert await page.evaluate("document.documentElement.scrollWidth") == 320, url
        assert await page.evaluate(SMALLEST_TEXT) >= 12, url
        papers = set()
        for scheme in ("light", "dark"):
            await page.emulate_media(color_scheme=scheme)
            assert await page.evaluate(WORST_CONTRAST) >= 4.5, (url, scheme)
            papers.add(await page.evaluate("getComputedStyle(document.body).backgroundColor"))
        assert len(papers) == 2
        spoken = await page.locator("body").aria_snapshot()
        levels = [int(level) for level in re.findall(r"heading .*\[level=(\d)\]", spoken)]
        assert levels.count(1) == 1 and "- main:" in spoken, url
        assert all(b - a <= 1 for a, b in zip([0, *levels], levels, strict=False)), url


async def test_each_line_of_a_chart_has_its_own_colour_and_dashes(site, table, page):
    table.play("<mara> !game new Ledger forged\n<ann> !new Vex")
    await page.goto(site.link("<mara> !publish") + sheet_of("Vex"))
    for style in ("stroke", "strokeDasharray"):
        styles = f"all => all.map(line => getComputedStyle(line).{style})"
        lines = await page.locator(".plot polyline").evaluate_all(styles)
        assert len(set(lines)) == MOST_CURVES
        assert await page.locator(".key path").evaluate_all(styles) == lines


async def test_a_sheet_shows_negative_scores_and_a_full_meters_words(site, table, page):
    table.play(
        """<mara> !game new Ledger pbta
        <ann> !new Vex: Hard -3, Sharp -1, Cool 3
        <ann> !meter Harm max
        <ann> !roll 2d20kh1"""
    )
    await page.set_viewport_size({"width": 360, "height": 640})
    await page.goto((home := site.link("<mara> !publish")) + sheet_of("Vex"))
    rows = page.locator(".ratings div")
    weak, dim, quick = [
        await rows.filter(has_text=name).locator(".score").bounding_box()
        for name in ("Hard", "Sharp", "Cool")
    ]
    assert weak["x"] < dim["x"] < quick["x"] == pytest.approx(weak["x"] + weak["width"], abs=1)
    assert weak["width"] == pytest.approx(quick["width"], abs=1)
    number = await rows.filter(has_text="Harm").locator("dd b").bounding_box()
    words = await page.get_by_text("out of the fight").bounding_box()
    assert words["y"] >= number["y"] + number["height"] and words["x"] + words["width"] <= 360
    await page.goto(home)
    await expect(page.locator(".left-out")).to_have_css("text-decoration-line", "line-through")


async def test_users_text_stays_text(site, table, page):
    play_hostile(table)
    home, cited = site.link("<mara> !publish"), site.link("<ann> !cite 5")
    for url in (home, home + "contents", home + sheet_of("V_e_x ~~x~~"), cited):
        await page.goto(url)
        await expect(page.locator("main")).to_contain_text(HOSTILE[0])
        await expect(page.locator("script, img")).to_have_count(0)


async def test_a_spoiler_is_covered_until_the_reader_uncovers_it(site, table, page):
    table.play("<mara> !game new Ledger skein\n<ann> It was ||the cook||, with ||a ladle||.")
    await page.goto(site.link("<mara> !publish"))
    cook, ladle = page.get_by_text("the cook"), page.get_by_text("a ladle")
    await expect(cook).to_be_hidden()
    assert "cook" not in await page.locator("main").aria_snapshot()
    await page.get_by_role("link", name="Dice").focus()
    await page.keyboard.press("Tab")
    await page.keyboard.press("Space")
    await expect(cook).to_be_visible()
    await expect(ladle).to_be_hidden()
    await page.locator(".cover").last.click()
    await expect(ladle).to_be_visible()


async def test_a_contest_between_right_to_left_names_reads_rightly(site, table, page):
    table.play(RIGHT_TO_LEFT_CONTEST)
    await page.goto(site.link("<mara> !publish"))
    # It says "A against B: A trails", so the names must stand in that order from left to right.
    names = await page.locator(".contests bdi").all()
    assert [await name.inner_text() for name in names] == ["דוד", "שרה", "דוד"]
    lefts = [(await name.bounding_box())["x"] for name in names]
    assert lefts == sorted(lefts)
    first, second = [await side.bounding_box() for side in await page.locator(".side").all()]
    assert first["y"] == second["y"] and first["x"] + first["width"] < second["x"]
    await expect(page.locator(".winner")).to_contain_text("שרה")
    await expect(page.locator(".tally")).to_have_text("0–1")


async def test_the_exported_file_needs_nothing_else(table, page, tmp_path):
    play(table, "salt_market")
    file, fetched = tmp_path / "salt.html", []
    file.write_text("".join(export_html(game_of(table))), encoding="utf-8")
    page.on("request", lambda request: fetched.append(request.url))
    await page.goto(file.as_uri())
    await expect(page.locator("#e9 .words")).to_have_css("border-left-width", "3px")
    await page.get_by_role("link", name="A door below the waterline").click()
    await expect(page.get_by_text("The ebb uncovers a door")).to_be_in_viewport()
    assert fetched == [file.as_uri()]
