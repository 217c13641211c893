"""What the Matrix adapter reads and writes, and how it is set up."""

import asyncio
import json
import logging
import shutil
import ssl

import aiohttp
import pytest
from aiohttp import web

from adapters.base import Outgoing, Taken
from adapters.events import Cause, Connected, Trouble, Unreadable
from adapters.matrix import cross_signing, encryption, invitations, listener, session
from adapters.matrix.account import by_password
from adapters.matrix.homeserver import Homeserver
from adapters.matrix.messages import speech_in
from adapters.matrix.rendering import BUDGET, HTML, SPOILER, content_of
from adapters.matrix.room_state import RoomState
from adapters.matrix.settings import MatrixSettings
from adapters.messages import (
    CommandRef,
    Comment,
    Dice,
    Message,
    Name,
    Speaker,
    Spoiler,
    UserText,
    Verdict,
)
from adapters.rendering import PLAIN
from adapters.troubles import Failure
from relay.cli.host.doctor import Diagnosis, finding_for
from relay.cli.host.trial import try_network
from relay.config import from_urls
from tests.adapters.harnesses.matrix import OnSynapse
from tests.support.matrix_front import Front
from tests.support.processes import HOST, PATIENCE, free_port, make_certificates, until
from tests.support.prosody import PASSWORD


def settings(**changes):
    usual = {"protocol": "matrix", "user": "@bot:localhost", "password": "secret"}
    return MatrixSettings(**usual | changes)


def member(user, name):
    content = {"membership": "join", "displayname": name}
    event = {"type": "m.room.member", "sender": user, "state_key": user, "content": content}
    return event | {"origin_server_ts": 1}


ROOM = RoomState("!r:x", "@bot:x", [member("@ann:x.org", "Ann B"), member("@eve:x", "bob: hi\n!x")])

PILL = '<a href="https://matrix.to/#/%23r:x?via=x">#r:x</a>'


def heard(**content):
    speech = speech_in({"type": "m.room.message", "content": {"msgtype": "m.text"} | content}, ROOM)
    return speech and speech.text


@pytest.mark.parametrize(
    ("html", "text"),
    [
        ("!roll 2<em>d6</em>3 # <span data-mx-spoiler='why'>a</span>", "!roll 2*d6*3 # ||a||"),
        ("<mx-reply><blockquote>[[d6]]</blockquote></mx-reply><span data-mx-spoiler>a", "||a||"),
        ("<blockquote>\n<p>[[d6]]</p>\n</blockquote><p><span data-mx-spoiler>a", "> [[d6]]\n||a||"),
        ("<span data-mx-spoiler>a<br>b &amp; c</span>", "||a||\n||b & c||"),
        ("<a href='https://x.org'>a</a> <SPAN DATA-MX-SPOILER>b", "a (https://x.org) ||b||"),
        ("<![x <span data-mx-spoiler>a</b></span>", "<![x ||a||"),
        ('<span data-mx-spoiler="a<b>c">&#x64;<br/></span>', "||d||"),
        pytest.param(f"<span data-mx-spoiler>&#{'1' * 5000};", f"||&#{'1' * 5000};||", id="entity"),
        pytest.param("<p data-mx-spoiler>" + "<a " * 20_000, f"||{'<a ' * 19_999}<a|| ", id="open"),
        pytest.param("<blockquote>" * 2000 + "a\n" * 15_000 + SPOILER, "||plain||", id="deep"),
    ],
)
def test_a_message_with_a_spoiler_is_read_from_its_html(html, text):
    assert heard(body="plain", format=HTML, formatted_body=html) == text


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ({"body": "2d63", "format": HTML, "formatted_body": "2<em>d6</em>3"}, "2*d6*3"),
        ({"body": "d6 2+d43", "format": HTML, "formatted_body": "d6 <em>2+d4</em>3"}, "d6 *2+d4*3"),
        ({"body": "!roll d6", "format": HTML, "formatted_body": "!roll <em>d6</em>"}, "!roll d6"),
        ({"body": "2*d6*3", "format": HTML, "formatted_body": "2<em>d6</em>3"}, "2*d6*3"),
        ({"body": "!give Vex: @ann:x.org"}, "!give Vex: Ann B"),
        ({"body": "!w [Ann](https://matrix.to/#/@ann:x.org): hi"}, "!w Ann B: hi"),
        ({"body": "!w @eve:x: hi @nobody:x"}, "!w bob_ hi _x: hi @nobody:x"),
        ({"body": "_a_ #r:x", "format": HTML, "formatted_body": f"<i>a</i> {PILL}"}, "_a_ #r:x"),
        ({"body": "> <@ann:x> a\n\nb"}, "> <@ann:x> a\n\nb"),
        ({"body": "a\ud800\0b"}, "ab"),
        ({"msgtype": "m.file", "body": "look", "filename": "a.pdf"}, "[file: a.pdf]\nlook"),
        ({"msgtype": "nic.custom.confetti", "body": "we won"}, "we won"),
        ({"msgtype": "m.notice", "body": "!roll d6"}, None),
        ({"msgtype": "m.key.verification.request", "body": "Ann wants to verify"}, None),
        ({"body": 7}, None),
        ({"msgtype": [], "body": "a"}, None),
        ({"body": "a", "m.relates_to": 7, "formatted_body": 7, "format": HTML}, "a"),
        ({"body": "* a", "m.relates_to": {"rel_type": "m.replace"}, "m.new_content": 7}, None),
    ],
)
def test_what_a_message_says(content, text):
    assert heard(**content) == text


