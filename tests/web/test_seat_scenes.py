"""Side scenes as the tabs of a browser, over plain HTTP."""

import pytest

from tests.support.browser import text_of

SEWERS = "The xyzzy sewers"
SPLIT = f"!split {SEWERS}: Vex"


def invoked(command, within="", scope=None, **arguments):
    return {"command": command, "arguments": arguments, "within": within, "scope": scope}


async def tabs_of(browser, *fields):
    tabs = (await browser.get("state"))["tabs"]
    return {tab["name"]: [field for field in fields if tab[field]] for tab in tabs}


async def read_to_end(browser):
    await browser.send("read", {"cursor": (await browser.get("story"))["cursor"]})


async def entry_with(browser, words):
    return next(line for line in await browser.story() if words in text_of(line))


async def test_a_tab_has_its_own_story_answers_turns_and_waits(game):
    gm, ann = game.gm.at(SEWERS), game.ann.at(SEWERS)
    await read_to_end(game.ann)
    await game.gm.does(SPLIT, "!init Brick 9")
    await gm.does("Rats. ((brb))", "!init Vex 3", "!call Vex: Grit", "!scene Knee deep")
    await ann.does("I wade.", invoked("roll", dice="d77"), "!time")
    await game.ann.does("Upstairs.")
    inside, outside = await ann.read(), await game.ann.read()
    for words in ("Rats.", "brb", "I wade.", "d77", "Game time is"):
        assert words in inside and words not in outside
    assert "Upstairs." in outside and "Upstairs." not in inside
    assert {line["audience"] for line in await ann.story()} == {"scene", "you"}

    there, here = await ann.get("state"), await game.ann.get("state")
    assert [p["name"] for each in (there, here) for p in each["turns"]["places"]] == [
        "Vex",
        "Brick",
    ]
    assert (there["game"]["scene"], here["game"]["scene"]) == ("Knee deep", None)
    assert [each["name"] for each in there["cast"] if each["present"]] == ["Vex"]
    assert not any(wait["mine"] for wait in here["waits"])
    assert here["games"][0]["waiting"] and here["tabs"][1]["waiting"]
    button = next(wait for wait in there["waits"] if "Grit" in wait["html"])["choices"][0]
    await ann.does(button)
    assert "Grit" in text_of((await ann.story())[-1])


async def test_an_outsider_sees_no_difference_at_all(game):
    async def seen_by_bob():
        seen = []
        for bob in (game.bob, game.bob.at(SEWERS)):
            seen += [await bob.get(path) for path in ("story", "state", "house")]
            seen += [await bob.get(f"sheet/{each['id']}") for each in seen[-2]["cast"]]
            seen += [await bob.get("handout?name=xyzzy", 400)]
            seen += [await bob.send("find", {"text": "xyzzy"})]
            for text in ("!", "!in ", "!recap ", "!handout ", "!draw ", "!clock ", "!vs "):
                seen += [await bob.send("complete", {"text": text})]
            async with bob.http.get(bob.address("")) as page:
                seen += [await page.text()]
        return [*seen, await game.bob.at(SEWERS).send("preview", {"id": "x" * 8, "text": "a"}, 400)]

    gm, ann = game.gm.at(SEWERS), game.ann.at(SEWERS)
    await game.gm.does("!draw deck Fates: 9x Sun")
    await read_to_end(game.bob)
    stream, before = await game.bob.listen(), await seen_by_bob()
    await stream.state()
    events = len(stream.events)
    await game.gm.does(SPLIT, "!npc Rat: Bite 30")
    await gm.does("!clock xyzzy 0/4", "!draw set xyzzy: a", "!handout xyzzy: x", "!init Vex 3")
    await gm.does(
        "!reveal handout xyzzy", "!as Rat: vs Vex: Bite", "!call Vex: Grit", "!draw Fates"
    )
    await ann.does("xyzzy [[d6]] ((xyzzy))", "!note Vex: xyzzy", "!ask gm: xyzzy?", "!edit xyzzy!")
    await gm.does("!hit Vex")
    assert await seen_by_bob() == before
    await game.gm.does(f"!merge {SEWERS}")
    assert (await game.bob.get("story")) == before[0]
    assert (await game.bob.send("find", {"text": "xyzzy"}))["lines"] == []
    await game.gm.does("Dawn.")
    await stream.shows("Dawn")
    assert "xyzzy" not in str(stream.events)
    assert [len(data["lines"]) for name, data in stream.events[events:] if name == "lines"] == [1]


