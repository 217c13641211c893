import html
import re
from datetime import UTC, datetime
from urllib.parse import urldefrag, urljoin

import pytest

from relay.archive import chronicle
from relay.game import fairness, secrecy
from relay.web import paging
from tests.archive.samples import SECRETS, UNRECORDED, game_of, play, retract
from tests.support.pages import sheet_of
from tests.support.table import said

OPENING = "<mara> !game new Ledger percentile"


def text_of(page):
    main = page.partition("<main")[2].partition("</main>")[0]
    return " ".join(html.unescape(re.sub("<[^>]*>", "", main)).split())


def links_in(page, url):
    found = re.findall(r'<a [^>]*?href="([^"]*)"', page)
    return {urldefrag(urljoin(url, html.unescape(link))).url for link in found}


async def crawl(site, start):
    pages, waiting = {}, {start}
    while waiting:
        url = waiting.pop()
        pages[url] = await site.get(url)
        waiting |= links_in(pages[url], url) - pages.keys()
    return pages


async def test_no_page_holds_a_secret(site, table):
    play(table, "salt_market")
    home = site.link("<mara> !publish")
    pages = await crawl(site, home)
    everything = "".join(pages.values())
    assert {home + "dice", home + "contents", home + sheet_of("Palace Guard")} <= pages.keys()
    assert "Wrestling 25" in text_of(pages[home + sheet_of("Palace Guard")])
    assert [secret for secret in SECRETS + UNRECORDED if secret in everything] == []
    assert not re.search('href="(/|http)', everything), "a proxy may put the pages in a folder"
    assert "d20" not in text_of(pages[home + "dice"])
    for path in (sheet_of("Drowned King"), sheet_of("Nobody"), "characters/4"):
        assert await site.get(home + path) == pages[home + "characters/"]


async def test_an_npcs_new_rating_is_secret_until_it_is_rolled(site, table):
    play(table, "salt_market")
    guard = site.link("<mara> !publish") + sheet_of("Palace Guard")
    table.play("<mara pm> !set Palace Guard: Wrestling 63")
    assert "63" not in text_of(await site.get(guard))
    table.play("<mara> !as Palace Guard: check Wrestling")
    assert "Wrestling 63" in text_of(await site.get(guard))


async def test_an_open_contest_keeps_its_unrolled_choices(site, table):
    play(table, "lantern")
    home = site.link("<mara> !publish")
    for page in (await crawl(site, home)).values():
        assert "+3 harder" not in page
    for path in ("", "characters/", sheet_of("Pierre")):
        assert "Pierre against Sentry: Sentry has yet to answer" in text_of(
            await site.get(home + path)
        )
    assert "Open contests" not in await site.get(home + sheet_of("Ysolde"))


async def test_a_sheet_has_ratings_notes_and_tracks(site, table):
    play(table, "salt_market")
    home = site.link("<mara> !publish")
    vex, brick = [await site.get(home + sheet_of(name)) for name in ("Vex", "Brick")]
    for words in ("Played by ann", "Grapnel (Parkour)", "Parkour 45", "a brass key, still warm"):
        assert words in text_of(vex)
    assert 'class="score" width="45.0%"' in vex
    assert '<li aria-current="step">days</li>' in brick


async def test_charts_give_their_figures_as_text(site, table):
    play(table, "lantern")
    home = site.link("<mara> !publish")
    # 72 of the 100 pairs of d10 add up to 13 or less.
    assert '<th scope="row">0</th><td>72%</td>' in await site.get(home + sheet_of("Pierre"))
    table.play("/dice 6 6 1 100 91 7\n<ann> !roll 3d6+3d100")
    dice = await site.get(home + "dice")
    assert '<th scope="row">6</th><td>2</td><td>0.5</td>' in dice
    assert '<th scope="row">91–100</th><td>2</td><td>0.3</td>' in dice


