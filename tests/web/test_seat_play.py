"""Playing from a browser, against a running bot."""

import asyncio
import re
import subprocess
from itertools import cycle

import pytest

from relay.systems.installed import CATALOGUE, VERBS
from tests.support.bot import TABLESIDE
from tests.support.browser import Browser, host_link, text_of
from tests.support.processes import until


async def test_a_link_and_a_name_give_a_seat_and_the_table_is_told(game):
    stream = await game.gm.listen()
    await game.newcomer("Cy")
    await stream.shows("Cy takes a seat at the table, in a browser")
    state = await stream.state(lambda state: len(state["here"]) == 4)
    assert [(each["name"], each["online"]) for each in state["here"] if each["me"]] == [
        ("Mara", True)
    ]
    assert "Seated in a browser: Mara, Ann, Bob and Cy" in (await game.ann.does("!who"))["text"]


async def test_each_line_comes_once_and_the_history_is_the_same(game):
    before = await game.bob.get("story")
    stream = await game.bob.listen(before["cursor"])
    await game.ann.does("I pick the lock [[2d1]] ((brb))", "((back))", "/me grins", "!roll 3d1")
    await game.bob.does("!say Hello", "((mine))")
    await stream.shows("mine")
    assert [line["kind"] for line in stream.lines] == [
        *("prose", "aside", "aside", "prose", "entry", "prose", "aside")
    ]
    assert [line["id"] for line in await game.bob.story()] == [
        line["id"] for line in before["lines"] + stream.lines
    ]
    assert "brb" not in text_of(stream.lines[0]) and "brb" in text_of(stream.lines[1])


async def test_a_rating_has_the_odds_of_what_its_button_rolls(game):
    async def grit():
        (sheet,) = (await game.ann.get("state"))["sheets"]
        return next(rating for rating in sheet["ratings"] if rating["name"] == "Grit")

    assert (await grit())["odds"] in (await game.ann.does("!odds Grit"))["text"]
    await game.gm.does("!call Vex: Grit penalty 20")
    assert (await grit())["odds"] in (await game.ann.does("!odds Grit penalty 20"))["text"]
    await game.ann.rolls("Vex", "Grit")
    assert "Vex, Grit" in text_of((await game.bob.story())[-1])
    assert not (await game.ann.get("state"))["waits"]


async def test_a_wait_has_buttons_for_whoever_is_awaited_and_a_stale_one_is_refused(game):
    stream = await game.ann.listen()
    await game.gm.does("!call Vex: Grit")
    (wait,) = (await stream.state(lambda state: state["waits"]))["waits"]
    assert wait["mine"] and wait["on"] == ["Ann"] and wait["since"]
    assert (await game.bob.get("state"))["waits"][0]["choices"] == []
    assert not (await game.bob.post(wait["choices"][0]))["ok"]
    await game.ann.does(wait["choices"][0])
    assert "answered or withdrawn" in (await game.ann.post(wait["choices"][0]))["text"]
    await stream.state(lambda state: not state["waits"])


async def test_a_repeated_post_rolls_once_and_an_id_is_its_senders_own(game):
    answers = await asyncio.gather(
        *(game.ann.post("!roll 7d1", id="the-same-id") for _ in range(3))
    )
    assert sorted(answer["repeated"] for answer in answers) == [False, True, True]
    await game.bob.post("!roll 7d1", id="the-same-id")
    assert (await game.gm.read()).count("7d1") == 2


async def test_history_comes_in_pages_with_no_line_lost_or_repeated(game):
    for browser in (game.ann, game.bob, game.gm):
        await browser.does("\n".join(f"Line {n} ((aside {n}))\n!roll d1" for n in range(15)))
    replayed = await game.ann.listen("0-0")
    lines = await game.ann.story()
    await until(lambda: len(replayed.lines) >= len(lines))
    assert [line["id"] for line in lines] == [line["id"] for line in replayed.lines]
    assert len((await game.ann.get("story"))["lines"]) == 100
    assert [line["kind"] for line in lines[-135:]] == ["prose", "aside", "entry"] * 45


async def test_unread_lines_are_those_of_others_since_the_mark(game):
    cursor = (await game.ann.get("story"))["cursor"]
    await game.ann.send("read", {"cursor": cursor})
    await game.ann.send("read", {"cursor": "0-0"})
    await game.ann.does("Mine.")
    assert not (await game.ann.get("state"))["games"][0]["unread"]
    await game.bob.does("His.", "!whisper Ann: psst")
    assert [text_of(each) for each in await game.ann.story() if each["unread"]] == [
        *("Bob: His.", "Bob: psst")
    ]
    assert (await game.ann.get("state"))["games"][0]["unread"]


@pytest.mark.parametrize("roll", ["!roll d6", "I jump [[d6]]", "!secret d6"])
async def test_a_struck_line_changes_in_place_even_for_a_stream_that_was_away(game, roll):
    await game.ann.does(roll)
    page = await game.ann.get("story")
    await game.gm.does((await game.gm.story())[-1]["actions"][0])
    stream = await game.ann.listen(page["cursor"])
    (change,) = await until(lambda: stream.changed)
    assert change["id"] == page["lines"][-1]["id"] and "Struck" in text_of(change["line"])