@pytest.mark.parametrize("closing", [f"!merge {SEWERS}", f"!split {SEWERS}: Brick", "!undo s1"])
async def test_what_is_sent_in_a_closed_tab_reaches_nobody(game, closing):
    ann = game.ann.at(SEWERS)
    await game.gm.does(SPLIT, closing)
    before = [await each.read() for each in (game.gm, game.gm.at(SEWERS), game.bob)]
    for post in ("A secret.", invoked("say", character="Vex", text="Psst."), "!roll d6"):
        answer = await ann.post(post)
        assert not answer["ok"] and "nobody got that" in answer["text"]
    assert [await each.read() for each in (game.gm, game.gm.at(SEWERS), game.bob)] == before
    assert "nobody got that" in await ann.read()
    assert not any(tab["open"] for tab in (await ann.get("state"))["tabs"][1:])
    await ann.does(invoked("pause", within="main"))
    assert [line["kind"] for line in await ann.story()][-1] == "pause"


async def test_no_tab_is_called_main_or_private(game):
    for name in ("main", "private"):
        await game.ann.at(name).post("Hello.", status=400)


async def test_someone_who_has_left_learns_nothing_more(game):
    gm, ann = game.gm.at(SEWERS), game.ann.at(SEWERS)
    await (await game.newcomer("Cy")).does("!new Doc: Medicine, Guile, Grit")
    await game.gm.does(SPLIT, f"!split {SEWERS}: Brick")
    before = [await ann.get("story"), await ann.get("state")]
    await gm.does("Later.", "!init Brick 3", "!scene Deeper", f"!split {SEWERS}: Doc")
    assert [await ann.get("story"), await ann.get("state")] == before
    await game.gm.does(f"!merge {SEWERS}")
    assert [await ann.get("story"), await ann.get("state")] == before


async def test_an_open_stream_follows_joining_leaving_revealing_and_undoing(game):
    async def sight_changes_after(command):
        old = (await bob.get("story"))["sight"]
        await game.gm.does(command)
        new = (await bob.get("story"))["sight"]
        assert new != old
        await stream.state(lambda state: state["sight"] == new)
        return await bob.read()

    gm, bob = game.gm.at(SEWERS), game.bob.at(SEWERS)
    stream = await bob.listen()
    await game.gm.does(SPLIT)
    await gm.does("Before.", "!roll d77")
    await sight_changes_after(f"{SPLIT}, Brick")
    await gm.does("During.")
    await sight_changes_after(SPLIT)
    await gm.does("After.")
    await stream.shows("Brick leaves")
    assert [text_of(line) for line in stream.lines if line["kind"] == "prose"] == ["Mara: During."]
    story = await sight_changes_after(f"!reveal {SEWERS}")
    assert "Before." in story and "After." in story
    assert "Struck" in await sight_changes_after("!undo s2")
    revelation = await entry_with(game.bob, "reveals the side scene")
    assert revelation["reveals"] == SEWERS
    story = await sight_changes_after(f"!undo {revelation['entry'][1:]}")
    assert "During." in story and "Before." not in story and "After." not in story
    assert not stream.of("end")


