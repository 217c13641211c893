"""Running a table by tapping, in a real browser at a phone's size."""

import pytest
from playwright.async_api import expect

pytestmark = pytest.mark.server


async def seat_of(take_seat, browser):
    seat = await take_seat(await browser.link("!web"))
    await seat.page.evaluate("window.neverReloaded = true")
    return seat


def tabs(seat):
    return seat.page.get_by_label("Scenes", exact=True).get_by_role("button")


async def go_to(seat, name):
    await tabs(seat).filter(has_text=name).click()
    await expect(seat.log).not_to_have_attribute("aria-busy", "true")


async def pick(seat, option):
    await seat.dialog.get_by_role("combobox").select_option(label=option)


async def tap(seat, pane, *buttons):
    await seat.pane(pane)
    for each in buttons:
        await seat.press(each)


async def test_a_gm_splits_the_party_and_brings_it_back(game, take_seat):
    gm, ann = await seat_of(take_seat, game.gm), await seat_of(take_seat, game.ann)
    await expect(tabs(ann)).to_have_count(0)
    await tap(gm, "Table", "Split the party")
    await gm.dialog.get_by_label("Vex").check()
    await gm.submit("Split", Name_of_the_scene="The sewers")
    await expect(tabs(ann)).to_have_text(["Main story", "The sewers new"])

    await ann.box.fill("For everyone.")
    await go_to(ann, "The sewers")
    await expect(ann.box).to_have_value("")
    await expect(ann.page.locator("#sign")).to_have_text("Only those in The sewers will see this.")
    await ann.choose("To", "Ask the GM")
    await ann.says("Is it deep?")
    await expect(tabs(gm).last).to_have_text("The sewers your move")
    await go_to(gm, "The sewers")
    await gm.sees("Is it deep")
    await tap(gm, "Desk", "Call for a check")
    await gm.submit("Call for a check", Skill="Grit")
    await expect(ann.waiting).to_contain_text("Grit")
    await ann.is_accessible()
    await go_to(ann, "Main story")
    await expect(ann.box).to_have_value("For everyone.")
    await expect(ann.waiting).to_be_empty()
    await go_to(ann, "The sewers")
    await ann.waiting.get_by_role("button").first.click()
    await expect(gm.log.locator(".roll")).to_contain_text("Grit")

    await game.gm.does("!in private: !clock Flood 0/4")
    await gm.pane("Table")
    await gm.page.get_by_role("button", name="Flood hidden").click()
    await gm.submit("Reveal here")
    await expect(ann.page.locator("#clocks")).to_contain_text("Flood")
    assert (await game.bob.get("state"))["clocks"] == []

    await ann.box.fill("I pocket the key.")
    await gm.press("Merge The sewers")
    await gm.submit("Merge")
    await ann.sees("ends the side scene")
    await expect(ann.page.locator("#sign")).to_contain_text("closed to you")
    await ann.press("Send")
    await ann.sees("nobody got that")
    await expect(ann.box).to_have_value("I pocket the key.")
    assert "pocket" not in await game.gm.read() + await game.gm.at("The sewers").read()

    await gm.pane("Story")
    await gm.lines("ends the side scene").get_by_role("button").click()
    await gm.submit("Undo")
    await expect(ann.page.locator("#sign")).to_contain_text("Only those in")
    await ann.press("Send")
    await gm.sees("I pocket the key")

    await tap(gm, "Table", "Change The sewers")
    await gm.dialog.get_by_label("Vex").uncheck()
    await gm.dialog.get_by_label("Brick").check()
    await gm.submit("Change")
    await game.bob.at("The sewers").does("Alone at last.")
    await ann.sees("Vex leaves")
    await expect(ann.lines("Alone at last")).to_have_count(0)
    await gm.press("Reveal The sewers")
    await gm.submit("Reveal")
    await ann.sees("Alone at last")
    await go_to(ann, "Main story")
    await expect(ann.box).to_have_value("For everyone.")
    await ann.press("Read The sewers", ann.log)
    await ann.sees("Alone at last")
    for seat in (gm, ann):
        assert await seat.page.evaluate("window.neverReloaded")


async def test_an_unsent_post_keeps_its_scene_through_a_change_of_tab_and_a_reload(game, take_seat):
    await game.gm.does("!split Roof: Vex")
    ann = await seat_of(take_seat, game.ann)
    await go_to(ann, "Roof")
    await ann.page.route("**/post*", lambda route: route.abort())
    await ann.says("First secret.")
    await go_to(ann, "Main story")
    await expect(ann.unsent).to_contain_text("For Roof.")
    await game.gm.does("!merge Roof")
    await ann.page.unroute("**/post*")
    await ann.reload()
    await expect(ann.unsent).to_contain_text("Refused")
    await expect(ann.box).to_have_value("")
    await expect(ann.button("Edit", ann.unsent)).to_have_count(0)
    assert "First secret" not in await game.gm.read() + await game.gm.at("Roof").read()


