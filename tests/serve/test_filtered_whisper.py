"""A whisper that a server's word filter blocks is given up, and holds up no other."""

from functools import partial

import pytest

from tests.support.bot import CHANNEL, NICK
from tests.support.ircd import MODERN_MODULES, Inspircd

pytestmark = pytest.mark.server


async def test_its_sender_is_told_and_the_next_one_arrives(venue):
    _, mara, _ = await venue.open(
        partial(Inspircd, modules=(*MODERN_MODULES, "regex_glob", "filter"))
    )
    bob = await venue.on_irc("bob")
    mara.say(CHANNEL, "!game new Salt")
    await bob.hears("opens Salt")
    bob.say(CHANNEL, "!roll d6")
    await bob.hears("#1 bob")
    await mara.ask("OPER test test", " 381 ")
    await mara.ask("FILTER *whispers*turnip* block p :No vegetables", "Added filter")
    bob.say(NICK, "!whisper mara: a turnip")
    bob.say(NICK, "!whisper mara: a rope")
    await mara.hears("a rope", private=True)
    await bob.hears("refused a line of your whisper", private=True)
