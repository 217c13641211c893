"""Places at a table by direct chat."""

import pytest

from tests.support.bot import JID
from tests.support.club import CODE, PASSWORD, Club, stored
from tests.support.processes import until

pytestmark = pytest.mark.server


async def test_a_seat_is_taken_by_code_and_lost_by_the_gms_word(tmp_path):
    async with Club(tmp_path) as club:
        ann, gm = await club.xmpp("ann"), await club.irc("gm")
        dee, cy = await club.xmpp("dee", room=None), await club.irc("cy", room=None)
        bot = await club.serve()
        await gm.plays("!game new Salt percentile", "opens Salt")
        old = (await gm.asks("!invite", CODE))[0]
        shown = (await gm.asks("!invite", CODE))[0]
        await dee.asks(old, "opens no table")
        await gm.plays(f"Tell Dee to type {shown}", "it has ended")
        await dee.asks(shown, "opens no table")

        join = (await gm.asks("!invite", CODE))[0]
        await dee.asks(join, "You have a seat at Salt. The whole table sees")
        await ann.hears("dee takes a seat")
        await cy.asks(join, "You have a seat")
        dee.write("Good evening.")
        await gm.hears("^<dee> Good evening")
        await cy.reads("^<dee> Good evening")
        dee.write("!roll d6")
        await ann.hears("^#1 dee")
        await gm.plays("!who", "Seated by direct chat: dee and cy")

        await dee.asks("!unseat cy", "Only a GM")
        await gm.plays("!unseat cy", "takes away cy's seat")
        await cy.reads("takes away cy's seat")
        ann.post("Now for the plan.")
        await dee.reads("^<ann> Now for the plan")
        await cy.asks(join, "opens no table")
        await cy.asks("!recap", "I know you from no open game")
        await cy.asks("Let me in!", "nobody got that")
        assert not cy.times_heard("the plan")

        join = (await gm.asks("!invite", CODE))[0]
        await dee.asks(f"Pass it on: {join}", "it has ended")
        await cy.asks(join, "opens no table")
        await dee.asks("!leave", "You have left")
        await dee.asks("!roll d6", "Off the record")
        await gm.reaches(ann)
        for text in ("tsjoin-", "Let me in", "!roll", "#2"):
            assert not ann.times_heard(text)
        assert b"tsjoin-" not in stored(bot)


@pytest.mark.parametrize("keeps_mail", [True, False])
async def test_an_offline_seat_gets_every_post(tmp_path, keeps_mail):
    async with Club(tmp_path, accounts=True, keeps_mail=keeps_mail) as club:
        gm, dee = await club.irc("gm"), await club.xmpp("dee", room=None)
        cy = await club.irc("cy", room=None)
        await cy.register(PASSWORD)
        bot = await club.serve()
        await dee.befriend(JID)
        await gm.plays("!game new Salt percentile", "opens Salt")
        join = (await gm.asks("!invite", CODE))[0]
        await dee.asks(join, "You have a seat")
        await cy.asks(join, "You have a seat")
        await bot.delivered()
        await dee.disconnect()
        await cy.quit()
        # Both servers have told the bot of that by the time that it answers these.
        await (await club.xmpp("eve", room=None)).asks("!whoami", "You are")
        await gm.asks("!whoami", "You are")

        gm.post("A long description.")
        await gm.plays("!roll d6", "#1 gm")
        await gm.asks("!whisper dee: for Dee", "Whispered")
        await gm.asks("!whisper cy: for Cy", "Whispered")
        waiting = [(1 if keeps_mail else 2,)]  # Dee's server takes hers at once, if it can.
        await until(lambda: bot.query("SELECT count(DISTINCT player_id) FROM outbox") == waiting)

        await dee.connect()
        cy = await club.irc("cy", room=None)
        await cy.identify(PASSWORD)
        cy.write("!game")
        for seat, whisper in ((dee, "for Dee"), (cy, "for Cy")):
            await seat.reads("^<gm> A long description")
            await seat.reads("#1 gm")
            await seat.reads(whisper)
        gm.post("Welcome back.")
        for seat in (dee, cy):
            await seat.reads("Welcome back")
            assert seat.times_heard("A long description") == 1


async def test_one_chat_serves_several_games(tmp_path):
    async with Club(tmp_path) as club:
        gm, dee = await club.irc("gm"), await club.xmpp("dee", room=None)
        eli = await club.irc("eli", room=None)
        await club.serve()
        await gm.plays("!game new Salt percentile", "opens Salt")
        await eli.asks("!game new Lantern skein", "opens Lantern")
        await dee.asks((await gm.asks("!invite", CODE))[0], "a seat at Salt")
        await dee.asks((await eli.asks("!invite", CODE))[0], "a seat at Lantern")
        await dee.asks("!game list", r"Salt .*Lantern \(skein, open, in use\)")

        dee.write("For the lantern.")
        await eli.reads("^<dee> For the lantern")
        await dee.asks("!game use sal", "goes to Salt")
        dee.write("For the salt.")
        await gm.hears("^<dee> For the salt")
        await dee.asks("!whisper eli: psst", "Nobody at this table")
        await gm.asks("!game use Lantern", "no open game called")

        gm.post("From the market.")
        await dee.reads(r"^<gm \[Salt\]> From the market")
        eli.write("!roll d6")
        await dee.reads(r"^#1 eli.*\[Lantern\]")
        await dee.asks("!whisper <gm [Salt]> psst", "Whispered to gm")
        await gm.reads("^<dee whispers> psst")
        await eli.asks("!game", "Lantern is")
        assert not gm.times_heard("For the lantern") and not eli.times_heard("For the salt")
