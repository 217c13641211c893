"""What is particular to the IRC adapter, against real servers. See also test_contract.py."""

import asyncio
import logging
import socket
import time
from base64 import b64encode
from bisect import insort_left

import pytest

from adapters.base import Lost, Refused, RetryAfter, Taken
from adapters.events import (
    Bookmark,
    Cause,
    Connected,
    Gone,
    Incoming,
    Person,
    Reachable,
    Renamed,
    Roster,
    Trouble,
)
from adapters.irc import contacts, timings
from adapters.irc.connection import Connection
from adapters.irc.flow import Limits
from adapters.irc.settings import IrcSettings
from adapters.messages import Message, Spoiler
from tests.support.irc_stage import ROOM, starting
from tests.support.ircd import Inspircd, Ngircd
from tests.support.processes import HOST, until
from tests.support.proxy import Proxy

on_both_servers = pytest.mark.parametrize("kind", [Ngircd, Inspircd])


@pytest.fixture(params=["as built", "reversed"])
def either_order(request, monkeypatch):
    """The order in which handlers are added must not matter."""
    if request.param == "reversed":
        monkeypatch.setattr("adapters.irc.connection.insort", insort_left)


# Hearing and speaking


@pytest.mark.server
@on_both_servers
async def test_it_hears_privmsgs_and_nothing_else(stage, kind):
    await stage.serve(kind)
    ann, relay = await stage.people("Ann", "relay", room="#SALT")
    bot = stage.bot(ignore=("*relay@127.*",))
    await bot.roster()
    relay.say(ROOM, "ignored")
    await relay.sync()
    ann.raw(f"NOTICE {ROOM} :a notice")
    ann.say(ROOM, "\x01VERSION\x01")
    ann.say(f"@{ROOM}", "for operators")
    ann.say(ROOM, "\x0304però\x03 🎲")
    ann.raw(b"PRIVMSG #salt :caf\xe9")
    ann.say(ROOM, "\x02\x0304")
    ann.say("TableSide", "psst")
    await bot.next(Incoming, lambda m: m.text == "psst")

    heard = bot.all(Incoming)
    assert [(m.room, m.text, m.action) for m in heard] == [
        (ROOM, "però 🎲", False),
        (ROOM, "café", False),
        (None, "psst", False),
    ]
    assert heard[0].sender == Person("Ann", "Ann", (stage.guest("ann"),), operator=True)
    assert not heard[-1].sender.operator
    assert len({m.id for m in heard} - {None}) == (3 if kind is Inspircd else 0)
    assert [t.cause for t in bot.all(Trouble)] == ([] if kind is Inspircd else [Cause.ANONYMOUS])


@pytest.mark.server
@pytest.mark.parametrize("options", [{}, {"modules": ()}], ids=["modern", "no capabilities"])
async def test_history_and_marked_bots_are_not_heard(stage, sent, options):
    await stage.serve(Inspircd, **options)
    ann, robot = await stage.people("ann", "robot", room=ROOM)
    await robot.ask("MODE robot +B", "MODE robot")
    ann.raw(f"MODE {ROOM} +H 10:600")
    ann.say(ROOM, "!roll old")
    await ann.sync()
    bot = stage.bot()
    await sent.next(lambda line: line.startswith("WHO"))
    assert await bot.delivers(ROOM, "by now, WHO has been answered")
    robot.say(ROOM, "beep")
    await robot.sync()
    ann.say(ROOM, "!roll new")
    assert (await bot.next(Incoming)).text == "!roll new"
    await ann.ask("WHO tableside", r" 352 .* tableside HB :0 Tableside, a bot")


@pytest.mark.usefixtures("either_order")
async def test_a_line_on_the_heels_of_the_join_knows_its_operator(stage):
    async def converse(reader, writer):
        await reader.readuntil(b"USER")
        writer.write(b":s 001 tableside :hi\r\n:s 422 tableside :none\r\n")
        await reader.readuntil(b"JOIN")
        writer.write(
            b":tableside!t@h JOIN #Salt\r\n:s 353 tableside = #Salt :@Ann[1] tableside\r\n"
            b":s 366 tableside #Salt :end\r\n:Ann[1]!a@h PRIVMSG #SALT :hi\r\n"
        )
        await reader.readuntil(b"QUIT")

    bot = stage.bot(await stage.script(converse))
    ann = Person("Ann[1]", "Ann[1]", ("guest:net/ann{1}!a@h",), operator=True)
    await bot.reports(Incoming("net", ROOM, ann, "hi", "tableside"))


