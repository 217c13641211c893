"""What a release stored opens whole in every later one."""

import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from adapters import messages
from adapters.messages import Comment, Name, Quote, Verdict
from adapters.rendering import PLAIN
from relay.archive.gamefile import VERSION, checksum_of
from relay.game import secrecy
from relay.game.record import message_of, reference
from relay.game.world import World
from relay.mail import outbox, relaying
from relay.procedures import reminders
from relay.systems.installed import CATALOGUE
from storage import formats, games, record
from storage.conversion.messages import entry, letter
from storage.files import open_database
from tests.support import transcripts
from tests.support.table import Table, said

KEPT = Path(__file__).with_name("formats")
EACH_FORMAT = pytest.mark.parametrize("version", formats.known())


@pytest.fixture
def table(version):
    table = Table(Path(shutil.copy(KEPT / f"{version}.db", "opened.db")))
    yield table
    table.db.close()


def as_stored(version, sql):
    with closing(sqlite3.connect(shutil.copy(KEPT / f"{version}.db", "stored.db"))) as db:
        return db.execute(sql).fetchall()


@EACH_FORMAT
def test_every_line_and_waiting_letter_is_there(version, table):
    assert as_stored(version, "SELECT version_num FROM alembic_version") == [(version,)]
    lines = [line for row in games.matching(table.db) for line in record.forwards(table.db, row.id)]
    stored = as_stored(version, "SELECT game_id, seq, number FROM lines ORDER BY 1, 2")
    assert sorted((x.game_id, x.seq, x.number) for x in lines) == stored != []
    assert all(PLAIN.message(message_of(line)) for line in lines)
    letters = outbox.newer_than(table.db, 0)
    stored = as_stored(version, "SELECT id, kind, player_id, via FROM outbox ORDER BY id")
    assert [(x.id, x.kind, x.to.player_id, x.to.proof) for x in letters] == stored
    assert PLAIN.message(letters[0].message) == "<mara whispers> the key is under the stair"


@pytest.mark.parametrize("version", ["0001"])
def test_sentences_read_as_they_were_stored(version, table):
    for game, seq, kind, speaker, text in as_stored(
        version, "SELECT game_id, seq, kind, speaker, text FROM lines"
    ):
        line = record.find(table.db, game, seq=seq)
        label = f"* {speaker}" if kind in ("action", "emote") else f"<{speaker}>"
        start = reference(line) if line.number else label
        assert PLAIN.message(message_of(line)) == f"{start} {text}"


@EACH_FORMAT
def test_no_wait_starts_afresh(version, table):
    before = table.query("SELECT * FROM waits")
    for row in games.matching(table.db):
        if row.system and row.open:
            reminders.track(table.practice.world.game(row), now=0)
    assert table.query("SELECT * FROM waits") == before != []


@EACH_FORMAT
def test_every_stored_value_passes_the_checks_of_an_import(version, table, shell):
    played = [row for row in games.matching(table.db) if row.system]
    for row in played:
        shell("export", row.id, "--db", table.path, "--output", "game.json")
        shell("import", "game.json", "--db", "elsewhere.db")
    assert played


@pytest.mark.parametrize(
    ("version", "lines"),
    [
        pytest.param(version, lines, id=f"{version}: {title}")
        for version in formats.known()
        for title, lines in transcripts.cases_in(KEPT / f"{version}.txt")
    ],
)
def test_play_goes_on(version, lines, table):
    table.practice.world.web_url = "https://dice.example.org"
    transcripts.check(table, lines)


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_a_game_file_of_each_version_imports_whole(version, shell):
    kept = json.loads((KEPT / f"game-{version}.json").read_text())
    shell("import", KEPT / f"game-{version}.json", "--db", "new.db")
    shell("export", kept["name"], "--db", "new.db", "--output", "again.json")
    again = json.loads(Path("again.json").read_text())
    assert kept["version"] == version
    assert [x["seq"] for x in again["lines"]] == [x["seq"] for x in kept["lines"]] != []
    if version == VERSION:
        assert again == kept