async def test_a_cited_roll_stands_alone(site, table):
    table.play(
        f"""{OPENING}
        <ann> !roll d4 first try
        <bob> !roll d6 not hers
        <ann> !secret d8 hush
        <ann> some prose
        /dice 3 5
        <ann> !roll 2d6 the leap
        <ann> !roll d10 afterwards"""
    )
    home, link = site.link("<mara> !publish"), site.link("<ann> !cite 3")
    page = await site.get(link)
    for words in ("Roll #3 the leap", "3 on a die from 1 to 6", "It stands", "first try"):
        assert words in text_of(page)
    for words in ("not hers", "hush", "some prose", "afterwards", "Imported", home.split("/")[-2]):
        assert words not in page
    assert not links_in(page, link)
    table.play("<mara> !undo 3\n<mara> !publish off")
    assert "Struck by a GM" in await site.get(link)


async def test_a_roll_can_be_cited_with_no_game(site, table):
    table.play("/dice 17\n<ann> !roll d20")
    assert "= 17" in await site.get(site.link("<ann> !cite 1"))


async def test_what_came_from_a_file_is_marked(site, table):
    table.play(f"{OPENING}\n<ann> !roll d6\n<ann> !roll d8")
    table.query("UPDATE games SET imported_up_to = 1")
    old, new = [await site.get(site.link(f"<ann> !cite {number}")) for number in (1, 2)]
    assert "cannot vouch" in old and "cannot vouch" not in new and ", imported" in new
    assert "up to #1 was imported" in await site.get(site.link("<mara> !publish"))


async def test_a_withdrawn_or_erased_game_is_gone_at_once(site, table):
    play(table, "salt_market")
    first, cited = site.link("<mara> !publish"), site.link("<ann> !cite 9")
    pages = await crawl(site, first)
    table.play("<mara> !publish off")
    second = site.link("<mara> !publish")
    for url in pages:
        await site.get(url, 404)
    table.play("<mara> !game close")
    await site.get(second)
    table.play("<mara> !game delete The Salt Market: confirm")
    await site.get(second, 404)
    await site.get(cited, 404)


async def test_a_game_with_nothing_in_it_has_every_page(site, table):
    table.play(OPENING)
    home = site.link("<mara> !publish")
    assert "Nothing has been played yet" in (await crawl(site, home))[home]


@pytest.mark.parametrize("way", ["prev", "next"])
async def test_turning_the_pages_shows_each_line_once(site, table, monkeypatch, way):
    monkeypatch.setattr(paging, "LINES_ON_A_PAGE", 3)
    lines = ["<ann> word{}", "<ann> word{} [[d6]]"] * 2 + [
        "<ann> !roll d6 word{}",
        "<ann> !secret d6",
    ] * 2
    script = [line.format(index) for index, line in enumerate(lines * 3)]
    table.play("\n".join([OPENING, *script]))
    url, pages = site.link("<mara> !publish") + "?from=0" * (way == "next"), []
    while url:
        page = await site.get(url)
        pages.insert(len(pages) if way == "next" else 0, text_of(page))
        turn = re.search(f'href="([^"]*)" rel="{way}"', page)
        url = turn and urljoin(url, turn[1])
    assert len(pages) == 6
    assert re.findall(r"word\d+", " ".join(pages)) == re.findall(r"word\d+", " ".join(script))


async def test_secrets_leave_no_trace_in_addresses(site, table, monkeypatch):
    monkeypatch.setattr(paging, "LINES_ON_A_PAGE", 2)
    addresses = []
    for name, aside in {"Plain": "", "Sly": "<mara> !secret d6\n"}.items():
        table.play(f"<mara> !game new {name} skein\n" + f"{aside}<ann> hello\n<ann> !r d6\n" * 3)
        home = site.link(f"{aside}<mara> !publish")
        addresses.append({url.removeprefix(home) for url in await crawl(site, home)})
        table.play("<mara> !game close")
    assert addresses[0] == addresses[1] and "?before=2.1" in addresses[0]


async def test_a_page_says_which_session_and_scene_it_continues(site, table):
    play(table, "salt_market")
    page = text_of(await site.get(site.link("<mara> !publish") + "?from=22"))
    assert "The ninth warehouse, continued A door below the waterline, continued #22" in page