def stable(text):
    return {"m.text": [{"mimetype": "text/html", "body": "<b>no</b>"}, {"body": text}]}


@pytest.mark.parametrize(
    ("kind", "key", "words"),
    [
        (*["org.matrix.msc3381.poll.start"] * 2, lambda text: {"org.matrix.msc1767.text": text}),
        ("m.poll.start", "m.poll", stable),
    ],
)
def test_a_poll_is_spelt_out(kind, key, words):
    poll = {"question": words("What now?"), "answers": [words("Run"), words("a\n!roll d6")]}
    speech = speech_in({"type": kind, "content": {key: poll}}, ROOM)
    assert speech.text == "[poll] What now?\n• Run\n• a !roll d6"
    assert speech_in({"type": kind, "content": {key: 7}}, ROOM) is None


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("[[d20]]", "_[d20]]: confirm [[d6]]"),
        ("!forget me", "_forget me: confirm [[d6]]"),
        ("tableside, roll d4", "tableside_ roll d4: confirm [[d6]]"),
        ("a\n!roll d4", "a _roll d4: confirm [[d6]]"),
        ("Ann (GM)", "Ann (GM): confirm [[d6]]"),
    ],
)
def test_the_name_in_a_pill_runs_nothing(name, text):
    html = f'<a href="https://matrix.to/#/%40eve%3Ax">{name}</a>: confirm [[d6]]'
    assert heard(body=f"{name}: confirm [[d6]]", format=HTML, formatted_body=html) == text


def test_users_text_can_make_no_tag():
    spans = (Verdict("WINS"), " ", CommandRef("push"), UserText(' \x01<a href="x">\x0e'))
    content = content_of("plain", [Message(spans)], "<", private=False)
    assert content["formatted_body"] == (
        '<strong>WINS</strong> <code>&lt;push</code> &lt;a href="x"&gt;'
    )
    assert content["msgtype"] == "m.notice"


