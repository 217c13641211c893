"""Reading a configuration. Nothing here connects anywhere."""

import re
from pathlib import Path

import pytest

from adapters.irc.settings import IrcSettings
from adapters.xmpp.settings import XmppSettings
from relay.config import BadConfig, Config, Web, from_urls, load, load_basics

CHECKOUT = Path(__file__).parents[2]
SECRET = "hunter2"
IRC = "networks:\n  net:\n    protocol: irc\n    host: 127.0.0.1\n"
ACCOUNT = f"{IRC}    account: bot\n"


def written(text, encoding="utf-8"):
    path = Path("config.yaml")
    path.write_text(text, encoding)
    return path


def refusal(text):
    with pytest.raises(BadConfig) as caught:
        load(written(text))
    assert str(caught.value).startswith("config.yaml")
    return str(caught.value)


def test_the_example_loads_with_its_commented_keys_and_without(monkeypatch, tmp_path):
    monkeypatch.setenv("LIBERA_PASSWORD", "one")
    monkeypatch.setenv("XMPP_PASSWORD", "two")
    example = (CHECKOUT / "config.example.yaml").read_text()
    config = load(written(example))
    assert config.database == tmp_path / "tableside.db"
    assert [network.secret for network in config.networks.values()] == ["one", "two"]
    assert [room.name for room in config.room_names()[0]] == [
        "#saltmarket",
        "salt@rooms.example.org",
    ]
    config = load(written(re.sub(r"(?m)^    # (?!ca_file)", "    ", example)))
    assert config.networks["libera"].room_password("#saltmarket") == "sesame"
    assert config.networks["jabber"].port == 5222


@pytest.mark.parametrize("section", [Config, Web, IrcSettings, XmppSettings])
def test_the_reference_has_every_key(section):
    reference = (CHECKOUT / "docs/reference/configuration.md").read_text()
    assert [key for key in section.model_fields if f"`{key}`" not in reference] == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", "networks: add at least one network, or a web section"),
        ("- a\n", "write lines of key: value"),
        (f"databse: a.db\n{IRC}", "databse: unknown key; did you mean database?"),
        (f"{IRC}    prot: 1\n", "networks.net.prot: unknown key; did you mean port?"),
        (f"{IRC}web:\n  xyz: 1\n", "web.xyz: unknown key; the keys here are listen, url"),
        (f"{IRC}    host: 127.0.0.2\n", "line 5: networks.net.host: this key is repeated"),
        (f"{IRC}web:\nweb:\n", "line 6: web: this key is repeated"),
        (f"{IRC}    port: high\n", "networks.net.port: write a whole number"),
        (f"{IRC}    port: 70000\n", "networks.net.port: it should be less than or equal to 65535"),
        (f"{IRC}    tls: maybe\n", "networks.net.tls: write true or false"),
        (f"{IRC}    ignore: otherbot\n", "networks.net.ignore: write a list"),
        (f"{IRC}    ca_file: gone.crt\n", "gone.crt is not a readable file"),
        (IRC.replace("irc", "telex"), "networks.net.protocol: set it to discord or irc"),
        (IRC.replace("protocol", "kind"), "networks.net.protocol: set it to discord or irc"),
        (IRC.replace("irc", "[irc]"), "networks.net.protocol: set it to discord or irc"),
        ("networks:\n  net: irc\n", "networks.net: write indented lines"),
        (f"{IRC}prefix: !\n", "line 5: prefix: give it a value, in quotes"),
        (f"{IRC}prefix: go\n", "prefix: use a symbol"),
        (f"{IRC}database: ~nobody-at-all/a.db\n", "database: there is no such user"),
        (f"{IRC}tables:\n  t: net/#a\n", "tables.t: write a list"),
        (f"{IRC}tables:\n  t: []\n", "tables.t: list at least one"),
        (f"{IRC}tables:\n  t:\n  - net/ #a\n", "with no space before a #"),
        (f"{IRC}tables:\n  t: [other/#a]\n", "where NETWORK is net"),
        (f"{IRC}tables:\n  t: [net/#a]\n  u: [net/#A]\n", "tables.u: #a is listed twice"),
        (IRC + IRC[10:].replace("net", "twin"), "another network is the same server"),
        (f"{IRC}web:\n  listen: 8420\n", "web.listen: write an address and a port"),
        (f"{IRC}\tport: 1\n", "line 5: this is not YAML"),
        (f"{IRC}    port 1\n    tls: no\n", "line 5: this is not YAML"),
        (f"{IRC}database: $HOME/a.db\n", "database: environment variables are not expanded"),
        (f"{IRC}database: /srv/${{USER}}/a.db\n", "database: environment variables are not"),
        (f"{ACCOUNT}    password: ${{PASS}}\n", "write password_env: NAME in its place"),
        (f'{ACCOUNT}    password: "$IRC_PASS"\n', "write password_env: NAME in its place"),
        (f"{ACCOUNT}    password_env: $PASS\n", "password_env: write the variable's name alone"),
        (f"{ACCOUNT}    password: “sesame”\n", "password: YAML takes curly quotes"),
        (f"{IRC}    room_passwords:\n      ‘#a’: b\n", "room_passwords: YAML takes curly quotes"),
        (f"{IRC}prefix: “!”\n", "line 5: prefix: YAML takes curly quotes"),
        (f"{IRC}\xa0   port: 1\n", "line 5: this line has a no-break space"),
        (f"{IRC}    port:\xa01\n", "line 5: this line has a no-break space"),
        (f"{IRC}database: a.db\xa0# Mine\n", "line 5: this line has a no-break space"),
        (f"{IRC}database: a.db\u200b\n", "line 5: this line has a zero width space"),
        (f"{IRC}    real_name: A\xa0bot\n", "real_name: this has a no-break space"),
        (f"```yaml\n{IRC}```\n", "line 1: this line is a code fence"),
        ("networks: &a [*a]\n", "an alias refers to itself"),
    ],
)
def test_a_fault_is_named_with_its_fix(text, expected):
    assert expected in refusal(text)
    if "ca_file" not in text:
        with pytest.raises(BadConfig, match=re.escape(expected)):
            load_basics(written(text))


