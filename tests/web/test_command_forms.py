"""The forms that the commands' declarations give, as the server fills them in."""

import re

import pytest

from relay.systems.installed import CATALOGUE, VERBS
from tests.support.browser import host_link

# These end the game, the seat or the session that the other forms need.
LAST = {"game close", "game new", "leave", "logout", "forget", "unseat", "ban", "kill", "retire"}
LAST |= {"gm add", "gm remove", "give", "split"}
SHEETS = {"percentile": "Parkour, Grit, Charm", "skein": "random", "ironsworn": "random"}
SHEETS |= {"forged": "Hunt 2", "d20": "Strength 2, HP 10", "d100": "Wits 60, Luck 50, Sanity 50"}


async def form(browser, command, *picked, **values):
    """Values are given by their fields' labels, with _ for a space, and in order."""
    body = {"command": command, "picked": picked, "values": {}}
    shown = await browser.send("form", body)
    for label, value in values.items():
        body["values"][field(shown, label.replace("_", " "))["key"]] = value
        shown = await browser.send("form", body)
    return shown


def field(shown, label):
    return next(each for each in shown["fields"] if each["label"] == label)


def options(shown, label):
    return [value for value, _ in field(shown, label)["options"]]


def first_value(field):
    if field["control"] == "choice":
        return next((value for value, _ in field["options"]), "")
    if field["control"] == "number":
        return str(max(field["lowest"], 1))
    return {"tick": "on"}.get(field["control"]) or field["example"].removeprefix("such as ") or "Z"


async def filled_anyhow(browser, command):
    """Return a form once each required field has a first value, with a tick if need be."""
    body = {"command": command, "values": {}}
    while True:
        shown = await browser.send("form", body)
        empty = [f for f in shown["fields"] if not f["value"] and f["key"] not in body["values"]]
        needed = [each for each in empty if each["required"]]
        ticks = [each for each in empty if each["control"] == "tick"]
        needed = needed or ticks[: shown["problem"].startswith("Tick")]
        if not needed:
            return shown
        body["values"][needed[0]["key"]] = first_value(needed[0])


async def table_of(game, system):
    gm = game.browser()
    await gm.enter(host_link(game.bot), "Mara")
    await gm.does(f"!game new Tapped {system}")
    ann = game.browser()
    await ann.enter(await gm.link("!invite"), "Ann")
    await ann.does(f"!new Vex: {SHEETS.get(system, 'Cool 1')}")
    return gm, ann


@pytest.mark.parametrize("system", CATALOGUE.systems)
async def test_every_form_of_every_game_sends_what_its_command_reads(game, system):
    gm, ann = await table_of(game, system)
    commands = VERBS.commands_of(CATALOGUE.systems[system])
    await gm.does(commands["npc"].examples[0], "!clock Alarm 0/6", "!draw set Omens: rain, sun")
    own = {each.name for each in VERBS.own(CATALOGUE.systems[system])}
    offered = {each["name"] for each in (await gm.get("commands"))["commands"]}
    typed_only = {each.name for each in commands.values()} - offered
    assert all(re.match("as$|in$|room |table", name) for name in typed_only)
    players = {each["name"] for each in (await ann.get("commands"))["commands"]}
    assert "check" in players and "npc" not in players
    worked = set()
    for name in sorted(offered if system == "percentile" else offered & own):
        browser = ann if name in players else gm
        shown = await filled_anyhow(browser, name)
        assert shown["summary"] and not re.search(r"!\w", shown["summary"] + shown["problem"]), name
        offers = [each for field in shown["fields"] for pair in field["options"] for each in pair]
        assert all(isinstance(each, str) for each in offers), name
        if not (shown["problem"] or name in LAST):
            answer = await browser.post(shown["actions"][0])
            assert answer["ok"] or not re.search(r"!\w|went wrong", answer["text"]), answer["text"]
            worked |= {name} if answer["ok"] else set()
    assert worked >= {"check", "call"}