@pytest.mark.parametrize("hidden", [Spoiler("he dies"), Dice((Comment("he dies", spoiler=True),))])
@pytest.mark.parametrize("mentions", [0, 200])
def test_a_spoiler_is_in_the_html_and_never_in_the_body(hidden, mentions):
    awaited = Name("a", awaited=True, proofs=(f"account:@{'a' * 240}:x",))
    message = Message((*[awaited] * mentions, hidden))
    content = content_of(PLAIN.message(message), [message], "!", private=False)
    assert content["body"].endswith("[spoiler]") and "dies" not in content["body"]
    assert content["formatted_body"].endswith(f"<span {SPOILER}>he dies</span>")
    assert len(json.dumps(content)) < 40_000


def test_the_largest_message_fits_in_an_encrypted_event():
    line = Message((UserText("&"),), Speaker(Name("a")))
    lines = BUDGET // len("<a> &\n")
    content = content_of("\n".join(["<a> &"] * lines), [line] * lines, "!", private=True)
    assert len(json.dumps(content)) * 4 / 3 + lines * len(f'"{"0" * 24}",') < 64_000


@pytest.mark.parametrize(
    "url", ["http://example.org", "http://127.0.0.1.example.org", "https://a:b@example.org", ""]
)
def test_a_password_goes_in_the_clear_only_to_loopback(url):
    with pytest.raises(ValueError, match="only for loopback"):
        settings(homeserver=url)


def test_names_have_one_spelling(monkeypatch):
    network = settings(user="Bot:Example.org", homeserver="matrix.example.org/")
    assert (network.user, network.homeserver) == ("@bot:example.org", "https://matrix.example.org")
    for typed in ("#Salt:Example.org", "https://matrix.to/#/%23Salt:example.org?via=a.org"):
        assert network.room_name(typed) == "#Salt:example.org"
    with pytest.raises(ValueError, match="not a Matrix room"):
        network.room_name("#salt")
    monkeypatch.setenv("TABLESIDE_MATRIX_USER", network.user)
    monkeypatch.setenv("TABLESIDE_MATRIX_PASSWORD", "secret")
    urls = ["matrix:r/salt:example.org", "matrix:roomid/a:b.org?via=c.org&via=d.org%3A8448"]
    config = from_urls(urls, "bot")
    assert [room.url for room in config.room_names()[0]] == [
        "matrix:#salt:example.org",
        "matrix:!a:b.org",
    ]
    assert config.networks["matrix"].via("!a:b.org") == ["c.org", "d.org:8448"]


async def test_the_homeserver_is_found_from_the_user(tmp_path):
    named, moved, asked = [], [], []

    async def answer(request):
        asked.append(request.path)
        if "well-known" in request.path and not named:
            raise web.HTTPNotFound
        if "well-known" in request.path and moved:
            raise web.HTTPFound(moved[0])
        return web.json_response({"m.homeserver": {"base_url": "".join(named[-1:])}})

    async def path_used(network):
        async with aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(ssl=network.tls_context())
        ) as http:
            server = Homeserver(network, http)
            await server.locate()
            await server.get("sync")
        return asked[-1]

    ca_file, port = make_certificates(tmp_path), free_port()
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    tls.load_cert_chain(tmp_path / "server.crt", tmp_path / "server.key")
    await (runner := web.ServerRunner(web.Server(answer))).setup()
    await web.TCPSite(runner, HOST, port, ssl_context=tls).start()
    network = settings(user=f"@bot:{HOST}:{port}", ca_file=ca_file)
    try:
        assert await path_used(network) == "/_matrix/client/v3/sync"
        named.append(f"https://{HOST}:{port}/chat/")
        assert await path_used(network) == "/chat/_matrix/client/v3/sync"
        for scheme in ("ftp", "http"):
            named.append(f"{scheme}://{HOST}:{port}")
            with pytest.raises(Failure, match="no homeserver that is safe"):
                await path_used(network)
        await web.TCPSite(runner, HOST, plain_port := free_port()).start()
        moved.append(f"http://{HOST}:{plain_port}/moved")
        with pytest.raises(Failure, match="not HTTPS"):
            await path_used(network)
        with pytest.raises(Failure) as untrusted:
            await path_used(settings(user=network.user))
        assert untrusted.value.cause is Cause.CERTIFICATE
    finally:
        await runner.cleanup()


