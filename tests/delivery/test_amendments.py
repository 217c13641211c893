"""A post's relayed copies follow its edits and its removal, whenever those come."""

import asyncio
from itertools import count

import pytest

from adapters.base import Capabilities, Lost, Refused, Taken
from adapters.events import Incoming, Reachable, Retraction, Roster
from adapters.messages import Aside, Message, Name, Speaker, Spoiler, UserText
from adapters.rendering import NO_PING, PLAIN
from relay.delivery import refusals
from relay.mail import copies, differences
from tests.delivery.test_erased_mail import running
from tests.delivery.test_races import ANN, BOB, CY, NET, ROOM
from tests.delivery.test_relayed_copies import delivered
from tests.support.processes import until

LONG = " ".join(f"word{number:03}" for number in range(110))  # This fills three messages.


class Screens:
    """A server that applies edits and removals, and may hold back its receipts for the room."""

    def __init__(self):
        self.messages = {}  # The address and text of each, by id.
        self.sent = []
        self.has_ids, self.refuses_changes = True, False
        self.held = None  # Once it is a list, the room's receipts wait in it.
        self._ids = map(str, count())

    def attach(self, table):
        table.adapter.send, table.screens = self.send, self
        table.adapter.capabilities = Capabilities(multiline=self.has_ids)

    def send(self, message):
        self.sent.append(message)
        id = message.edits or message.removes or next(self._ids)
        receipt = Taken(id if self.has_ids else None)
        if self.refuses_changes and (message.edits or message.removes):
            receipt = Refused()
        elif message.removes:
            self.messages.pop(id, None)
        else:
            self.messages[id] = (message.to, message.text.replace(NO_PING, ""))
        future = asyncio.get_running_loop().create_future()
        if self.held is not None and message.to == ROOM:
            self.held.append((future, receipt))
        else:
            future.set_result(receipt)
        return future

    def confirm(self):
        held, self.held = self.held, None
        for future, receipt in held:
            future.set_result(receipt)

    def at(self, to):
        """Return what is shown there of Ann's posts."""
        shown = (text for where, text in self.messages.values() if where == to)
        hers = (text for text in shown if text.startswith(("<ann>", "A post by")))
        return [text for text in hers if text != "<ann> Hello."]  # She says that at each start.

    def words_at(self, to):
        return " ".join(text.removeprefix("<ann> ") for text in self.at(to))


async def open_game(table):
    table.say(CY, "!game new Salt percentile\n!invite", ROOM)
    invitation = await until(lambda: [m.text for m in table.screens.sent if "!join" in m.text])
    for person in (ANN, BOB):
        table.say(person, " ".join(invitation[0].split()[-2:]))
    await delivered(table)
    table.screens.messages.clear()
    table.screens.sent.clear()


@pytest.fixture
async def table(tmp_path, caplog):
    async with running(tmp_path / "bot.db", Screens().attach) as table:
        await open_game(table)
        yield table
    assert not [each for each in caplog.get_records("call") if each.levelname == "ERROR"]


_edits = map(str, count())


def post(table, text, id="m1"):
    """Ann writes from her seat, and so to the room and to Bob's seat."""
    table.worker.submit(Incoming(NET, None, ANN, text, "tableside", id=id))


def edit(table, text):
    edited = Incoming(NET, None, ANN, text, "bot", id=next(_edits), edit=True, original="m1")
    table.worker.submit(edited)


def remove(table):
    table.worker.submit(Retraction(NET, None, ANN, "m1"))


def open_room(table):
    table.adapter.in_room = lambda room: True
    table.delivery.note(Roster(NET, ROOM, (BOB,)))


async def test_copies_change_in_place_and_the_author_hears_nothing(table):
    post(table, "Along the wlal.")
    post(table, "Then on.", id="m2")
    await delivered(table)
    edit(table, "Along the wal.")
    edit(table, "Along the wall.")
    await delivered(table)
    for to in (ROOM, "bob"):
        assert table.screens.at(to) == ["<ann> Along the wall.", "<ann> Then on."]
    edit(table, "Along the walls.")
    remove(table)
    await delivered(table)
    assert table.screens.at(ROOM) == table.screens.at("bob") == ["<ann> Then on."]
    assert not table.screens.at("ann")
    assert len(table.query("SELECT 1 FROM relayed_copies")) == 2


async def test_a_long_post_grows_and_shrinks_and_only_changed_pieces_are_sent(table):
    post(table, "Short.")
    await delivered(table)
    for text, pieces, sent in ((LONG, 3, 3), (f"{LONG}!", 3, 1), ("Short again.", 1, 3)):
        table.screens.sent.clear()
        edit(table, text)
        await delivered(table)
        for to in (ROOM, "bob"):
            assert table.screens.words_at(to) == text and len(table.screens.at(to)) == pieces
            assert sum(each.to == to for each in table.screens.sent) == sent