async def test_the_contents_are_paged_and_leave_out_struck_scenes(site, table, monkeypatch):
    monkeypatch.setattr(paging, "HEADINGS_ON_A_PAGE", 4)
    play(table, "salt_market")
    table.play("<mara> !scene A slip\n<mara> !undo")
    contents = site.link("<mara> !publish") + "contents"
    first = await site.get(contents)
    second = await site.get(urljoin(contents, re.search('href="([^"]*)" rel="next"', first)[1]))
    assert "Over the rooftops" in first and "waterline" not in first
    assert "The latest" not in first and "The latest" in second
    assert "waterline" in second and "A slip" not in second and 'rel="next"' not in second


async def test_a_bad_bookmark_is_no_page(site, table):
    table.play(f"{OPENING}\n<ann> !roll d6\n<ann> hello")
    home = site.link("<mara> !publish")
    for bookmark in ("", "2", "1.2", "1.0", "-1", "s1", "9" * 30, "١"):
        await site.get(f"{home}?from={bookmark}", 404)


async def test_an_empty_page_does_not_say_that_the_game_is_empty(site, table):
    home = site.link(f"{OPENING}\n<ann> !roll d6\n<mara> !publish")
    assert "Nothing comes before this" in text_of(await site.get(home + "?before=1"))


async def test_only_a_verdict_is_styled_as_one(site, table):
    table.play(f"{OPENING}\n<ann> !new Vex: SUCCESS, Guile, Luck\n/dice 99\n<ann> !check SUCCESS")
    page = await site.get(site.link("<mara> !publish"))
    assert "Vex, SUCCESS" in text_of(page)
    assert re.findall('class="verdict(.*?)">(.*?)<', page) == [(" failure", "FAILURE")]


async def test_each_inline_roll_stands_in_its_sentence_with_its_purpose(site, table):
    table.play(f"{OPENING}\n/dice 9 3 4\n<ann> I throw [[d20+2 bottle]] and [[2d6 dodge]], fast.")
    home = site.link("<mara> !publish")
    page, cited = await site.get(home + "?from=1"), await site.get(site.link("<ann> !cite 1"))
    assert re.search(
        r"I throw .*= 11 “bottle” #1 and .*2d6 \[3, 4\] = 7 “dodge” #1, fast\.", text_of(page)
    )
    assert page.count('id="e1"') == page.count("bottle") == 1
    assert "= 11 “bottle”; 2d6 [3, 4] = 7 “dodge”" in text_of(cited) and "fast" not in cited
    assert cited.count("dodge") == 1
    table.play("<mara> !undo 1")
    assert "I throw Struck 1d20+2 [9] = 11" in text_of(await site.get(home))


async def test_an_inline_roll_shows_that_it_is_another_try(site, table):
    table.play(f"{OPENING}\n<mara> !house retries mark")
    table.play("/dice 2 19\n<ann> Hup [[d20>10]]\n<ann> Hup [[d20>10]]")
    assert "after failing #2) #3" in text_of(await site.get(site.link("<mara> !publish")))


async def test_a_roll_with_no_place_in_its_sentence_is_an_entry(site, table):
    table.play(f"{OPENING}\n/dice 2 7\n<ann> Hup [[d6]] ((and [[d8]]))")
    page = text_of(await site.get(site.link("<mara> !publish")))
    assert "Hup [[d6]] #1" in page and "1d6 [2] = 2; 1d8 [7] = 7" in page


async def test_no_page_break_parts_a_roll_from_its_sentence(site, table, monkeypatch):
    monkeypatch.setattr(paging, "LINES_ON_A_PAGE", 1)
    table.play(f"{OPENING}\n<ann> One [[d6]]\n<ann> Two [[d8]]\n<ann> Three")
    home = site.link("<mara> !publish")
    stories = [page for url, page in (await crawl(site, home)).items() if "?" in url]
    assert stories
    for page in map(text_of, stories):
        assert ("One" in page, "Two" in page) == ("d6" in page, "d8" in page)
    assert "Two" in await site.get(home + "?from=2") and "One" in await site.get(home + "?before=2")


