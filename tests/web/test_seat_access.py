"""Getting in, being shut out, and each way of trying for someone else's seat."""

import asyncio
import re
import subprocess

import pytest
from aiohttp import web

from relay.web.seat.cookies import Cookies
from tests.archive.samples import tableside
from tests.support.bot import TABLESIDE
from tests.support.browser import LINK, Browser, BrowserGame, host_link
from tests.support.club import stored
from tests.support.processes import HOST, Process, free_port, until

READS = ("story", "state", "stream", "sheet/1")
POSTS = {
    "post": {"id": "12345678", "text": "!roll d6"},
    "read": {"cursor": "0-0"},
    "complete": {"text": "!"},
}


async def is_refused(browser, status, game):
    for path in READS:
        await browser.get(path, status, game)
    for path, body in POSTS.items():
        await browser.send(path, body, status, game)
    return True


async def second_device(game, browser):
    other = game.browser()
    await other.enter(await browser.link("!web"))
    return other


async def test_nobody_gets_in_without_a_link(game):
    eve = game.browser()
    assert await is_refused(eve, 401, game.gm.game) and await is_refused(eve, 401, 0)
    for code in ("tsjoin-" + "a" * 24, "tsweb-" + "a" * 24, "x", game.invitation[-31:-1]):
        await eve.enter(f"{game.bot.url}/join/{code}", "Eve", status=404)
    key = re.search(r"tskey-\w+", (await game.ann.does("!key"))["text"])[0]
    await eve.enter(f"{game.bot.url}/join/{key}", "Eve", status=404)
    assert not len(eve.http.cookie_jar)


async def test_the_stored_form_of_a_session_is_no_session(game):
    (cookie,) = game.ann.http.cookie_jar
    assert cookie["httponly"] and cookie["samesite"] == "Lax"
    eve = game.browser()
    for (proof,) in game.bot.query("SELECT proof FROM proofs ORDER BY used_at DESC LIMIT 3"):
        for forged in (proof, proof[-64:]):
            eve.http.cookie_jar.update_cookies({cookie.key: forged})
            await eve.get("state", 401, game.ann.game)


async def test_no_session_key_code_or_link_is_kept_in_the_clear(game):
    (cookie,) = game.ann.http.cookie_jar
    link, key = await game.ann.link("!web"), (await game.ann.does("!key"))["text"]
    await game.ann.post(f"!whisper Bob: {link}")
    for secret in (cookie.value, link[-24:], key[-24:], game.invitation[-24:]):
        assert secret.encode() not in stored(game.bot)


async def test_a_seat_at_one_table_gives_nothing_of_another(game):
    async with await BrowserGame(game.bot).open() as other:
        assert await is_refused(other.gm, 404, game.gm.game)
        assert await is_refused(other.gm, 404, 999_999)
        await other.gm.send(
            "post", {"id": "12345678", "invocation": {"command": "party", "game": 1}}, 400
        )


async def test_opening_a_link_spends_nothing_and_using_it_does(game):
    link, phone = await game.ann.link("!web"), game.browser()
    for _ in range(2):
        async with phone.http.get(link + ".") as response:
            assert "Ann" in await response.text() and not response.cookies
    await phone.enter(link)
    assert [sheet["name"] for sheet in (await phone.get("state"))["sheets"]] == ["Vex"]
    await game.browser().enter(link, status=404)


async def test_the_hosts_link_is_good_once(game):
    link = host_link(game.bot)
    await game.browser().enter(link, "Dee")
    await game.browser().enter(link, "Eve", status=404)


async def test_a_link_ends_with_the_next_or_when_it_is_said_at_the_table(game):
    older, newer = await game.ann.link("!web"), await game.ann.link("!web")
    for link in (newer, game.invitation):
        assert not (await game.ann.post(f"Look: {link}"))["ok"]
    for link in (older, newer, game.invitation):
        await game.browser().enter(link, "Eve", status=404)
    assert "Look" not in await game.bob.read()


async def test_a_link_that_is_raced_for_lets_one_in_and_costs_the_other_no_session(game):
    link = await game.ann.link("!web")

    async def status(browser):
        async with browser.http.post(link) as response:
            return response.status

    statuses = await asyncio.gather(status(game.bob), status(game.gm))
    names = [(await each.get("state"))["me"]["name"] for each in (game.bob, game.gm)]
    assert (statuses, names) in (([200, 404], ["Ann", "Mara"]), ([404, 200], ["Bob", "Ann"]))


@pytest.mark.parametrize(("url", "secure"), [("https://a.example/dice", True), ("http://a", False)])
def test_the_cookie_is_for_the_bots_own_path_and_secure_under_https(url, secure):
    Cookies(url).give(response := web.Response(), "token")
    (cookie,) = response.cookies.values()
    assert (bool(cookie["secure"]), cookie["path"]) == (secure, "/dice" if secure else "/")


