"""A browser is sent only what its player may see."""

import json

from tests.support.browser import BrowserGame, text_of
from tests.support.pages import public_id

SECRETS = (
    "!npc Zyxwv: Qwerty 77",
    "!gmnote Vex: plugh",
    "!secret 1d1 # xyzzy",
    "!whisper Bob: rezrov",
    "!as Zyxwv: secret Qwerty",
)
WORDS = ("Zyxwv", "Qwerty", "plugh", "xyzzy", "rezrov")
DRAFTS = ("!sheet ", "!vs ", "!as ", "!odds ", "!draw ", "!check ", "!give ", "!whisper ", "!say ")


async def all_sent_to(browser):
    sent = [await browser.story(), await browser.get("state"), await browser.get("story", game=0)]
    for name in ("Vex", "Brick", "Zyxwv", "Guard"):
        async with browser.http.get(browser.address(f"sheet/{public_id(name)}")) as response:
            sent.append(await response.text())
    sent += [await browser.send("complete", {"text": draft}) for draft in DRAFTS]
    return json.dumps(sent)


async def test_secrets_change_nothing_that_another_player_is_sent(game):
    await game.gm.does("!draw set Loot: frotz, gnusto")
    stream = await game.ann.listen()
    await stream.state()
    before = await all_sent_to(game.ann)
    await game.gm.does(*SECRETS, "!undo")
    await game.bob.does("!secret 1d1", "!whisper Mara: rezrov")
    assert await all_sent_to(game.ann) == before and "frotz" not in before
    await game.gm.does("Dawn.")
    await stream.shows("Dawn")
    assert len(stream.of("lines")) == len(stream.lines) == 1 and not stream.changed
    for_gm = await all_sent_to(game.gm)
    assert all(word in for_gm and word not in before + str(stream.events) for word in WORDS)


async def test_a_seat_is_sent_the_same_however_many_secrets_came_before(game):
    async def sent(game):
        await game.gm.does("!npc Guard: Spear 40", "!as Guard: check Spear", "!hit Guard")
        cy = await game.newcomer("Cy")
        await cy.does("!new Wren: Parkour, Guile, Grit")
        await game.gm.does("!set Wren: Grit 40", "!call Wren: Grit", "!ask Wren: Well?")
        state = await cy.get("state")
        await cy.does(*state["waits"][1]["choices"])
        waits = [wait | {"since": None} for wait in state["waits"]]
        return waits, [each["id"] for each in state["cast"]], state["me"]

    async with await BrowserGame(game.bot).open() as other:
        await other.gm.does(*SECRETS, "!npc Assassin: Poison 70")
        assert await sent(other) == await sent(game)


async def test_cursors_do_not_show_where_secrets_are(game):
    async def bookmark():
        return (await game.ann.get("story"))["cursor"].partition("-")[0]

    await game.gm.does("One.")
    assert await bookmark() == "2.1"
    await game.gm.does("!secret d6", "!secret d6", "Two.")
    assert await bookmark() == "2.2"
    for cursor in ("s1-0", "s9-0", "s1-0-gm", "2.1-0-gm", "x", "1-" + "9" * 30):
        await game.ann.get(f"story?upto={cursor}", 409)
        await game.ann.get(f"stream?after={cursor}", 409)


async def test_a_player_sees_an_npcs_rating_only_once_it_is_rolled_in_the_open(game):
    await game.gm.does("!npc Guard: Spear 40, Bribery 77", "!gmnote Guard: a coward")
    (npc,) = [each["id"] for each in (await game.gm.get("state"))["cast"] if each["npc"]]
    await game.ann.get(f"sheet/{npc}", 404)
    await game.gm.rolls("Guard", "Spear")
    whole, seen = await game.gm.get(f"sheet/{npc}"), await game.ann.get(f"sheet/{npc}")
    rolled, other = whole["ratings"]
    assert (rolled["hidden"], other["hidden"], whole["gm_notes"]) == (False, True, ["a coward"])
    assert seen["ratings"] == [rolled | {"odds": None, "rolls": False}] and not seen["gm_notes"]


async def test_the_meters_of_an_npc_that_the_table_has_met_change_nothing_for_a_player(game):
    await game.gm.does("!npc Guard: Spear 40", "!as Guard: check Spear")
    before = await all_sent_to(game.ann)
    await game.gm.does("!meter Guard: Frobozz 59", "!frobozz Guard: -3", "!set Guard: Spear 41")
    assert await all_sent_to(game.ann) == before and "Guard" in before
    assert "Frobozz" in await all_sent_to(game.gm)


async def test_a_gms_buttons_do_nothing_for_a_player(game):
    await game.gm.does("!secret d6")
    buttons = (await game.gm.story())[-1]["actions"]
    assert [each["label"] for each in buttons] == ["Undo", "Reveal"]
    for button in buttons:
        assert "Only a GM" in (await game.ann.post(button))["text"]
    assert not any(line["actions"] for line in await game.ann.story())


async def test_a_gm_who_steps_down_is_made_to_load_the_story_again(game):
    await game.gm.does("!gm add Ann", "!secret d6 # xyzzy")
    cursor = (await game.ann.get("story"))["cursor"]
    stream = await game.ann.listen(cursor)
    await game.gm.does("!gm remove Ann", "!secret d6 # plugh")
    assert await stream.ends() == "reload" and "plugh" not in str(stream.events)
    await game.ann.get(f"stream?after={cursor}", 409)
    assert "xyzzy" not in await game.ann.read()


async def test_a_whisper_is_kept_for_its_two_ends(game):
    await game.ann.does("!whisper Bob: the porter lies")
    for browser, mine, to in ((game.ann, True, "(to Bob) "), (game.bob, False, "")):
        (line,) = [each for each in await browser.story() if each["kind"] == "whisper"]
        assert (text_of(line), line["mine"]) == (f"Ann: {to}the porter lies", mine)
    assert "porter" not in await game.gm.read()


async def test_users_text_stays_text(game):
    mark = "<img src=x onerror=alert(1)>"
    eve = await game.newcomer(mark)
    await eve.does(mark, f"(({mark}))", f"!whisper Bob: {mark}", f"!roll d6 # {mark}")
    await game.gm.does(f"!scene {mark}", f"!call Brick: Grit # {mark}", "a\n\nevent: end\ndata: {}")
    stream = await game.bob.listen("0-0")
    await stream.shows("event: end")
    shown = [each["html"] for each in stream.lines + (await stream.state())["waits"]]
    assert sum("&lt;img" in html for html in shown) == 7 and "<img" not in "".join(shown)
    assert "<img" not in await game.browser().enter(game.invitation, mark * 2, status=422)
    async with game.bob.http.get(game.bob.address("")) as response:
        policy = response.headers["Content-Security-Policy"]
    assert "script-src 'self';" in policy and "unsafe" not in policy