def test_play_goes_on_from_a_file_of_version_2(shell):
    table = Table(Path("market.db"))
    with table.db:
        table.play("<zoe> !roll d6")
        shell("import", KEPT / "game-2.json", "--db", table.path)
        shell("gm", "salt market", "zoe", "--db", table.path)
        sheet = table.play("<zoe> !game open Salt Market\n<ann> !sheet Vex")
        assert sheet.facts["scores"]["Parkour"] == 60 and "true heir" not in said(sheet)
        assert "true heir" in said(table.play("<zoe pm> !sheet Vex"))
        assert table.play("<zoe> !undo 37\n<zoe> !sheet Vex").facts["scores"]["Parkour"] == 45
        assert table.play("<zoe> !next").facts["turn"] == "Brick"


@pytest.fixture
def mill(shell):
    """The game in a file of version 1, with zoe as its GM."""
    table = Table(Path("mill.db"))
    table.play("<zoe> !roll d6")
    shell("import", KEPT / "game-1.json", "--db", table.path)
    shell("gm", "the old mill", "zoe", "--db", table.path)
    table.play("<zoe> !game open The Old Mill")
    yield table
    table.db.close()


def game_at(table):
    return table.practice.world.game_at(("console", "table"))


def entry_at(table, number, hidden=False):
    return record.numbered(table.db, game_at(table).id, hidden, number)


def npcs_seen(table):
    view = secrecy.view(game_at(table))
    return {each.name: each.sheet.skills for each in view.characters() if each.npc}


def test_notes_written_on_an_npc_stay_hidden_once_it_is_given_away(mill):
    dog, miller = map(game_at(mill).cast.named, ("Dog", "Miller"))
    assert (dog.notes, dog.gm_notes) == (("a red collar",), ("a werewolf",))
    assert (miller.notes, miller.gm_notes) == ((), ("drowned his brother",))
    sheet = said(mill.play("<zoe> !undo 3\n<ann> !sheet Dog"))
    assert "a red collar" in sheet and "werewolf" not in sheet and "fleas" not in sheet
    assert game_at(mill).cast.named("Dog").gm_notes == ("a werewolf, fleas",)


def test_an_npc_stays_seen_until_every_old_roll_of_its_is_undone(mill):
    assert npcs_seen(mill) == {"Miller": {"Haggling": 55}}
    mill.play("<zoe> !undo 6")
    assert npcs_seen(mill) == {"Miller": {"Haggling": 55}}
    mill.play("<zoe> !undo 7")
    assert npcs_seen(mill) == {}


def test_old_changes_are_undone_piece_by_piece(mill):
    facts = mill.play("<zoe> !undo 12\n<zoe> !sheet Vex").facts
    assert facts["scores"] == {"Parkour": 45, "Fast Talk": 30, "Lockpicking": 15}
    assert mill.enter("<zoe> !undo 1").refusal == "undo-blocked"


def test_old_entries_know_what_they_undo_and_reveal(mill):
    secret, revealed = entry_at(mill, 9, hidden=True), entry_at(mill, 8)
    assert (revealed.about, entry_at(mill, 10).about) == (secret.seq, entry_at(mill, 9).seq)
    assert "after failing s8" in PLAIN.message(message_of(secret))
    assert "s8" not in PLAIN.message(message_of(revealed))
    mill.play("<zoe> !undo s9")
    assert entry_at(mill, 8).struck_by


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda g: g.pop("lines"), "not as version 1 was written"),
        (lambda g: g["lines"][0].update(text=7), "not as version 1 was written"),
        (lambda g: g["changes"][0].update(seq=999), "belongs to no entry"),
        (lambda g: g["lines"][0].update(text="a\n#99 b"), "line break"),
        (lambda g: g["lines"][1].update(speaker="a> #5 <b"), "lines.1.author"),
    ],
)
def test_a_file_of_version_1_is_vetted_too(shell, edit, cause):
    game = json.loads((KEPT / "game-1.json").read_text())
    edit(game)
    content = json.dumps(game | {"checksum": checksum_of(game)})
    assert cause in shell("import", "-", "--db", "new.db", input=content, status=1)


def test_an_edited_file_of_version_1_fails_its_checksum(shell):
    content = (KEPT / "game-1.json").read_text().replace("rolled 94", "rolled 14")
    assert "checksum" in shell("import", "-", "--db", "new.db", input=content, status=1)


