"""The shape in docs/developing/architecture.md, where import-linter does not hold it."""

import ast
import re
from collections import defaultdict
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
MODULES = {
    ".".join(file.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): file
    for package in ("adapters", "relay", "rules", "storage")
    for file in (ROOT / package).rglob("*.py")
}


def imports_in(file):
    """Wherever they stand, so those inside functions and for types alone count too."""
    for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            for alias in node.names:
                whole = f"{node.module}.{alias.name}"
                yield whole if whole in MODULES else node.module


def test_there_is_no_import_cycle():
    graph = {name: set(imports_in(file)) & MODULES.keys() for name, file in MODULES.items()}
    graph["relay.api.command"] -= {"relay.api.draft", "relay.api.request"}  # For types alone.
    assert len(list(TopologicalSorter(graph).static_order())) == len(MODULES)


def is_one_role(files):
    """Return whether each file is in a different adapter, or each in a different game."""
    folders = {file.relative_to(ROOT).parent for file in files}
    parents = {folder.parent.as_posix() for folder in folders}
    return len(folders) == len(files) and parents in ({"adapters"}, {"rules"}, {"relay/systems"})


def test_classes_share_a_name_only_as_one_role_in_sibling_folders():
    files_by_class = defaultdict(list)
    for file in MODULES.values():
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.ClassDef):
                files_by_class[node.name].append(file)
    shared = {name: files for name, files in files_by_class.items() if len(files) > 1}
    assert not {name: files for name, files in shared.items() if not is_one_role(files)}


def test_relay_has_few_loose_modules():
    assert len([file for file in (ROOT / "relay").glob("*.py") if file.stem != "__init__"]) <= 2


@pytest.mark.parametrize(
    ("words", "allowed"),
    [
        (r"\b(irc|xmpp|jid|nickserv|matrix|discord)s?\b", ()),
        (r"\b(talents?|colour|rungs?|ladder|degree|knocked)\b", ("relay.systems",)),
    ],
)
def test_shared_code_knows_no_protocol_and_no_games_words(words, allowed):
    found = {
        (name, word[0])
        for name, file in MODULES.items()
        if name.startswith("relay") and not name.startswith(allowed)
        for word in re.finditer(words, file.read_text(encoding="utf-8"), re.IGNORECASE)
    }
    assert not found


def test_a_transcript_says_which_refusal_it_expects():
    released = ROOT / "tests/hosting/formats/0001.txt"  # It is older than the codes.
    files = [file for end in ("py", "txt") for file in (ROOT / "tests").rglob(f"*.{end}")]
    vague = [file for file in files if re.search(r"(?m)^\s*= refused$", file.read_text("utf-8"))]
    assert vague == [released]
