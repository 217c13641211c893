"""The docs lead where they say, and show what the program prints."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from tests.archive.samples import tableside

ROOT = Path(__file__).parents[1]
PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")])


def html_of(page):
    return MarkdownIt().enable("table").render(page.read_text(encoding="utf-8"))


def anchors_in(page):
    """As GitHub makes them from the headings."""
    headings = re.findall(r"<h\d>(.*)</h\d>", html_of(page))
    return {re.sub(r"<.*?>|&\w+;|[^\w -]", "", x).lower().replace(" ", "-") for x in headings}


def resolves(page, link):
    name, _, anchor = link.partition("#")
    target = page.parent / name if name else page
    return target.exists() and (not anchor or anchor in anchors_in(target))


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_resolves(page):
    links = re.findall(r'<(?:a href|img src)="(?!\w+:)(.*?)"', html_of(page))
    assert [link for link in links if not resolves(page, link)] == []


def test_the_example_of_json_is_what_play_prints(tmp_path):
    page = (ROOT / "docs/reference/play.md").read_text(encoding="utf-8")
    typed, printed = re.search(r"\$ printf \S+ (.*?)\n(.*?)```", page, re.DOTALL).groups()
    lines = "\n".join(re.findall("'(.*?)'", typed))
    assert tableside("play", "--json", "--db", tmp_path / "new.db", input=lines).stdout == printed