ANN, WON, LOST = Name("ann", 2), Verdict("SUCCESS", True), Verdict("FAILURE", False)


@pytest.mark.parametrize(
    ("text", "facts", "meant"),
    [
        ('ann: 1d6>=4 [6] = 6, SUCCESS "= 1, FAILURE"', {}, [ANN, WON, Comment("= 1, FAILURE")]),
        (
            "Vex (ann): 2#3>=1d6 = 3 against [1] = 1, SUCCESS; 3 against 5, FAILURE",
            {},
            [ANN, WON, LOST],
        ),
        ("SUCCESS, a. SUCCESS. b 5: rolled 90, not under 5. FAILURE.", {}, [LOST]),
        ("ann, Grit 50: rolled 09, under 50. SUCCESS.", {}, [WON]),
        ('ann: "a", chosen from "a, b".', {}, [ANN, Quote("a"), Quote("a, b")]),
        (
            'C1: WINS, Grit 5+5 = 10; SUCCESS, Grit 9+9 = 18. SUCCESS WINS 1-0. "it"',
            {"over": True, "wins": [0, 1]},
            [Verdict("WINS"), Comment("it")],
        ),
    ],
)
def test_only_what_nobody_could_have_typed_gets_a_meaning(text, facts, meant):
    old = {"kind": "roll", "number": 1, "member": 2, "speaker": "ann", "text": text, "facts": facts}
    message = messages.load(json.dumps(entry(old, None)))
    assert [span for span in message.spans if not isinstance(span, str)] == meant
    assert PLAIN.message(message) == f"#1 {text}"


@pytest.mark.parametrize(
    ("kind", "label", "text", "in_room"),
    [
        ("prose", "<V\u200bex (a\u200bnn)> ", 'One "line" | and\nanother', True),
        ("prose", "* Vex (ann) [The Mill] ", "bows", False),
        ("whisper", "<ann@irc whispers [The Mill]> ", "psst", False),
        ("result", "", '#3 ann: 1d6 [2] = 2 "cut sho [The Mill]\nbob: ?roll', False),
        ("reply", "", '<ann> a "b" | c\n→ !roll', True),
    ],
)
def test_a_waiting_letter_reads_as_it_would_have(kind, label, text, in_room):
    message = messages.load(json.dumps(letter(kind, text, label, in_room)))
    margin = "│\u200b " if label else ""
    assert PLAIN.message(message, in_room=in_room) == label + text.replace("\n", f"\n{margin}")
    assert (message.speaker is not None) == bool(label)


@pytest.mark.parametrize("version", ["0001"])
def test_old_lines_are_indexed_by_the_upgrade(version, table):
    indexed = table.query("SELECT count(*) FROM search WHERE words != ''")
    assert indexed == as_stored(version, "SELECT count(*) FROM lines")


@pytest.mark.parametrize("version", ["0002"])
def test_old_lines_are_indexed_afresh(version):
    with closing(sqlite3.connect(shutil.copy(KEPT / f"{version}.db", "old.db"))) as db, db:
        db.execute(
            "INSERT INTO search (rowid, scope, words)"
            " SELECT game_id * 4294967296 + seq, 'open' || game_id, '드래곤이 التِّنِّين'"
            " FROM lines WHERE message LIKE '%a trap%'"
        )
    table = Table(Path("old.db"))
    with table.db:
        assert "a trap" in said(table.play("<ann> !find 드래곤 التنين"))


def test_an_imported_game_can_be_searched(mill):
    assert "Haggling 55" in said(mill.play("<zoe> !find haggling miller"))


@pytest.mark.parametrize("version", ["0001"])
def test_rooms_that_were_relayed_are_not_told_so_by_an_upgrade(version):
    with closing(sqlite3.connect(shutil.copy(KEPT / f"{version}.db", "old.db"))) as db, db:
        db.execute("INSERT INTO rooms SELECT 'irc:salt', table_id, 'irc', '#salt', run FROM rooms")
    with open_database(Path("old.db")) as db:
        world = World(db, CATALOGUE)
        assert len(world.table_at) == 2
        assert not any(relaying.notice(world, place) for place in world.table_at)