async def test_a_check_shows_the_odds_of_just_what_it_would_roll(game):
    await game.gm.does("!set Vex: Parkour 40, Grit 50")
    shown = await form(game.ann, "check", "Vex", "Parkour", Bonus_or_penalty="-10", Grit_50="on")
    assert shown["headline"] == "58% to succeed"
    roll, secret, challenge = shown["actions"]
    assert (secret["label"], challenge["asks"]) == ("Roll in secret", True)
    await game.ann.does(roll)
    assert re.search("Parkour 40, made 10 harder.*Grit 50, made 10 harder", await game.ann.read())
    await game.gm.does("!call Vex: Parkour penalty 15")
    assert (await form(game.ann, "check", "Vex", "Parkour"))["headline"] == "25% to succeed"
    await game.gm.does("!call Vex: Parkour, Grit penalty 15")
    reordered = await form(game.ann, "check", "Vex", "Grit", Parkour_40="on")
    assert reordered["headline"] == "51.2% to succeed"


async def test_a_form_for_adding_never_removes_or_replaces(game):
    async def sent(browser, command, **values):
        return await browser.post((await form(browser, command, **values))["actions"][0])

    for text in ("a coil of rope", "- rope"):
        await sent(game.ann, "note", Text=text)
    assert "removes" not in await game.ann.read() and "“- rope”" in await game.ann.read()
    await game.gm.does("!npc Guard: Spear 40")
    assert (await sent(game.gm, "note", Character="Guard", Text="a limp"))["ok"]
    assert (await sent(game.gm, "draw set", Name="Omens", Items="rain, sun"))["ok"]
    assert "already a list" in (await sent(game.gm, "draw set", Name="omens", Items="fog"))["text"]
    assert (await form(game.gm, "publish"))["fields"][0]["label"] == "What for"


@pytest.mark.parametrize(
    ("system", "command", "values", "problem"),
    [
        ("d20", "attack", {"Stat": "Strength", "Weapon": "d8 adv"}, "Give one number, roll or"),
        ("free", "check", {"Dice": "2d6>=7", "Plus": "Cool"}, "Give the target only under"),
        ("free", "check", {"Dice": "d20 # sneak"}, "Leave # out of “Dice”."),
    ],
)
async def test_one_field_never_spills_into_another(game, system, command, values, problem):
    _, ann = await table_of(game, system)
    assert (await form(ann, command, **values))["problem"].startswith(problem)


async def test_a_form_offers_nothing_that_its_reader_may_not_know(game):
    gm, ann = await table_of(game, "d20")
    await gm.does("!npc Ogre: AC 17, HP 59", "!npc Mole: AC 9", "!say Ogre: Grr.")
    await gm.does("!in private: !clock Doom 0/4", "!in private: !draw set Traps: pit")
    await game.gm.does("!house characters 2", "!gmnote Vex: Doom", "!gmnote Brick: Doom")
    await game.ann.does("!new Wren: Swim, Climb, Sing")
    await game.gm.does("!ko Brick")
    for player in (ann, game.ann):
        for command in (await player.get("commands"))["commands"]:
            shown = await form(player, command["name"])
            assert not re.search(r"Mole|Doom|Traps|\b59\b|[0-9a-f]{20}", str(shown)), command
    attack = {"Stat": "Strength", "At": "Ogre"}
    assert (await form(ann, "attack", **attack))["headline"] == ""
    assert (await form(gm, "attack", "Vex", **attack))["headline"] == "30% to succeed"
    await ann.send("form", {"command": "npc"}, status=400)
    await gm.does("!rename Ogre: Prince")
    assert options(await form(ann, "vs"), "Opponent") == ["#"]
    await gm.does("!init Mole 3, Vex 9")
    assert options(await form(ann, "attack"), "At") == ["Mole"]


async def test_a_choice_that_has_gone_is_not_swapped_for_another(game):
    await game.gm.does("!npc Guard: Spear 40", "!rename Guard: Sentry")
    shown = await form(game.gm, "kill", Character="Guard")
    assert shown["problem"] == "Choose something under “Character”."


