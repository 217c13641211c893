"""Every game in a real browser, with no typed command."""

import re

import pytest
from playwright.async_api import expect

from relay.systems.installed import CATALOGUE
from tests.support.browser import host_link
from tests.support.seat_page import DESKTOP

pytestmark = pytest.mark.server

OWN_STAT = {"Name_1": "Nerve", "Rating_1": "2"}
# What a player enters to make a character, and the rating that they then roll.
CHARACTERS = {
    "free": ({"Name_1": "Nerve", "Number_1": "2"}, "Nerve"),
    "percentile": ({"Skill_1": "Nerve", "Skill_2": "Grit", "Skill_3": "Charm"}, "Nerve"),
    "skein": ({"Body": "13", "Mind": "9"}, "Agility"),
    "d100": ({"Name_1": "Nerve", "Rating_1": "60", "Luck": "50", "Sanity": "50"}, "Nerve"),
    "d20": ({"Strength": "2", "HP": "10"}, "Strength"),
    "fate": (OWN_STAT, "Nerve"),
    "forged": ({"Hunt": "2"}, "Hunt"),
    "ironsworn": ({"Edge": "3", "Heart": "2", "Iron": "2", "Shadow": "1", "Wits": "1"}, "Edge"),
    "pbta": (OWN_STAT, "Nerve"),
    "pool": (OWN_STAT, "Nerve"),
}
PICKS = [
    "Agility",
    "Charm",
    "Magic",
    "Priest",
    "Singing",
    "Stealth",
    "Survival",
    "Medicine",
    "Etiq",
]


async def open_table(web_bot, take_seat, system):
    gm = await take_seat(host_link(web_bot), "Mara", DESKTOP)
    await gm.press("Open a game")
    await gm.submit("Open a game", Name="Salt", Rules=re.escape(system.title))
    await gm.press("Done")
    await expect(gm.page.get_by_role("heading", level=1)).to_have_text("Salt")
    await gm.press("Invite players", gm.waiting)
    ann = await take_seat(await gm.dialog.get_by_role("textbox").input_value(), "Ann")
    await gm.press("Close")
    await ann.press("Make your character")
    await ann.enters(Name="Vex", **CHARACTERS[system.name][0])
    await ann.is_accessible(schemes=["light"])
    await ann.submit("Make a character")
    await ann.press("Done")
    return gm, ann


async def answer_all(*seats):
    """Press the first button of whatever waits on anyone, until nothing does."""
    pending = seats[0].page.locator("#pending")
    await expect(pending).not_to_be_empty()
    while waits := await pending.locator(".wait").all_inner_texts():
        seat = seats["On Ann" in waits[0]]
        button = await seat.waiting.locator(".primary").first.element_handle()
        entry = await pending.locator(".wait").first.element_handle()
        await button.click()
        await button.wait_for_element_state("hidden")
        await entry.wait_for_element_state("hidden")


@pytest.mark.parametrize("name", CATALOGUE.systems)
async def test_a_game_is_played_by_taps(web_bot, take_seat, name):
    system, rating = CATALOGUE.systems[name], CHARACTERS[name][1]
    gm, ann = await open_table(web_bot, take_seat, system)
    sheet, desk = ann.page.locator("#sheet"), gm.page.locator("#sheet-pane")
    if name == "skein":
        await ann.press("Pick abilities…", sheet)
        await ann.submit("Pick abilities", **{f"Ability_{n}": a for n, a in enumerate(PICKS, 1)})
        await ann.pane("Sheet")
    if name == "free":
        await ann.press("Roll", sheet)
        await ann.enters(Plus=rating)
    else:
        await sheet.get_by_role("button", name=re.compile(f"^{rating} ")).click()
    await ann.submit("Roll", What_for="a first try")
    await expect(gm.lines("a first try")).to_contain_text(rating, ignore_case=True)

    await gm.press("Call for a check")
    subject = {"percentile": "Skill", "skein": "Ability", "free": "Plus"}.get(name, "Stat")
    await gm.submit("Call for a check", **{subject: rating})
    await answer_all(gm, ann)
    await gm.press("New NPC")
    await gm.submit(
        "New NPC", Name="Ogre", Name_1=rating, Number_1="2", Name_2="Grip", Number_2="4/4"
    )
    if system.contests:
        await gm.press("Ogre", desk)
        await desk.get_by_role("button", name=re.compile(f"^{rating} ")).click()
        await gm.press("Challenge someone…")
        await gm.submit("Challenge", Opponent="Vex")
        await answer_all(gm, ann)
        await ann.sees("WINS|DRAW")
    if system.reactive:
        await gm.command("Begin a sequence")
        await gm.submit("Begin a sequence", Character="Vex", Sequence=system.reactive[0].word)
        button = await ann.waiting.locator(".primary").first.element_handle()
        await button.click()
        await button.wait_for_element_state("hidden")

    await gm.press("Start a fight")
    await gm.submit("Start a fight", Ogre=True)
    await gm.page.locator("#turns").get_by_role("button", name="Ogre: Grip 4/4").click()
    await gm.press("−1")
    await gm.submit("Change")
    await expect(gm.page.locator("#turns")).to_contain_text("Grip 3/4")
    await expect(ann.page.locator("#turns")).to_contain_text("Ogre")
    assert "Grip" not in await ann.page.content()
    await gm.press("Ogre", desk)
    await expect(desk.get_by_role("heading", level=2)).to_have_text("Ogre")
    await gm.is_accessible(schemes=["dark"])
    await press_every_button(gm, ("#cast > .buttons", "#sheet > .buttons", "#turns > * > .buttons"))
    await press_every_button(gm, ("#running",))


