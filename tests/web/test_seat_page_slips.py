"""No slip in a browser shows a secret to the table, or loses what was typed or shown once."""

import re

import pytest
from playwright.async_api import expect

from tests.support.browser import host_link, text_of
from tests.support.seat_page import DESKTOP

pytestmark = pytest.mark.server

KEY = re.compile("^!login tskey-")


@pytest.fixture
async def ann(game, take_seat):
    return await take_seat(await game.ann.link("!web"))


@pytest.fixture
async def gm(game, take_seat):
    return await take_seat(await game.gm.link("!web"), screen=DESKTOP)


async def entries(browser, word):
    return [text for line in await browser.story() if word in (text := text_of(line))]


async def test_no_control_reaches_the_table_unasked_under_a_whisper(game, ann):
    await game.gm.does("!meter Vex: HP 12", "!call Vex: Grit")
    before = await game.bob.read()
    await ann.choose("To", "Whisper: Bob")
    await ann.answers("Roll for Vex")
    await expect(ann.question).to_contain_text("whispering to Bob")
    await ann.is_accessible()
    await ann.press("Go back")
    await ann.pane("Sheet")
    await ann.press("Lower HP")
    await ann.press("Go back")
    await expect(ann.page.locator(".meter")).to_contain_text("12/12")
    await ann.page.get_by_label("Add to Vex's Notes").fill("a stolen ring")
    await ann.press("Add")
    await ann.press("Go back")
    await expect(ann.page.get_by_label("Add to Vex's Notes")).to_have_value("a stolen ring")

    await ann.pane("Story")
    await ann.press("Roll dice")
    await ann.press("d6")
    await ann.dialog.get_by_label("What for").fill("to pick a pocket")
    await ann.press("Roll", ann.dialog)
    await ann.press("Go back")
    assert await game.bob.read() == before
    await ann.press("Roll", ann.dialog)
    await ann.press("Show the table")
    await ann.sees("pick a pocket")
    assert await entries(game.bob, "pick a pocket")

    # Where a command can do what To says, it does.
    for audience in ("The GMs", "Whisper: Mara"):
        await ann.choose("To", audience)
        await ann.press("Roll dice")
        await ann.dialog.get_by_label("Dice").fill(f"d6 for {audience}")
        await ann.page.keyboard.press("Enter")
        await ann.sees(f"for {audience}")
        assert not await entries(game.bob, f"for {audience}")


async def test_rolls_keep_their_character_modifier_and_purpose(game, gm):
    await game.gm.does("!game new Lantern skein", "!npc Guard: Agility 9", "!npc Cat: Perception 7")
    await gm.page.get_by_role("link", name="Lantern").click()
    await expect(gm.page.get_by_role("heading", level=1)).to_have_text("Lantern")
    await gm.choose("As", "Guard")
    await gm.press("Roll dice")
    await gm.submit("Roll", Dice="3d1+Agility")
    await gm.sees(r"Guard \(Mara\).*12")

    await gm.press("Guard")
    await gm.page.get_by_role("button", name="Agility").click()
    await gm.dialog.get_by_text("More options").click()
    await gm.enters(Modifier="2")
    await gm.dialog.get_by_label("What for").fill("past the cat")
    await gm.press("Challenge someone…")
    await gm.submit("Challenge", Opponent="Cat")
    await gm.sees("past the cat")
    await game.gm.does("!answer Perception")
    await gm.sees(r"Agility 9, \+2 harder")


async def test_a_refused_post_is_kept_beside_the_next_and_through_a_reload(game, ann):
    async with ann.slow_posts():
        await ann.says("!whisper Nobody: a long confession")
        await ann.choose("To", "Whisper: Bob")
        await ann.box.fill("the next one")
    await expect(ann.unsent).to_contain_text("Refused")
    await ann.reload()
    await ann.is_accessible()
    await ann.press("Edit")
    await expect(ann.box).to_have_value("!whisper Nobody: a long confession")
    await expect(ann.page.get_by_label("To", exact=True)).to_have_value("table")
    await ann.box.clear()
    await ann.press("Edit")
    await expect(ann.box).to_have_value("the next one")
    await expect(ann.box).to_have_accessible_description("Only Bob will see this.")

    # The refusal itself is lost on the way.
    await ann.choose("To", "The table")
    await ann.loses_an_answer()
    await ann.says("!chek Grit")
    await expect(ann.box).to_have_value("!chek Grit")

    await ann.pane("Sheet")
    note = ann.page.get_by_label("Add to Vex's Notes")
    async with ann.slow_posts():
        await note.fill("long " * 50)
        await ann.press("Add")
        await note.fill("a rope")
    await expect(ann.unsent).to_contain_text("long long")
    await ann.reload()
    await expect(note).to_have_value("a rope")


