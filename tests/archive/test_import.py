import json

import pytest

from adapters.messages import Message, dump
from relay.archive.exporting import write_json
from relay.archive.gamefile import checksum_of
from storage import record
from tests.archive.samples import CAMPAIGNS, game_of, play, tableside
from tests.support.posts import POST
from tests.support.table import Table, said

EVERY_KIND_OF_THING = """
<mara> !house remind 12h
<mara> !house skill_cap 80
<mara> !time +40m
<mara> !init Vex 12, Brick 9
<mara> !draw set Rumours: a ghost ship, 3x salt is short
<mara> !call Sister Odile: Herb Lore penalty 10
<mara> !play Harbourmaster
<mara> !secret 4dF
<mara> !reveal s6
<mara> !gm add cy
<mara> !rename Drowned King: Rey Ahogado ñ 王
<ann> Grüße 🎲
<ann> It is ||a trap||, and I jump [[2d6>=7 across]] feet.
<ann> !roll d6 # ||why||
"""
BUTTON = {"is": "Choice", "label": "Roll", "invocation": {"is": "Invocation", "command": "undo"}}


@pytest.fixture
def elsewhere(tmp_path):
    other = Table(tmp_path / "elsewhere.db")
    yield other
    other.db.close()


@pytest.fixture(scope="session")
def exported(tmp_path_factory):
    table = Table(tmp_path_factory.mktemp("origin") / "origin.db")
    with table.db:
        play(table, "salt_market")
        table.play(EVERY_KIND_OF_THING)
        return "".join(write_json(game_of(table)))


def bring(table, content, *options):
    return tableside("import", "-", "--db", table.path, *options, input=content)


def refusal(table, content):
    before = list(table.db.driver.iterdump())
    result = bring(table, content)
    assert result.exit_code == 1 and list(table.db.driver.iterdump()) == before
    return result.stderr


def export(table):
    return tableside("export", game_of(table).id, "--db", table.path).stdout


@pytest.mark.parametrize("campaign", CAMPAIGNS)
def test_a_game_comes_through_unchanged(table, elsewhere, campaign):
    play(table, campaign)
    assert bring(elsewhere, export(table)).exit_code == 0
    assert export(elsewhere) == export(table)


def test_a_house_rule_that_was_put_back_comes_through(table, elsewhere):
    play(table, "lantern")
    table.play("<mara> !house clamp always\n<mara> !undo")
    assert bring(elsewhere, export(table)).exit_code == 0
    assert export(elsewhere) == export(table)


def test_a_recovery_comes_through_with_its_carer_its_length_and_a_hit(table, elsewhere):
    table.play("""
        <mara> !game new Ward percentile
        <mara> !house retries mark
        <ann> !new Vex: Grit, Charm, Luck
        <bob> !new Doc: Medicine, Cards, Riding
        <bob> !vs 40: Cards
        <mara> !ko Vex
        <bob> !tend Vex
        <ann> !recover Medicine by Doc, all
        <mara> !discharge Vex in 2d4 days
        <mara> !hit Vex
        <mara> !time +9 days
        <mara> !undo
    """)
    assert bring(elsewhere, export(table)).exit_code == 0
    assert export(elsewhere) == export(table)
    (injury,) = game_of(elsewhere).procedures()
    assert injury.data.hit and injury.data.recovery.carer and injury.data.recovery.due


def test_a_retracted_line_stays_empty_and_no_source_leaves(table, elsewhere):
    play(table, "lantern")
    table.query("UPDATE lines SET source = 'digest-of-an-id' WHERE kind = 'prose'")
    record.retract(table.db, next(record.backwards_of(table.db, game_of(table).id, "prose")))
    assert "digest-of-an-id" not in export(table) and "halfway up the wall" not in export(table)
    assert bring(elsewhere, export(table)).exit_code == 0
    assert elsewhere.query("SELECT count(*) FROM lines WHERE message = ''") == [(1,)]
    assert export(elsewhere) == export(table)


