"""Whole games in real browsers."""

import re

import pytest
from playwright.async_api import expect

from tests.support.bot import ROOM
from tests.support.browser import LINK, Browser, host_link, web_section
from tests.support.club import Club
from tests.support.nginx import Nginx
from tests.support.processes import HOST, until
from tests.support.proxy import Proxy
from tests.support.seat_page import DESKTOP, PHONE, Seat

pytestmark = pytest.mark.server

HOSTILE = "<img src=x onerror=alert(1)>"
DUEL = """\
title: Duel
rolls:
  strike:
    steps:
      total: d8 + stat  # A comment, and indents that must survive.
    results:
      Touch: total >= 5
      Parried: {if: otherwise, fails: yes}
"""


async def test_a_gm_at_a_desk_and_a_player_on_a_phone_play_by_buttons(web_bot, take_seat):
    gm = await take_seat(host_link(web_bot), "Mara", DESKTOP)
    await gm.press("Open a game")
    await gm.dialog.get_by_label("Rules").select_option("percentile")
    await gm.dialog.get_by_label("Name").fill("Salt Market")
    await gm.press("Open a game", gm.dialog)
    await expect(gm.page.locator("#lobby")).to_contain_text("Salt Market")
    await expect(gm.dialog).to_contain_text("!login tskey-")  # It is shown once, so the page waits.
    await gm.press("Done")
    await expect(gm.page.get_by_role("heading", level=1)).to_have_text("Salt Market")
    await gm.press("Invite players", gm.waiting)
    ann = await take_seat(await gm.dialog.get_by_role("textbox").input_value(), "Ann")
    await gm.press("Close")
    await gm.sees("Ann takes a seat")

    # A refusal stays in its form.
    await ann.press("Make your character")
    await ann.enters(Name="Vex", Skill_1="Parkour", Skill_2="Fast Talk", Skill_3="yield")
    await ann.press("Make a character")
    await expect(ann.dialog.get_by_role("alert")).to_contain_text("yield", ignore_case=True)
    await ann.submit("Make a character", Skill_3="Grit")
    await expect(ann.dialog.get_by_role("textbox", name="Key")).to_have_value(
        re.compile("^!login tskey-")
    )
    await ann.press("Done")

    # The GM edits in place. The odds come before the roll, and a double tap rolls once.
    await gm.press("Vex")
    await gm.press("Edit ratings")
    await gm.page.get_by_role("spinbutton", name="Parkour").fill("45")
    await gm.page.keyboard.press("Enter")
    await ann.press("Parkour 45 45%")
    await expect(ann.dialog).to_contain_text("45% to succeed")
    await ann.is_accessible()
    await ann.dialog.get_by_label("What for").fill("over the wall")
    await ann.button("Roll", ann.dialog).dblclick()
    await expect(ann.lines("over the wall").locator(".dice")).to_be_in_viewport()

    await gm.press("New NPC")
    await gm.submit(
        "New NPC", Name="Guard", Name_1="Suspicion", Number_1="37", Name_2="Spear", Number_2="41"
    )
    await gm.press("Guard")
    await gm.page.get_by_label("Add to Guard's GM notes").fill(f"takes bribes {HOSTILE}")
    await gm.page.keyboard.press("Enter")
    await expect(gm.page.locator("#sheet")).to_contain_text(f"takes bribes {HOSTILE}")
    await gm.press("Speak as Guard")
    await gm.says(f"Halt! {HOSTILE}")
    await ann.sees(re.escape(f"Guard Mara: Halt! {HOSTILE}"))

    # A secret roll is revealed, and another is undone, on the entry itself.
    await gm.press("Spear hidden 41 41%")
    await gm.submit("Roll in secret", What_for="a shadow moves")
    await gm.sees("a shadow moves")
    await gm.says("Who goes there?")
    await ann.sees("Who goes there", "over the wall")
    assert not re.search("shadow|bribes|Suspicion", await ann.page.content())
    await gm.lines("a shadow moves").get_by_role("button", name="Reveal").click()
    await ann.sees("a shadow moves")
    await gm.lines("over the wall").get_by_role("button", name="Undo").click()
    await gm.submit("Undo", Reason="too soon")
    await expect(ann.log.locator(".roll.struck")).to_contain_text("over the wall")

    # What waits is a row of buttons.
    await gm.press("Call for a check")
    await gm.submit("Call for a check", Skill="Grit")
    await expect(gm.page.locator("#pending")).to_contain_text("On Ann, since")
    await ann.waiting.get_by_role("button", name="Roll for Vex").dblclick()
    await expect(gm.page.locator("#pending")).to_be_empty()
    await gm.press("Suspicion hidden 37 37%")
    await gm.press("Challenge someone…")
    await gm.submit("Challenge", Opponent="Vex")
    await expect(ann.waiting).to_contain_text("Fast Talk adds")
    await expect(gm.page.locator("#pending")).to_contain_text("Guard against Vex")
    await ann.is_accessible()
    await gm.press("Cancel C1")
    await ann.says("!vs Guard: Fast Talk")
    await expect(gm.button("Spear adds 41", gm.waiting)).to_be_visible()
    assert "Suspicion" not in await ann.page.locator("#pending").inner_html()
    await gm.press("Yield", gm.waiting)
    await expect(gm.page.locator("#pending")).to_be_empty()
    await gm.press("Start a fight")
    await gm.enters(Guard=True, Each_rolls="9")
    await gm.dialog.get_by_role("textbox", name="Vex").fill("12")
    await gm.submit("Start a fight")
    await ann.press("Next", ann.waiting)
    await expect(gm.page.locator("#turns [aria-current]")).to_contain_text("Guard")

    # Meters and clocks.
    await ann.pane("Sheet")
    await ann.press("Add a meter")
    await ann.submit("Add", Name="HP", Size="12")
    await ann.button("Lower HP").dblclick()
    await gm.sees(r"HP.*10/12")
    await ann.is_accessible()
    await gm.press("Add a clock")
    await gm.submit("Add", Name="Alarm", Size="6")
    await gm.press("Raise Alarm")
    await ann.pane("Table")
    await expect(ann.page.locator("#clocks")).to_contain_text("Alarm 1/6")
    await gm.is_accessible()

    # A second device is the same player, with a tab for each game, until it is logged out.
    laptop = await take_seat(await ann.link("Use another device"), screen=DESKTOP)
    await laptop.sees("Who goes there")
    await laptop.says("!game new Lantern skein")
    await expect(laptop.page.get_by_role("heading", level=1)).to_have_text("Lantern")
    await expect(ann.page.get_by_label("Games").get_by_role("link")).to_have_count(2)
    await gm.says("!call Vex: Parkour")
    await laptop.page.get_by_role("link", name="Salt Market your move").click()
    await laptop.sees("Who goes there")
    await ann.press("Log out other devices")
    await ann.press("Log them out")
    await expect(laptop.page.get_by_label("Your key, or a link")).to_be_visible()


