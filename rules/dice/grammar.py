"""Turns an expression, already parted from its repeats and comment, into a tree."""

import re
from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any, cast

from rules.dice.errors import DiceError, Mistake
from rules.dice.names import MARK, place_of
from rules.dice.spellings import reason_for
from rules.dice.tree import (
    Chain,
    Comparison,
    Count,
    Explode,
    Expression,
    Failures,
    FunctionCall,
    Group,
    Logic,
    Negation,
    Reroll,
    Select,
    Term,
    Test,
    Variable,
)

if TYPE_CHECKING:
    from lark import Lark

_GRAMMAR = r"""
    comparison: SIGN sum

    ?sum: product (ADD product)*
    ?product: factor (MULTIPLY factor)*
    ?factor: atom | term | negation{factor}
    ?atom: DIGITS -> number
         | NAME -> name
         | "(" inner ")" -> group
    ?signed: atom | negation{atom}
    negation{operand}: MINUS operand

    term: [atom] "d" sides modifier*
    ?sides: signed
          | "%" -> percent
          | "f" -> fate
    ?modifier: SELECT [atom] -> select
             | "d" atom -> drop
             | REROLL [condition] -> reroll
             | EXPLODE [condition] -> explode
             | "cs" condition -> count
             | "t" atom -> count_from
             | "f" condition -> failures
    condition: TOUCHING_SIGN signed -> comparison
             | atom -> equality

    DIGITS: /[0-9]+/
    ADD: "+" | "-"
    MINUS: "-"
    MULTIPLY: "*" | "/" | /x(?=[0-9(]|d[0-9])/
    SELECT.2: /k[hl]?|[dp][hl]|v|-[lh](?![a-z])/
    REROLL: /r[or]?/
    EXPLODE: /!!?|e|x(?![0-9(o]|d[0-9])/
    SIGN: / ?(<>|[<>]=?|=)/
    TOUCHING_SIGN.2: /(?<=[!efrosx])(<>|[<>]=?|=)/
"""
_ROLL = """
    start: sum [comparison]
    ?inner: sum
"""
_FORMULA = r"""
    ?start: inner
    ?inner: both ("|" both)* -> either
    ?both: test ("&" test)*
    ?test: sum comparison?
    %extend atom: FUNCTION "(" inner ("," inner)* ")" -> call
    FUNCTION: "highest" | "lowest" | "count" | "if" | "again" | "reroll"
"""

_ASCII = str.maketrans({"×": "*", "÷": "/", "≥": ">=", "≤": "<=", "≠": "<>"})

_SYNONYMS = {
    r"(?<![a-z])[wкд](?=[0-9%(])": "d",
    r"(?<=d)00(?![0-9])": "%",
    "=>": ">=",
    "=<": "<=",
    "==": "=",
}

# Matches the spaces that cannot change a roll's meaning. A space before a comparison can (`3d6!
# >4`), and so can one before some letters (`d20 r2` may be round 2, and `d20 d6` two rolls), so
# those are left for the grammar to judge.
_NEEDLESS_SPACE = re.compile(
    r"(?<=[-+*/(<>=]) |(?<=cs) (?=[0-9(<>=])|(?<=x) (?=[0-9(])"
    r"| (?=[-+*/)]|[kd][hl]|p[hl][0-9]|cs|r[or]?[<>=]|r[or]\d)"
    r"| (?=[ktef]\d|[ef][<>=]|x ?[0-9(]|d1(?!\d))"
)


def spelled(text: str) -> str:
    """Return the text in the grammar's own letters and signs, without needless spaces."""
    text = " ".join(text.lower().translate(_ASCII).split())
    for pattern, meant in _SYNONYMS.items():
        text = re.sub(pattern, meant, text)
    return _NEEDLESS_SPACE.sub("", text)


def read(text: str, names: Sequence[Variable] = ()) -> tuple[Expression, Comparison | None]:
    """Parse a roll into its expression and its comparison, if it has one. `text` must come from
    `spelled`, and `names` are the variables that its marks stand for (see `names.py`)."""
    return cast(tuple[Expression, Comparison | None], _parse(_ROLL, text, names))


def read_formula(text: str, names: Sequence[Variable]) -> Expression:
    text = re.sub(r"(?i)\band\b", "&", re.sub(r"(?i)\bor\b", "|", text))
    text = re.sub(r" ?([&|,]) ?|(?<=[a-z]{2}) (?=\()", r"\1", spelled(text))
    return cast(Expression, _parse(_FORMULA, text, names))