@pytest.mark.server
@on_both_servers
async def test_text_arrives_whole_and_only_as_text(stage, kind):
    await stage.serve(kind)
    bot = stage.bot()
    cautious = bot.adapter.budget(ROOM)
    (ann,) = await stage.people("ann", room=ROOM)
    await bot.roster()
    budget = bot.adapter.budget(ROOM)
    assert cautious < budget

    assert await bot.delivers(ROOM, "x" * budget)
    assert len((await ann.sees(r".*xxx$"))[0]) == 510
    assert await bot.delivers(ROOM, "ж" * 400)
    assert await bot.delivers(ROOM, "\x01a\rQUIT\n\0\ud800 ")
    assert await bot.delivers(ROOM, "\0")
    assert not await bot.delivers("ann,#salt", "for two")
    assert await bot.delivers("ann", "psst")
    await ann.hears("psst", private=True)
    assert [text.rstrip() for text in ann.texts()] == [
        "x" * budget,
        "ж" * (budget // 2),
        "a QUIT ?",
    ]
    await bot.stop()
    await ann.sees("QUIT :.*Goodbye")


@pytest.mark.server
@on_both_servers
async def test_receipts(stage, kind, sent, monkeypatch):
    monkeypatch.setattr(timings, "ECHO", 600)
    await stage.serve(kind)
    (ann,) = await stage.people("ann", room=ROOM)
    bot = stage.bot()
    await bot.roster()

    receipts = [bot.send(ROOM, f"line {n}") for n in range(50)]
    to_nobody = bot.send("nobody", "hello")
    assert await asyncio.gather(*receipts) == [Taken()] * 50
    assert await to_nobody == Refused(Cause.OTHER)
    assert len(starting("PING", sent)) == (1 if kind is Ngircd else 0)

    await ann.ask(f"MODE {ROOM} +m", "MODE")
    assert not await bot.delivers(ROOM, "muted")
    assert "voice" in bot.all(Trouble)[-1].detail


async def test_too_many_new_targets_mean_a_wait(stage):
    async def converse(reader, writer):
        writer.write(b":s 001 tableside :hi\r\n:s 422 tableside :none\r\n")
        await reader.readuntil(b"PRIVMSG")
        writer.write(b":s 707 tableside ann :Targets changing too fast, message dropped\r\n")
        await reader.readuntil(b"QUIT")

    bot = stage.bot(await stage.script(converse), rooms=())
    await bot.connects()
    assert await bot.send("ann", "psst") == RetryAfter(60)


@pytest.mark.server
async def test_a_spoiler_is_black_on_black_unless_the_channel_blocks_colours(stage):
    await stage.serve(Inspircd, modules=("blockcolor",))
    (ann,) = await stage.people("ann", room=ROOM)
    bot, spoiler = stage.bot(), Message((Spoiler("1 dies\x0f here"),))
    await bot.roster()
    assert await bot.delivers(ROOM, spoiler)
    await ann.ask(f"MODE {ROOM} +c", "MODE")
    assert not await bot.delivers(ROOM, spoiler)
    assert await bot.delivers(ROOM, spoiler)
    await ann.sync()
    assert ann.texts() == ["[spoiler: \x0301,011 dies here\x0f]", "[spoiler: 1 dies here]"]


@pytest.mark.server
@pytest.mark.parametrize(("kind", "mode"), [(Ngircd, "+b"), (Ngircd, "+C"), (Inspircd, "+R")])
async def test_a_person_who_shuts_out_strangers_gives_no_receipt(stage, kind, mode):
    await stage.serve(kind)
    bot = stage.bot()
    (ann,) = await stage.people("ann")
    await ann.ask(f"MODE ann {mode}", " MODE ann ")
    await bot.roster()
    receipts = bot.send("ann", "psst"), bot.send(ROOM, "hello")
    private, public = await asyncio.gather(*receipts)
    assert private == Refused(Cause.LOCKED) and isinstance(public, Taken)


@pytest.mark.server
async def test_a_clean_stop_confirms_the_last_lines(stage):
    await stage.serve(Ngircd)
    bot = stage.bot()
    await bot.roster()
    receipt = bot.send(ROOM, "last words")
    await bot.stop()
    assert receipt.result() == Taken()


# Identity


@pytest.mark.server
@on_both_servers
@pytest.mark.usefixtures("either_order")
async def test_guests_are_followed_until_they_leave_the_last_room(stage, kind):
    await stage.serve(kind)
    ann, bob = await stage.people("ann", "bob", room=ROOM)
    await bob.join("#other")
    bot = stage.bot(rooms=(ROOM, "#other"))
    await bot.roster(lambda people: {p.nick: p.operator for p in people} == {"ann": 1, "bob": 0})

    ann.raw(f"MODE {ROOM} +lo-o 9 bob ann")
    await bot.roster(lambda people: {p.nick: p.operator for p in people} == {"ann": 0, "bob": 1})
    await bob.rename("Bob[x]")
    renamed = stage.guest("bob[x]" if kind is Ngircd else "bob{x}", "bob")
    await bot.reports(Renamed(stage.guest("bob"), renamed))
    assert await bot.find(renamed, "bob") == "Bob[x]"
    assert await bot.find(stage.guest("bob"), "Bob[x]") is None

    bob.raw(f"PART {ROOM}")
    bob.say("#other", "still here")
    await bot.next(Incoming)
    assert not bot.all(Gone)
    bob.raw("PART #other")
    await bot.reports(Gone(renamed))
    await ann.quit()
    await bot.reports(Gone(stage.guest("ann")))
    await bot.reports(Roster("net", ROOM, ()))


@pytest.mark.server
@on_both_servers
async def test_a_server_restart_costs_nobody_their_identity(stage, kind, monkeypatch):
    monkeypatch.setattr(timings, "DEPARTURE", 600)
    server = await stage.serve(kind)
    # The servers drop their clients in opposite orders, so there are some on each side of the bot.
    early, early_seat = await stage.people("early", "seat1")
    bot = stage.bot()
    await bot.roster()
    late, late_seat = await stage.people("late", "seat2")
    for member, seat in ((early, early_seat), (late, late_seat)):
        await member.join(ROOM)
        seat.say("tableside", "hello")
        await bot.next(Incoming)
    for _ in range(2):
        assert await bot.delivers(ROOM, "by now, the seats are watched")

    await server.stop()
    await bot.reports(Roster("net", ROOM, None))
    await bot.next(Trouble, lambda t: t.cause is Cause.REFUSED)
    assert not bot.adapter.connected
    await server.start()
    await stage.people("seat1")
    await bot.reports(Reachable(stage.guest("seat1")))
    await until(lambda: bot.adapter.in_room(ROOM))
    assert not bot.all(Gone)
    assert sum(t.cause is Cause.ANONYMOUS for t in bot.all(Trouble)) == (kind is Ngircd)


@pytest.mark.server
@pytest.mark.usefixtures("either_order")
async def test_a_quit_that_only_sounds_like_a_shutdown_is_a_departure(stage, monkeypatch):
    monkeypatch.setattr(timings, "DEPARTURE", 600)
    await stage.serve(Inspircd)
    bot = stage.bot()
    ann, stranger = await stage.people("ann", "stranger", room=ROOM, user="ann")
    await bot.roster(lambda people: len(people) == 2)
    await ann.quit("Server shutting down")
    await stranger.rename("ann")
    assert await bot.next((Gone, Renamed)) == Gone(stage.guest("ann"))


@pytest.mark.server
async def test_accounts_in_a_channel(stage):
    await stage.serve(Inspircd, services=True)
    (ann,) = await stage.people("Ann", room=ROOM)
    await ann.register("secretpw")
    await ann.rename("ada")
    bot = stage.bot(trust_hostmasks=True)
    mask = f"net/ada!ann@{HOST}"
    proofs = ("account:net/ann", f"alias:{mask}", f"guest:{mask}")
    await bot.roster(lambda people: people[0].proofs == proofs)
    ann.say(ROOM, "hello")
    assert (await bot.next(Incoming)).sender.proofs == proofs
    assert [await bot.find(proof, "ann") for proof in proofs] == ["ada"] * 3
    assert await bot.find("account:elsewhere/ann", "ada") is None

    await ann.logout()
    await bot.roster(lambda people: people[0].proofs == proofs[1:])
    assert await bot.find("account:net/ann", "ada") is None


@pytest.mark.server
async def test_changes_of_host_are_followed(stage):
    await stage.serve(Inspircd)
    bot = stage.bot()
    (ann,) = await stage.people("ann", room=ROOM)
    await bot.roster(lambda people: people)
    await ann.ask("OPER test test", " 381 ")
    ann.raw("CHGHOST ann cloak.test")
    await bot.reports(Renamed(stage.guest("ann"), stage.guest("ann", host="cloak.test")))

    budget = bot.adapter.budget(ROOM)
    ann.raw(f"CHGHOST tableside {HOST}.longer")
    await until(lambda: bot.adapter.budget(ROOM) == budget - len(".longer"))


# People outside the bot's channels


@pytest.mark.server
@on_both_servers
async def test_a_guest_in_private_is_watched(stage, kind, sent, monkeypatch):
    monkeypatch.setattr(timings, "RECENT", 600)
    monkeypatch.setattr(timings, "DEPARTURE", 0.05)
    monkeypatch.setattr(timings, "SAME_SIGNON", 600)
    await stage.serve(kind)
    bot = stage.bot(rooms=())
    ann, other = await stage.people("ann", "other")
    await bot.connects()
    ann.say("tableside", "hello")
    await bot.next(Incoming)
    assert await bot.find(stage.guest("ann"), "ann") == "ann"
    await bot.next(Bookmark)

    await ann.quit()
    await bot.reports(Gone(stage.guest("ann")))
    for _ in range(3):
        assert await bot.find(stage.guest("ann"), "ann") is None
    assert starting("WHOIS", sent) == ["WHOIS ann ann"]  # For her sign-on time.

    await other.rename("ann")
    await bot.reports(Reachable(stage.guest("ann")))
    assert await bot.find(stage.guest("ann"), "ann") is None
    assert await bot.find(stage.guest("ann", "other"), "ann") == "ann"
    assert starting("WHOIS", sent) == ["WHOIS ann ann", "WHOIS ann"]
    assert bool(starting("ISON", sent)) == (kind is Ngircd)


@pytest.mark.server
async def test_a_line_says_when_it_arrived_and_whether_it_may_have_been_cut(stage):
    await stage.serve(Ngircd)
    (ann,) = await stage.people("ann", room=ROOM)
    bot = stage.bot()
    await bot.roster()
    began = time.time()
    ann.say("tableside", "x" * 400)
    ann.say(ROOM, "b")
    await bot.hears("b")
    first, second = bot.all(Incoming)
    assert (first.cut, second.cut) == (True, False)
    assert began <= first.arrived <= second.arrived <= time.time()


@pytest.mark.server
async def test_an_account_in_private_is_verified_and_awaited(stage):
    await stage.serve(Inspircd, services=True)
    bot = stage.bot(rooms=())
    first, second = await stage.people("ann", "second")
    await bot.connects()
    await first.register("secretpw")
    assert await bot.find("account:net/ann", "old_nick") == "ann"
    await first.quit()
    await bot.next(Gone)

    await second.rename("ann")
    await bot.reports(Reachable("account:net/ann"))
    assert await bot.find("account:net/ann", "ann") is None
    await second.identify("secretpw")
    await bot.reports(Reachable("account:net/ann"))
    assert await bot.find("account:net/ann", "ann") == "ann"


@pytest.mark.server
async def test_a_second_search_does_not_ask_again_after_a_stranger(stage, sent):
    """Delivery searches twice for each letter, and every WHOIS counts against the pace."""
    await stage.serve(Inspircd, services=True)
    bot = stage.bot(rooms=())
    ann, _ = await stage.people("ann", "old_nick")
    await bot.connects()
    await ann.register("secretpw")
    assert await bot.find("account:net/ann", "old_nick") == "ann"
    bot.adapter._session.contacts._contacts["old_nick"].seen_at -= timings.RECENT
    assert await bot.find("account:net/ann", "old_nick") == "ann"
    assert sent.all.count("WHOIS old_nick") == 1


@pytest.mark.server
async def test_a_search_made_while_offline_is_taken_up(stage):
    await stage.serve(Ngircd)
    await stage.people("ann")
    bot = stage.bot(rooms=())
    assert await bot.find(stage.guest("ann"), "ann") is None
    await bot.reports(Reachable(stage.guest("ann")))
    assert await bot.find(stage.guest("ann"), "ann") == "ann"


@pytest.mark.server
async def test_the_watch_is_bounded_and_outgrows_monitor(stage, sent, monkeypatch):
    monkeypatch.setattr(contacts, "MAX_CONTACTS", 35)  # InspIRCd monitors 30.
    await stage.serve(Inspircd)
    bot = stage.bot(rooms=())
    (ann,) = await stage.people("ann")
    await bot.connects()
    for n in range(50):
        assert await bot.find(stage.guest(f"p{n}", "ann"), f"p{n}") is None
    sent.skip()
    poll = await sent.next(lambda line: line.startswith("ISON") and line.count(" ") == 5)
    polled = poll.split()[1:]
    for nick in (polled[0], "p20"):
        await ann.rename(nick)
        await bot.reports(Reachable(stage.guest(nick, "ann")))


@pytest.mark.server
async def test_many_rooms_and_searches_do_not_trip_flood_limits(stage, sent):
    await stage.serve(Inspircd, flood_limits=True)
    (ann,) = await stage.people("ann", source="127.0.0.2")
    rooms = [f"#table{n}" for n in range(20)]
    for room in rooms:
        await ann.join(room)
    bot = stage.bot(rooms=rooms, seconds_per_line=2)
    await until(lambda: all(map(bot.adapter.in_room, rooms)))
    searches = [asyncio.create_task(bot.find(stage.guest(f"p{n}"), f"p{n}")) for n in range(500)]
    assert all(await asyncio.gather(*(bot.delivers(room, "a result") for room in rooms[:4])))
    assert len(starting("JOIN", sent)) == 2
    assert len(starting(("WHO", "MONITOR"), sent)) < 10
    await bot.stop()
    assert not any(await asyncio.gather(*searches))
    assert not bot.all(Trouble)


# Getting in, and getting back in


@pytest.mark.server
async def test_a_server_password(stage, caplog):
    caplog.set_level(logging.DEBUG)
    await stage.serve(Ngircd, password="open sesame")
    await stage.bot(server_password="open sesame").roster()
    assert "sesame" not in caplog.text


@pytest.mark.server
@on_both_servers
async def test_certificates_are_verified(stage, kind):
    server = await stage.serve(kind)
    wary = stage.bot(server.tls_port, tls=True)
    assert (await wary.next(Trouble)).cause is Cause.CERTIFICATE
    await wary.stop()
    await stage.bot(server.tls_port, tls=True, ca_file=server.ca_file).roster()


@pytest.mark.server
async def test_lines_are_not_held_back_by_the_kernel(stage):
    await stage.serve(Ngircd)
    connection = Connection(Limits(0))
    await connection.open(IrcSettings(protocol="irc", host=HOST, port=stage.server.port, tls=False))
    options = connection.transport.get_extra_info("socket")
    assert options.getsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY)
    connection.transport.abort()