async def press_every_button(gm, places):
    """Each opens a form that has loaded, or else changes the page. None is refused."""
    buttons = gm.page.locator(", ".join(f"{each} button" for each in places))
    names = await buttons.evaluate_all("all => all.map(each => each.ariaLabel ?? each.textContent)")
    assert len(names) >= 6
    acts = [each for each in names if re.match("Speak|Edit|Next|End the fight|Publish|All", each)]
    for name in (each for each in names if each not in acts):
        await buttons.and_(gm.button(name)).click()
        await expect(gm.dialog.locator("input:visible, select, li, .primary").first).to_be_visible()
        assert not any(await gm.dialog.get_by_role("alert").all_inner_texts())
        await gm.press("Close")
    for name in sorted(acts, key=lambda each: each.startswith(("All", "End"))):
        before = await gm.page.locator("main").inner_html()
        await buttons.and_(gm.button(name)).click()
        await gm.page.wait_for_function(
            "was => document.querySelector('main').innerHTML != was", arg=before
        )
    await expect(gm.unsent).to_be_empty()


async def test_an_injury_is_played_by_taps_from_the_hit_to_the_discharge(web_bot, take_seat):
    gm, ann = await open_table(web_bot, take_seat, CATALOGUE.systems["percentile"])
    await ann.pane("Story")
    await gm.press("Vex", gm.page.locator("#cast"))
    await gm.press("Hit")
    await gm.submit("Hit", What_for="a falling crate")
    await expect(ann.button("Stay Conscious 50% to succeed", ann.waiting)).to_be_visible()
    await ann.press("With a bonus or penalty…", ann.waiting)
    await ann.enters(Bonus_or_penalty="-50")
    await expect(ann.dialog).to_contain_text("0% to stay conscious")
    await ann.submit("Stay conscious")
    await gm.press("Pass time")
    await gm.submit("Pass time", How_long="10 minutes")
    await expect(ann.waiting).to_contain_text("within 50 minutes")
    await gm.press("Tend Vex", gm.waiting)
    await expect(ann.waiting.locator("[aria-current]")).to_have_text("months")
    await ann.is_accessible()
    await ann.press("Another way…", ann.waiting)
    await ann.dialog.get_by_role("checkbox", name="Grit").check()
    await ann.enters(Bonus_or_penalty="100", Go_on_until_a_check_fails=True)
    await expect(ann.dialog).to_contain_text("1 hour 100%")
    await ann.submit("Recover")
    await gm.press("Discharge in 1 hour", gm.waiting)
    await expect(ann.waiting).to_contain_text("1 hour to go")
    await gm.press("Let 1 hour pass", gm.waiting)
    await ann.sees("back on their feet\\.")
    await expect(ann.page.locator("#scene")).to_have_text("1 hour 10 minutes of game time")

    # On its side, a phone still shows several lines of the story beside what waits.
    await gm.press("Hit")
    await gm.submit("Hit")
    await ann.page.set_viewport_size({"width": 720, "height": 330})
    await expect(ann.button("With a bonus or penalty…", ann.waiting)).to_be_in_viewport()
    assert (await ann.page.locator("#scroller").bounding_box())["height"] > 200
    await ann.is_accessible()


async def test_the_front_door_takes_a_key_and_leads_to_open_and_shelved_games(web_bot, take_seat):
    gm = await take_seat(host_link(web_bot), "Mara")
    await gm.press("Open a game")
    await gm.submit("Open a game", Name="Salt")
    key = await gm.dialog.get_by_role("textbox").input_value()
    await gm.press("Done")
    await expect(gm.page.get_by_role("heading", level=1)).to_have_text("Salt")
    await gm.command("Shelve this game")
    await gm.press("Shelve this game", gm.dialog)
    await expect(gm.button("Reopen Salt")).to_be_visible()

    await gm.page.context.clear_cookies()
    await gm.page.goto(web_bot.url)
    await gm.is_accessible()
    await gm.page.get_by_label("Your key, or a link").fill(key)
    await gm.press("Go to my games")
    await gm.press("Reopen Salt")
    await gm.press("Reopen a game", gm.dialog)
    await expect(gm.page.get_by_role("heading", level=1)).to_have_text("Salt")
    await gm.is_live()
    await gm.says("/roll d20 # as other bots take it")
    await expect(gm.log.locator(".roll")).to_contain_text("as other bots take it")
    await gm.page.goto(web_bot.url)
    await expect(gm.page.locator("#lobby").get_by_role("link", name="Salt")).to_be_visible()