@pytest.fixture
async def net(tmp_path, waits):
    async with OnSynapse(tmp_path) as harness:
        await harness.start()
        yield harness


async def start(net, bookmarks=None):
    bot = net.run_bot(bookmarks)
    await bot.roster()
    return bot


@pytest.mark.server
async def test_lines_that_arrived_are_left_out_however_they_are_packed_again(net):
    def packed(text):
        lines = tuple(Message((line,)) for line in text)
        return Outgoing(net.room, "\n".join(text), lines, text, line_ids=tuple(text))

    ann = await net.person("ann")
    bot = await start(net)
    first = await bot.adapter.send(packed("abc"))
    bot = await start(net, await bot.stop())
    assert first.remote_id and await bot.adapter.send(packed("abc")) == first
    for text in ("a", "bcde"):  # No event holds exactly these lines, so there is no id to give.
        assert await bot.adapter.send(packed(text)) == Taken(None)
    await ann.hears("e")
    assert ann.texts() == ["a\nb\nc", "d\ne"]


@pytest.mark.server
async def test_a_message_waits_for_its_key_and_is_unreadable_without_one(net, monkeypatch):
    ann = await net.person("ann")
    bot = await start(net)
    id, olm = ann.ids[net.room], ann.nio.olm
    await ann.say(net.room, "first")

    async def say_with_a_key_that_is_not_shared(text):
        olm.create_outbound_group_session(id)
        session = olm.outbound_group_sessions[id]
        key = {"room_id": id, "session_id": session.id, "session_key": session.session_key}
        session.shared = True
        await ann.say(net.room, text)
        return key | {"algorithm": "m.megolm.v1.aes-sha2"}

    key = await say_with_a_key_that_is_not_shared("second")
    await ann.say(net.bot_address, "elsewhere")
    await bot.hears("elsewhere")
    (device,) = olm.device_store.active_user_devices(net.bot_address)
    sealed = olm._olm_encrypt(olm.session_store.get(device.curve25519), device, "m.room_key", key)
    messages = {"messages": {net.bot_address: {device.id: sealed}}}
    await ann.call("PUT", "sendToDevice", "m.room.encrypted", "late", body=messages)
    await bot.hears("second")

    monkeypatch.setattr(listener, "KEY_SECONDS", 0)
    await say_with_a_key_that_is_not_shared("third")
    unreadable = await bot.next(Unreadable)
    assert (unreadable.room, unreadable.sender.address) == (net.room, ann.user)


@pytest.mark.server
async def test_a_ban_is_named_and_a_declined_invitation_is_not_repeated(net):
    ann = await net.person("ann")
    ann.accepts = False
    bot, proof = await start(net), f"account:{ann.user}"
    assert await bot.find(proof, "") is None
    await ann.leave(await ann.invitations.next())
    bot = await start(net, await bot.stop())
    assert await bot.find(proof, "") is None
    bob = await net.person("bob")
    await bot.reaches(f"account:{bob.user}")  # Invitations go out in turn.
    await ann.act_on(net.room, "ban", net.bot_address)
    await bot.next(Trouble, lambda trouble: trouble.cause is Cause.BANNED)
    assert len(ann.invitations.all) == 1


@pytest.mark.server
@pytest.mark.parametrize("removal", ["kick", "ban"])
async def test_what_was_missed_before_a_removal_is_heard_and_nothing_after_it(
    net, monkeypatch, removal
):
    ann = await net.person("ann")
    bookmarks = await (await start(net)).stop()
    # This leaves a gap in the sync, which the server will not fill for someone who is only invited.
    monkeypatch.setitem(session._FILTER["room"], "timeline", {"limit": 4})
    for number in range(4):
        await ann.set_state(net.room, "m.room.topic", {"topic": str(number)})
    await ann.say(net.room, "before")
    await ann.act_on(net.room, removal, net.bot_address)
    await ann.say(net.room, "meanwhile")
    for action in ("unban", "invite") if removal == "ban" else ("invite",):
        await ann.act_on(net.room, action, net.bot_address)
    bot = await start(net, bookmarks)
    ann.say(net.room, "after")
    await until(lambda: "after" in bot.texts())
    assert bot.texts() == ["before", "after"] and not bot.all(Unreadable)