@pytest.mark.server
async def test_a_kernel_need_not_know_quick_acknowledgements(stage, monkeypatch):
    monkeypatch.setattr(socket, "TCP_QUICKACK", 9999, raising=False)
    await stage.serve(Ngircd)
    assert isinstance(await stage.bot().next((Connected, Trouble)), Connected)


@pytest.mark.server
async def test_sasl_opens_a_locked_room_and_evicts_the_ghost(stage, sent, caplog):
    caplog.set_level(logging.DEBUG)
    await stage.serve(Inspircd, services=True)
    ann, owner = await stage.people("ann", "tableside", room=ROOM)
    await owner.register("secretpw")
    await owner.quit()
    await ann.ask(f"MODE {ROOM} +R", "MODE")

    wrong = stage.bot(nick="wrong", account="tableside", password="mistaken")
    assert (await wrong.next(Trouble)).cause is Cause.PASSWORD
    await wrong.stop()
    assert "CAP END" not in sent.all

    proxy = await stage.enter(Proxy(stage.server.port))
    guest = stage.bot(nick="guest")
    bot = stage.bot(proxy.port, account="tableside", password="secretpw")
    assert (await guest.next(Trouble)).cause is Cause.LOCKED
    await bot.roster()

    proxy.silence()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(timings, "ECHO", 0)
        patch.setattr(timings, "ANSWER", 0.05)
        assert await bot.send(ROOM, "into the void") == Lost()
    await ann.sees(r"^:tableside_!\S+ NICK :?tableside$")
    for secret in ("secretpw", "mistaken", b64encode(b"\0tableside\0secretpw").decode()):
        assert secret not in caplog.text + repr(wrong.events.all + bot.events.all)


