"""Rules files, sound and wrong, as `tableside rules` reports them."""

import random
import re
from pathlib import Path

import pytest

from relay.game.library import BadRules, lines_in
from relay.systems.installed import CATALOGUE
from tests.archive.samples import tableside

MOVES = (Path(__file__).with_name("rules") / "moves.yaml").read_text()


def checked(folder, content):
    file = folder / "mine.yaml"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return tableside("rules", "check", file)


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("title:", "titel:", 1, "Did you mean title?"),
        ("title: Two Dice", "title: '#9 ann: d20 = 20'", 1, "symbols"),
        ("Wits, Heart", "Wits, wits", 4, "already named"),
        ("Wits, Heart", "Wits, Need", 4, "something else"),
        ("Wits, Heart", "Wits, Clear Advantage", 4, "The end of"),
        ("share: [2,", "share: [7,", 5, "from -1 to 3"),
        ("to: 3,", "to: 3, points: 4,", 5, "only one"),
        ("{max: 6,", "{max: 0,", 7, "above its min"),
        ("{max: 6,", "{max: 6", 7, "a comma is missing"),
        ("{XP: 1}", "{XP: 1", 26, "is not closed"),
        ("{XP: 1}", "{XP:1}", 26, "a space after its colon"),
        ("title: Two", "title:Two", 1, "a colon and a space"),
        ("dice: 2d6", "dice 2d6", 13, "a colon and a space"),
        ("total: dice", "total:dice", 14, "a colon and a space"),
        ("total: dice", "  total: dice", 14, "indented under line 13"),
        ("    steps:", "   steps:", 12, "the same indent"),
        ("total: dice", "- total: dice", 14, "a dash before all"),
        ("help: Roll", 'help: "Roll', 11, "never closes"),
        ("help: Roll", 'help: "a\\q" Roll', 11, "backslash"),
        ("help: Roll", "help: 'Don't' roll", 11, "Quote the whole value"),
        ("total >= 10", ">= 10", 19, "starts with a symbol"),
        ("[Might, Grace, Wits, Heart, Nerve]", "Might Grace Wits", 4, "commas between"),
        ("Might, Grace, Wits, Heart, Nerve", "Might Grace Wits", 4, "commas between"),
        ("  XP: {max: 5", "  Harm: {max: 5", 8, "first on line 7"),
        ("help: Roll", "help: Note: roll", 11, "holds a colon"),
        ("dice: 2d6", "dice: &two 2d6", 13, "aliases"),
        ("dice: 2d6", "dice: !!python/name:os.getcwd", 13, "tags"),
        ("dice: 2d6", "dice: 2000d0", 13, "sides"),
        ("dice: 2d6", "dice: total", 13, "no name"),
        ("dice: 2d6", "dice: " + "(" * 30 + "1" + ")" * 30, 13, "nest"),
        ("dice: 2d6", "dice: " + "[" * 3000, 13, "nested"),
        ("      dice: 2d6", "\tdice: 2d6", 13, "tab"),
        ("+ stat +", "+ Mihgt +", 14, "Did you mean Might?"),
        ("{dice: 3d6kh2}", "{dice: 3d6, kept}", 16, "A comma ends a value"),
        ("{dice: 3d6kh2}", "{die: 3d6kh2}", 16, "Did you mean dice?"),
        ("total >= 10", "highest(total) = 6", 19, "no faces"),
        ("total >= 10", "count(dice)", 19, "count takes"),
        ("total >= 10", "10-12", 19, "does not look at the roll"),
        ("total >= 10", "total = 10-12", 19, "each comparison whole"),
        ("total >= 10", "total = 11 or 12", 19, "each comparison whole"),
        ("total >= 10", "10 <= total <= 12", 19, "each comparison whole"),
        ("total >= 10", "total!=10", 19, "each comparison whole"),
        ("total >= 10", "10+", 19, "each comparison whole"),
        ("dice: 2d6", "dice: stat d6", 13, "(stat)d6"),
        ("{max: 6,", "{max: 6/6,", 7, "{max: 9, start: 0}"),
        ("lists:", "lists:\n  Weather:\n    Rain\n    Sun", 28, "a dash and a space"),
        ("total >= 10", "otherwise", 19, "Move this one"),
        ("if: otherwise", "if: total < 7", 23, "otherwise"),
        ("{XP: 1}", "{PX: 1}", 26, "Did you mean XP?"),
        ("lists:", "  sheet: {steps: {a: d6}}\nlists:", 27, "a command already"),
        ("3x Someone", "0x Someone", 28, "weight"),
    ],
)
def test_a_wrong_file_is_refused_with_its_line_and_cause(folder, old, new, line, words):
    assert old in MOVES
    result = checked(folder, MOVES.replace(old, new, 1))
    assert result.exit_code == 1
    assert f"Line {line}: " in result.stderr and words in result.stderr


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("", "needs the key title"),
        (MOVES + "#" * 40_000, "40,000 characters"),
        (MOVES.replace("Two", "Twö").encode("cp1252"), "UTF-8"),
        ('title: "\\U99999999"', "not plain text"),
    ],
    ids=["empty", "long", "cp1252", "escape"],
)
def test_what_is_no_rules_file_is_refused(folder, content, words):
    assert words in checked(folder, content).stderr


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: f"```yaml\n{text}```",
        lambda text: text.replace("  ", "\u00a0\u00a0").replace("-1", "−1"),
        lambda text: f"---\n{text}\n...\n".replace(": 2d6", ":\t“2D6”  "),
        lambda text: text.replace("steps:", "Steps:").replace("dice + stat", "DICE+Stat"),
        lambda text: text.replace("[2, 1, 1, 0, -1]", "'+2, +1, +1, 0, -1'"),
    ],
)
def test_a_file_saved_another_way_is_the_same_game(folder, saved):
    assert checked(folder, saved(MOVES)).stdout == checked(folder, MOVES).stdout != ""