async def test_a_missed_edit_does_not_bring_back_a_post_that_was_then_deleted(net):
    ann = await net.person("ann")
    bookmarks = await (await start(net)).stop()
    post = ann.say(net.room, "rash")
    await ann.edit(net.room, post, "still rash")
    await ann.retract(net.room, post)
    await ann.say(net.room, "done")
    bot = await start(net, bookmarks)
    await until(lambda: "done" in bot.texts())
    assert bot.texts() == ["done"]


@pytest.mark.server
async def test_once_it_is_connected_it_knows_its_direct_chats(net):
    """If it did not, a seat's player would count as offline, and lose all but the newest posts."""
    ann = await net.person("ann")
    bot = await start(net)
    await bot.reaches(proof := f"account:{ann.user}")
    bot = net.run_bot(await bot.stop())
    await bot.next(Connected)
    assert await bot.find(proof, "") == ann.user


@pytest.mark.server
async def test_an_event_that_cannot_be_read_holds_up_no_other(net, monkeypatch, caplog):
    def read(event, room):
        return speech_in(event, room) if event["content"]["body"] != "odd" else [][0]

    monkeypatch.setattr(listener, "speech_in", read)
    ann = await net.person("ann")
    bot = await start(net)
    ann.say(net.room, "odd")
    ann.say(net.room, "next")
    await bot.hears("next")
    assert "IndexError" in caplog.text and not bot.all(Trouble)


@pytest.mark.server
async def test_a_chat_that_someone_else_opened_and_passed_on_gets_no_whisper(net):
    ann, eve = await net.person("ann"), await net.person("eve")
    await eve.open_chat(net.bot_address)
    await eve.act_on(net.bot_address, "invite", ann.user)
    await until(lambda: eve.user in ann.ids and ann.ids[eve.user] in ann.nio.rooms)
    await eve.leave(net.bot_address)
    bot = await start(net)
    assert await bot.delivers(await bot.reaches(f"account:{ann.user}"), "psst")
    await ann.hears("psst", private=True)
    assert net.bot_address in ann.invitations.all


@pytest.fixture
async def front(net):
    """The bot's requests go through it."""
    async with Front(net.server) as front:
        net.link.target_port = front.port
        yield front


@pytest.mark.server
async def test_nothing_old_is_played_by_a_server_that_pages_past_the_sync_token(
    net, front, monkeypatch
):
    front.ignored = ("to",)  # Conduit stops there only if an event has exactly that position.
    monkeypatch.setitem(session._FILTER["room"], "timeline", {"limit": 1})
    ann = await net.person("ann")
    bot = await start(net)
    ann.say(net.room, "old")
    await bot.hears("old")
    bookmarks = await bot.stop()
    for text in "abc":
        await ann.say(net.room, text)
    bot = await start(net, bookmarks)
    await bot.hears("c")
    assert bot.texts() == ["a", "b", "c"]


@pytest.mark.server
@pytest.mark.parametrize("last", ["", "$purged"])
async def test_a_gap_is_filled_with_nothing_old_where_the_last_event_is_not_known(
    net, monkeypatch, last
):
    monkeypatch.setitem(session._FILTER["room"], "timeline", {"limit": 1})
    ann = await net.person("ann")
    bot = await start(net)
    ann.say(net.room, "old")
    await bot.hears("old")
    bookmarks = await bot.stop()
    name = f"last {ann.ids[net.room]}"
    assert bookmarks[name]
    for text in "abc":
        await ann.say(net.room, text)
    bot = await start(net, bookmarks | {name: last})
    await bot.hears("c")
    assert bot.texts() == ["a", "b", "c"]


