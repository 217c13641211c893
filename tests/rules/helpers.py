"""Shorthands for the tests of both games."""

from contextlib import contextmanager

import pytest
from hypothesis import strategies as st
from pydantic import TypeAdapter

from tests.support.dice import scripted

# Dice seeded by Hypothesis, rather than steered by it, which could make them tie for ever.
any_dice = st.randoms(use_true_random=True).map(lambda source: source.choice)


@contextmanager
def refused(expected):
    """Expects a refusal with exactly these facts, and gives dice that must not be rolled."""
    with scripted() as dice, pytest.raises(type(expected)) as caught:
        yield dice
    assert vars(caught.value) == vars(expected)


def reloader(kind):
    """A function that takes a state to JSON and back, as a restart does."""
    adapter = TypeAdapter(kind)

    def reloaded(state):
        loaded = adapter.validate_json(adapter.dump_json(state))
        assert repr(loaded) == repr(state)  # unlike ==, this minds order and enums
        return loaded

    return reloaded
