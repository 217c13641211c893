"""Markdown: a list for each dice table and each numbered list, named by its heading, and NPC
templates from a table of names with hit points."""

import re
from bisect import bisect
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import zip_longest
from typing import Any

import pyromark

from relay.packs.cleaning import is_credit, one_line, text_of
from relay.packs.findings import Findings
from relay.packs.formats.templates import add_templates, heads_creatures
from relay.parsing import tables
from relay.parsing.lists import rows_in
from relay.parsing.tables import Cells, Row

_OPTIONS = pyromark.Options.ENABLE_TABLES | pyromark.Options.ENABLE_YAML_STYLE_METADATA_BLOCKS
_CREDITS = re.compile(r"credits?|licen[sc]e|legal|attribution|copyright", re.IGNORECASE)
_ASIDE = re.compile(r" ?\([^()]*\)$")
_RANGE = re.compile(r" ([0-9]{1,4})[-–—]([0-9]{1,4}) ")
_TIMES = re.compile(r"(?<=[0-9)])\*(?=[0-9(])")  # As emphasis, two would make 1d610 of 1d6*10.
_INSTRUCTION = re.compile(r"\broll (?:an? )?[0-9]*d[0-9%].{0,30}", re.IGNORECASE)
_CAPTION = re.compile(r"(?:table\b\W*)?(.{1,60}?):?", re.IGNORECASE)
_LOOSE_ROWS = "rows outside a table. Write them like | 1-3 | rain |."


@dataclass
class _Found:
    """A list that has yet to be named, which takes knowing what else is under its heading."""

    headings: tuple[str, ...]
    section: int  # The line of its heading.
    column: str
    caption: str  # A short paragraph just above it.
    instruction: str  # Words such as `roll 2d6` in the paragraph just above it.
    die: str
    rows: list[Row]
    is_table: bool  # Or else it is a numbered list.


def read(text: str, findings: Findings) -> None:
    found = _Document(_TIMES.sub("×", text), findings).lists()
    in_section = Counter(each.section for each in found)
    columns = [_ASIDE.sub("", each.column) for each in found]
    in_column = Counter((each.section, column) for each, column in zip(found, columns, strict=True))
    for each, column in zip(found, columns, strict=True):
        *within, heading = (findings.name, *(tables.split_die(h)[0] for h in each.headings))
        own = column if in_column[each.section, column] == 1 else ""
        own = tables.split_die(own or each.caption or each.column)[0]
        name, also = heading or own, [each.caption]
        if own and in_section[each.section] > 1:
            name, within = own, [*within, heading]
        with findings.skipping(name, line := each.rows[0].line if each.rows else each.section):
            findings.add_list(name, _table(each, name, findings), within[1:], line, also=also)


def _table(found: _Found, name: str, findings: Findings) -> tables.DiceTable:
    """Return a list's odds. A die in the text above it may be for something else, so it counts only
    where the rows run between its ends."""
    if found.die or not found.rows:
        return tables.table_of(found.rows, found.die)
    above = (found.caption, found.instruction, *found.headings[-1:])
    named = [die for text in above if (die := tables.split_die(text)[1])]
    ends = [end for row in found.rows for end in row[:2]]
    for die in named:
        if not found.is_table and die == tables.D66 and len(found.rows) == 36:
            return tables.in_order(found.rows, die)
        if None in ends or (ends[0], ends[-1]) == tables.ends_of(die):
            return tables.table_of(found.rows, die)
    table = tables.table_of(found.rows)
    used = table.die or f"d{sum(weight for _, weight in table.weights)}"
    if named and used not in named:
        findings.remark(
            found.rows[0].line,
            f"{name} is rolled on {'' if table.die else 'a '}{used}, as its rows suggest, and not "
            f"on {named[0]}. To choose, head a table's first column with its dice.",
        )
    return table


