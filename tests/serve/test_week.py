"""A game by post, whose players are never online together."""

import re

import pytest

from tests.support.bot import JID
from tests.support.browser import LINK, Browser, web_section
from tests.support.club import CODE, PASSWORD, Club
from tests.support.processes import until
from tests.support.push_service import PushService

pytestmark = pytest.mark.server

POST = re.compile(r"Post \d+\.")


async def test_nobody_misses_a_post_in_a_week_between_xmpp_irc_and_a_browser(tmp_path, monkeypatch):
    """Mara runs it by XMPP, Cy is on IRC and Ann has a browser. The bot restarts each night."""
    async with Club(tmp_path, accounts=True) as club, PushService(tmp_path) as service:
        monkeypatch.setenv("SSL_CERT_FILE", str(service.ca_file))
        web = web_section(service)
        bot = await club.serve(web=web)
        ann = await club.enter_async_context(Browser(f"http://{web['listen']}"))
        mara, cy = await club.xmpp("mara", room=None), await club.irc("cy", room=None)
        await cy.register(PASSWORD)
        await mara.befriend(JID)
        await mara.asks("!game new Salt percentile", "opens Salt")
        join = (await mara.asks("!invite", CODE))[0]
        await ann.enter(re.search(LINK, "\n".join(mara.texts(private=True)))[0], "Ann")
        await ann.does("!new Vex: Parkour, Fast Talk, Grit")
        phone = await service.subscribe(ann)
        await cy.asks(join, "You have a seat")
        await cy.asks("!new Brick: Kung Fu, Fast Talk, Grit", "Brick")
        await cy.quit()
        await mara.disconnect()

        authors, visits = {}, []  # By post; and Cy's connections.

        def post(author):
            authors[text := f"Post {len(authors)}."] = author
            return text

        async def is_recorded(text):
            await until(lambda: text in [said for _, said in bot.record("kind = 'prose'")])

        async def cy_returns():
            visits.append(cy := await club.irc("cy", room=None))
            await cy.identify(PASSWORD)
            cy.write("!game")
            await cy.reads("Salt is")
            await until(lambda: seen_by(visits) == missed_by("cy"))
            return cy

        def seen_by(clients):
            return POST.findall(" ".join(t for each in clients for t in each.texts(private=True)))

        def missed_by(name):
            return [text for text, author in authors.items() if author != name]

        for day in range(7):
            await mara.connect()
            await mara.asks("!status", "Nothing is pending")
            mara.write(text := post("mara"))
            await is_recorded(text)
            await mara.asks("!ask all", "asks .* for a post")
            await mara.disconnect()
            assert (await phone.next())["body"] == "The game waits on you."

            cy = await cy_returns()
            cy.write(text := post("cy"))
            await is_recorded(text)
            await bot.delivered()
            await cy.quit()

            assert POST.findall(await ann.read()) == list(authors)
            await ann.does(post("ann"))

            if day < 6:
                await until(lambda: len(bot.query("SELECT DISTINCT player_id FROM outbox")) == 1)
                await bot.stop()
                bot.let_pass(hours=24)
                await bot.start()

        await (await cy_returns()).quit()
        await mara.connect()
        await mara.reads(list(authors)[-1])
        assert [text for text in seen_by([mara]) if authors[text] != "mara"] == missed_by("mara")
        assert seen_by(visits) == missed_by("cy") and len(authors) == 21