def _parse(rules: str, text: str, names: Sequence[Variable]) -> object:
    """Parse text by the shared grammar plus `rules`, giving each mark its variable in `names`."""
    from lark import UnexpectedInput, UnexpectedToken

    try:
        parsing = _parser(rules).parse_interactive(text)
        token = None
        for token in parsing.iter_parse():
            if token.type == "NAME":
                if place_of(token) >= len(names):
                    raise DiceError(Mistake.UNKNOWN_TEXT)
                token.value = names[place_of(token)]
        return parsing.feed_eof(token)  # type: ignore[no-untyped-call]
    except UnexpectedInput as error:
        ran_out = isinstance(error, UnexpectedToken) and error.token.type == "$END"
        raise _diagnose(text, "" if ran_out else text[error.pos_in_stream :]) from None


def _diagnose(text: str, unread: str) -> DiceError:
    """Return the error for a roll that the grammar could read only as far as `unread`."""
    if not text:
        return DiceError(Mistake.EMPTY)
    if re.match(r"[ ;]|,(?!\d+$)", unread):
        unread = unread.lstrip(" ,;")
        return DiceError(reason_for(unread, Mistake.DETACHED), unread)
    if re.match(r"[.,]\d", unread):
        return DiceError(Mistake.FRACTION)
    if text.count("(") != text.count(")"):
        return DiceError(Mistake.UNBALANCED)
    if not unread:
        return DiceError(Mistake.UNFINISHED, re.split(r"[0-9)% ]", text)[-1])
    reason = reason_for(unread, Mistake.UNKNOWN_TEXT)
    if reason is Mistake.UNKNOWN_TEXT and unread[0].isalpha():
        # The grammar takes the d of `d20+dex` for a die, and `ex` alone would mean nothing.
        unread = re.split("[^a-z]", text.removesuffix(unread))[-1] + unread
    return DiceError(reason, unread)


@cache
def _parser(rules: str) -> "Lark":
    # The import is here because loading lark would slow every start of the program.
    from lark import Lark

    return Lark(f"{_GRAMMAR}NAME.2: /{MARK}/{rules}", parser="lalr", transformer=_Builder())


class _Builder:
    """Builds the tree, with one method for each rule of the grammar. Lark calls the methods as it
    parses, so nothing here recurses."""

    def start(self, parts: list[Any]) -> tuple[Expression, Comparison | None]:
        expression, comparison = parts
        return expression, comparison

    def comparison(self, parts: list[Any]) -> Comparison:
        sign, target = parts
        return Comparison(sign.strip(), target)

    def equality(self, parts: list[Any]) -> Comparison:
        """Read a condition with no sign, such as the 1 of `r1`, as `=1`."""
        return Comparison("=", parts[0])

    def sum(self, parts: list[Any]) -> Expression:
        first, *rest = parts
        signs = (sign.replace("x", "*") for sign in rest[::2])
        steps = tuple(zip(signs, rest[1::2], strict=True))
        return Chain(first, steps) if steps else first

    product = sum

    def number(self, parts: list[Any]) -> int:
        return int(parts[0])

    def name(self, parts: list[Any]) -> Variable:
        return cast(Variable, parts[0].value)

    def test(self, parts: list[Any]) -> Test:
        return Test(*parts)

    def both(self, parts: list[Any]) -> Logic:
        return Logic("and", tuple(parts))

    def either(self, parts: list[Any]) -> Expression:
        return Logic("or", tuple(parts)) if parts[1:] else cast(Expression, parts[0])

    def call(self, parts: list[Any]) -> FunctionCall:
        return FunctionCall(str(parts[0]), tuple(parts[1:]))

    def group(self, parts: list[Any]) -> Group:
        return Group(parts[0])

    def negation(self, parts: list[Any]) -> Negation:
        return Negation(parts[1])

    def term(self, parts: list[Any]) -> Term:
        count, sides, *modifiers = parts
        return Term(1 if count is None else count, sides, tuple(modifiers))

    def percent(self, _: list[Any]) -> int:
        return 100

    def fate(self, _: list[Any]) -> None:
        return None  # The sides of `dF`: a `Term` holds None for a Fate die.

    def select(self, parts: list[Any]) -> Select:
        name, count = parts
        keep, highest = name.startswith("k"), name == "k" or name.endswith("h")
        return Select(keep, highest, 1 if count is None else count)

    def drop(self, parts: list[Any]) -> Select:
        return Select(keep=False, highest=False, count=parts[0])

    def failures(self, parts: list[Any]) -> Failures:
        return Failures(parts[0])

    def reroll(self, parts: list[Any]) -> Reroll:
        name, condition = parts
        return Reroll(name == "ro", condition)

    def explode(self, parts: list[Any]) -> Explode:
        name, condition = parts
        return Explode(name == "!!", condition)

    def count(self, parts: list[Any]) -> Count:
        return Count(parts[0])

    def count_from(self, parts: list[Any]) -> Count:
        """Read `t8` as `cs>=8`."""
        return Count(Comparison(">=", parts[0]))