async def test_a_gm_on_a_phone_changes_the_rules_and_rolls_by_them(web_bot, take_seat):
    gm = await take_seat(host_link(web_bot), "Mara")
    await gm.says("!game new Duel pbta")
    await gm.press("Done")
    await expect(gm.page.get_by_role("heading", level=1)).to_have_text("Duel")
    invitation = await gm.link("Invite players")
    join_page = Seat(await gm.page.context.browser.new_page(**PHONE))
    await join_page.page.goto(invitation)
    await join_page.is_accessible()
    async with Browser(web_bot.url) as ann:
        await ann.enter(invitation, "Ann")
        assert await ann.get("rules") == {"text": ""}
    await gm.pane("Table")
    await gm.press("Rules file")
    file = gm.dialog.get_by_role("textbox")
    await expect(file).to_have_value(re.compile("^title: ", re.MULTILINE))
    await file.fill(DUEL)
    await gm.press("Show what changes")
    await expect(gm.dialog.get_by_role("alert")).to_contain_text("strike")
    await gm.submit("Use these rules")
    await gm.says("!npc Rival: Blade 2")
    await gm.pane("Desk")
    await gm.press("Rival")
    await gm.press("Blade hidden 2 75%")
    await gm.submit("Roll")
    await gm.sees("Rival.*(Touch|Parried)")
    await gm.press("Roll dice")
    for die in ("d6", "d20", "d6"):
        await gm.press(die)
    await gm.submit("Roll")
    await expect(gm.lines(r"2d6\+1d20").locator(".dice span")).to_have_count(3)
    *faces, total = map(int, await gm.lines("d20").locator(".dice > *").all_inner_texts())
    assert sum(faces) == total