async def test_each_tab_is_read_apart_and_a_whisper_only_once(game):
    ann = game.ann.at(SEWERS)
    await read_to_end(game.ann)
    await game.gm.does("!whisper Ann: early", SPLIT, "Upstairs.")
    assert await tabs_of(ann, "unread") == {"": ["unread"], SEWERS: ["unread"]}
    assert "early" in await ann.read()
    await read_to_end(ann)
    assert await tabs_of(ann, "unread") == {"": ["unread"], SEWERS: []}
    assert [text_of(n) for n in await game.ann.story() if n["unread"]] == ["Mara: Upstairs."]
    await read_to_end(game.ann)
    await game.gm.at(SEWERS).does("Rats.")
    assert await tabs_of(ann, "unread") == {"": [], SEWERS: ["unread"]}
    assert (await game.ann.get("state"))["games"][0]["unread"]


async def test_scenes_of_one_name_share_a_tab_and_keep_their_audiences(game):
    await game.gm.does(SPLIT)
    await game.ann.at(SEWERS).does("First.")
    await game.gm.does(f"!merge {SEWERS}", f"!split {SEWERS.upper()}: Brick")
    await game.bob.at(SEWERS).does("Second.")
    assert not (await game.ann.at(SEWERS).post("Third."))["ok"]
    stories = [await each.at(SEWERS).read() for each in (game.gm, game.ann, game.bob)]
    assert [("First." in s, "Second." in s) for s in stories] == [(1, 1), (1, 0), (0, 1)]
    assert await tabs_of(game.gm, "open") == {"": ["open"], SEWERS.upper(): ["open"]}


async def test_a_search_says_which_tab_has_a_line_and_a_closed_one_can_still_be_mended(game):
    ann = game.ann.at(SEWERS)
    await game.gm.does(SPLIT)
    await ann.does("Plugh.")
    await game.gm.does(f"!merge {SEWERS}")
    (found,) = (await game.ann.send("find", {"text": "plugh"}))["lines"]
    page = await game.ann.at(found["scene"]).get(f"story?at={found['bookmark']}")
    assert page["target"] == found["id"]
    stream = await ann.listen()
    await ann.does(invoked("retract", within="main", post=found["id"]))
    await stream.shows("gone from the story")
    assert stream.changed == [{"id": found["id"], "line": None}]


async def test_a_pause_is_the_same_for_everyone_and_in_every_tab(game):
    await game.gm.does(SPLIT)
    await game.ann.at(SEWERS).does(invoked("pause", within="main", text="spiders"))
    tabs = (game.gm, game.gm.at(SEWERS), game.ann, game.ann.at(SEWERS), game.bob)
    shown = [[n for n in await tab.story() if n["kind"] == "pause"] for tab in tabs]
    same = {(line["id"], line["html"], line["mine"], line["speaker"]) for (line,) in shown}
    assert len(same) == 1 and "Ann" not in str(same)


@pytest.mark.parametrize(
    ("kind", "command", "arguments"),
    [
        ("side scene", "split", {"characters": "Brick"}),
        ("list", "draw set", {"items": "b"}),
        ("handout", "handout", {"text": "b"}),
    ],
)
async def test_a_form_neither_replaces_what_it_adds_nor_revives_what_it_changes(
    game, kind, command, arguments
):
    await game.gm.does("!split Old: Vex", "!draw set Old: a", "!handout Old: a")
    adding = invoked(command, scope={"kind": kind}, name="old", **arguments)
    changing = invoked(command, scope={"kind": kind, "name": "Gone"}, name="Gone", **arguments)
    assert "already" in (await game.gm.post(adding))["text"]
    assert "has gone" in (await game.gm.post(changing))["text"]


async def test_only_those_in_a_scene_are_notified_of_it(game, service):
    anns, bobs = [await service.subscribe(each, posts=True) for each in (game.ann, game.bob)]
    await game.gm.does(SPLIT)
    await game.gm.at(SEWERS).does("Rats.", "!call Vex: Grit")
    waiting = game.bot.query(f"SELECT player_id FROM pushes WHERE game_id = {game.gm.game}")
    assert {player for (player,) in waiting} <= {(await game.ann.get("state"))["player"]}
    assert "xyzzy" not in str(await anns.next())
    assert not bobs.received