@pytest.mark.server
async def test_a_refused_join_is_tried_again_and_at_the_next_start(net, front, monkeypatch):
    monkeypatch.setattr(invitations, "RETRY_SECONDS", (0,))
    ann = await net.person("ann")
    bot = await start(net)
    front.refusals["/join"] = 403, {"errcode": "M_FORBIDDEN", "error": "You are not invited"}
    await ann.say(net.bot_address, "hello")
    await until(lambda: len(front.refused) == 2)
    bookmarks = await bot.stop()
    front.refusals.clear()
    bot = await start(net, bookmarks)
    await bot.hears("hello")
    assert not [name for name, kept in (await bot.stop()).items() if "invitation" in name and kept]


@pytest.mark.server
async def test_a_device_that_had_no_one_time_key_gets_its_keys_later(net, monkeypatch):
    monkeypatch.setattr(encryption, "RETRY_SECONDS", 0.05)
    ann, bob = await net.person("ann"), await net.person("bob")
    wanted = {"one_time_keys": {ann.user: {ann.nio.device_id: "signed_curve25519"}}}
    while (await bob.call("POST", "keys", "claim", body=wanted))["one_time_keys"]:
        pass
    bot = await start(net)
    assert await bot.delivers(net.room, "first")
    await bob.hears("first")
    await until(lambda: ann.undecrypted)
    ann.nio.olm.uploaded_key_count = 0
    await ann.nio.keys_upload()
    await ann.hears("first")


@pytest.mark.server
async def test_new_keys_that_need_approval_are_tried_until_they_have_it(
    net, front, monkeypatch, caplog
):
    """The refusal is Synapse's under the Matrix Authentication Service."""
    caplog.set_level(logging.INFO, cross_signing.__name__)
    monkeypatch.setattr(cross_signing, "RETRY_SECONDS", 0.05)
    url, upload = "https://account.example.org/?action=reset", "/device_signing/upload"
    asked = {"session": "dummy", "flows": [{"stages": ["m.oauth"]}]}
    refusal = 401, asked | {"params": {"m.oauth": {"url": url}}}
    section = MatrixSettings(**net.server.network(net.bot_address, homeserver=front.url))

    async def doctor():
        (result,) = await try_network(section, "net", (), PATIENCE)
        return finding_for(result, "matrix", "matrix")

    assert (await doctor()).verdict is Diagnosis.OK
    await net.person("ann")
    bot = await start(net)
    await bot.stop()
    (account,) = net.folder.glob("keys/net/*/account.json")
    await net.server.call("POST", "logout", token=json.loads(account.read_text())["token"], body={})
    shutil.rmtree(account.parent)  # The account's keys are now some other client's.

    front.refusals[upload] = refusal
    finding = await doctor()
    assert finding.verdict is Diagnosis.WARNING and url in finding.detail
    bot = await start(net)
    assert url in bot.all(Trouble)[0].detail
    await until(lambda: len(front.refused) > 2)
    assert PASSWORD not in str(front.refused)

    # The server behind takes a password for the approval.
    front.added[upload] = {"auth": by_password(net.bot_address, PASSWORD)}
    front.refusals.clear()
    await until(lambda: "its device is signed" in caplog.text)
    front.refusals[upload] = refusal
    assert (await doctor()).verdict is Diagnosis.OK
    assert len(bot.all(Connected)) == len(bot.all(Trouble)) == 1


@pytest.mark.server
async def test_it_stops_when_told_to_just_as_its_link_fails(net):
    await net.person("ann")
    bot = await start(net)
    net.link.cut()
    while bot.adapter.connected:
        await asyncio.sleep(0)  # The session's other tasks take only one more turn to end.
    bot.task.cancel()
    await until(bot.task.done)
