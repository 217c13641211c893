from hypothesis import given
from hypothesis import strategies as st

from relay.delivery.splitting import split

texts = st.text("ab ж🎲\u0301\u200d", max_size=60)


def test_it_cuts_at_the_last_space_that_fits():
    assert split("one two three", 13) == ("one two three", "")
    assert split("one two three", 12) == ("one two", "three")
    assert split("one two three", 7) == ("one two", "three")


def test_a_long_word_keeps_its_accents_and_emoji_whole():
    assert split("abcde\u0301f", 6) == ("abcd", "e\u0301f")
    family = "👩\u200d👧"
    assert split("x" * 10 + family, 18) == ("x" * 10, family)


def test_leading_spaces_make_no_empty_piece():
    assert split("   abcdefgh", 6) == ("   abc", "defgh")


@given(texts, st.integers(4, 30))
def test_each_piece_fits_and_only_spaces_are_lost(text, budget):
    head, rest = split(text, budget)
    assert len(head.encode()) <= budget
    assert head or not text
    assert text.startswith(head)
    assert text.endswith(rest)
    assert (head + rest).replace(" ", "") == text.replace(" ", "")