def test_play_goes_on_where_it_stopped(exported, elsewhere, tmp_path):
    (file := tmp_path / "salt.json").write_text(exported, encoding="utf-8")
    advice = tableside("import", file, "--db", elsewhere.path).stdout
    assert "tableside gm 'The Salt Market' PLAYER --db" in advice
    assert f"into {elsewhere.path}." in advice
    assert export(elsewhere) == exported

    assert elsewhere.enter("<mara> !game open The Salt Market").refusal == "unknown-name", (
        "a nick proves nothing"
    )
    elsewhere.play("<zoe> !roll d6")
    assert tableside("gm", "the salt", "zoe", "--db", elsewhere.path).exit_code == 0
    elsewhere.play("<zoe> !game open The Salt Market\n<ann> hello\n<bob> hello")
    elsewhere.play("<zoe> !give Vex: ann\n<zoe> !give Brick: bob")

    contest = elsewhere.play("/dice 90 5\n<zoe> !answer C3: Spear\n<zoe> !yield")
    assert (contest.facts["winner"], contest.facts["wins"]) == ("Vex", [1, 0])
    assert "C4" in said(elsewhere.play("<ann> !vs Harbourmaster: Parkour"))
    assert elsewhere.play("<zoe> !undo 30\n<bob> !sheet").facts["rung"] == "weeks"
    assert "imported" in said(elsewhere.play("<ann> !cite 9"))
    chronicle = tableside("export", "the salt", "--format", "bbcode", "--db", elsewhere.path)
    assert "was imported from a file" in chronicle.stdout


def test_an_import_never_overwrites_a_game(exported, table):
    table.play("<ann> !game new the salt market skein")
    assert "is here already. Give the new one a --name" in refusal(table, exported)
    assert "cannot be a name" in bring(table, exported, "--name", "a: b").stderr
    assert bring(table, exported, "--name", "Second Salt").exit_code == 0
    assert table.query("SELECT name, open, table_id IS NULL FROM games WHERE system NOT NULL") == [
        ("the salt market", 1, 0),
        ("Second Salt", 0, 1),
    ]


@pytest.mark.parametrize(
    "saved",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.encode("utf-16"),
        lambda text: json.dumps(json.loads(text), indent="\t"),
    ],
)
def test_the_same_file_saved_another_way_is_the_same_game(exported, elsewhere, saved):
    assert bring(elsewhere, saved(exported)).exit_code == 0
    assert export(elsewhere) == exported


