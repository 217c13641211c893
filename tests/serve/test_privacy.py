"""A relay is announced once, and what is erased leaves the disk and the mail of a running bot."""

import asyncio

import pytest

from tests.support.club import KEY, Club, restart, stored
from tests.support.processes import until

pytestmark = pytest.mark.server


async def test_rooms_are_told_once_and_a_forgotten_player_is_answered_and_gone(tmp_path):
    async with Club(tmp_path) as club:
        ann, bob = await club.xmpp("zqann"), await club.irc("bob")
        bot = await club.serve(newcomer=True)
        await ann.hears("I pass on what is said here to #salt on irc")
        await restart(bot)
        await (mara := await club.xmpp("mara")).plays("!game new Salt percentile", "opens Salt")
        ann.post("The zqferry leaves.")
        await bob.hears("zqferry")
        mara.post("!secret d6\n" * 50)
        await until(lambda: bot.query("SELECT 1 FROM search('zqferry')"))
        await ann.asks("!forget me: confirm", "(?s)I have forgotten you.*type it there too")
        await ann.plays("!forget me: confirm", "I have forgotten you")
        await bob.hears("A player has been forgotten")
        await until(lambda: b"zqann" not in stored(bot) and b"zqferr" not in stored(bot))
        assert bob.times_heard("I pass on") == ann.times_heard("I pass on") == 1


@pytest.mark.parametrize("by_shell", [False, True])
async def test_a_whisper_that_waits_is_not_sent_once_its_sender_is_forgotten(tmp_path, by_shell):
    async with Club(tmp_path) as club:
        ann, bob, cy = await club.xmpp("zqann"), await club.irc("bob"), await club.xmpp("cy")
        bot = await club.serve()
        await bob.plays("!game new Salt percentile", "opens Salt")
        login = (await bob.reads(KEY))[0]
        await ann.reaches(bob)
        await cy.reaches(bob)
        await bot.delivered()
        await bob.quit()
        await until(lambda: not bot.query("SELECT 1 FROM proofs WHERE address = 'bob'"))
        ann.post("!whisper bob: the porter lies")
        await ann.reads("Whispered")
        cy.post("!whisper bob: welcome back")
        await cy.reads("Whispered")
        if by_shell:
            argv = [bot.argv[0], "forget", "zqann", "--config", bot.config]
            shell = await asyncio.create_subprocess_exec(*argv, stdin=asyncio.subprocess.PIPE)
            await shell.communicate(b"zqann\n")
            assert shell.returncode == 0
        else:
            await ann.plays("!forget me: confirm", "I have forgotten you")
        bob = await club.irc("bob")
        bob.write(login)
        await bob.reads("welcome back")
        assert not bob.times_heard("porter") and not bob.times_heard("zqann")


async def test_a_roll_with_a_spoiler_is_covered_on_xmpp_and_the_rest_is_its_hint(tmp_path):
    async with Club(tmp_path) as club:
        ann, bob = await club.xmpp("ann"), await club.irc("bob")
        await club.serve()
        bob.post("!roll d6 # ||he dies||")
        sent = await ann.stanzas.next(lambda s: s.name == "message" and "#1 bob" in s["body"])
        hint = sent.xml.findtext("{urn:xmpp:spoiler:0}spoiler")
        assert "he dies" in sent["body"]
        assert "#1 bob" in hint and "dies" not in hint