@pytest.mark.server
@pytest.mark.parametrize("options", [{}, {"modules": ()}], ids=["no services", "no CAP"])
async def test_it_never_enters_without_its_account(stage, sent, options):
    await stage.serve(Inspircd, **options)
    bot = stage.bot(account="tableside", password="secretpw")
    assert "SASL" in (await bot.next(Trouble)).detail
    assert not starting(("CAP END", "JOIN"), sent)


@pytest.mark.server
async def test_a_ban_from_the_server(stage):
    await stage.serve(Inspircd)
    (ann,) = await stage.people("ann", source="127.0.0.2")
    await ann.ask("OPER test test", " 381 ")
    ann.raw(f"KLINE tableside@{HOST} 1h :no bots")
    await ann.sync()
    assert (await stage.bot().next(Trouble)).cause is Cause.BANNED


async def test_capabilities_can_span_lines(stage, sent):
    async def converse(reader, writer):
        writer.write(b":s CAP * LS * :batch unknown\r\n:s CAP * LS :account-tag sts=port=1\r\n")
        await reader.read()

    stage.bot(await stage.script(converse))
    assert await sent.next(lambda line: "REQ" in line) == "CAP REQ :account-tag batch"


async def test_a_server_that_never_greets_is_given_up(stage, monkeypatch):
    monkeypatch.setattr(timings, "REGISTER", 0.05)
    bot = stage.bot(await stage.script(lambda reader, _: reader.read()))
    assert "greeting" in (await bot.next(Trouble)).detail