def test_check_gives_odds_and_warns_of_a_result_that_cannot_happen(folder):
    sound = checked(folder, MOVES).stdout
    assert ["1", "27.8%", "44.4%", "27.8%"] in map(str.split, sound.splitlines())
    assert "Warning" not in sound
    assert "Weak hit never came up" in checked(folder, MOVES.replace(">= 10", ">= 5")).stdout


def test_a_result_that_needs_a_meter_to_have_moved_draws_no_warning(folder):
    result = checked(folder, MOVES.replace("total >= 10", "Harm = 6"))
    assert result.exit_code == 0 and "Warning" not in result.stdout


def test_a_lone_stat_of_two_words_is_given_in_quotes(folder):
    text = "{title: A, stats: ['Sea Lore'], rolls: {dive: {steps: {die: d6 + sea lore}}}}"
    assert "1 stat," in checked(folder, text).stdout


@pytest.mark.parametrize("name", CATALOGUE.files())
def test_a_copy_of_a_shipped_game_draws_no_warning(folder, name):
    result = checked(folder, tableside("rules", "show", name, "--rules", folder).stdout)
    assert result.exit_code == 0 and "Warning" not in result.stdout


@pytest.mark.parametrize(("name", "path"), list(CATALOGUE.library.files()))
def test_a_shipped_file_is_sound_and_its_heading_names_it_fully(name, path):
    whole, heading = CATALOGUE.read(path), CATALOGUE.library.heading(path)
    assert (heading.name, heading.title, heading.also) == (name, whole.title, whole.also)


def test_the_list_has_the_sound_files_and_names_the_others(folder):
    (folder / "skein.yaml").write_text(MOVES)
    result = tableside("rules", "--rules", folder)
    assert "Heist" in result.stdout and "Skein of Destiny" in result.stdout
    assert result.exit_code == 1 and "skein is taken" in result.stderr


def test_any_slip_gives_a_game_or_a_refusal():
    pick, outcomes = random.Random(1), set()
    slips = ["", "", *":,-{}[]()#'\"\n0d", "  ", "stat", "group", "need", "if(", " or "]
    for _ in range(300):
        at = pick.randrange(len(MOVES))
        text = MOVES[:at] + pick.choice(slips) + MOVES[at + pick.choice([0, 1, 5, 30]) :]
        try:
            outcomes.add(bool(CATALOGUE.admit("mine", lines_in(text))))
        except BadRules:
            outcomes.add(False)
    assert outcomes == {True, False}


def test_large_ratings_are_checked_in_large_steps(folder):
    text = "{title: A, ratings: {share: [900, -900]}, rolls: {hit: {steps: {a: d6 + stat}}}}"
    assert ["900", "903.5"] in map(str.split, checked(folder, text).stdout.splitlines())


RICHER = {
    name: (Path(__file__).with_name("rules") / f"{name}.yaml").read_text()
    for name in ("salvage", "tourney", "fever")
}