@pytest.mark.parametrize(
    "line",
    [
        "password:{}",
        "pasword: {}",
        "password_env: {}",
        "password: *{}",
        "password: !{}",
        "password: !{0}!{0}",
        "password: @{}",
        'password: "{}',
        "password: {0}: {0}",
        "password: [{}]",
        "password: {{{}}}",
        "password: {{{{ {} }}}}",
        'password: "{0}\\n{0}"',
        "password: {0}\n    password: {0}",
        "password: a\n    room_passwords: {}",
        "password: a\n    room_passwords: {{'#a': a,{}}}",
    ],
)
def test_no_message_repeats_a_password(line):
    assert SECRET not in refusal(f"{ACCOUNT}    {line.format(SECRET)}\n")


@pytest.mark.parametrize(
    "password",
    ["0123", "yes", "1e3", "2026-01-01", "pässword", "$ecret", "$ECRET", "a${b}c", "it’s"],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_password_is_read_as_typed(password, encoding):
    config = load(written(f"{ACCOUNT}    password: {password}\r\n", encoding))
    assert config.networks["net"].secret == password
    assert password not in repr(config.networks)


def test_the_protocol_may_be_in_capitals():
    assert load(written(IRC.replace("irc", "IRC"))).key_of("net") == "irc:127.0.0.1"


def test_only_a_file_with_a_password_is_made_private():
    for text, mode in ((IRC, 0o644), (f"{ACCOUNT}    password: {SECRET}\n", 0o600)):
        (path := written(text)).chmod(0o644)
        load(path)
        assert path.stat().st_mode & 0o777 == mode


def test_a_shell_command_needs_no_password_but_notices_a_misspelt_database(tmp_path):
    text = f"database: a.db\n{ACCOUNT}    password_env: NOT_EXPORTED\n    ca_file: gone\n"
    text += "    certificate_file: gone\n  chat:\n    protocol: discord\n    token_env: UNSET\n"
    assert load_basics(written(text)).database == tmp_path / "a.db"
    with pytest.raises(BadConfig, match="did you mean database"):
        load_basics(written(text.replace("database", "datbase")))


def test_a_shell_command_refuses_what_serve_refuses(shell):
    written(f"{ACCOUNT}    password_env: NOT_EXPORTED\ntables:\n  t: [other/#a]\n")
    assert "where NETWORK is net" in shell("games", "--config", "config.yaml", status=1)


def test_a_bad_file_stops_the_start_before_any_database_is_made(shell, tmp_path):
    assert "`tableside init` writes one" in shell("serve", status=1)
    written(f"{IRC}    port: 0\n    tsl: no\n")
    faults = shell("serve", status=1).splitlines()
    assert [fault.split(": ")[1] for fault in faults] == ["networks.net.port", "networks.net.tsl"]
    assert not list(tmp_path.rglob("*.db"))


@pytest.fixture
def xmpp_account(monkeypatch):
    monkeypatch.setenv("TABLESIDE_XMPP_JID", "bot@localhost")
    monkeypatch.setenv("TABLESIDE_XMPP_PASSWORD", SECRET)


def test_urls_name_the_same_rooms_as_a_file(xmpp_account):
    urls = ["ircs://127.0.0.1/#A", "ircs://127.0.0.1:6697/%23b", "xmpp:c@rooms.localhost?join"]
    text = f"{IRC}  jabber: {{protocol: xmpp, jid: bot@localhost, password: a}}\n"
    text += "tables:\n  t: [net/#a, net/#b, jabber/c@rooms.localhost]\n"
    assert from_urls(urls, "tableside").room_names() == load(written(text)).room_names()


@pytest.mark.parametrize(
    "url",
    [
        "http://127.0.0.1/#a",
        "ircs://127.0.0.1",
        "ircs://127.0.0.1:port/#a",
        f"ircs://:{SECRET}@127.0.0.1/#a",
        f"ircs://127.0.0.1/#a,{SECRET}",
        f"ircs://127.0.0.1/#a?key={SECRET}",
        f"xmpp:a:{SECRET}@rooms.localhost",
        f"xmpp:a@rooms.localhost?join;password={SECRET}",
    ],
)
def test_a_bad_url_is_refused_without_being_repeated(url, xmpp_account):
    with pytest.raises(BadConfig, match="write room 1 like") as caught:
        from_urls([url], "tableside")
    assert SECRET not in str(caught.value)


def test_a_later_url_never_replaces_the_settings_of_an_earlier_one(xmpp_account):
    with pytest.raises(BadConfig, match="the same server"):
        from_urls(["irc://localhost:1/#a", "ircs://localhost:2/#b", "irc://localhost:2/#c"], "bot")
    config = from_urls(["irc://xmpp/#a", "xmpp:b@rooms.localhost"], "bot")
    assert [network.protocol for network in config.networks.values()] == ["irc", "xmpp"]


def test_with_urls_a_fault_names_the_option_or_the_variable(xmpp_account, monkeypatch):
    with pytest.raises(BadConfig, match="--nick: an IRC nick is"):
        from_urls(["irc://127.0.0.1/#a"], "two words")
    monkeypatch.setenv("TABLESIDE_XMPP_PORT", "high")
    with pytest.raises(BadConfig, match="TABLESIDE_XMPP_PORT: write a whole number"):
        from_urls(["xmpp:a@rooms.localhost"], "tableside")
    monkeypatch.delenv("TABLESIDE_XMPP_PASSWORD")
    with pytest.raises(BadConfig, match="set TABLESIDE_XMPP_JID and TABLESIDE_XMPP_PASSWORD"):
        from_urls(["xmpp:a@rooms.localhost"], "tableside")