@pytest.mark.parametrize("has_ids", [True, False])
@pytest.mark.parametrize("removed", [False, True])
async def test_a_waiting_letter_goes_out_revised_or_not_at_all(tmp_path, has_ids, removed):
    screens = Screens()
    screens.has_ids = has_ids

    def shut(table):
        screens.attach(table)
        table.shut_room()

    async with running(tmp_path / "bot.db", screens.attach) as table:
        await open_game(table)
        table.shut_room()
        if not removed:
            post(table, "Along the wlal.")
        await table.saved()
    async with running(tmp_path / "bot.db", shut) as table:
        if removed:  # An earlier run might have sent it, and the room would then be told.
            post(table, "Along the wlal.")
        edit(table, "Along the wal.")
        edit(table, "Along the wall.")
        if removed:
            remove(table)
        await table.saved()
        await until(lambda: not table.query("SELECT 1 FROM outbox WHERE kind = 'amendment'"))
    async with running(tmp_path / "bot.db", screens.attach) as table:
        await delivered(table)
    sent = [m.text.replace(NO_PING, "") for m in screens.sent if m.to == ROOM]
    assert [text for text in sent if "Along" in text or "removed" in text] == (
        [] if removed else ["<ann> Along the wall."]
    )


@pytest.mark.parametrize("removed", [False, True])
async def test_a_post_on_its_way_is_amended_once_it_has_its_receipts(table, removed):
    table.screens.held = []
    post(table, LONG)
    await until(lambda: len(table.screens.held) == 3)
    edit(table, "Brief.")
    if removed:
        remove(table)
    table.say(CY, "!roll d6 # meanwhile", ROOM)
    await until(lambda: any("meanwhile" in text for _, text in table.screens.messages.values()))
    table.screens.confirm()
    await delivered(table)
    assert table.screens.at(ROOM) == ([] if removed else ["<ann> Brief."])


@pytest.mark.parametrize("removed", [False, True])
async def test_a_post_that_a_restart_left_half_sent_is_amended(tmp_path, removed):
    screens = Screens()

    def send_one(message):
        if message.to == ROOM:
            table.shut_room()
        return screens.send(message)

    async with running(tmp_path / "bot.db", screens.attach) as table:
        await open_game(table)
        table.adapter.send = send_one
        post(table, LONG)
        await until(lambda: table.query("SELECT 1 FROM relayed_copies WHERE room IS NOT NULL"))
    async with running(tmp_path / "bot.db", lambda t: (screens.attach(t), t.shut_room())) as table:
        remove(table) if removed else edit(table, f"So {LONG}")
        await table.saved()
        open_room(table)
        await delivered(table)
    assert screens.words_at(ROOM) == ("" if removed else f"So {LONG}")


async def test_an_amendment_that_a_restart_cut_short_is_finished(tmp_path):
    screens = Screens()
    async with running(tmp_path / "bot.db", screens.attach) as table:
        await open_game(table)
        post(table, LONG)
        await delivered(table)
        screens.held = []
        edit(table, f"So {LONG}")
        await until(lambda: screens.held)
    screens.held = None
    async with running(tmp_path / "bot.db", screens.attach) as table:
        await delivered(table)
    assert screens.words_at(ROOM) == screens.words_at("bob") == f"So {LONG}"


async def test_a_post_edited_on_its_way_is_repeated_under_its_own_id_after_a_restart(tmp_path):
    screens = Screens()
    async with running(tmp_path / "bot.db", screens.attach) as table:
        await open_game(table)
        screens.held = []
        post(table, "teh")
        await until(lambda: screens.held)
        edit(table, "the")
        await until(lambda: table.query("SELECT 1 FROM outbox WHERE begun AND room IS NOT NULL"))
    screens.held = None
    async with running(tmp_path / "bot.db", screens.attach) as table:
        await delivered(table)
    first, again = [each.id for each in screens.sent if each.to == ROOM and "teh" in each.text]
    assert first == again and screens.at(ROOM)[-1] == "<ann> the"


async def test_a_removal_is_told_if_a_restart_lost_the_receipt_for_its_post(tmp_path):
    screens = Screens()
    async with running(tmp_path / "bot.db", screens.attach) as table:
        await open_game(table)
        screens.held = []
        post(table, "teh")
        await until(lambda: screens.held)
    screens.held = None
    async with running(tmp_path / "bot.db", lambda t: (screens.attach(t), t.shut_room())) as table:
        remove(table)
        await table.saved()
        open_room(table)
        await delivered(table)
    assert screens.at(ROOM) == ["<ann> teh", "A post by ann was removed."]


