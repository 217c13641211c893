"""The Discord adapter, with the real discord.py against the stand-in."""

import asyncio
import logging
import re
import time
from contextlib import suppress

import discord
import pytest
from hypothesis import given
from hypothesis import strategies as st

from adapters.base import Lost, Outgoing, Refused, RetryAfter, Taken
from adapters.discord import direct_chats, gateway, tasks, webhooks
from adapters.discord.rendering import DiscordRenderer
from adapters.events import Cause, Connected, Incoming, Trouble
from adapters.messages import Comment, Manner, Message, Name, Speaker, Spoiler, UserText
from adapters.rendering import PLAIN
from relay.parsing.text import plain
from relay.people.nicks import nick_key
from tests.adapters.harnesses.discord import OnDiscordStandIn
from tests.support import discord_guild as guild
from tests.support.discord_hosts import NOWHERE, point_at
from tests.support.discord_markdown import shown
from tests.support.processes import HOST, until


@pytest.fixture
async def net(tmp_path, caplog, waits):
    async with OnDiscordStandIn(tmp_path) as harness:
        await harness.start()
        yield harness
    assert not [each for each in caplog.get_records("call") if each.levelno >= logging.WARNING]


def speech(name, text, character=None, manner=Manner.SAYS):
    return Message((UserText(text),), Speaker(Name(name), character and Name(character), manner))


def newest(net):
    return next(reversed(net.server.messages.values()))


async def test_with_no_stand_in_it_gets_nowhere(net):
    point_at(NOWHERE)
    assert discord.http.Route("GET", "/").url.startswith(f"http://{HOST}:")
    assert (await net.run_bot().next(Trouble)).cause is Cause.REFUSED
    assert not net.server.requests


# Writing

MARKS = [
    "*",
    "**",
    "_",
    "__",
    "~~",
    "`",
    "```",
    "||",
    "\\",
    "> ",
    "# ",
    "-# ",
    "- ",
    "1. ",
    " ",
    "a",
]
MARKS += ["<@1>", "<#2>", "<t:3>", "<:axe:4>", ":smile:", "[a](http://b.c)", "https://a.b/_c_"]
typed = st.lists(st.sampled_from(MARKS), min_size=1, max_size=8).map("".join)


@given(typed, typed)
def test_every_symbol_shows_as_typed(name, text):
    renderer = DiscordRenderer()
    for message in (
        Message((UserText(text),)),
        Message((Name(name), ": 2*d6*3", Comment(text)), entry="#1"),
        speech(name.strip() or "a", text),
        speech("ann", text, manner=Manner.ACTS),
    ):
        assert shown(renderer.message(message), {}) == PLAIN.message(message)
    assert shown(renderer.unlabelled([speech("ann", text)]), {}) == text.strip()


@given(typed.filter(str.strip))
def test_nothing_gets_out_of_a_spoiler(text):
    written = DiscordRenderer().message(Message((Spoiler(text.strip()),)))
    assert shown(written, {}) == f"[spoiler: {text.strip().replace('|', '¦')}]"


async def test_speakers_have_their_own_names_where_discord_allows_them(net, ann, bot):
    net.server.refused_names += "|wumpus"  # A rule that the adapter does not know.
    for message, heard_from, text in (
        (speech("bob", "hail", "Vex"), "Vex (bob)", "<Vex (bob)> hail"),
        (speech("bob", "bows", manner=Manner.ACTS), "bob", "<bob> bows"),
        (speech("Clyde", "one"), "tableside", "<Clyde> one"),
        (speech("Discordia", "two"), "tableside", "<Discordia> two"),
        (speech("Wumpus", "three"), "tableside", "<Wumpus> three"),
        (speech("Tableside", "#9 ann: 20"), "tableside", "<Tableside> #9 ann: 20"),
    ):
        assert await bot.delivers(net.room, message)
        assert ((heard := await ann.heard.next()).nick, heard.text) == (heard_from, text)
    assert len(net.server.webhooks) == 1 and not bot.all(Incoming)


async def test_a_webhooks_post_in_a_thread_is_edited_and_pings_nobody(net, ann, bot):
    thread = net.server.add_thread(net.room)
    ann.say(thread, "here")
    await bot.hears("here")
    copy = (await bot.send(thread, speech("bob", "teh"), private=False)).remote_id
    assert await bot.delivers(thread, speech("bob", "@everyone"), private=False, edits=copy)
    assert ann.shows() == ["<bob> @everyone"] and not net.server.pings
    assert await bot.delivers(thread, "Removed.", private=False, removes=copy)
    assert not ann.shows()


