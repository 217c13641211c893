"""The difference between two JSON values, as `routes.py` describes it."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from operator import eq

from relay.web.seat.lines import Json


def between(old: object, new: object) -> list[Json]:
    """Return the changes that make the old value into the new one."""
    return [] if old == new else list(_changes(old, new, ()))


def _changes(old: object, new: object, at: tuple[str | int, ...]) -> Iterator[Json]:
    """Yield the changes between two values that differ."""
    if isinstance(old, dict) and isinstance(new, dict) and list(old) == list(new):
        for key, value in new.items():
            if old[key] is not value and old[key] != value:
                yield from _changes(old[key], value, (*at, key))
    elif not (isinstance(old, list) and isinstance(new, list)):
        yield {"at": at, "value": new}
    elif len(old) == len(new):
        for index, (before, after) in enumerate(zip(old, new, strict=True)):
            if before is not after and before != after:
                yield from _changes(before, after, (*at, index))
    else:
        start = _shared(old, new)
        tail = _shared(old[start:][::-1], new[start:][::-1])
        items = new[start : len(new) - tail]
        yield {"at": at, "start": start, "end": len(old) - tail, "items": items}


def _shared(one: Sequence[object], other: Sequence[object]) -> int:
    """Return how many items two lists start with in common."""
    return sum(takewhile(bool, map(eq, one, other)))
