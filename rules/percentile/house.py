"""The switches that a GM sets for one game."""

from dataclasses import dataclass


@dataclass(frozen=True)
class House:
    starting_talents: int = 2
    colour: str | None = None  # the kind of talent that the setting requires
    stack_limit: int | None = None
    skill_cap: int = 90
    new_skill: int | None = None  # None: rolled on the starting table