async def test_skein_counts_its_points_and_shows_what_each_pick_gives(game):
    gm, _ = await table_of(game, "skein")
    shown = await form(gm, "new", Name="Pierre", Body="14")
    assert shown["headline"] == "3 points too many of 55"
    assert shown["problem"] == "The five attributes must add up to 55."
    assert "Brawling (up to 28)" in field(shown, "Body")["hint"]
    await gm.does((await form(gm, "new", Name="Pierre", Body="14", Mind="8"))["actions"][0])
    picks = await form(gm, "pick", Ability_1="Brawling")
    assert dict(field(picks, "Ability 3")["options"])["Agility"] == "Agility 7 (skill, up to 25)"
    assert "Brawling" not in options(picks, "Ability 2")


async def test_a_rules_file_counts_its_share_and_shows_what_follows(game):
    gm, _ = await table_of(game, "ironsworn")
    shown = await form(gm, "new", Name="Kit", Edge="3", Iron="3", Wits="1")
    assert shown["headline"] == "Still to give: 2, 2 and 1"
    assert "There is no 3 left to give." in shown["notes"]
    assert shown["problem"].startswith("Share out 3, 2, 2, 1 and 1")
    gm, _ = await table_of(game, "d20")
    shown = await form(gm, "new", Name="Kit", Dexterity="3", HP="12")
    assert shown["notes"][0].startswith("It starts with AC 13")


@pytest.mark.parametrize(
    ("values", "problem"),
    [
        ({"Name": ""}, "Fill in “Name”."),
        ({"Name_1": "Spear, Bow"}, "Leave , out of “Name 1”."),
        ({"Name": "Unit x2"}, "Give the number only under “How many”."),
        ({"Name_1": "Spear"}, "Fill in “Number 1”."),
        ({"How_many": "1.5"}, "“How many” takes a number from 1 to"),
    ],
)
async def test_a_problem_names_its_field(game, values, problem):
    assert (await form(game.gm, "npc", **{"Name": "Guard"} | values))["problem"].startswith(problem)


async def test_a_refusal_of_a_form_gives_its_cause_and_nothing_to_type(game):
    await game.ann.does("!check Grit")
    skills = {f"Skill_{n}": each for n, each in enumerate(["Swim", "Climb", "Sing"], 1)}
    answer = await game.ann.post((await form(game.ann, "new", Name="Vex", **skills))["actions"][0])
    assert answer["text"] == "Vex has acted, so cannot be made again."
    assert "!retire Vex" in (await game.ann.post("!new Vex: Swim, Climb, Sing"))["text"]
    await game.gm.does("!session start")
    answer = await game.gm.post({"command": "session start"})
    assert answer["text"] == "Session 1 is still running. Commands has “End the session”."


async def test_each_button_of_an_injury_and_a_contest_has_its_odds(game):
    async def odds(browser):
        (wait,) = (await browser.get("state"))["waits"]
        return {each["label"]: each["odds"] for each in wait["choices"]}

    await game.gm.does("!set Vex: Parkour 40, Grit 30, Lockpicking 20", "!hit Vex")
    assert (await odds(game.ann))["Stay Conscious"] == "50% to succeed"
    await game.gm.does("!ko Vex", "!time +25m")
    (wait,) = (await game.bob.get("state"))["waits"]
    assert wait["detail"] == "Someone must tend them within 35 minutes of game time."
    await game.gm.does("!tend Vex")
    assert (await odds(game.ann))["Grit"] == "30% to succeed"
    assert (await game.ann.get("state"))["waits"][0]["tracks"][0]["at"] == "months"
    await game.gm.does("!discharge Vex", "!npc Ogre: Club 999", "!as Ogre: vs Vex: Club")
    assert (await odds(game.ann))["Parkour"] == "adds 40"
    assert await odds(game.bob) == {}
    await game.ann.does("!answer Parkour")
    assert (await odds(game.ann))["Grit"] == "0% to win the round"
