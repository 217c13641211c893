"""A rules file as YAML, in which every value is text and knows its line.

The tree is built from the parser's events, so nothing is ever constructed from a tag or expanded
from an alias, and a result called `No` stays a word.
"""

import re
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NoReturn

import yaml

from relay.game.library import BadRules
from relay.parsing.names import suggestion
from relay.parsing.text import fold, lines_of, plain, tidy
from relay.parsing.values import items_of, number_of
from relay.text.wording import Wording, echo

DEEPEST = 10

_QUOTE = "put quotes around a value that holds a colon or starts with a symbol"
_COMMA = "A comma ends a value inside { }, so put quotes around the whole of one that has a comma."
_NO_COLON = "Put a colon and a space after the key, or a dash and a space before a list's item."
_EXAMPLES = {
    "add": "{HP: -1}",
    "set": "{HP: 1}",
    "steps": "{dice: 2d6}",
    "takes": "{weapon: d6}",
    "then": "{success: well, failure: lost}",
    "until": "{well: HP > 0}",
    "choices": "{pay: well, refuse: lost}",
}
_YES = {"yes": True, "true": True, "on": True, "no": False, "false": False, "off": False}


@dataclass(frozen=True)
class Node:
    """One value in the file. Each method reads it as some type, or fails with its line."""

    line: int
    key: str  # The key whose value this is.
    value: "str | list[Node] | dict[str, Node]"
    wrapped: bool = False  # Whether it is text of several lines, which YAML runs together.
    quoted: bool = False
    bracketed: bool = False  # Whether it is a list in [ ].

    def fail(self, text: Wording, *values: Wording) -> NoReturn:
        raise BadRules(self.line, text, *values)

    def text(self, longest: int) -> str:
        if not isinstance(self.value, str):
            self.fail("{} takes text here, so {}.", echo(self.key), _QUOTE)
        if not (text := " ".join(" ".join(lines_of(self.value)).split())):
            self.fail("{} has no value. Give it one, or remove it.", echo(self.key))
        if len(text) > longest:
            self.fail("{} can be {} characters long at most.", echo(self.key), longest)
        return text

    def word(self) -> str:
        """Return the text with plain punctuation, for use as a name or a number."""
        return tidy(plain(self.text(longest=1000)))

    def number(self, allowed: range) -> int:
        number = number_of(self.word())
        if number is None or number not in allowed:
            wanted = f"a whole number from {allowed[0]} to {allowed[-1]}"
            self.fail("{} takes {}, not {}.", echo(self.key), wanted, echo(self.word()))
        return number

    def yes(self) -> bool:
        if (word := fold(self.word())) not in _YES:
            self.fail("{} takes yes or no.", echo(self.key))
        return _YES[word]

    def items(self, most: int) -> "list[Node]":
        """Return the items of a list, or of text with commas."""
        if isinstance(self.value, dict):
            self.fail("{} takes a list, such as [a, b], so {}.", echo(self.key), _QUOTE)
        if self.wrapped:
            self.fail("Start each item of {} with a dash and a space.", echo(self.key))
        items = self.value
        if isinstance(items, str):
            items = [replace(self, value=item) for item in items_of(self.text(10_000))]
        if not 0 < len(items) <= most:
            self.fail("{} takes from 1 to {} items.", echo(self.key), most)
        return items

    def phrases(self, most: int) -> "list[Node]":
        """Return items that may hold a comma inside parentheses, as formulas and sentences do."""
        return _rejoined(self.items(most)) if self.bracketed else self.items(most)

    def entries(self, most: int) -> "list[Node]":
        """Return the values of a mapping whose keys the author chooses."""
        if self.value == "":
            return []
        if not isinstance(self.value, dict):
            example = _EXAMPLES.get(key := fold(self.key))
            self.fail(
                "Write {} as indented lines of name: value, with a space after each colon and no "
                "dash before.{}",
                echo(self.key) if self.key else "the file",
                f" On one line, it is like {key}: {example}" if example else "",
            )
        if len(self.value) > most:
            self.fail("{} takes at most {} entries.", echo(self.key), most)
        return list(self.value.values())

    def fields(self, known: Collection[str], required: Collection[str] = ()) -> "dict[str, Node]":
        """Return the values of a mapping with fixed keys, by key in lower case."""
        fields = {fold(node.key): node for node in self.entries(most=1000)}
        for key, node in fields.items():
            if key not in known:
                if key == "cost" and "add" in known:
                    node.fail("A cost goes under add, with a minus, as in {}", "add: {Luck: -1}")
                advice = suggestion(key, known)
                node.fail("{} is no key here.{} Check its indent too.", echo(node.key), advice)
        for key in required:
            if key not in fields:
                self.fail("{} needs the key {}.", echo(self.key) if self.key else "The file", key)
        return fields