async def test_retracted_prose_goes_and_its_roll_and_all_bookmarks_stay(site, table, monkeypatch):
    monkeypatch.setattr(paging, "LINES_ON_A_PAGE", 1)
    table.play(OPENING)
    retract(table, "ann", "slip one", lambda: table.play("<ann> kept"))
    retract(table, "ann", "slip two [[d6]]")
    home = site.link("<mara> !publish")
    assert not any("slip" in page for page in (await crawl(site, home)).values())
    for bookmark, words in {
        "0.1": "kept",
        "0.2": "kept",
        "0.3": "ann: 1d6",
        "1": "ann: 1d6",
    }.items():
        assert words in text_of(await site.get(f"{home}?from={bookmark}"))


async def test_a_roll_off_has_its_sides_its_score_and_its_winner(site, table):
    play(table, "salt_market")
    page = text_of(await site.get(site.link("<mara> !publish")))
    assert "Kung Fu 18+45 = 63 0–1 Palace Guard Wrestling 95+25 = 120 Wins round Brick" in page


async def test_a_spoiler_in_a_comment_is_covered(site, table):
    table.play(f"{OPENING}\n<mara> !session start ||the cook||\n<ann> !roll d6 # ||the cook||")
    home, cited = site.link("<mara> !publish"), site.link("<ann> !cite 2")
    for url, times in {home: 2, cited: 1, home + "contents": 0}.items():
        page = await site.get(url)
        assert page.count("the cook") == page.count("<span hidden>the cook") == times


async def test_a_renamed_rating_needs_no_checking_again(site, table):
    table.play(
        f"""{OPENING}
        <mara pm> !npc Sniper: Rifle 60
        <mara pm> !rename Sniper: Rifle = Mk 2 Rifle
        <mara> !as Sniper: check Mk 2 Rifle"""
    )
    page = await site.get(site.link("<mara> !publish") + sheet_of("Sniper"))
    assert "Mk 2 Rifle 60" in text_of(page)


async def test_a_draw_shows_no_die(site, table):
    table.play(f"{OPENING}\n<mara pm> !draw set Omens: 70x crows, 7x fog\n<ann> !draw Omens")
    home, cited = site.link("<mara> !publish"), site.link("<ann> !cite 1")
    for page in (await site.get(home), await site.get(cited)):
        assert "draws from Omens" in page
        assert 'class="dice"' not in page and 'class="thrown"' not in page
    assert "No dice have been rolled" in await site.get(home + "dice")


async def test_a_revealed_roll_is_its_rollers_and_is_struck_with_its_secret(site, table):
    table.play(
        f"""{OPENING}
        <bob> !roll d4 his own
        <mara> !roll d4 the referee's
        <bob> !secret d6 sneaking
        <mara> !reveal s1
        <mara> !roll d4"""
    )
    link = site.link("<ann> !cite 3")
    page = text_of(await site.get(link))
    assert "Bybob" in page and "It stands" in page and "his own" in page and "referee" not in page
    assert "sneaking" not in await site.get(site.link("<ann> !cite 4"))
    table.play("<mara> !undo s1")
    page = text_of(await site.get(link))
    assert "Struck by a GM" in page and "It stands" not in page


async def test_a_roll_that_is_revealed_twice_is_cited_and_counted_as_of_the_roll(site, table):
    table.play(
        f"""{OPENING}
        <bob> !roll d4 beforehand
        <bob> !secret d6 sneaking
        /wait 48h
        <bob> !roll d4 afterwards
        <mara> !reveal s1
        <mara> !undo
        <mara> !reveal s1"""
    )
    times = table.query("SELECT at FROM lines WHERE audience = 'secret' OR number = 5 ORDER BY seq")
    rolled, revealed = (datetime.fromtimestamp(at, UTC) for (at,) in times)
    assert f"#5 ({rolled:%Y-%m-%d %H:%M} UTC)" in said(table.play("<ann> !cite 5"))
    page = await site.get(site.link("<ann> !cite 5"))
    days = dict(re.findall(r'>(When|Revealed)</dt><dd><time datetime="(.{10})', page))
    assert days == {"When": f"{rolled:%Y-%m-%d}", "Revealed": f"{revealed:%Y-%m-%d}"}
    assert "beforehand" in page and "afterwards" not in page
    assert "The d6: 1 roll," in said(table.play("<ann> !stats"))


