"""A table comes in few requests and few bytes."""

import gzip
import json
import re

from relay.web.compression import gzipped
from relay.web.static_files import STATIC, modules_of
from tests.support.browser import text_of


async def test_the_page_has_the_story_and_the_state_and_text_stays_text(game):
    await game.gm.does("</script><!-- &")
    async with game.ann.http.get(game.ann.address("")) as response:
        page = await response.text()
    assert response.headers["Content-Encoding"] == "gzip"
    first = json.loads(re.search(r'id="first">(.*?)</script>', page)[1])
    assert first["story"] == await game.ann.get("story?at=unread")
    assert first["state"]["sheets"] == (await game.ann.get("state"))["sheets"]


async def test_long_posts_make_short_pages_that_miss_no_line(game):
    await game.ann.send("read", {"cursor": (await game.ann.get("story"))["cursor"]})
    await game.gm.does(*(f"{n} " + "word " * 1900 for n in range(10)))
    assert len((await game.ann.get("story"))["lines"]) == 4
    assert [text_of(line)[6] for line in (await game.ann.story())[-10:]] == list("0123456789")
    page = await game.ann.get("story?at=2.9")
    assert page["target"] == page["lines"][-1]["id"] and page["earlier"] and page["later"]


async def test_what_holds_a_credential_is_not_compressed(game):
    post = {"id": "12345678", "text": "!help\n!invite\n!help check"}
    async with game.gm.http.post(game.gm.address("post"), json=post) as answer:
        assert "tsjoin-" in await answer.text() and "Content-Encoding" not in answer.headers
        link = re.search(r"http[^\"<]+/join/tsjoin-\w+", await answer.text())[0]
    async with game.browser().http.get(link) as page:
        assert "nonce" in await page.text() and "Content-Encoding" not in page.headers


def test_a_right_guess_at_a_published_address_makes_a_response_no_shorter():
    token, other = "5f0c9e2a7b41d8366e1fa0b2c4d97358", "85379d4c2b0af1e6638d14b7a2e9c0f5"
    for guess in ("/g/{}", "/g/{:.20}", "{}"):
        bodies = [f"see {guess.format(guessed)} or /g/{secret}/".encode()
                  for guessed, secret in ((token, token), (token, other))]  # fmt: skip
        right, wrong = map(gzipped, bodies)
        assert len(right) == len(wrong) and gzip.decompress(right) == bodies[0]


async def test_a_static_file_is_compressed_only_for_those_who_ask(game):
    for accepted, encoding in (("br, gzip", "gzip"), ("gzip;q=0", None), ("identity", None)):
        url, headers = f"{game.bot.url}/static/story.js", {"Accept-Encoding": accepted}
        async with game.ann.http.get(url, headers=headers) as response:
            assert await response.read() == (STATIC / "story.js").read_bytes()
        assert response.headers.get("Content-Encoding") == encoding


def test_every_module_is_found_and_the_extras_are_not_preloaded():
    every = {path.name for path in STATIC.glob("*.js")}
    later = re.findall(r'import\("\./(.+?)"\)', "".join((STATIC / n).read_text() for n in every))
    assert every == {
        name for each in ("table.js", "worker.js", *later) for name in modules_of(each)
    }
    assert "packs.js" not in modules_of("table.js")