@lru_cache(maxsize=1)  # A file is read to admit it, and at once again as its game's own copy.
def document(lines: tuple[str, ...]) -> Node:
    """Return the root of a file's tree, or raise `BadRules`."""
    events = yaml.parse("\n".join(lines), yaml.BaseLoader)
    try:
        roots = [
            _node(next(events), events, "", depth=0)
            for event in events
            if isinstance(event, yaml.DocumentStartEvent)
        ]
    except yaml.MarkedYAMLError as error:
        raise _syntax_fault(error, lines) from None
    except (yaml.YAMLError, ValueError, OverflowError):  # The last two are from "\U…" escapes.
        raise BadRules(1, "This is not plain text. Save it as UTF-8.") from None
    first, *others = [root for root in roots if root.value] or [Node(1, "", "")]
    if others:
        others[0].fail("A file holds one game. Remove the --- before this line.")
    return first


def _syntax_fault(error: yaml.MarkedYAMLError, lines: Sequence[str]) -> BadRules:
    """Return a YAML error as a line and its fix. The parser says only where it gave up, which is
    often a line or more after the slip."""
    assert error.problem_mark
    context, problem = error.context or "", error.problem or ""
    line, column = error.problem_mark.line + 1, error.problem_mark.column
    start = error.context_mark.line + 1 if error.context_mark else line
    if "simple key" in context:
        return BadRules(start, _NO_COLON)
    if "quoted scalar" in context and "escape" not in context + problem:
        return BadRules(start, "A quote opens here and never closes. Add the closing one.")
    if "quoted scalar" in context:
        return BadRules(line, "Inside double quotes, write a backslash twice.")
    if "flow" in context:
        return BadRules(
            start,
            "A bracket that opens here is not closed, or a comma is missing inside it. Put quotes "
            "around any value in it that holds a bracket or a colon.",
        )
    before = lines[line - 1][:column] if line <= len(lines) else ""
    if "mapping values" in problem:
        above = [n for n in range(1, line) if lines[n - 1].partition("#")[0].strip()]
        if ": " in before or not above:
            return BadRules(line, "This value holds a colon, so put quotes around it.")
        if not re.search(r":( |$)|^ *- ", lines[above[-1] - 1]):
            return BadRules(above[-1], _NO_COLON)
        return BadRules(
            line,
            f"This is indented under line {above[-1]}, which has its value already. Line the two "
            "up, or if they are one text, put quotes around it.",
        )
    if "block end" in problem and not before.strip():
        return BadRules(
            line,
            f"This does not match line {start}, where its section starts. Give the lines of a "
            "section the same indent, and a dash before all of them or none.",
        )
    if "block end" in problem:
        return BadRules(line, "Text follows a closing quote or bracket. Quote the whole value.")
    return BadRules(line, "This value starts with a symbol, so put quotes around it.")


def _node(event: yaml.Event, events: Iterator[yaml.Event], key: str, depth: int) -> Node:
    """Build the value that starts with this event, taking further events as it needs them."""
    line = event.start_mark.line + 1 if event.start_mark else 1
    if getattr(event, "anchor", None) or getattr(event, "tag", None):
        raise BadRules(
            line,
            "YAML's aliases and tags are not read. Write the value out, in quotes if it starts "
            "with *, & or an exclamation mark.",
        )
    if isinstance(event, yaml.ScalarEvent):
        last = event.end_mark.line + 1 if event.end_mark else line
        return Node(line, key, event.value, wrapped=last > line, quoted=bool(event.style))
    if depth > DEEPEST:
        raise BadRules(line, "This is nested too deeply. Check the indents and brackets.")
    items: list[Node] = []
    entries: dict[str, Node] = {}
    is_flow, last_key = getattr(event, "flow_style", False), ""
    while not isinstance(inner := next(events), yaml.CollectionEndEvent):
        item = _node(inner, events, key, depth + 1)
        if isinstance(event, yaml.SequenceStartEvent):
            items.append(item)
            continue
        name = item.word()
        value = _node(next(events), events, name, depth + 1)
        if value.value == "" and is_flow:
            if last_key and _unclosed(entries[last_key]) > 0:
                entries[last_key] = _joined([entries[last_key], item])
                continue
            advice = "Put a space after its colon." if ":" in name else _COMMA
            item.fail("{} has no value. {}", echo(name), advice)
        if fold(name) in entries:
            first = entries[fold(name)].line
            item.fail("{} is here twice, first on line {}. Keep one.", echo(name), first)
        entries[last_key := fold(name)] = replace(value, line=item.line)
    if isinstance(event, yaml.SequenceStartEvent):
        return Node(line, key, items, bracketed=bool(is_flow))
    return Node(line, key, entries)


def _rejoined(items: list[Node]) -> list[Node]:
    """Return a list's items, with any that YAML cut at a comma inside parentheses whole again."""
    whole: list[Node] = []
    parts: list[Node] = []
    depth = 0
    for item in items:
        if item.quoted or not isinstance(item.value, str):
            parts, depth = [], 0
        whole.append(item)
        parts.append(item)
        if (depth := depth + _unclosed(item)) <= 0:
            whole[-len(parts) :] = [_joined(parts) if parts[1:] else item]
            parts, depth = [], 0
    return whole


def _unclosed(node: Node) -> int:
    """Return how many more parentheses an unquoted text opens than it closes."""
    text = node.value if isinstance(node.value, str) and not node.quoted else ""
    return text.count("(") - text.count(")")


def _joined(parts: list[Node]) -> Node:
    return replace(parts[0], value=", ".join(str(part.value) for part in parts))
