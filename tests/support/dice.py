"""Dice for tests of the rules."""

from contextlib import contextmanager


@contextmanager
def scripted(*faces):
    """Dice that show exactly these faces: one too few or too many fails the test."""
    left = list(faces)

    def dice(possible):
        assert left, "more dice were rolled than scripted"
        assert left[0] in possible, f"{left[0]} is not a face of {possible}"
        return left.pop(0)

    yield dice
    assert not left, f"{left} were never rolled"