async def test_a_revealed_roll_reaches_the_table_and_loses_its_button(game):
    await game.gm.does("!secret 5d1")
    desk, seat = await game.gm.listen(), await game.ann.listen()
    await game.gm.does((await game.gm.story())[-1]["actions"][1])
    await seat.shows("reveals s1.*5d1")
    (change,) = await until(lambda: desk.changed)
    assert [each["label"] for each in change["line"]["actions"]] == ["Undo"] and not seat.changed


async def test_contests_and_turns_are_in_the_state(game):
    await game.ann.does("!vs Brick: Grit")
    await game.gm.does("!init Vex 3, Brick 2")
    state = await game.bob.get("state")
    assert [(p["name"], p["score"]) for p in state["turns"]["places"]] == [("Vex", 3), ("Brick", 2)]
    assert [wait["contest"] for wait in state["waits"]] == ["C1", None]
    await game.bob.does(state["waits"][0]["choices"][-1])
    assert [wait["contest"] for wait in (await game.bob.get("state"))["waits"]] == [None]


@pytest.mark.parametrize(
    ("draft", "completed"),
    [
        ("!whi", ["!whisper "]),
        ("!check fast t", ["!check Fast Talk"]),
        ("!c Grit, k", ["!c Grit, Kung Fu"]),
        ("!vs v", ["!vs Vex: "]),
        ("!unse", []),
        ("prose", []),
    ],
)
async def test_completions(game, draft, completed):
    answer = await game.bob.send("complete", {"text": draft})
    assert [each["text"] for each in answer["completions"]] == completed


async def test_every_command_completes_in_every_game(game):
    # One person may open only so many games.
    for gm, (name, system) in zip(cycle([game.gm, game.ann]), CATALOGUE.systems.items()):
        await gm.does(f"!game new Any {name} {name}")
        for command in set(VERBS.commands_of(system).values()):
            assert (await gm.send("complete", {"text": f"!{command.name} "}))["usage"]


async def test_a_sheet_of_the_other_game_has_odds_too(game):
    await game.ann.does("!game new Lantern skein", "!new Pierre: random")
    ratings = [
        each for each in (await game.ann.get("state"))["sheets"][0]["ratings"] if each["rolls"]
    ]
    for rating in ratings[0], ratings[-1]:
        assert rating["odds"] in (await game.ann.does(f"!odds {rating['name']}"))["text"]
        await game.ann.rolls("Pierre", rating["name"])


async def test_what_the_host_does_in_a_shell_reaches_open_streams(game):
    stream = await game.bob.listen()
    player = re.search(r"player (\d+)", (await game.ann.does("!whoami"))["text"])[1]
    command = [TABLESIDE, "gm", str(game.gm.game), player, "--config", game.bot.config]
    assert "a browser" in subprocess.check_output(command, text=True)
    await stream.shows("The host makes Ann a GM")


async def test_only_someone_who_can_act_is_offered_to_tend(game):
    await game.gm.does("!ko Vex")
    states = [await each.get("state") for each in (game.ann, game.bob, game.gm)]
    assert [len(state["waits"][0]["choices"]) for state in states] == [0, 1, 1]


async def test_a_whole_recovery_is_played_by_tapping(game):
    async def tap(who, label):
        waits = (await who.get("state"))["waits"]
        return await who.does(next(c for w in waits for c in w["choices"] if label in c["label"]))

    await game.gm.does("!ko Vex")
    await tap(game.bob, "Tend Vex")
    await tap(game.ann, " by ")
    if (await game.ann.get("state"))["waits"][0]["mine"]:
        await tap(game.ann, "Every check")
    await tap(game.gm, "Discharge in")
    (sheet,) = (await game.ann.get("state"))["sheets"]
    assert sheet["tracks"][0]["detail"].endswith("to go")
    await game.gm.does("!call Vex: Grit")
    await tap(game.ann, "Roll for Vex")
    await tap(game.gm, "Let ")
    assert "Vex is back on their feet" in text_of((await game.bob.story())[-1])


async def test_a_page_is_told_the_private_commands(game):
    async with game.ann.http.get(game.ann.address("")) as response:
        private = (await response.text()).split('data-private="')[1].split('"')[0].split(",")
    assert {"secret", "gmnote", "npc", "invite", "web", "key", "logout"} <= set(private)
    assert not {"roll", "say", "draw set", "rules paste"} & set(private)


async def test_a_game_from_a_file_has_buttons_for_an_offer_and_a_sequence(web_bot):
    async with Browser(web_bot.url) as gm:
        await gm.enter(host_link(web_bot), "Mara")
        await gm.does("!game new Keep pool", "!new Vex: Sneak 20", "!check sneak")
        (offer,) = (await gm.get("state"))["waits"]
        assert offer["mine"] and [each["label"] for each in offer["choices"]] == ["Push"]
        await gm.does(offer["choices"][0])
        assert "amends #2 with push" in text_of((await gm.story())[-1])
        assert not (await gm.get("state"))["waits"]
        assert not (await gm.post(offer["choices"][0]))["ok"]
        await gm.does("!game new Crypt d20", "!new Vex: HP 5", "!hp -5")
        (wait,) = (await gm.get("state"))["waits"]
        await gm.does(wait["choices"][0])
        assert "Vex, death: die" in text_of((await gm.story())[-1])