async def test_a_form_sent_twice_takes_one_seat(game):
    taps = [game.browser(), game.browser()]
    await asyncio.gather(*(tap.enter(game.invitation, "Cy", nonce="n" * 32) for tap in taps))
    assert len((await taps[1].get("state"))["here"]) == 4


@pytest.mark.parametrize("name", ["", " \u200b ", "x" * 41])
async def test_a_name_is_needed(game, name):
    assert "Give a name" in await game.browser().enter(game.invitation, name, status=422)


@pytest.mark.parametrize("name", ["mara", "ANN", "vex", "GM", "Guard"])
async def test_a_name_that_means_someone_else_is_asked_for_again(game, name):
    await game.gm.does("!npc Guard: Spear 40", "!as Guard: check Spear", "!npc Mole: Grit 5")
    newcomer = game.browser()
    assert "give another name" in await newcomer.enter(game.invitation, name, status=422)
    await newcomer.enter(game.invitation, "Mole")  # A refusal would give this NPC away.
    names = [each["name"] for each in (await game.gm.get("state"))["here"]]
    assert names == ["Mara", "Ann", "Bob", "Mole"]


async def test_a_player_of_another_game_can_take_another_name(game):
    other = game.browser()
    await other.enter(host_link(game.bot), "Bob")
    await other.does("!game new Lantern")
    assert 'name="name"' in await other.enter(game.invitation, status=422)
    await other.enter(game.invitation, "Rob")
    assert [each["name"] for each in (await other.get("state"))["games"]] == [
        "Salt Market",
        "Lantern",
    ]
    assert (await other.get("state"))["me"]["name"] == "Rob"


async def test_the_front_door_takes_only_a_key_or_a_link_that_works(game):
    async def knock(browser, code, status):
        async with browser.http.post(browser.url, data={"code": code}) as response:
            assert response.status == status
            return response.url.path, await response.text()

    key, phone = (await game.ann.does("!key"))["lines"][0]["code"], game.browser()
    assert "neither a key nor a link" in (await knock(phone, "Ann", 422))[1]
    assert "wrong or has ended" in (await knock(phone, key[:-1], 422))[1]
    await phone.get("state", 401)
    assert "/join/" in (await knock(phone, f"see {game.invitation}.", 200))[0]
    for _ in range(2):
        assert (await knock(phone, f" !login {key.upper()}", 200))[0] == f"/table/{game.ann.game}/"
    assert (await phone.get("state", game=game.ann.game))["me"]["name"] == "Ann"
    assert "logged in with your key" in await game.ann.read()


async def test_an_unseated_player_is_told_that_they_have_no_seat(game):
    await game.gm.does("!unseat Ann")
    assert (await game.ann.post("!check Grit", game=0))["text"].startswith("You have no seat")


async def test_a_name_proves_nothing(game):
    impostor = await game.newcomer("Anne")
    assert (await impostor.get("state"))["sheets"] == []
    assert not (await impostor.post({"command": "check", "arguments": {"skill": "Vex: Grit"}}))[
        "ok"
    ]
    await game.bob.does("!whisper Ann: the vault")
    await game.bob.does("!whisper Vex: the porter")
    assert not re.search("vault|porter", await impostor.read())
    assert "porter" in await game.ann.read()


async def test_one_browser_sits_at_several_games_and_each_post_goes_to_its_own(game):
    first = game.ann.game
    await game.ann.does("!game new Lantern skein")
    await game.ann.post("in the market", game=first)
    await game.gm.does("!call Vex: Grit")
    tabs = (await game.ann.get("state", game=0))["games"]
    assert [(tab["name"], tab["waiting"]) for tab in tabs] == [
        ("Salt Market", True),
        ("Lantern", False),
    ]
    await game.ann.post("in the lobby", game=0)
    assert "in the market" in (story := await game.bob.read()) and "lobby" not in story


async def test_unseating_ends_access_and_streams_at_once(game):
    phone, table = await second_device(game, game.ann), game.ann.game
    streams = [await game.ann.listen(), await phone.listen()]
    await game.gm.does("!unseat Ann", "after she left")
    assert [await stream.ends() for stream in streams] == ["seat", "seat"]
    assert "after she left" not in str([stream.events for stream in streams])
    assert await is_refused(phone, 404, table)
    phone.game = 0
    assert await is_refused(await second_device(game, phone), 404, table)
    await phone.enter(game.invitation, status=404)
    await phone.enter(await game.gm.link("!invite"))
    assert (await phone.get("state"))["sheets"][0]["name"] == "Vex"


