"""NPC templates from a table with a row for each, in a spreadsheet or in Markdown."""

import re

from relay.packs.findings import Findings
from relay.packs.values import AMOUNT, LEVEL, MOST_NUMBERS, BadPack, Template
from relay.parsing.tables import Cells
from relay.parsing.text import fold
from relay.parsing.text import plain as in_ascii

_LONGEST_NUMBER = 30
WHOLE = re.compile(r"([-+]?[0-9]+)[.,]0{1,2}")  # As a spreadsheet may write a whole number.
_HEALTH = ("hp", "hit points", "max hp")


def heads_creatures(header: Cells) -> bool:
    """Return whether a table is of names with hit points, unlike one of gear or of places."""
    return fold(header.at(0)) == "name" and any(fold(title) in _HEALTH for title in header.texts)


def number_in(cell: str) -> str:
    """Return a number, a level or dice without what a spreadsheet or a typist adds."""
    if len(cell) > _LONGEST_NUMBER:
        return cell
    bare = re.sub(r"(?<![0-9]) | (?![0-9])", "", in_ascii(cell)).removeprefix("'")
    return whole[1] if (whole := WHOLE.fullmatch(bare)) else bare


def add_templates(header: Cells, body: list[Cells], findings: Findings) -> None:
    if len(header.texts) > MOST_NUMBERS:
        raise BadPack(header.line, f"A template has at most {MOST_NUMBERS} columns. Remove some.")
    numeric = [
        2 * sum(bool(AMOUNT.fullmatch(text) or LEVEL.fullmatch(text)) for text in texts)
        >= len(texts)
        for n in range(len(header.texts))
        for texts in [[number_in(row.at(n)) for row in body if row.at(n)]]
    ]
    for row in body:
        if not row.at(0) or len(row.texts) > len(header.texts):
            fault = "more cells than the header" if row.at(0) else "no name"
            findings.remark(row.line, f"Skipped a row with {fault}.")
            continue
        if list(map(fold, row.texts)) == list(map(fold, header.texts)):
            findings.remark(row.line, "Skipped a heading.")
            continue
        ratings, meters, lines = [], [], []
        for n, (title, cell) in enumerate(zip(header.texts, row.texts, strict=False)):
            number, is_health = number_in(cell), fold(title) in _HEALTH
            if not (n and cell):
                continue
            level = LEVEL.fullmatch(number) and fold(title) not in ("cr", "challenge")
            if title and (level or (is_health and AMOUNT.fullmatch(number))):
                meters.append((title, number))
            elif title and AMOUNT.fullmatch(number):
                ratings.append((title, number))
            else:
                lines.append(f"{title}: {cell}" if title else cell)
                if numeric[n] or is_health:
                    findings.remark(
                        row.line, f"{title} is kept as text: {cell} is no whole number."
                    )
        template = Template(row.at(0), tuple(ratings), tuple(meters), tuple(lines))
        findings.add_template(template, row.line)