async def test_each_line_shows_once_through_nginx_crashes_cuts_and_reloads(tmp_path, take_seat):
    web = web_section()
    async with (
        Club(tmp_path) as club,
        Nginx(tmp_path / "nginx", web["listen"]) as nginx,
        Proxy(nginx.port) as network,
    ):
        url = f"http://{HOST}:{network.port}/dice"
        bot = await club.serve(web=web | {"url": url})
        mara, bob = await club.irc("mara"), await club.xmpp("bob")
        await mara.plays("!game new Salt percentile", "opens Salt")
        await bob.plays("!new Brick: Kung Fu, Fast Talk, Grit", "Brick")
        invitation = (await mara.asks("!invite", LINK))[0]
        ann, cy = await take_seat(invitation, "Ann"), await take_seat(invitation, "Cy")
        await ann.says("!new Vex: Parkour, Lockpicking, Grit")
        await ann.press("Done")

        # Completion, and the Enter that only confirms a word in an input method.
        await ann.box.fill("!check Par")
        await expect(ann.page.get_by_role("option", name="Parkour")).to_be_visible()
        await ann.box.press("Tab")
        await ann.box.dispatch_event("keydown", {"key": "Enter", "isComposing": True})
        await expect(ann.box).to_have_value("!check Parkour")
        await ann.box.press("Enter")
        await bob.hears("Vex.*Parkour")
        await bob.plays("!vs Vex: Kung Fu", "challenges Vex")
        await ann.answers("Grit")
        await mara.hears("Kung Fu.*Grit")

        # A draft keeps its audience through a reload, and the sign says who that is.
        await ann.choose("To", "The GMs")
        await ann.box.fill("!!! I pocket the key")
        await ann.page.reload()
        await ann.is_live()
        await expect(ann.box).to_have_accessible_description("Only mara will see this.")
        await ann.press("Send")
        await mara.reads("I pocket the key")
        mara.write("!whisper Ann: nobody saw")
        await ann.choose("To", "An aside")
        await ann.says("back in five :))")
        await ann.lines("nobody saw").get_by_role("button", name="Reply").click()
        await ann.says("good")
        await mara.reads("Ann.*good")
        await ann.choose("To", "The table")
        await cy.sees("back in five")
        assert not any("five" in text for _, text in bot.record("1"))

        # The dice of retracted prose stay, once.
        regret = bob.say(ROOM, "I leap [[5d1]]")
        await cy.sees("I leap")
        await bob.retract(ROOM, regret)
        await expect(cy.lines("I leap")).to_have_count(0)
        await cy.sees("5d1")

        # The bot is killed. What is typed meanwhile is marked, outlasts that, and goes in order.
        await until(lambda: not bot.query("SELECT 1 FROM outbox WHERE room IS NOT NULL"))
        await bot.crash()
        await ann.says("Still there?", "!roll 7d1")
        await expect(ann.page.get_by_text("Unsent", exact=True)).to_have_count(2)
        await expect(cy.page.get_by_text("Reconnecting")).to_be_visible()
        await bot.start()
        await bob.hears("Still there")
        await bob.hears("7d1")

        # The answer to a roll is lost, and the page is reloaded before it can ask again.
        async def lose_answer(route):
            await route.fetch()
            await route.abort()

        await ann.page.route("**/post", lose_answer)
        await ann.says("!roll 9d1")
        await cy.sees("9d1")
        await ann.page.clock.install()
        await ann.page.reload()
        await expect(ann.page.get_by_text("Unsent", exact=True)).to_have_count(1)
        await ann.page.unroute_all(behavior="wait")
        await expect(ann.page.locator("#unsent")).to_be_empty()

        # Streams are dropped, and then die silently: one page wakes, and one misses its heartbeat.
        network.shut()
        await bob.plays("!roll 11d1", "11d1")
        network.reopen()
        await cy.sees("11d1")
        await ann.sees("11d1")
        network.silence()
        await mara.plays("!roll 13d1", "13d1")
        async with cy.page.expect_request(re.compile("/stream")):
            await cy.page.evaluate("document.dispatchEvent(new Event('visibilitychange'))")
        async with ann.page.expect_request(re.compile("/story")):
            await ann.page.clock.run_for(60_000)
        network.cut_silent()
        for seat in (ann, cy):
            await seat.sees("13d1", "11d1", "9d1", "7d1", "Still there", "back in five")
        await ann.sees("I pocket the key", "nobody saw")
        assert not re.search("pocket|nobody saw", await cy.page.content())
        await mara.reaches(bob)
        assert bob.times_heard("9d1") == bob.times_heard("7d1") == 1
        assert not bob.times_heard("pocket")

        await mara.plays("!unseat Cy", "Cy")
        await expect(cy.log.get_by_text("Still there")).to_have_count(0)


async def test_a_reader_keeps_their_place_in_a_long_story(game, take_seat):
    async def narrate(first, last):
        for number in range(first, last):
            await (game.gm, game.bob)[number % 2].does(f"Line {number}.")

    await narrate(0, 90)
    ann = await take_seat(await game.ann.link("!web"))
    async with ann.page.expect_response("**/read"):
        await ann.says("I am off to bed.")
    await ann.sees("off to bed")
    table = ann.page.url
    await ann.page.goto("about:blank")
    await narrate(90, 200)

    await ann.page.goto(table)
    await expect(ann.log.get_by_text("New", exact=True)).to_be_in_viewport()
    await expect(ann.page.locator(".first-unread + .row")).to_contain_text("Line 90.")
    await expect(ann.page.locator("[aria-live=off] .row").last).to_contain_text("Line 169.")
    place = await ann.lines(r"Line 90\.").bounding_box()
    await narrate(200, 201)
    await ann.page.get_by_text("Earlier lines").dispatch_event("click")
    await ann.sees(r"Line 0\.")
    assert await ann.lines(r"Line 90\.").bounding_box() == pytest.approx(place, abs=1)

    await ann.page.get_by_role("button", name=re.compile(r"^\d+ new")).click()
    await narrate(201, 202)
    await expect(ann.lines("Line 201")).to_be_in_viewport()
    shown = re.findall(r"Line (\d+)\.", await ann.log.inner_text())
    assert shown == [str(number) for number in range(int(shown[0]), 202)]
