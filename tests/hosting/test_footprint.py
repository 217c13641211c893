"""A host keeps in memory only what it uses. `benchmarks.speed` measures how much that is."""

import json
import subprocess
import sys

HOST = """
import json, sys
from pathlib import Path
from relay import cli, config
from relay.app import service
from relay.app.practice import Practice
from relay.systems.defined import loading
from storage.files import open_database

titles, read = [], loading.document
loading.document = lambda lines: (len(lines) > 2 and titles.append(lines[0])) or read(lines)
config.load(Path("config.yaml"))
import adapters.irc.adapter, adapters.xmpp.adapter
table = Practice(open_database(Path("bot.db")))
assert not table.world.catalogue.faults()
for line in "!help", "!game new Salt Dungeon World", "!new Vex: Cool 1", "Hello.", "!roll 2d6+cool":
    assert table.enter(line).ok
print(json.dumps([list(sys.modules), titles]))
import pygments.lexers
"""
CONFIG = """
networks:
  irc: {protocol: irc, host: 127.0.0.1}
  xmpp: {protocol: xmpp, jid: bot@localhost, password: secret}
"""
UNUSED = "aiohttp alembic jinja2 markdown_it prompt_toolkit pygments rapidfuzz rich"


def test_a_chat_host_loads_no_library_and_no_game_that_it_does_not_use(tmp_path):
    (tmp_path / "config.yaml").write_text(CONFIG)
    said = subprocess.check_output([sys.executable, "-c", HOST], cwd=tmp_path)
    modules, titles = json.loads(said)
    assert {"irc", "slixmpp"} <= set(modules)
    assert not set(UNUSED.split()) & {name.partition(".")[0] for name in modules}
    assert set(titles) == {"title: Two-Dice Moves"}