async def test_an_edit_whose_receipt_is_lost_is_sent_again(table, monkeypatch):
    monkeypatch.setattr(refusals, "LONGEST_PAUSE", 0)
    post(table, "teh")
    await delivered(table)
    table.screens.held = []
    edit(table, "the")
    await until(lambda: table.screens.held)
    table.screens.held = [(table.screens.held[0][0], Lost())]
    table.screens.confirm()
    await delivered(table)
    first, again = [each for each in table.screens.sent if each.to == ROOM and each.edits]
    assert first == again and table.screens.at(ROOM) == ["<ann> the"]


@pytest.mark.parametrize("cause", ["no ids", "refusal", "too old"])
async def test_a_copy_that_cannot_change_gets_one_short_line(table, monkeypatch, cause):
    table.screens.has_ids = cause != "no ids"
    table.screens.refuses_changes = cause == "refusal"
    if cause == "too old":
        monkeypatch.setattr(copies, "LINES_KEPT", 0)
    post(table, LONG)
    await delivered(table)
    edit(table, LONG.replace("word002", "a slip"))
    await delivered(table)
    remove(table)
    await delivered(table)
    for to in (ROOM, "bob"):
        assert table.screens.at(to)[3:] == [
            '<ann> [edited] "word000 word001 word002 word003 word004…"'
            ' → "word000 word001 a slip word003 word004…"',
            "A post by ann was removed.",
        ]


async def test_a_seats_amendment_waits_for_the_chat_that_holds_the_copy(table):
    post(table, "teh")
    await delivered(table)
    table.adapter.absent.add("bob")
    edit(table, "the")
    await until(lambda: table.query("SELECT via FROM outbox WHERE pinned") == [BOB.proofs])
    assert table.screens.at("bob") == ["<ann> teh"]
    table.adapter.absent.clear()
    table.worker.submit(Reachable(BOB.proofs[0]))
    await delivered(table)
    assert table.screens.at("bob") == ["<ann> the"]


async def test_a_waiting_edit_goes_with_its_author(table):
    post(table, "teh")
    await delivered(table)
    table.shut_room()
    edit(table, "the secret")
    table.say(ANN, "!forget me: confirm")
    await table.saved()
    assert not table.query("SELECT 1 FROM outbox WHERE wording IS NOT NULL")


def short_line(old, new):
    def said(spans):
        spans = (UserText(each) if isinstance(each, str) else each for each in spans)
        return Message(tuple(spans), Speaker(Name("ann")))

    line = PLAIN.message(differences.of_edit(said(old), said(new), {"bob"}))
    return line.removeprefix("<ann> [edited] ")


@pytest.mark.parametrize(
    ("old", "new", "line"),
    [
        (["a b c teh d e f"], ["a b c the d e f"], '"…b c teh d e…" → "…b c the d e…"'),
        (["a b c"], ["a b c d"], '"…b c" → "…b c d"'),
        (["a wall"], ["a wa", UserText("ll", bold=True)], "(only its formatting or links)"),
        (["so ", Spoiler("he dies")], ["so ", Spoiler("she dies")], '"so [spoiler]"'),
        (["so he dies"], ["so ", Spoiler("he dies")], '"so [spoiler]"'),
        (["teh ", Spoiler("end")], ["the ", Spoiler("end")], '"teh [spoiler]" → "the [spoiler]"'),
        (["hi Bob"], ["hi, Bob!"], f'"hi B{NO_PING}ob" → "hi, B{NO_PING}ob!"'),
        (["teh end"], ["the end ", Aside("((brb))")], '"teh end" → "the end"'),
        (["so "], ["so ", Aside("((he ||dies||))")], '"so [spoiler]"'),
        (
            ["teh a b c d e teh"],
            ["the a b c d e the"],
            '"teh a b…" → "the a b…"; "…d e teh" → "…d e the"',
        ),
        (["he dies a b c d e"], ["a b c d e ", Spoiler("he dies")], '"a b…"; "…d e [spoiler]"'),
        (["x"], ['" | #3'], '"x" → "\' / #3"'),
    ],
)
def test_the_short_line_says_what_changed(old, new, line):
    assert short_line(old, new) == line


def test_the_short_line_counts_the_changes_that_it_leaves_out():
    old, new = ("a b c d e teh " * 5, "a b c d e the " * 5)
    assert short_line([old], [new]).endswith('"…d e the a b…"; and 2 more changes')


@pytest.mark.parametrize("text", [LONG, "語" * 2000])
def test_the_short_line_is_short_however_much_changed(text):
    assert len(short_line([text], [f"x{text[::-1]}"])) < 400
