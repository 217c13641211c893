"""CSV: NPC templates if a column `name` has others beside it, or else one list."""

import csv
import io
import re
from collections.abc import Iterator
from itertools import islice

from relay.packs.cleaning import one_line
from relay.packs.findings import Findings
from relay.packs.formats import plain
from relay.packs.formats.templates import WHOLE, add_templates, number_in
from relay.packs.values import BadPack
from relay.parsing import tables
from relay.parsing.lists import HEAVIEST
from relay.parsing.tables import BadTable, Cells, DiceTable
from relay.parsing.text import fold

_ROWS_ABOVE = 10  # The most titles and notes that may stand above a header.
_SEPARATOR = re.compile(r"\A\s*\"?sep=(.)\"?$", re.IGNORECASE | re.MULTILINE)  # Excel's own hint.
_WEIGHT = ("weight", "weights", "odds", "chance")
_ITEM = ("item", "items", "result", "results", "text", "entry", "value", "name")


def read(text: str, findings: Findings) -> None:
    grid, mark = _grid(text, findings)
    grid = _keyed_first(grid)
    for index, row in enumerate(grid[:_ROWS_ABOVE]):
        titles = list(map(fold, row.texts))
        if titles[0] == "name" and titles[1:]:
            add = add_templates
        elif titles[1:] and (tables.heads_numbers(titles[0]) or _is_numbered(row)):
            add = _add_table
        elif titles[1:] and set(titles) & set(_WEIGHT):
            add = _add_weighted
        else:
            continue
        above, body = grid[:index], grid[index + 1 :]
        if len(above) > len(body) + 1:
            break  # It is one of the items.
        for each in above:
            findings.remark(each.line, "Skipped a heading.")
        with findings.skipping(findings.name):
            if add is _add_table and _is_numbered(row):
                row, body = above[-1] if above else Cells(()), [row, *body]
            add(row, body, findings)
        return
    if grid and fold(grid[0].texts[0]) in (*_ITEM, fold(findings.name)):
        findings.remark(grid.pop(0).line, "Skipped a heading.")
    elif grid[1:] and all(row.texts[1:] for row in grid):
        findings.remark(grid[0].line, "This is an item. If it is a header, start it with Item.")
    plain.read_lines({r.line: f"{mark} ".join(filter(None, r.texts)) for r in grid}, findings)


def _grid(text: str, findings: Findings) -> tuple[list[Cells], str]:
    """Return the rows that hold anything, without any empty columns around them, and what parts
    their cells."""
    hint = _SEPARATOR.search(text)
    mark = hint[1] if hint else max(",;\t|", key=lambda each: _fit(text, each))
    grid = []
    for row in _rows(_SEPARATOR.sub("", text), mark):
        texts = list(map(one_line, row.texts))
        while texts and not texts[-1]:
            texts.pop()
        is_header = texts[1:] and tables.heads_numbers(texts[0])  # `#` may head the numbers.
        if texts and (is_header or not plain.is_aside(" ".join(texts).strip(), row.line, findings)):
            grid.append(Cells(texts, row.line))
    margin = min((next(n for n, t in enumerate(row.texts) if t) for row in grid), default=0)
    return [Cells(row.texts[margin:], row.line) for row in grid], mark.replace("\t", ";")


def _keyed_first(grid: list[Cells]) -> list[Cells]:
    """Return the grid with its column of numbers, or else of names, moved to the front."""
    titles = list(map(fold, grid[0].texts)) if grid[1:] else []
    if not titles or titles[0] == "name" or _is_numbered(grid[0]):
        return grid
    numbers = (
        n
        for n, title in enumerate(titles)
        if tables.heads_numbers(title) and _is_numbered(Cells([grid[1].at(n)]))
    )
    key = next(numbers, titles.index("name") if "name" in titles else 0)
    if not key or tables.heads_numbers(titles[0]) or set(titles) & set(_WEIGHT):
        return grid
    return [Cells([r.at(key), *r.texts[:key], *r.texts[key + 1 :]], r.line) for r in grid]


def _fit(text: str, mark: str) -> int:
    """Return how many of the first rows a mark parts into cells."""
    rows = csv.reader(io.StringIO(text[:20_000]), delimiter=mark, skipinitialspace=True)
    parted = [row for row in islice(rows, 50) if row[1:]]
    return 2 * len(parted) + sum(map(_is_numbered, map(Cells, parted)))


def _rows(text: str, mark: str) -> Iterator[Cells]:
    reader = csv.reader(io.StringIO(text), delimiter=mark, skipinitialspace=True, strict=True)
    line = 1
    try:
        for texts in reader:
            yield Cells(texts, line)
            line = reader.line_num + 1
    except csv.Error:
        raise BadPack(
            line,
            "A cell's quotes do not match, or it is far too long. Put quotes around the whole "
            "cell, and double any inside it.",
        ) from None


def _is_numbered(row: Cells) -> bool:
    return tables.row_of(number_in(row.at(0)), "") is not None


def _add_table(header: Cells, body: list[Cells], findings: Findings) -> None:
    last = max(len(header.texts), 2) - 1  # A comma with no quotes around it is in the last cell.
    rows = (
        Cells([WHOLE.sub(r"\1", r.at(0)), *r.texts[1:last], ", ".join(r.texts[last:])], r.line)
        for r in body
    )
    found = tables.columns_in(header, rows)
    for title, die, numbered in found:
        findings.add_list(title if found[1:] else findings.name, tables.table_of(numbered, die))


def _add_weighted(header: Cells, body: list[Cells], findings: Findings) -> None:
    column = next(n for n, title in enumerate(header.texts) if fold(title) in _WEIGHT)
    if header.texts[2:]:  # In a table of equipment, it is more likely in pounds.
        title = header.at(column)
        findings.remark(header.line, f"{title} gives the odds. If it should not, rename it.")
    weights = []
    for row in body:
        weight = number_in(row.at(column)).removesuffix("%")
        if not (weight.isdecimal() and len(weight) < 9 and 1 <= int(weight) <= HEAVIEST):
            raise BadTable(f"A weight is a whole number from 1 to {HEAVIEST}.", row.line)
        others = (text for n, text in enumerate(row.texts) if text and n != column)
        weights.append(("; ".join(others), int(weight)))
    findings.add_list(findings.name, DiceTable(tuple(weights)))
