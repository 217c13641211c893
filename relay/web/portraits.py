"""What anyone may know of a character."""

from dataclasses import dataclass
from typing import Any

from relay.table.game import Game
from relay.table.system import Rating, SheetView
from relay.table.values import Character, Fate


@dataclass(frozen=True)
class Billing:
    """A character's line in the cast."""

    id: int
    name: str
    player: str | None
    state: str


@dataclass(frozen=True)
class Portrait:
    billing: Billing
    sheet: SheetView
    notes: tuple[str, ...] = ()
    advances: int = 0

    @property
    def scale(self) -> int:
        """Stretched if need be, so that no bar is cut short."""
        reaches = (max(rating.score, rating.maximum or 0) for rating in self.sheet.ratings)
        return max([self.sheet.scale, *reaches])

    @property
    def groups(self) -> dict[str, list[Rating]]:
        grouped: dict[str, list[Rating]] = {}
        for rating in self.sheet.ratings:
            grouped.setdefault(rating.group, []).append(rating)
        return grouped


def known(game: Game) -> list[Character[Any]]:
    return [character for character in game.cast.all() if character.known]


def billing(game: Game, character: Character[Any]) -> Billing:
    fate = "" if character.fate is Fate.PLAYING else character.fate
    if character.player is None:
        return Billing(character.id, character.name, None, fate)
    state = fate or game.system.sheets.view(game, character).condition
    return Billing(character.id, character.name, game.member(character.player).nick, state)


def portrait(game: Game, character: Character[Any]) -> Portrait:
    seen = game.cast.as_seen(character)
    sheet = game.system.sheets.view(game, seen)
    return Portrait(billing(game, character), sheet, seen.notes, seen.advances)