@pytest.mark.server
async def test_a_silent_link_is_replaced(stage, monkeypatch):
    monkeypatch.setattr(timings, "IDLE", 0.1)
    await stage.serve(Ngircd)
    (ann,) = await stage.people("ann", room=ROOM)
    proxy = await stage.enter(Proxy(stage.server.port))
    bot = stage.bot(proxy.port, trust_hostmasks=True)
    await bot.roster()
    with monkeypatch.context() as patch:  # A link that works must not be given so little time.
        proxy.silence()
        patch.setattr(timings, "ANSWER", 0.05)
        assert (await bot.next(Trouble)).detail == "the server stopped answering"
    await ann.sees_join("tableside_", ROOM)
    ann.say(ROOM, "hello")
    assert (await bot.next(Incoming)).bot_nick == "tableside_"


@pytest.mark.server
async def test_a_taken_nick_is_taken_back(stage, monkeypatch):
    await stage.serve(Ngircd)
    in_sight, _ = await stage.people("tableside", "tableside_", room=ROOM)
    await stage.bot().roster()
    await in_sight.rename("ann")
    await in_sight.sees(r"^:tables\d{3}!\S+ NICK :tableside$")

    monkeypatch.setattr(timings, "RECLAIM_NICK", 0.05)
    (out_of_sight,) = await stage.people("dice")
    await stage.bot(nick="dice").roster()
    await out_of_sight.quit()
    await in_sight.sees_join("dice", ROOM)


