"""What anyone may know of a character."""

from dataclasses import dataclass
from typing import Any

from relay.table.game import Game
from relay.table.record import PUBLIC
from relay.table.system import Rating, SheetView
from relay.table.values import Character, Fate
from storage import reading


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
    sheet = game.system.sheets.view(game, character)
    if character.npc:
        return Portrait(billing(game, character), SheetView(_as_seen(game, character), sheet.scale))
    return Portrait(billing(game, character), sheet, character.notes, character.advances)


def _as_seen(game: Game, npc: Character[Any]) -> tuple[Rating, ...]:
    """Each rating as it was when first rolled in the open, since a GM's later change is secret."""
    sheets, unseen = game.system.sheets, set(npc.shown)
    seen: list[Rating] = []
    for entry, stored in reading.history(game.db, game.id, sheets.kind.name, str(npc.id)):
        if not unseen:
            break
        then = sheets.kind.load(stored)
        if PUBLIC.sees(entry) and (rolled := unseen.intersection(then.shown)):
            seen += (rating for rating in sheets.view(game, then).ratings if rating.name in rolled)
            unseen -= rolled
    return tuple(seen)