class _Document:
    def __init__(self, text: str, findings: Findings) -> None:
        self._source = text.encode()  # The parser counts in bytes.
        self._breaks = [found.end() for found in re.finditer(b"\n", self._source)]
        self._events: Iterator[Any] = iter(pyromark.events_with_range(text, options=_OPTIONS))
        self._findings = findings
        self._headings: dict[str, str] = {}  # By level.
        self._section = 0
        self._above = ""  # The paragraph before the block that is being read.
        self._found: list[_Found] = []

    def lists(self) -> list[_Found]:
        for event, place in self._events:
            line, prose = self._line(place), ""
            match event:
                case {"Start": {"Heading": {"level": level}}}:
                    outer = {at: text for at, text in self._headings.items() if at < level}
                    self._headings, self._section = outer | {level: self._text()}, line
                case {"Start": {"Table": _}}:
                    self._read_table(line)
                case {"Start": {"List": start}}:
                    self._read_list(start, line)
                case {"Start": "Paragraph" | "HtmlBlock" | {"CodeBlock": _} | {"MetadataBlock": _}}:
                    prose = self._read_prose(place)
            self._above = prose
        return self._found

    def _line(self, place: dict[str, int]) -> int:
        return bisect(self._breaks, place["start"]) + 1

    def _text(self) -> str:
        """Return the text up to the end of the block that has just begun."""
        depth, pieces = 1, []
        for event, _ in self._events:
            if isinstance(event, str):
                pieces.append(text_of(event))
            elif "Text" in event:
                pieces.append(event["Text"])
            elif "End" in event:
                if not (depth := depth - 1):
                    break
            elif "Start" in event:
                depth += 1
                pieces.append(" " if event["Start"] in ("Paragraph", "Item") else "")
            else:
                pieces.append(text_of(event))
        return one_line("".join(pieces))

    def _read_prose(self, place: dict[str, int]) -> str:
        """Return a block's text. Keep a credit, and point out what was meant for a table."""
        text, source = self._text(), self._source[place["start"] : place["end"]].decode()
        lines = [line.strip() for line in source.splitlines()]
        if source.startswith(("---", "<!--")):
            lines = [line.removeprefix("<!--").removesuffix("-->").strip() for line in lines]
            self._findings.credit(" ".join(filter(is_credit, lines)))
        elif is_credit(text) or self._is_under_credits():
            self._findings.credit(text)
        elif sum("|" in line for line in lines) > 1 or "<table" in source:
            advice = "Under its header it needs a row like |---|---|, with a cell for each column."
            self._skip(self._line(place), f"a table that Markdown shows as text. {advice}")
        elif sum(map(bool, rows_in(lines))) > 1 or (rows_in(lines) and not lines[1:]):
            self._skip(self._line(place), _LOOSE_ROWS)
        return text

    def _read_list(self, start: int | None, line: int) -> None:
        items = []
        for event, place in self._events:
            if "End" in event:
                break
            items.append((self._text(), self._line(place), place))
        if self._is_under_credits():
            self._findings.credit(" ".join(text for text, *_ in items))
            return
        if start is None:
            self._skip(line, "a list with bullets. To draw from it, number it.")
            return
        for _, first, place in items:
            _, *more = self._source[place["start"] : place["end"]].decode().split("\n")
            inner = ((n, text) for n, text in enumerate(more, first + 1) if rows_in([text.strip()]))
            at, text = next(inner, (0, ""))
            if text[:1].isdigit():  # To Markdown, `3-4. rain` is more of the item above it.
                self._skip(at, _LOOSE_ROWS)
                return
            if text:
                advice = "To draw from them, give them a heading, and put that in [[ ]] here."
                self._findings.remark(at, f"Numbered lines inside an item are its text. {advice}")
        # Markdown counts on from the first number, whatever the others are. A d66 list does not.
        typed = [int(self._source[at["start"] : at["end"]].split()[0][:-1]) for *_, at in items]
        numbers = typed if typed == sorted(set(typed)) else range(start, start + len(items))
        rows = [Row(n, n, text, at) for n, (text, at, _) in zip(numbers, items, strict=True)]
        last = self._found[-1] if self._found else None
        if last and not last.is_table and last.section == self._section and start > 1:
            last.rows += rows  # A paragraph has come between its items.
        else:
            self._keep("", "", rows, is_table=False)

    def _read_table(self, line: int) -> None:
        grid = [row for row in self._grid() if any(row.texts)]
        # Some tools write an empty header, or one of their own, above the real one.
        if grid[1:] and tables.heads_numbers(grid[1].at(0)):
            del grid[0]
        if grid and tables.row_of(grid[0].at(0), ""):
            grid.insert(0, Cells(()))
        header, *body = grid or [Cells(())]
        first = header.at(0)
        if heads_creatures(header):
            add_templates(header, body, self._findings)
            return
        is_unlabelled = not first and all(tables.row_of(row.at(0), "") for row in body)
        if not (body and (tables.heads_numbers(first) or is_unlabelled)):
            self._skip(line, "a table with no die. To draw from it, head its first column like d6.")
            return
        with self._findings.skipping(self._heading or header.at(1), line):
            for title, die, rows in tables.columns_in(header, body):
                self._keep(title, die, list(self._parted(rows)), is_table=True)

    def _parted(self, rows: list[Row]) -> Iterator[Row]:
        """Yield the rows, and part two that have run together, as they do when copied from a PDF.
        The numbers inside a row count only if they are just those that are missing after it."""
        for row, after in zip_longest(rows, rows[1:]):
            gap = (row.high + 1, after.low - 1) if after and row.high and after.low else (1, 0)
            inside = _RANGE.finditer(row.text) if gap[0] < gap[1] else ()
            if found := next((at for at in inside if (int(at[1]), int(at[2])) == gap), None):
                self._findings.remark(row.line, f"Read {found[0]} as the start of another row.")
                yield row._replace(text=row.text[: found.start()])
                yield Row(*gap, row.text[found.end() :], row.line)
            else:
                yield row

    def _grid(self) -> Iterator[Cells]:
        for event, place in self._events:
            if "End" in event:
                return
            texts, end = [], place["start"]
            for cell_event, cell in self._events:
                if "End" in cell_event:
                    break
                texts.append(self._text())
                end = cell["end"]
            # The parser drops what is past the header's last column, as after a stray bar.
            if rest := self._source[end : place["end"]].strip(b"| \t\n>").decode():
                texts[-1] += f" | {rest}"
            source = self._source[place["start"] : place["end"]]
            if b"|" in source or source[:1].isdigit():
                yield Cells(texts, self._line(place))
            elif not source.startswith(b"^"):  # That is Obsidian's name for the table.
                self._skip(self._line(place), "a line under a table, since it has no bars.")

    def _keep(self, column: str, die: str, rows: list[Row], *, is_table: bool) -> None:
        headings, above = tuple(self._headings.values()), self._above
        caption = short[1] if (short := _CAPTION.fullmatch(above)) and above[-1] != "." else ""
        instruction = words[0] if (words := _INSTRUCTION.search(above)) else ""
        found = _Found(headings, self._section, column, caption, instruction, die, rows, is_table)
        self._found.append(found)

    def _skip(self, line: int, what: str) -> None:
        self._findings.remark(line, f"Skipped {what}")

    @property
    def _heading(self) -> str:
        return next(reversed(self._headings.values()), "")

    def _is_under_credits(self) -> bool:
        return _CREDITS.fullmatch(self._heading) is not None
