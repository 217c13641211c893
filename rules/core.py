"""What every set of rules shares."""

import re
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import Any

# A function that draws one of the given faces: `dice(range(1, 7))` rolls a d6.
DiceSource = Callable[[range], int]


@dataclass
class Work:
    """The cost so far of working out some odds. It is counted, not timed, so that it is the same on
    every machine. One unit is about a tenth of a microsecond."""

    done: int = 0
    known: dict[Hashable, Any] = field(default_factory=dict)  # Odds that are already worked out.
    allowances: int = 1  # How many questions' worth it may come to.

    @property
    def microseconds(self) -> int:
        """About how long the work so far has taken."""
        return self.done // 10


class Illegal(Exception):
    """Something that the rules forbid. Subclasses carry the facts, and the caller words them."""

    @property
    def code(self) -> str:
        """Return the refusal's code, made from the error's `reason` if it has one and otherwise
        from its class: `AtCap` gives `at-cap`."""
        reason = getattr(self, "reason", None)
        words = reason.name.split("_") if reason else re.findall("[A-Z][a-z]*", type(self).__name__)
        return "-".join(words).lower()