async def test_someone_unseated_who_is_in_no_game_loses_their_session(game):
    cy = await game.newcomer("Cy")
    stream, link = await cy.listen(), await cy.link("!web")
    await game.gm.does("!unseat Cy")
    assert await stream.ends() == "session" and await is_refused(cy, 401, 0)
    await cy.enter(link, status=404)


@pytest.mark.parametrize("from_first", [True, False])
async def test_logout_others_ends_every_other_browser_and_link(game, from_first):
    devices = [game.ann, await second_device(game, game.ann)]
    kept, lost = devices if from_first else reversed(devices)
    stream, link = await lost.listen(), await lost.link("!web")
    await kept.does("!logout others")
    assert await stream.ends() == "session" and await is_refused(lost, 401, kept.game)
    await lost.enter(link, status=404)
    await kept.does("!check Grit")


async def test_a_browser_cannot_wait_out_logout_others_as_another_player(game):
    laptop, thief = await second_device(game, game.ann), await game.newcomer("Thief")
    await game.ann.does(re.search(r"!login \S+", (await thief.does("!key"))["text"])[0])
    await laptop.does("!logout others")
    assert await is_refused(game.ann, 401, 0)
    await thief.does("Still here.")


async def test_a_session_that_logs_out_does_not_come_back(game):
    phone = await second_device(game, game.ann)
    await phone.post("!logout\n!game new Mine skein")
    assert await is_refused(phone, 401, 0)


async def test_a_key_brings_a_player_back_in_a_new_browser(game):
    line = re.search(r"!login \S+", (await game.ann.does("!key"))["text"])[0]
    new = await game.newcomer("Ann again")
    await new.does(line)
    state = await new.get("state")
    assert state["sheets"][0]["name"] == "Vex" and len(state["here"]) == 3
    await new.does("!logout")
    assert (await new.get("state"))["me"]["name"] == "Ann again"


@pytest.mark.parametrize("origin", ["https://elsewhere.example", "null", f"http://{HOST}:1", ""])
async def test_a_post_from_another_origin_is_refused(game, origin):
    link, before = await game.bob.link("!web"), await game.bob.story()
    game.ann.http.headers["Origin"] = origin
    for path, body in POSTS.items():
        await game.ann.send(path, body, 403)
    await game.ann.enter(link, status=403)
    assert await game.bob.story() == before


async def test_serve_web_needs_no_file_and_invite_prints_another_link(tmp_path):
    port, db = free_port(), tmp_path / "games.db"
    async with Process([TABLESIDE, "serve", "--web", "--port", port, "--db", db], tmp_path) as bot:
        first = (await until(lambda: re.search(LINK, bot.output)))[0]
        printed = subprocess.check_output([TABLESIDE, "invite", "--db", db], text=True)
        for link in (first, re.search(LINK, printed)[0]):
            async with Browser(f"http://{HOST}:{port}") as browser:
                await browser.enter(link, "Mara")
                await browser.does("!game new Lantern skein")
                stream = await browser.listen()
                assert (await stream.state())["me"]["gm"]
        assert await bot.stop() == 0


async def test_the_host_lets_back_in_a_player_whom_a_thief_has_locked_out(tmp_path):
    port, db = free_port(), tmp_path / "games.db"
    url = f"http://{HOST}:{port}"
    async with (
        Process([TABLESIDE, "serve", "--web", "--port", port, "--db", db], tmp_path) as bot,
        Browser(url) as mara,
        Browser(url) as thief,
    ):
        await mara.enter((await until(lambda: re.search(LINK, bot.output)))[0], "Mara")
        await mara.does("!game new Lantern skein")
        await thief.enter(await mara.link("!invite"), "Thief")
        await thief.does(re.search(r"!login \S+", (await mara.does("!key"))["text"])[0])
        await thief.does("!logout others")
        assert await is_refused(mara, 401, 0)
        printed = tableside("invite", "--player", "mara", "--db", db).output
        await mara.enter(re.search(LINK, printed)[0])
        await mara.does("!logout others")
        assert (await mara.get("state"))["me"]["gm"]
        assert (await thief.get("state", game=0))["me"]["name"] == "Thief"
    assert "Nobody is" in tableside("invite", "--player", "nobody", "--db", db).output


async def test_a_forgotten_player_is_answered_and_then_shut_out_on_every_device(game):
    phone, table = await second_device(game, game.ann), game.ann.game
    await game.ann.does("The zqferry leaves.")
    assert "I have forgotten you" in (await game.ann.does("!forget me: confirm"))["text"]
    assert await is_refused(game.ann, 401, table) and await is_refused(phone, 401, table)
    assert "has been forgotten" in (story := await game.gm.read()) and "zqferry" not in story
    await until(lambda: b"zqferry" not in stored(game.bot))