def test_a_roll_from_long_ago_is_not_made_recent_by_its_reveal(table, monkeypatch):
    monkeypatch.setattr(fairness, "ROLLS_COUNTED", 2)
    table.play(f"{OPENING}\n<bob> !secret d6\n<bob> !roll d4\n<bob> [[d4]]\n<mara> !reveal s1")
    assert said(table.play("<ann> !stats")).startswith("The d4: 2 rolls,")
    assert "d6" not in said(table.play("<ann> !stats"))


@pytest.mark.parametrize(
    "handover",
    [
        "<mara> !rename Vex: Vesper\n<mara> !rename Bo: Vex",
        "<mara> !rename Vex: Vesper\n<mara> !rename Bo: vex\n<mara> !rename vex: Vex",
        "<mara> !undo 2\n<cy> !new Vex",
        "<ann> !new Vesper\n<cy> !new Vex",
    ],
)
async def test_a_link_to_a_sheet_never_leads_to_the_next_of_that_name(site, table, handover):
    def link_to_vex():
        return said(table.play("<mara> !sheet Vex")).split()[-1]

    table.play("<mara> !game new Ledger\n<bob> !new Bo\n<ann> !new Vex")
    home, old = site.link("<mara> !publish"), link_to_vex()
    assert old == home + sheet_of("Vex")
    table.play(handover)
    cast, new = await site.get(home + "characters/"), link_to_vex()
    assert await site.get(old) == cast
    assert new in links_in(cast, home + "characters/") and await site.get(new) != cast
    table.play("<mara> !rename Vex: Other\n<dee> !new Vex")
    assert await site.get(new) == await site.get(home + "characters/")


async def test_the_dead_have_no_track_and_nothing_to_spend(site, table):
    play(table, "salt_market")
    brick = site.link("<mara> !publish") + sheet_of("Brick")
    alive = text_of(await site.get(brick))
    table.play("<mara> !kill Brick")
    dead = text_of(await site.get(brick))
    for words in ("Recovery", "weeks", "To spend"):
        assert words in alive and words not in dead
    assert "dead" in dead


async def test_someone_overdue_is_said_to_be_knocked_out(site, table):
    table.play(
        f"""{OPENING}
        <ann> !new Vex: Grit, Guile, Luck
        <mara> !hit Vex
        /dice 99
        <ann> !stay
        <mara> !time +2d"""
    )
    assert "knocked out, overdue" in await site.get(site.link("<mara> !publish") + "characters/")


async def test_equal_scores_share_a_line_in_a_chart(site, table):
    play(table, "lantern")
    table.play("<mara> !set Pierre: Singing 19, Medicine 19")
    page = await site.get(site.link("<mara> !publish") + sheet_of("Pierre"))
    lines = re.findall('<polyline points="(.*?)"', page)
    assert len(lines) == len(set(lines)) > 0
    assert re.search(r"<bdi>[^<]*(Singing|Medicine) 19 and (Singing|Medicine) 19</bdi>", page)


async def test_a_die_shows_the_digits_that_the_text_does(site, table):
    table.play(f"{OPENING}\n/dice 3 3\n<ann> !check 40\n<ann> !roll d100")
    page = await site.get(site.link("<mara> !publish"))
    assert "rolled 03" in page and re.findall(r'<span data-sides="100">(\d+)</span>', page) == [
        "03",
        "3",
    ]
    assert "<b>03</b>" in await site.get(site.link("<ann> !cite 1"))


