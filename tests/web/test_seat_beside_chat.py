"""A browser at a table that has real rooms."""

import pytest

from tests.support.browser import LINK, Browser, text_of, web_section
from tests.support.club import Club

pytestmark = pytest.mark.server


async def test_browsers_play_with_both_rooms_and_a_whisper_reaches_both_of_a_players_seats(
    tmp_path,
):
    web = web_section()
    url = f"http://{web['listen']}"
    async with Club(tmp_path) as club, Browser(url) as cy, Browser(url) as phone:
        await club.serve(web=web)
        mara, ann = await club.irc("mara"), await club.xmpp("ann")
        await mara.plays("!game new Salt percentile", "opens Salt")
        await ann.plays("!new Vex: Parkour, Fast Talk, Grit", "Vex")
        await cy.enter((await mara.asks("!invite", LINK))[0], "Cy")
        await ann.hears("Cy takes a seat at the table, in a browser")
        await phone.enter((await ann.asks("!web", LINK))[0])
        stream = await phone.listen()
        here = (await stream.state())["here"]
        assert {each["name"]: each["where"] for each in here}["mara"] == "#salt on irc"

        await mara.plays("!roll 5d1", "5d1")
        await cy.does("I knock.", "!whisper ann: the porter lies")
        await mara.hears("I knock")
        await ann.reads("the porter lies")
        await stream.shows("the porter lies")
        assert [line["kind"] for line in stream.lines] == ["entry", "prose", "whisper"]
        assert "5d1" in text_of(stream.lines[0]) and not mara.times_heard("porter")

        await club.irc("dee")
        await stream.state(lambda state: "dee" in [each["name"] for each in state["here"]])
        await ann.asks("!logout others", "has ended")
        assert await stream.ends() == "session"