async def test_a_scenes_long_name_leaves_room_to_see_who_speaks(game, take_seat):
    await game.gm.does("!split The sewers under the old salt market: Vex")
    ann = await seat_of(take_seat, game.ann)
    speaker = ann.page.get_by_label("As", exact=True)
    await expect(speaker).to_contain_text("Vex")
    before = await speaker.bounding_box()
    await go_to(ann, "The sewers")
    await expect(ann.page.locator("#to")).to_contain_text("The sewers")
    assert (await speaker.bounding_box())["width"] == before["width"]


async def test_a_gm_prepares_in_private_and_keeps_order(game, take_seat):
    gm, ann = await seat_of(take_seat, game.gm), await seat_of(take_seat, game.ann)
    await tap(gm, "Table", "Add a clock")
    await gm.dialog.get_by_label("Hidden").check()
    await gm.dialog.get_by_label("Name").fill("Storm")
    await gm.press("Close")
    await gm.press("Add a clock")
    await gm.submit("Add", Size="4")
    await gm.press("New list")
    await gm.dialog.get_by_label("Hidden").check()
    await gm.dialog.get_by_role("textbox", name="Items").fill("crows")
    await gm.submit("Make", Name="Omens")
    await gm.press("New handout")
    await gm.submit(
        "Save", Name="Letter", Text="Come at **midnight**.\n\n!roll is no command # here"
    )
    await expect(gm.button("Reveal Letter")).to_be_visible()
    await gm.is_accessible()
    seen = str([await game.bob.get("state"), await game.bob.story()])
    assert not any(name in seen for name in ("Storm", "Omens", "Letter"))

    await gm.press("Reveal Letter")
    await gm.submit("Reveal")
    await tap(ann, "Table", "Read Letter")
    await expect(ann.dialog.locator("p")).to_have_text(
        ["Come at midnight.", "!roll is no command # here"]
    )
    await ann.press("Close")
    await tap(gm, "Table", "Read Letter", "Remove")
    await gm.submit("Remove")
    await gm.page.get_by_role("button", name="Storm hidden").click()
    await gm.submit("Reveal")
    await gm.press("Draw from Omens")
    await expect(ann.page.locator("#table-pane")).to_contain_text("Storm 0/4")
    await expect(ann.button("Draw from Omens")).to_be_visible()
    await expect(ann.button("Read Letter")).to_have_count(0)

    await ann.pane("Sheet")
    await ann.page.get_by_label("Add to Vex's Notes").fill("a stolen ring")
    await ann.page.get_by_label("Hidden from all").check()
    await ann.press("Add")
    await expect(ann.page.locator(".noted")).to_contain_text("a stolen ring hidden")
    await gm.pane("Table")
    await tap(ann, "Story", "Pause")
    await ann.submit("Ask for a pause", Reason="no spiders")
    await gm.sees("PAUSE.*no spiders")
    await expect(gm.log).to_be_visible()
    vex = (await game.ann.get("state"))["me"]["character"]
    assert "stolen" not in str([await game.bob.get(f"sheet/{vex}"), await game.bob.story()])

    await tap(gm, "Table", "Ban Bob")
    await gm.submit("Ban")
    await game.bob.get("state", 401)
    await gm.press("Unban Bob")
    await gm.sees("lifts the ban")
    await gm.press("Rooms")
    await expect(gm.dialog).to_contain_text("has no rooms")


async def test_peers_share_the_chair_and_play_out_a_recovery(game, take_seat):
    gm, ann = await seat_of(take_seat, game.gm), await seat_of(take_seat, game.ann)
    await tap(gm, "Table", "House rules")
    for rule, value in (("gm: usual", "shared"), ("characters: 1", "2")):
        await gm.press(rule)
        await pick(gm, value)
        await gm.press("Set")
        await expect(gm.button(f"{rule.split()[0]} {value}")).to_be_visible()
    await gm.press("Close")

    await tap(ann, "Sheet", "Make another character")
    await ann.submit(
        "Make a character", Name="Doc", Skill_1="Medicine", Skill_2="Guile", Skill_3="Grit"
    )
    await ann.press("Play Vex")
    await ann.sees("now plays Vex")
    await ann.page.get_by_role("button", name="Parkour").click()
    await ann.press("Challenge someone…")
    await ann.submit("Challenge", Opponent="A bare rating", Their_rating="40")
    await ann.lines("Parkour.*40").get_by_role("button").click()
    await ann.submit("Undo")
    await expect(ann.lines("sets the house rule").get_by_role("button")).to_have_count(0)

    await tap(ann, "Sheet", "Knock out")
    await ann.submit("Knock out")
    await ann.press("Choose who tends…", ann.waiting)
    await ann.submit("Tend")
    await expect(ann.waiting).to_contain_text("Medicine by Doc")
    await gm.press("Another way…")
    await gm.dialog.get_by_role("checkbox", name="Medicine by Doc").check()
    await gm.submit("Recover")
    await ann.sees("checks for recovery.*Medicine by Doc")
    await game.ann.post("!recover Vex: none")  # Unless that check has settled it.
    await tap(ann, "Story", "Another length…")
    await ann.submit("Discharge", How_long="Another", Length="3 days")
    await ann.pane("Table")
    await ann.press("Pass time")
    await ann.submit("Pass time", How_long="1 week")
    await ann.sees("Vex is back on their feet")