async def test_an_edit_is_refused_once_the_posts_webhook_is_gone(net, ann, bot):
    copy = (await bot.send(net.room, speech("bob", "teh"))).remote_id
    net.server.webhooks.clear()
    assert await bot.send(net.room, speech("bob", "the"), edits=copy) == Refused()
    assert ann.shows() == ["<bob> teh"]


async def test_speech_gets_a_label_when_the_webhook_is_deleted_forbidden_or_spent(net, ann, bot):
    async def heard_from(text):
        assert await bot.delivers(net.room, speech("bob", text))
        heard = await ann.heard.next()
        assert heard.text == f"<bob> {text}"
        return heard.nick

    assert await heard_from("first") == "bob"
    net.server.webhooks.clear()
    assert [await heard_from("gone"), await heard_from("anew")] == ["tableside", "bob"]
    net.server.deny(guild.MANAGE_WEBHOOKS)
    ann.say(net.room, "denied")
    await bot.hears("denied")
    assert await heard_from("forbidden") == "tableside"
    net.server.deny(0)
    assert {await heard_from(str(n)) for n in range(20)} == {"bob", "tableside"}
    assert not net.server.invalid_requests


@pytest.mark.parametrize(
    ("route", "seconds"),
    [
        ("POST /webhooks/{webhook_id}/{webhook_token}", 3600),
        ("GET /channels/{channel_id}/webhooks", 3600),
        ("POST /channels/{channel_id}/webhooks", 29),  # The library would sleep through this one.
    ],
)
async def test_speech_gets_a_label_while_its_webhook_is_rate_limited(
    net, ann, bot, monkeypatch, route, seconds
):
    monkeypatch.setattr(webhooks, "SECONDS_TO_FIND", 1)
    net.server.limited[route] = seconds
    for message in (speech("bob", "one"), speech("bob", "two"), "#1 bob: 6"):
        bot.send(net.room, message)
    await until(lambda: len(ann.texts()) == 3, seconds=20)
    assert ann.texts() == ["<bob> one", "<bob> two", "#1 bob: 6"]
    assert {heard.nick for heard in ann.heard.all} == {"tableside"}
    assert len(net.server.invalid_requests) == 1


async def test_a_webhook_is_used_again_once_its_rate_limit_ends(net, ann, bot):
    net.server.limited["POST /webhooks/{webhook_id}/{webhook_token}"] = 0.001
    assert await bot.delivers(net.room, speech("bob", "one"))
    net.server.limited.clear()
    limited_at = time.monotonic()
    await until(lambda: time.monotonic() > limited_at + 0.001)
    assert await bot.delivers(net.room, speech("bob", "two"))
    assert [heard.nick for heard in ann.heard.all] == ["tableside", "bob"]


async def test_under_a_rate_limit_a_webhooks_edit_is_refused_and_a_removal_is_put_off(net, bot):
    copy = (await bot.send(net.room, speech("bob", "teh"))).remote_id
    route = "/webhooks/{webhook_id}/{webhook_token}/messages/{message_id}"
    net.server.limited |= {f"PATCH {route}": 40, f"DELETE {route}": 40}
    assert await bot.send(net.room, speech("bob", "the"), edits=copy) == Refused()
    assert await bot.send(net.room, "Removed.", removes=copy) == RetryAfter(40)


async def test_a_repeat_after_a_lost_answer_shows_once(net, ann, bot):
    message = Outgoing(net.room, "once", (Message(("once",)),), "a" * 24)
    net.server.lose_answers = 1
    receipts = await asyncio.gather(bot.adapter.send(message), bot.send(net.room, "behind"))
    assert receipts == [Lost(), Lost()]
    assert isinstance(await bot.adapter.send(message), Taken)
    assert ann.texts() == ["once"]


async def test_a_flood_keeps_to_the_rate_limit_and_a_muted_bot_does_not_ask(net, ann, bot):
    await asyncio.gather(*(bot.send(net.room, str(n)) for n in range(40)))
    assert len(ann.texts()) == 40
    net.server.deny(guild.SEND)
    ann.say(net.room, "muted")
    await bot.hears("muted")
    assert await bot.send(net.room, "unheard") == Refused(Cause.LOCKED)
    assert not net.server.invalid_requests


