"""A form does what its label says, whatever its text and however old its page."""

import pytest

GAME = (
    "!clock Alarm 2/6",
    "!clock Dawn bell 1/4",
    "!meter Vex: HP 9/12",
    "!meter Vex: Luck points 1/3",
    "!note Vex: a rope ladder, a lamp",
    "!gmnote Vex: cursed",
)
ADDING = [
    ("clock", "clock", {"change": "alarm 0/4"}),
    ("clock", "clock", {"change": "Alarm 2/6"}),
    ("clock", "clock", {"change": "Alarm to 0/4"}),
    ("meter", "meter", {"character": "Vex", "change": "hp 5/5"}),
    ("meter", "meter", {"character": "Vex", "change": "Cell #x 5/5"}),
    ("meter", "meter", {"character": "Ve", "change": "Mana 5/5"}),
    ("set", "rating", {"character": "Vex", "ratings": "Lock 30"}),
    ("set", "rating", {"character": "Vex", "ratings": "Riding 30, Grit 99"}),
    ("set", "rating", {"character": "Vex", "ratings": "HP 3"}),
]
CHANGING = [
    ("clock drop", "clock", "Dawn", {"name": "Dawn"}),
    ("meter", "meter", "Luck", {"character": "Vex", "change": "Luck +1"}),
    ("meter", "meter", "HP", {"character": "Vex", "change": "HP max 20/20"}),
    ("unset", "rating", "Lock", {"character": "Vex", "skills": "Lock"}),
    ("note", "note", "a rope", {"character": "Vex", "text": "-a rope"}),
    ("note", "note", "cursed", {"character": "Vex", "text": "-cursed"}),
]


def form(command, kind, name, arguments):
    return {"command": command, "arguments": arguments, "scope": {"kind": kind, "name": name}}


async def test_a_command_that_goes_beyond_its_form_changes_nothing(game):
    await game.gm.does(*GAME)
    before = await game.gm.get("state")
    for command, kind, name, arguments in [(c, k, "", a) for c, k, a in ADDING] + CHANGING:
        answer = await game.gm.post(form(command, kind, name, arguments))
        assert not answer["ok"] and "went wrong" not in answer["text"], arguments
    again = {"name": "Vex", "sheet": "Riding, Sailing, Grit"}
    assert not (await game.ann.post(form("new", "character", "", again)))["ok"]
    assert await game.gm.get("state") == before


async def test_a_form_tells_a_player_nothing_of_a_hidden_sheet(game):
    await game.gm.does("!npc Ogre: HP 59/59", "!gmnote Vex: cursed")
    for owner, kind, names in (("Ogre", "meter", "HP MP"), ("Vex", "GM note", "cursed gifted")):
        asked = (form("party", kind, name, {"character": owner}) for name in names.split())
        real, made_up = [(await game.ann.post(each))["text"] for each in asked]
        assert real.replace("cursed", "gifted") == made_up


@pytest.mark.parametrize(
    ("system", "ratings", "more"),
    [("skein", "Stealth 9", "Strength 8"), ("pbta", "Cool 1", "Hard -1"), ("", "Cool 1", "Con 2")],
)
async def test_ratings_are_added_and_changed_in_other_games(game, system, ratings, more):
    await game.gm.does(f"!game new Lantern {system}", f"!npc Guard: {ratings}")
    name = more.split()[0]
    await game.gm.does(
        form("set", "rating", "", {"character": "Guard", "ratings": more}),
        form("set", "rating", name, {"character": "Guard", "ratings": f"{name} 3"}),
    )


async def test_the_pages_make_and_remove_fit_a_game_with_no_rules(game):
    await game.gm.does("!game new Lantern")
    await game.gm.does(
        form("new", "character", "", {"name": "Moth", "sheet": "Cool 1, Hard 2"}),
        form("unset", "rating", "Hard", {"character": "Moth", "skills": "Hard"}),
    )
    (sheet,) = (await game.gm.get("state"))["sheets"]
    assert [each["name"] for each in sheet["ratings"]] == ["Cool"]