@pytest.mark.parametrize(
    ("spoil", "cause"),
    [
        (lambda text: "", "it is empty"),
        (lambda text: text[: len(text) // 2], "cut short"),
        (lambda text: "# The Salt Market", "not a game in JSON"),
        (lambda text: b"SQLite format 3\0\xff\xfe", "not a game in JSON"),
        (lambda text: "[]", "not a game in JSON"),
        (lambda text: "[" * 100_000, "nested too deeply"),
        (lambda text: text.replace('"version": 3', '"version": 4'), "newer release (format 4"),
        (lambda text: text.replace("rolled 94", "rolled 14"), "checksum does not match"),
        (lambda text: text.replace('"changes"', '"chances"'), "changes: Field required"),
    ],
)
def test_a_damaged_file_is_refused_with_the_cause(exported, elsewhere, spoil, cause):
    assert cause in refusal(elsewhere, spoil(exported))


def thing(game, kind):
    return next(each for each in game["things"] if each["kind"] == kind)


def first_place(game):
    return thing(game, "turn order")["value"]["places"][0]


def line(game, kind):
    return next(each for each in game["lines"] if each["kind"] == kind)


def spans(game, kind):
    return line(game, kind)["message"]["spans"]


def speaker(game):
    return line(game, "prose")["message"]["speaker"]


def piece(game):
    return next(each for each in game["changes"] if each["path"] == ["advances"])


def injury(**data):
    value = {"name": "injury", "number": 1, "roles": [1], "data": data}
    return {"kind": "procedure", "key": "injury 1", "value": value}


def vex(game):
    return thing(game, "character")["value"]


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda g: g.update(system="chess"), "'chess', is not in this release"),
        (lambda g: g.update(name="Salt\r\nQUIT"), "no name for a game"),
        (lambda g: g["members"].pop(0), "members.0 is numbered out of turn"),
        (lambda g: g["members"][0].update(nick="a> #5 <b"), "members.0.nick"),
        (lambda g: g["lines"].pop(3), "lines.3 is numbered out of turn"),
        (lambda g: line(g, "roll").update(number=2), "numbered out of turn"),
        (lambda g: line(g, "roll").update(facts={"deferred": {"XP": "1"}}), "lacks a fact"),
        (lambda g: spans(g, "roll").append("a\n#99 b"), "line break"),
        (lambda g: spans(g, "roll").extend(["\n", "#99 b"]), "line break"),
        (lambda g: spans(g, "roll").append({"is": "Quote", "text": "a\nb"}), "line break"),
        (lambda g: spans(g, "roll").append({"is": "Quote", "text": 7}), "does not belong"),
        (lambda g: spans(g, "roll").append({"is": "Quote"}), "is no message"),
        (lambda g: spans(g, "roll").append({"is": "Script", "text": "a"}), "is no message"),
        (lambda g: spans(g, "roll").append(speaker(g)), "does not belong"),
        (lambda g: spans(g, "roll").append(BUTTON), "does not belong"),
        (lambda g: spans(g, "roll").append({"is": "Dice", "spans": [BUTTON]}), "does not belong"),
        (lambda g: spans(g, "roll")[0].update(member=99), "does not belong"),
        (lambda g: spans(g, "roll").clear(), "is no message"),
        (lambda g: spans(g, "prose").append({"is": "Verdict", "text": "WINS"}), "does not belong"),
        (lambda g: spans(g, "prose").append("the bot's words"), "does not belong"),
        (lambda g: spans(g, "prose")[0].update(link="javascript:alert(1)"), "does not belong"),
        (lambda g: spans(g, "prose")[0].update(bold="yes"), "does not belong"),
        (lambda g: spans(g, "prose").append({"is": "QuoteMark"}), "does not belong"),
        (lambda g: line(g, "roll").update(message=None), "is no message"),
        (lambda g: line(g, "roll")["message"].update(entry="#99"), "passes for another"),
        (lambda g: line(g, "roll")["message"].update(speaker=speaker(g)), "passes for another"),
        (lambda g: line(g, "roll")["message"].update(id="<b>"), "has no id"),
        (lambda g: line(g, "prose")["message"].pop("speaker"), "wrong speaker"),
        (lambda g: line(g, "prose")["message"].update(entry="#1"), "is no message"),
        (lambda g: speaker(g).update(manner="whispers"), "wrong speaker"),
        (lambda g: speaker(g)["name"].update(text="ann"), "wrong speaker"),
        (lambda g: speaker(g).update(character={"is": "Name", "text": "a> #5"}), "wrong speaker"),
        (lambda g: line(g, "undo").update(about=1), "cannot be about"),
        (lambda g: line(g, "roll").update(about=999), "cannot be about"),
        (lambda g: line(g, "prose").update(source="abc"), "source: Extra inputs"),
        (lambda g: spans(g, "prose")[0].update(text="\x01ACTION"), "control character"),
        (lambda g: line(g, "prose").update(member=99), "has no speaker"),
        (lambda g: line(g, "prose").update(audience="secret"), "only an entry"),
        (lambda g: line(g, "prose").update(audience="scene"), "for a scene, but in none"),
        (lambda g: line(g, "prose").update(audience="guild"), "audience: Input should be"),
        (lambda g: line(g, "prose").update(earlier=[{}]), "has edits that"),
        (lambda g: line(g, "prose").update(edits=1, earlier=[{}]), "is no message"),
        (lambda g: line(g, "roll").update(edits=1), "has edits that"),
        (lambda g: spans(g, "prose").insert(0, "[edited] "), "does not belong"),
        (lambda g: line(g, "roll").update(dice=[[1, 6, 7]]), "a face that it lacks"),
        (lambda g: line(g, "roll").update(struck_by=2), "struck by no later undo"),
        (lambda g: line(g, "roll").update(at="soon"), "lines.0.at"),
        (lambda g: line(g, "scene").pop("facts"), "lacks a fact"),
        (lambda g: vex(g).update(notes=["a\rb"]), "line break"),
        (lambda g: vex(g)["sheet"].update(skills={"a\nb": 5}), "line break"),
        (lambda g: vex(g)["sheet"].update(skills={"Grit": "high"}), "value.sheet.skills.Grit"),
        (lambda g: vex(g).update(player=99), "is no character that"),
        (lambda g: vex(g).update(name="Brick"), "misnames its characters"),
        (lambda g: g["counters"].update(procedure=1), "is no procedure that"),
        (lambda g: thing(g, "procedure")["value"].update(roles=[1, 99]), "is no procedure that"),
        (lambda g: thing(g, "procedure")["value"].update(roles=[1]), "is no procedure that"),
        (lambda g: thing(g, "procedure")["value"].update(name="duel"), "does not match any"),
        (lambda g: thing(g, "procedure")["value"].update(data={}), "is no procedure that"),
        (lambda g: thing(g, "procedure").update(key="call 9"), "is no procedure that"),
        (lambda g: g["things"].append(injury(hit=False)), "is no procedure that"),
        (lambda g: g["things"].append(injury(hit=True, recovery={})), "is no procedure that"),
        (lambda g: thing(g, "gms").update(value=[99]), "is no gms that"),
        (lambda g: thing(g, "gms").update(kind="wizards"), "unknown kind"),
        (lambda g: thing(g, "turn order")["value"].update(turn=2), "is no turn order"),
        (lambda g: first_place(g).update(character=99), "is no turn order"),
        (lambda g: first_place(g).update(member=99), "is no turn order"),
        (lambda g: first_place(g).update(done=True), "is no turn order"),
        (lambda g: thing(g, "list")["value"].update(weights=[]), "is no list that"),
        (lambda g: g["things"].append(g["things"][0]), "lists something twice"),
        (lambda g: g["changes"][0].update(seq=9999), "belongs to no entry"),
        (lambda g: g["changes"][0].update(before=7), "changes.0.before"),
        (lambda g: piece(g).update(path=["wings"]), "is no piece of its character"),
        (lambda g: piece(g).update(path=["advances", "x"]), "is no piece of its character"),
        (lambda g: piece(g).update(before="many"), "before.advances"),
        (lambda g: piece(g).update(after=None), "after.advances"),
        (lambda g: piece(g).update(path=["player"], before=99), "is no character that"),
        (lambda g: piece(g).update(path=["notes"], before=["a\nb"], after=[]), "line break"),
        (lambda g: g["acts"][0].update(seq=9999), "belongs to no entry"),
        (lambda g: g["acts"][0].update(character=99), "missing character"),
        (lambda g: g["acts"][0].update(ratings={"a\nb": 5}), "line break"),
        (lambda g: g["acts"].append(g["acts"][0]), "lists something twice"),
    ],
)
def test_a_game_that_play_could_not_have_made_is_refused(exported, elsewhere, edit, cause):
    game = json.loads(exported)
    edit(game)
    assert cause in refusal(elsewhere, json.dumps(game | {"checksum": checksum_of(game)}))


def test_a_formatted_post_comes_through(exported, elsewhere):
    game = json.loads(exported)
    written = json.loads(dump(Message(POST)))["spans"]
    spans(game, "prose")[:] = written
    assert bring(elsewhere, json.dumps(game | {"checksum": checksum_of(game)})).exit_code == 0
    assert spans(json.loads(export(elsewhere)), "prose") == written


def test_a_sheet_that_its_rules_cannot_read_is_refused(table, elsewhere):
    play(table, "lantern")
    game = json.loads(export(table))
    del vex(game)["sheet"]["attributes"]["Body"]
    content = json.dumps(game | {"checksum": checksum_of(game)})
    assert "cannot read its sheets" in refusal(elsewhere, content)