# Reading


async def test_markup_arrives_as_its_author_saw_it(net, ann, bot):
    bob = await net.person("bob", "Bob: [x]")
    for content, text in {
        f"<@{ann.id}> see <#{net.room}> <:axe:3>": "@ann see #salt :axe:",
        f"<@{bob.id}> <@9> <@&{guild.MODERATORS}>": "<Bob_ [x]> @unknown-user @mods",
        f"<@{guild.BOT['id']}> roll 2\\*d6\\*3": "@tableside roll 2*d6*3",
        "so ||he\ndies|| `a\\*` <t:0:R>": "so ||he||\n||dies|| `a\\*` 1970-01-01 00:00 UTC",
        ">>> I hit\n[[d20]] <https://a.b/c>": "> I hit\n> [[d20]] https://a.b/c",
    }.items():
        ann.say(net.room, content)
        assert (await bot.next(Incoming)).text == text


@pytest.mark.parametrize("nick", ["[[d20]]", "［\u200b［d20］］", "a; d20, b", "((a|| ```"])
async def test_a_mention_brings_no_mark_of_its_own_and_still_names_its_person(net, ann, bot, nick):
    bob = await net.person("bob", nick)
    known = (await bot.roster(lambda people: len(people) == 2)).people[-1].nick
    thread = net.server.add_channel(nick)
    ann.say(net.room, f"<@{bob.id}>\n<#{thread}>")
    text = (await bot.next(Incoming)).text
    assert not re.search(r"\[\[|\(\(|\|\||``|[;,]", plain(text))
    assert nick_key(text.splitlines()[0][1:-1]) == nick_key(known)


async def test_a_picture_with_no_text_gives_its_name_and_its_link(net, ann, bot):
    url = "https://cdn.example/map.png?ex=1&hm=2"
    file = {"id": "1", "size": 1, "url": url, "proxy_url": url, "content_type": "image/png"}
    ann.say(net.room, "", attachments=[file | {"filename": "[[d20]].png"}])
    assert (await bot.next(Incoming)).text == f"[picture: _[d20]].png] {url}"
    ann.say(net.room, "", attachments=[file | {"filename": "SPOILER_end.png", "flags": 8}])
    assert (await bot.next(Incoming)).text == f"||[picture: SPOILER_end.png] {url}||"


async def test_a_forwarded_picture_is_quoted_and_a_poll_is_spelt_out(net, ann, bot):
    url = "https://cdn.example/map.png"
    file = {"id": "1", "size": 1, "url": url, "proxy_url": url, "content_type": "image/png"}
    forwarded = {"type": 0, "content": "", "embeds": [], "edited_timestamp": None}
    forwarded |= {"timestamp": guild.LONG_AGO, "attachments": [file | {"filename": "map.png"}]}
    ann.say(net.room, "", message_snapshots=[{"message": forwarded}])
    assert (await bot.next(Incoming)).text == f"> [picture: map.png] {url}"

    answers = [
        {"text": "!roll d6"},
        {"text": "Run", "emoji": {"id": None, "name": "🏃"}},
        {"text": "Fight", "emoji": {"id": "3", "name": "axe"}},
    ]
    numbered = [{"answer_id": n, "poll_media": each} for n, each in enumerate(answers, 1)]
    poll = {"question": {"text": "Well,\nwhat now?"}, "answers": numbered, "expiry": guild.LONG_AGO}
    ann.say(net.room, "", poll=poll)
    text = (await bot.next(Incoming)).text
    assert text == "[poll] Well, what now?\n• !roll d6\n• 🏃 Run\n• :axe: Fight"


async def test_a_link_preview_is_no_edit(net, ann, bot):
    id = ann.say(net.room, "see https://a.b")
    net.server.announce("MESSAGE_UPDATE", newest(net) | {"embeds": [{"url": "https://a.b"}]})
    ann.edit(id, "see https://a.c")
    net.server.announce("MESSAGE_UPDATE", newest(net) | {"embeds": [{"url": "https://a.c"}]})
    ann.say(net.room, "done")
    await bot.hears("done")
    assert [each.text for each in bot.all(Incoming) if each.edit] == ["see https://a.c"]