@pytest.mark.parametrize(
    ("game", "old", "new", "line", "words"),
    [
        ("salvage", "Brawn + 1", "Rig + 1", 5, "no name that this formula can use"),
        ("salvage", "Brawn + 1", "Brawn + d4", 5, "takes no dice"),
        ("salvage", "to: 5}", "roll: d6}", 5, "only one of start and roll"),
        ("salvage", "{max: 9}", "{max: 9, by: anyone}", 9, "Add shared: yes"),
        ("salvage", "{max: 9}", "{max: 9, full: {wrap: yes}}", 9, "Give it start: 0"),
        ("salvage", "{max: 9}", "{given: yes, start: 3}", 9, "remove start"),
        ("salvage", "{max: 9}", "{empty: shaken}", 9, "needs the key max"),
        ("salvage", "{max: 9}", "{max: 9, shields: Nerve}", 9, "a shield can have none"),
        ("salvage", "{max: 9}", "{max: 9, shields: Grid}", 9, "Did you mean Grit?"),
        ("salvage", "stats: 2", "stats: 9", 15, "from 1 to 3"),
        ("salvage", "[edge]", "[egde]", 20, "Did you mean edge?"),
        ("salvage", "{Nerve: -2}", "{stat: 1}", 23, "a roll of one stat"),
        ("salvage", "      push:", "      undo:", 25, "a command already"),
        ("salvage", "      push:", "      dive:", 25, "a roll too"),
        ("salvage", "{dice: reroll", "{dise: reroll", 27, "Did you mean dice?"),
        ("salvage", "dice > 1 and dice < 6", "total < 6", 27, "a step that is just dice"),
        ("salvage", "reroll(dice > 1 and dice < 6)", "dice * 2", 27, "a step of its own"),
        ("salvage", "{stake: 1}", "{edge: 1}", 31, "already means something"),
        ("salvage", "1d(Rig) + Air", "reroll(Rig < 2)", 36, "the steps of an after"),
        ("salvage", "draw: Finds", "draw: Find", 38, "Did you mean Finds?"),
        ("salvage", "  signal:", "  signal:\n    like: later", 52, "no earlier roll"),
        ("salvage", "  study:", "  study:\n    need: 3", 47, "reads need"),
        ("tourney", "[total, stat]", "[total, need]", 16, "A contest has no need"),
        ("tourney", "by: [total, stat]", "wins: 2", 16, "needs the key by"),
        ("tourney", "[total, stat]", "[margin]", 17, "no name that this formula can use"),
        ("tourney", "foe.Guard", "foe.Gaurd", 24, "Did you mean foe.Guard?"),
        ("tourney", "again(blade)", "again(dice)", 26, "one of the amounts"),
        ("tourney", "press: {", "press: {if: gap < 0, ", 30, "cannot read foe"),
        ("tourney", "tie: defender", "tie: attacker", 35, "challenger"),
        ("tourney", "  joust:", "  answer:", 31, "needs the command answer"),
        ("fever", "begin: toll", "begin: troll", 14, "Did you mean toll?"),
        ("fever", "Health = 0", "d6 = 1", 30, "takes no dice"),
        ("fever", "roll: night", "roll: nigth", 35, "Did you mean night?"),
        ("fever", "{Worse: failing}", "{Worst: failing}", 36, "Did you mean Worse?"),
        ("fever", "{Worse: failing}", "{Worse: falling}", 36, "Did you mean failing?"),
        ("fever", "        roll: cure\n", "", 39, "then follows a roll"),
        ("fever", "Sweats >= 2", "foe.Sweats >= 2", 37, "It has no foe"),
        ("fever", "  toll:", "  cure:", 44, "a roll too"),
        ("fever", "plead:", "beg off:", 51, "one word"),
        ("fever", "by: gm", "by: judge", 53, "gm"),
    ],
)
def test_a_mistake_in_a_richer_file_is_refused_with_its_line(game, old, new, line, words):
    assert old in RICHER[game]
    with pytest.raises(BadRules) as fault:
        CATALOGUE.admit("mine", lines_in(RICHER[game].replace(old, new, 1)))
    assert f"Line {line}: " in str(fault.value) and words in str(fault.value)


def test_check_weighs_contests_and_sequences_and_warns_of_a_stage_out_of_reach(folder):
    assert "against 3, the challenger wins" in checked(folder, RICHER["tourney"]).stdout
    told = checked(folder, RICHER["fever"].replace("failure: lost", "failure: well")).stdout
    assert "ague, begun on a new sheet" in told and "nothing leads to the stage lost" in told


@pytest.mark.parametrize("game", RICHER)
def test_any_slip_in_a_richer_file_gives_a_game_or_a_refusal(game):
    pick, outcomes, lines = random.Random(1), set(), RICHER[game].splitlines()
    words = sorted({word for text in RICHER.values() for word in re.findall(r"[\w.]+", text)})
    for _ in range(60):
        slipped, at = list(lines), pick.randrange(len(lines))
        old = pick.choice(re.findall(r"[\w.]+", lines[at]))
        slipped[at] = lines[at].replace(old, pick.choice(words), 1)
        try:
            outcomes.add(bool(CATALOGUE.admit("mine", tuple(slipped))))
        except BadRules:
            outcomes.add(False)
    assert outcomes == {True, False}
