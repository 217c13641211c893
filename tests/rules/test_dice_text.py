"""How rolls and refusals read, in chat and in the guide."""

import re
from pathlib import Path

import pytest

from adapters.rendering import PLAIN
from relay.text.dice_text import describe, explain
from rules.dice import DiceError, Mistake, limits, parse, parse_all, roll
from tests.support.dice import scripted

REFERENCE = Path(__file__).parents[2] / "docs/reference"
GUIDE = (REFERENCE / "dice.md").read_text(encoding="utf-8")
LIMITS = (REFERENCE / "limits.md").read_text(encoding="utf-8")
FORMS, REFUSALS = GUIDE.split("## Refusals")
ROLLS = [each for each in re.findall(r"`([^`]+)`", FORMS) if not re.match(r"!(?!rr )", each)]


def described(text, *faces):
    request = parse(text)
    with scripted(*faces) as dice:
        return PLAIN.span(describe(request, roll(request, dice)))


def explained(text):
    with pytest.raises(DiceError) as caught:
        parse(text)
    return PLAIN.phrase(explain(caught.value))


@pytest.mark.parametrize(
    ("text", "faces", "expected"),
    [
        ("d20 dodge", [17], "1d20 [17] = 17"),
        ("4d6k3+2", [6, 1, 5, 3], "4d6kh3+2 [6, 5, 3, dropped 1] = 16"),
        ("3d6kh1", [6, 6, 3], "3d6kh1 [6, dropped 6, dropped 3] = 6"),
        ("3d10t8f1", [1, 8, 9], "3d10cs>=8f1 [failed 1, hit 8, hit 9] = 1"),
        ("2d6+1>=7", [3, 4], "2d6+1>=7 [3, 4] = 8, SUCCESS"),
        ("d6>1+2", [3], "1d6>1+2 [3] = 3 against 3, FAILURE"),
        ("d20>d20", [9, 4], "1d20>1d20 [9] = 9 against [4] = 4, SUCCESS"),
        ("2d6-d4", [2, 5, 3], "2d6-1d4 [2, 5] [3] = 4"),
        ("2d6kh(d2)", [2, 5, 1], "2d6kh(1d2) [5, dropped 2] [1] = 5"),
        ("2d6r!", [1, 6, 4, 2], "2d6r! [rerolled 1, 4, 6!, 2] = 12"),
        ("2d6!!", [6, 3, 2], "2d6!! [6+2, 3] = 11"),
        ("4d10t8", [3, 8, 1, 10], "4d10cs>=8 [missed 3, hit 8, missed 1, hit 10] = 2"),
        ("2#2dF", [-1, 0, 1, 1], "2#2dF [-1, 0] = -1; [1, 1] = 2"),
        ("0d6", [], "0d6 [no dice] = 0"),
        ("7/2", [], "7/2 = 3"),
    ],
)
def test_result(text, faces, expected):
    assert described(text, *faces) == expected


def test_too_many_dice_to_show_are_counted():
    text = described("1000d6", *[4] * 1000)
    shown, hidden = re.fullmatch(r"1000d6 \[(.*)\] and (\d+) more = 4000", text).groups()
    assert shown.count("4") + int(hidden) == 1000
    assert 240 < len(text) <= 250


def test_a_400_byte_sum_keeps_its_total():
    text = described("+".join(["1d6"] * 100), *[5] * 100)
    assert text.startswith("1d6+1d6+")
    assert text.endswith("... = 500")
    assert len(text) <= 250


def test_every_repeat_keeps_its_total_and_verdict():
    text = described("20#50d20>=500", *[face for face in range(1, 21) for _ in range(50)])
    assert re.findall(r"(\d+), (SUCCESS|FAILURE)", text) == [
        (str(total), "SUCCESS" if total >= 500 else "FAILURE") for total in range(50, 1001, 50)
    ]


@pytest.mark.parametrize("reason", Mistake)
def test_every_refusal_is_one_short_line_whose_examples_work(reason):
    text = PLAIN.phrase(explain(DiceError(reason, "x" * 400)))
    assert len(text) < 180
    assert "!roll" not in text  # It would lead a secret roll into the open.
    for example in re.findall(r"as in (.+?)(?:[,.]| or |$)", text):
        parse_all(example)


def test_a_refusal_quotes_the_users_text_safely():
    assert 'read "q{roll}z" as' in explained('2d6q"|{roll}\x01z')


@pytest.mark.parametrize("example", ROLLS)
def test_the_guides_examples_can_be_rolled(example):
    example = re.sub(r"^!rr (\d+) ", r"\1#", example)
    for text in re.findall(r"\[\[(.*?)\]\]", example) or [example]:
        for request in parse_all(text):
            assert roll(request, lambda faces: faces[len(faces) // 2])


@pytest.mark.parametrize("example", re.findall(r"`([^`]+)`", REFUSALS))
def test_the_guides_refusals_are_refused(example):
    assert explained(example)


def test_the_guide_shows_a_true_reply_and_the_true_limits():
    assert described("4d6kh3+2 strength", 6, 5, 3, 1) in GUIDE
    for phrase in (
        f"{limits.MAX_DICE:,} dice",
        f"{limits.MAX_SIDES:,} sides",
        f"{limits.MAX_RESULTS} results",
        f"{limits.MAX_NESTING} levels",
        f"{limits.MAX_LENGTH} characters",
        f"beyond {limits.MAX_NUMBER:,},",
    ):
        assert phrase in LIMITS