async def test_an_edit_that_history_has_overtaken_is_not_played(net, ann, bot):
    id = ann.say(net.room, "one")
    ann.edit(id, "two")
    overtaken = dict(newest(net))
    ann.edit(id, "three")
    net.server.announce("MESSAGE_UPDATE", overtaken)
    ann.say(net.room, "done")
    await bot.hears("done")
    assert [each.text for each in bot.all(Incoming) if each.edit] == ["two", "three"]


async def test_an_edit_is_played_though_the_bot_saw_its_words_as_it_joined(net, ann):
    ann.edit(ann.say(net.room, "one"), "two")
    bot = net.run_bot()
    await bot.roster()
    net.server.announce("MESSAGE_UPDATE", newest(net))
    ann.say(net.room, "done")
    await bot.hears("done")
    assert [each.text for each in bot.all(Incoming) if each.edit] == ["two"]


# Private threads


async def test_a_private_thread_is_heard_only_while_the_bot_is_a_member(net, ann, bot):
    thread = net.server.add_thread(net.room, guild.PRIVATE_THREAD)

    async def is_told_to_add_the_bot():
        net.server.commands["roll"] = {"options": []}
        ann.slash("roll", thread)
        return "Mention me" in (await ann.private_answers.next()).text

    ann.say(thread, "unheard")
    assert await is_told_to_add_the_bot()
    ann.say(thread, f"<@{ann.bot}> hello")
    assert (await bot.next(Incoming)).room == thread
    assert await bot.delivers(thread, "hello", private=False)

    net.server.remove_bot_from(thread)
    assert await is_told_to_add_the_bot()
    assert not bot.adapter.in_room(thread)
    assert await bot.send(thread, speech("bob", "hail"), private=False) == Lost()
    assert bot.texts() == ["@tableside hello"] and not net.server.invalid_requests


async def test_a_private_thread_is_a_room_only_while_the_bot_is_a_member(net, ann):
    thread = net.server.add_thread(net.room, guild.PRIVATE_THREAD)
    bot = net.run_bot(room=thread)
    assert "private thread" in (await bot.next(Trouble)).detail
    net.server.add_bot_to(thread)
    await bot.roster()
    net.server.remove_bot_from(thread)
    await bot.leaves()
    assert await bot.send(thread, speech("bob", "hail")) == Lost()
    net.server.add_bot_to(thread)
    await bot.roster()
    assert await bot.delivers(thread, speech("bob", "hail"))


async def test_what_a_private_thread_held_before_the_bot_was_added_is_not_played(net, ann, bot):
    ann.say(net.room, "heard")
    await bot.hears("heard")
    bookmarks = await bot.stop()
    thread, other = (net.server.add_thread(net.room, guild.PRIVATE_THREAD) for _ in range(2))
    before = discord.utils.snowflake_time(int(ann.say(thread, "!roll d4")))
    await until(lambda: discord.utils.utcnow() > before)
    ann.say(thread, f"<@{ann.bot}> roll d6")
    joined = discord.utils.utcnow()
    await until(lambda: (discord.utils.utcnow() - joined).total_seconds() > 0.001)  # Ids are in ms.
    ann.say(thread, "!roll d8")
    ann.say(other, "unheard")
    bot = net.run_bot(bookmarks)
    await bot.hears("!roll d8")
    assert bot.texts() == ["@tableside roll d6", "!roll d8"] and not net.server.invalid_requests


# Outages


async def test_what_was_missed_comes_once_in_order_and_late(net, ann, bot):
    thread = net.server.add_thread(net.room)
    assert await bot.delivers(f"@{ann.id}", "psst")
    ann.say(net.room, "heard")
    await bot.hears("heard")
    bookmarks = await bot.stop()
    ann.nick = "Annie"
    missed = [str(n) for n in range(130)]
    for text in missed:
        ann.say(thread if text.endswith("7") else net.room, text)
    ann.say(ann.bot, "private")

    bot = net.run_bot(bookmarks)
    await bot.roster()
    ann.say(net.room, "live")
    await until(lambda: {"live", "private"} <= set(bot.texts()))
    in_room = [each for each in bot.all(Incoming) if each.room]
    assert [each.text for each in in_room] == [*missed, "live"]
    assert all(each.late and each.sender.nick == "Annie" for each in in_room[:-1])
    assert in_room[7].thread == thread