@pytest.mark.parametrize(
    ("faces", "command", "shown"),
    [
        ("3 17", "!roll 2d20kh1", "(3) 17"),
        ("3 3 17", "!roll d6+2d20kh1", "3 (3) 17"),
        ("1 4 2", "!roll 2d6r1 # [dropped 4]", "(1) 4 2"),
        ("3 4 17 4", "!roll d66+2d20kh1", "3 4 17 4"),
        ("5 5 5", "!roll 3d6dl1", "(5) 5 5"),
        ("2 6 3", "!roll 2d6!!kh1", "(2) 6 3"),
        ("15 1", "!check Dexterity dis", "(15) 1"),
    ],
)
async def test_a_die_that_does_not_count_is_marked(site, table, faces, command, shown):
    table.play("<mara> !game new Ledger d20\n<ann> !new Vex: Dexterity 2")
    table.play(f"/dice {faces}\n<ann> {command}")
    for url in (site.link("<mara> !publish"), site.link("<ann> !cite 2")):
        dice = re.findall(
            r'(?:data-sides="\d+"|<li><b)( class="left-out")?>(\d+)', await site.get(url)
        )
        assert " ".join(f"({face})" if out else face for out, face in dice) == shown


async def test_a_cited_roll_has_the_purpose_that_the_story_gave_it(site, table):
    table.play(
        f"""{OPENING}
        <ann> !new Vex: Grit, Guile, Luck
        <bob> !new Bo: Grit, Guile, Luck
        <ann> !vs Bo: Grit # the last pie
        /dice 0 99 9 9 99
        <bob> !answer Luck
        <mara> !hit Vex # a falling slate
        <ann> !stay
        <mara> !hit Vex
        <ann> !stay
        <mara> !hit Vex # a kick
        <ann> !stay
        <bob> I throw [[d20 a bottle]] at the door."""
    )
    purposes = {4: "the last pie", 6: "a falling slate", 8: None, 10: "a kick", 11: "a bottle"}
    for number, purpose in purposes.items():
        page = await site.get(site.link(f"<ann> !cite {number}"))
        found = re.search('<p class="below"><bdi>(.*?)<', page)
        assert (found and found[1]) == purpose and "door" not in page, number
    table.play("<ann> !forget me\n<ann> !forget me: confirm")
    assert "pie" not in text_of(await site.get(site.link("<bob> !cite 4")))


async def test_a_roll_at_someone_does_not_take_the_purpose_of_what_befell_them(site, table):
    table.play(
        """<mara> !game new Ledger d20
        <ann> !new Vex: HP 9
        <bob> !new Bo: HP 9
        <mara> !hp Vex: 0 # poisoned wine
        /dice 15
        <bob> !stabilize Wisdom at Vex"""
    )
    assert "poisoned" not in await site.get(site.link("<bob> !cite 4"))


async def test_a_scene_after_the_end_of_a_session_is_not_under_it(site, table):
    async def depths():
        contents = await site.get(home + "contents")
        return re.findall(r'class="depth-(\d) scene"', contents)

    table.play(f"{OPENING}\n<mara> !session start\n<mara> !scene Docks\n<mara> !session end")
    home = site.link("<mara> !scene Afterwards\n<ann> !roll d6\n<mara> !publish")
    assert await depths() == ["2", "1"]
    assert "\n## Afterwards" in said(table.exported())
    for number in (4, 5):
        assert "Session 1" not in text_of(await site.get(f"{home}?from={number}"))
    assert "Session 1, continued" in text_of(await site.get(home + "?from=3"))
    table.play("<mara> !undo 3")
    assert await depths() == ["2", "2"]


def test_passages_and_bookmarks_follow_the_viewer(table, monkeypatch):
    monkeypatch.setattr(paging, "LINES_ON_A_PAGE", 1)
    table.play(f"{OPENING}\n<ann> !roll d6\n<ann> !secret d6")
    game = game_of(table)
    public, gm = secrecy.view(game), secrecy.view(game, game.member(game.gms[0]))
    assert [each.reference for each in chronicle.whole(public)] == ["#1"]
    assert [each.reference for each in chronicle.whole(gm)] == ["#1", "s1"]
    assert paging.story_excerpt(gm, 0, False).later == "s1"
    assert paging.seq_at(gm, "s1") and paging.seq_at(public, "s1") is None