async def test_a_dialog_keeps_a_pasted_file_and_a_key(web_bot, take_seat):
    gm = await take_seat(host_link(web_bot), "Mara", DESKTOP)
    page = gm.page
    await gm.press("Open a game")
    await gm.dialog.get_by_label("Rules").select_option("pbta")
    await gm.dialog.get_by_label("Name").fill("Duel #one")
    await gm.press("Open a game", gm.dialog)
    await expect(gm.dialog.get_by_role("alert")).to_have_text("Leave # and (( out of “Name”.")
    await gm.dialog.get_by_label("Name").fill("Duel")
    await gm.loses_an_answer()
    await gm.press("Open a game", gm.dialog)
    key = gm.dialog.get_by_role("textbox", name="Key")
    await expect(key).to_have_value(KEY)
    shown = await key.input_value()
    for _ in range(3):
        await page.keyboard.press("Escape")
        await expect(key).to_be_visible()
    await page.mouse.click(5, 5)
    await gm.reload()
    await expect(key).to_have_value(shown)
    await gm.press("Done")
    await gm.reload()
    await expect(gm.dialog).to_be_hidden()
    assert "tskey-" not in await page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    await page.get_by_role("link", name="Duel").click()
    await gm.press("Rules file")
    file = gm.dialog.get_by_role("textbox")
    original = await file.input_value()
    await file.fill("title: Mine")
    await file.hover()
    await page.mouse.down()
    await page.mouse.move(5, 5)
    await page.mouse.up()
    await expect(file).to_be_visible()
    await page.keyboard.press("Escape")
    await expect(gm.dialog).to_be_hidden()
    await gm.reload()
    await gm.press("Rules file")
    await expect(file).to_have_value("title: Mine")
    await gm.press("Start afresh")
    await expect(file).to_have_value(original)
    await page.mouse.click(5, 5)
    await expect(gm.dialog).to_be_hidden()

    await gm.press("New key")
    await gm.press("New key", gm.dialog)
    await expect(key).to_have_value(KEY)


async def test_forms_add_and_remove_just_what_they_say(game, gm):
    await game.gm.does("!clock Alarm 2/6", "!meter Vex: HP 9/12", "!note Vex: a rope")
    await gm.press("Vex")
    for button, name in (("Add a clock", "alarm"), ("Add a meter", "HP")):
        await gm.press(button)
        await gm.dialog.get_by_label("Name").fill(name)
        await gm.dialog.get_by_label("Size").fill("4")
        await gm.press("Add", gm.dialog)
        await expect(gm.dialog.get_by_role("alert")).to_contain_text("There is already")
        await gm.submit("Add", Name="Level 2 slots")
    await gm.page.get_by_label("Add to Vex's Notes").fill("-rope")
    await gm.page.keyboard.press("Enter")
    await expect(gm.button("Remove a rope")).to_be_visible()
    await gm.press("Remove -rope")
    await expect(gm.button("Remove -rope")).to_be_hidden()
    state = await game.ann.get("state")
    (sheet,) = state["sheets"]
    assert [each["value"] for each in (*state["clocks"], *sheet["meters"])] == [2, 0, 9, 4]
    assert sheet["notes"] == ["a rope"]


async def test_quick_changes_make_one_entry_through_a_redraw_and_a_change_of_tab(game, gm):
    page = gm.page
    await game.gm.does("!meter Vex: HP 12", "!set Vex: Parkour 40")
    await gm.press("Vex")
    await gm.press("Edit ratings")
    rating = page.get_by_role("spinbutton", name="Parkour")
    await expect(rating).to_have_value("40")
    await page.clock.install(time=0)
    await page.clock.pause_at(60_000)

    async def redraw(note):
        await game.ann.does(f"!note {note}")
        await expect(gm.button(f"Remove {note}")).to_be_visible()

    await rating.press("ArrowUp")
    await rating.press("ArrowUp")
    await redraw("a rope")
    await rating.press("ArrowUp")
    await page.clock.run_for(1000)
    await gm.sees("sets Vex: Parkour 43")
    await expect(rating).to_have_attribute("value", "43")
    await rating.press("Control+a")
    await redraw("a map")
    await rating.press("5")
    await expect(rating).to_have_value("5")
    await redraw("a lamp")
    await page.clock.run_for(1000)
    await rating.press("End")
    await rating.press("0")
    await redraw("a hat")
    await rating.press("Enter")
    await page.clock.run_for(1000)
    await gm.sees("sets Vex: Parkour 50")
    assert len(await entries(game.bob, "sets Vex")) == 3

    await game.gm.does("!game new Lantern")
    await gm.press("Lower HP")
    await redraw("a key")
    await gm.press("Lower HP")
    await page.get_by_role("link", name="Lantern").click()
    await expect(page.get_by_role("heading", level=1)).to_have_text("Lantern")
    assert (await game.ann.get("state"))["sheets"][0]["meters"][0]["value"] == 10
    assert len(await entries(game.bob, "HP")) == 2


