"""What `export` writes by default, and whom `games` and `gm` count as able to return."""

import json
import re
import tomllib
from pathlib import Path

import pytest

from storage import people


@pytest.fixture
def host(table, shell):
    table.play("<mara> !game new Salt percentile\n<ann> !new Vex: Parkour, Grit, Lore")
    return lambda *arguments, status=0: shell(*arguments, "--db", table.path, status=status)


@pytest.mark.parametrize("name", ["salt.txt", "salt", "salt.json.txt", ".md"])
def test_export_refuses_a_name_that_says_no_format(host, name):
    assert "give --format" in host("export", "Salt", "-o", name, status=1)
    assert not Path(name).exists()
    host("export", "Salt", "-o", name, "--format", "markdown")
    assert Path(name).read_text().startswith("# Salt")


def test_export_takes_an_ending_in_capitals(host):
    host("export", "Salt", "-o", "SALT.JSON")
    assert json.loads(Path("SALT.JSON").read_text())["name"] == "Salt"


def test_someone_logged_in_as_another_player_has_not_gone(table, host):
    ann, mara = (people.player(table.db, nick=nick).id for nick in ("ann", "mara"))
    for proof in people.proofs_of(table.db, ann):
        people.update_proof(table.db, proof.proof, player_id=mara)
    assert re.search(r"ann +Vex +logged in as another player", host("games"))
    assert "is now a GM" in host("gm", "Salt", ann)


def test_the_version_is_the_projects(shell):
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]
    assert shell("--version") == f"Tableside {project['version']}\n"