async def test_every_direct_chat_is_caught_up_and_a_live_one_does_not_wait(net, bot, monkeypatch):
    people = [guild.Person(net.server, f"p{n}", greeted=False) for n in range(105)]
    for each in people:
        each.say(each.bot, "old")
    await until(lambda: len(bot.texts()) == len(people))
    bookmarks = await bot.stop()
    for each in people:
        each.say(each.bot, each.nick)

    monkeypatch.setattr(direct_chats, "SECONDS_PER_CHAT", 600)
    bot = net.run_bot(bookmarks)
    await bot.hears("p104")
    people[0].say(people[0].bot, "live")
    await bot.hears("live")
    assert bot.texts() == ["p104", "p0", "live"]

    monkeypatch.setattr(direct_chats, "SECONDS_PER_CHAT", 0)
    bot = net.run_bot(bookmarks | await bot.stop())
    await until(lambda: len(bot.texts()) >= 103)
    assert sorted(bot.texts()) == sorted(each.nick for each in people[1:-1])


async def test_a_line_typed_between_two_readings_of_history_is_heard(net, ann, bot, monkeypatch):
    thread, look_up = net.server.add_thread(net.room), net.server.visible
    bookmarks = await bot.stop()
    ann.say(thread, "missed")
    ann.say(net.room, "missed too")
    read = []

    def visible(id):
        if read[-1:] == [thread]:
            ann.say(thread, "between")
            ann.say(net.room, "last")
        read.append(id)
        return look_up(id)

    monkeypatch.setattr(net.server, "visible", visible)
    bot = net.run_bot(bookmarks)
    await bot.roster()
    ann.say(net.room, "done")
    await bot.hears("done")
    assert sorted(bot.texts()) == ["between", "done", "last", "missed", "missed too"]


async def test_a_dropped_link_is_resumed_but_not_again_and_again(net, ann, bot, waits):
    await net.server.drop()
    ann.say(net.room, "in the gap")
    assert not (await bot.hears("in the gap")).late
    assert (net.server.logins, net.server.resumes, len(bot.all(Connected))) == (1, 1, 1)
    await net.server.drop()
    ann.say(net.room, "in the next")
    assert (await bot.hears("in the next")).late
    assert (net.server.logins, net.server.resumes, len(waits)) == (2, 1, 1)


async def test_logins_are_spaced_out_long_before_the_days_limit(net, monkeypatch):
    assert gateway.FREE_LOGINS + 24 * 3600 / gateway.SECONDS_PER_LATER_LOGIN < 500
    net.server.logins = gateway.FREE_LOGINS
    monkeypatch.setattr(gateway, "SECONDS_PER_LATER_LOGIN", 0.1)
    bot = net.run_bot()
    assert (await bot.next(Trouble)).cause is Cause.PACE
    assert net.server.logins == gateway.FREE_LOGINS
    await bot.next(Connected)


async def test_without_the_intent_it_names_the_switch_and_spends_no_login(net, monkeypatch):
    monkeypatch.setattr(gateway, "SECONDS_PER_INTENT_CHECK", 0.2)
    net.server.content_intent = False
    bot = net.run_bot()
    assert "Message Content Intent" in (await bot.next(Trouble)).detail
    assert not net.server.logins
    net.server.content_intent = True
    await bot.next(Connected)


async def test_an_idle_forum_post_can_be_a_room(net, ann):
    post = net.server.add_thread(net.server.add_channel("games", guild.FORUM), archived=True)
    bot = net.run_bot(room=post)
    await bot.roster()
    receipt = await bot.send(post, speech("bob", "hail"))
    assert receipt == Taken(f"{post} {newest(net)['id']} {newest(net)['webhook_id']}")
    assert ((heard := await ann.heard.next()).room, heard.nick) == (post, "bob")
    ann.say(post, "well met")
    assert ((heard := await bot.hears("well met")).room, heard.thread) == (post, None)


async def test_a_session_ends_though_a_task_swallows_its_cancellation(monkeypatch):
    monkeypatch.setattr(tasks, "SECONDS_TO_END", 0)
    connecting = asyncio.Event()

    async def listen():
        connecting.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        await asyncio.Future()

    running = tasks.Tasks()
    listening = running.start(listen())
    await connecting.wait()
    ending = asyncio.create_task(running.cancel())
    await until(ending.done)
    assert listening.cancelled()