@pytest.mark.server
@on_both_servers
@pytest.mark.usefixtures("either_order")
async def test_it_keeps_knocking_and_says_why_once(stage, kind, sent):
    await stage.serve(kind)
    (ann,) = await stage.people("ann")
    locks = {"#keyed": "+k key", "#wrong": "+k key", "#invited": "+i", "#banned": "+b tableside"}
    for room, lock in locks.items():
        await ann.join(room)
        await ann.ask(f"MODE {room} {lock}", " MODE ")
    keys = {"#KEYED": "key", "#wrong": "guess"}
    bot = stage.bot(rooms=("#open", *locks), room_passwords=keys, trust_hostmasks=True)
    for _ in range(3):
        await sent.next(lambda line: line.startswith("JOIN") and "#banned" in line)
    assert sorted((t.room, t.cause) for t in bot.all(Trouble)) == [
        ("#banned", Cause.BANNED),
        ("#invited", Cause.LOCKED),
        ("#wrong", Cause.LOCKED),
    ]
    assert [room for room in ("#open", *locks) if bot.adapter.in_room(room)] == ["#open", "#keyed"]
    ann.raw("MODE #banned -b tableside!*@*")
    await bot.next(Roster, lambda roster: roster.room == "#banned")

    for room in ("#keyed", "#banned"):
        ann.raw(f"KICK {room} tableside :out")
    await bot.reports(Roster("net", "#keyed", None))
    await bot.next(Roster, lambda roster: roster.room == "#keyed" and roster.people)
    assert not bot.all(Gone)
