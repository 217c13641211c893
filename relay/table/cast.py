"""The characters of one game."""

from dataclasses import replace
from typing import Any

from relay.parser import Refusal, fold
from relay.table.names import new_name, pick
from relay.table.system import Sheets
from relay.table.things import Things
from relay.table.values import NAME, TURN_ORDER, Character, Fate

MOST_CHARACTERS = 1000
MOST_SKILLS = 50  # On one sheet, and as many talents.
HIGHEST_RATING = 999


class Cast:
    def __init__(self, things: Things, sheets: Sheets[Any]) -> None:
        self._things = things
        self._kind = sheets.kind
        self._sheets = sheets

    def __getitem__(self, character_id: int) -> Character[Any]:
        character = self._things.get(self._kind, character_id)
        assert character is not None
        return character

    def all(self) -> list[Character[Any]]:
        return sorted(self._things.all(self._kind), key=lambda character: character.id)

    def in_play(self) -> list[Character[Any]]:
        return [character for character in self.all() if character.fate is Fate.PLAYING]

    def played_by(self, member: int) -> list[Character[Any]]:
        return [character for character in self.in_play() if character.player == member]

    def named(self, name: str) -> Character[Any] | None:
        character_id = self._things.get(NAME, fold(name))
        return None if character_id is None else self[character_id]

    def find(self, typed: str, unmet_too: bool = True) -> Character[Any]:
        """Without `unmet_too`, only its whole name finds an NPC that the table has not met."""
        if exact := self.named(typed):
            return exact
        cast = {c.name: c for c in self.all() if c.known or unmet_too}
        known = [name for name, character in cast.items() if character.known]
        return cast[pick(typed, cast, "This game has no character", known)]

    def add(self, name: str, player: int | None, sheet: object) -> Character[Any]:
        if len(self.all()) >= MOST_CHARACTERS:
            raise Refusal(f"A game holds at most {MOST_CHARACTERS:,} characters. Reuse an NPC.")
        character_id = self._things.next_number(self._kind)
        return self.save(Character(character_id, self._claim(name, character_id), player, sheet))

    def save(self, character: Character[Any], **changes: Any) -> Character[Any]:
        character = replace(character, **changes)
        self._things.put(self._kind, character, character.id)
        return character

    def rename(self, character: Character[Any], name: str) -> Character[Any]:
        self._things.put(NAME, None, fold(character.name))
        renamed = self.save(character, name=self._claim(name, character.id))
        self._rename_in_turn_order(character.name, renamed.name)
        return renamed

    def note_action(self, character: Character[Any], rolled_openly: tuple[str, ...] = ()) -> None:
        scores = self._sheets.scores(character.sheet) if character.npc else {}
        shown = character.shown | {name: scores[name] for name in rolled_openly if name in scores}
        if not character.acted or shown != character.shown:
            self.save(character, acted=True, shown=shown)

    def as_seen(self, character: Character[Any]) -> Character[Any]:
        """With only what the whole table may know of its sheet."""
        if not character.npc:
            return character
        sheet = blank = self._sheets.blank
        for name, rating in character.shown.items():
            sheet = self._sheets.rate(sheet, name, rating, blank).sheet
        return replace(character, sheet=sheet, notes=(), advances=0)

    def _rename_in_turn_order(self, old: str, new: str) -> None:
        order = self._things.get(TURN_ORDER)
        if order and old in dict(order.places) and new not in dict(order.places):
            places = tuple((new if name == old else name, score) for name, score in order.places)
            turn = new if order.turn == old else order.turn
            self._things.put(TURN_ORDER, replace(order, places=places, turn=turn))

    def _claim(self, typed: str, character_id: int) -> str:
        name = new_name(typed)
        if self.named(name):
            raise Refusal(f"This game already has a character called {name}. Choose another name.")
        self._things.put(NAME, character_id, fold(name))
        return name