async def test_a_tap_on_a_meter_outlasts_its_page(game, ann):
    await game.ann.does("!meter HP 12")
    stream = await game.bob.listen()
    await ann.pane("Sheet")
    await ann.page.clock.install(time=0)
    await ann.page.clock.pause_at(60_000)
    await ann.press("Lower HP")
    await ann.page.goto("about:blank")
    await stream.shows("11/12")


async def test_an_invitation_is_shown_again_and_replaced_only_when_asked(game, gm):
    link = gm.dialog.get_by_role("textbox")
    await gm.press("Invite players")  # One was made in another browser.
    await gm.press("Go back")
    await game.newcomer("Cy")
    await gm.press("Invite players")
    await gm.press("Replace it")
    first = await link.input_value()
    await gm.reload()
    assert await gm.link("Invite players") == first
    await game.browser().enter(first, "Dee")

    await gm.press("Invite players")
    await gm.press("Replace this link…")
    await gm.press("Replace it")
    await expect(link).not_to_have_value(first)
    second = await link.input_value()
    await gm.press("Done")
    await game.browser().enter(first, "Eve", status=404)
    await game.gm.does("!unseat Dee")
    third = await gm.link("Invite players")
    assert third != second
    await game.browser().enter(third, "Eve")
    code = {"code": third.rpartition("/")[2]}
    assert await game.ann.send("invitation", code) == {"live": False, "same": False}


async def test_the_sign_promises_privacy_only_for_lines_that_will_have_it(gm):
    caution = "The table may see the lines after the first."
    for text, sign in (
        ("!sheet Vex\nShe is the traitor.", caution),
        ("!whisper Bob: hush\n\nShe is the traitor.", "Only those you name will see this."),
        ("!whisper Bob: hush\n !roll d20 # to poison Vex", caution),
        ("!send private", "The table will not see what you type."),
    ):
        await gm.box.fill(text)
        await expect(gm.page.locator("#sign")).to_have_text(sign)


async def test_prose_that_nobody_got_in_the_lobby_comes_back(game, ann):
    await game.gm.does("!game close")
    await expect(ann.page.locator("#lobby")).to_contain_text("no seat")
    await ann.says("a long post")
    await ann.sees("nobody got that")
    await expect(ann.box).to_have_value("a long post")


async def test_an_edit_of_the_rules_asks_before_it_replaces_a_newer_one(game, take_seat):
    await game.gm.does("!game new Lantern pbta")
    gm = await take_seat(await game.gm.link("!web"), screen=DESKTOP)
    rules = "{title: %s, rolls: {strike: {steps: {total: d8 + stat}}}}"
    await gm.press("Rules file")
    await gm.dialog.get_by_role("textbox").fill(rules % "Mine")
    await game.gm.does(f"!rules paste confirm {rules % 'Theirs'}")
    await gm.press("Use these rules")
    await gm.press("Go back")

    await gm.reload()  # The draft is still older than the rules.
    await gm.press("Rules file")
    await gm.press("Use these rules")
    await expect(gm.question).to_be_visible()
    assert "Theirs" in (await game.gm.get("rules"))["text"]
    await gm.press("Replace them")
    await expect(gm.dialog).to_be_hidden()
    assert "Mine" in (await game.gm.get("rules"))["text"]


async def test_a_running_turn_order_is_added_to_and_marks_one_of_two_namesakes(game, gm):
    await game.gm.does("!init Vex 12, Rat 9", "!rename Vex: Rat")
    await expect(gm.page.locator("#turns [aria-current]")).to_have_text(["Rat 12"])
    await gm.press("Add in the turn order")
    await gm.submit("Add to the turn order", Each_rolls="3")
    await expect(gm.page.locator("#turns li")).to_have_count(3)


async def test_a_forgotten_players_words_leave_an_open_page(game, ann):
    await game.bob.does("I row the ferry.", "!whisper Ann: the ferry leaks")
    await expect(ann.lines("ferry")).to_have_count(2)
    await ann.box.fill("half a post")
    await game.bob.does("!forget me: confirm")
    await expect(ann.lines("ferry")).to_have_count(0)
    await ann.sees("has been forgotten")
    await expect(ann.box).to_have_value("half a post")
