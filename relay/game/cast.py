"""The characters of one game, whole. What each person may know of them is for `secrecy.py`."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

from relay.game.models import NAME, AnyCharacter, Character, Fate
from relay.game.state import GameState
from relay.game.system import Sheets
from relay.parsing.names import new_name, slips
from relay.parsing.text import fold, loose
from relay.text.refusal import Refusal
from storage import acts
from storage.database import Database

MOST_CHARACTERS = 1000
MOST_SKILLS = 50  # On one sheet.
NAMES_IN_A_UNIT = 20  # Searching this many names costs one unit of work.

Spelling = tuple[str, str, str]  # A name folded, loose, and as letters alone.


@dataclass
class Act:
    """A character's part in the entry that is being made."""

    character: AnyCharacter
    acted: bool = False
    ratings: dict[str, int] = field(default_factory=dict)  # The ratings that an NPC rolled.
    renamed: dict[str, str] = field(default_factory=dict)  # An NPC's ratings, old name to new.


class Cast:
    def __init__(self, db: Database, game_id: int, state: GameState, sheets: Sheets[Any]) -> None:
        self._db = db
        self._game_id = game_id
        self._state = state
        self._kind = sheets.kind
        self._sheets = sheets
        self.unrecorded: dict[int, Act] = {}

    def __getitem__(self, character_id: int) -> AnyCharacter:
        character = self._state.get(self._kind, character_id)
        assert character is not None
        return character

    def all(self) -> list[AnyCharacter]:
        return sorted(self._state.all(self._kind), key=lambda character: character.id)

    def ids(self) -> list[int]:
        return list(map(int, self._state.keys(self._kind)))

    def find(self, character_id: int) -> AnyCharacter | None:
        return self._state.get(self._kind, character_id)

    def in_play(self) -> list[AnyCharacter]:
        return [character for character in self.all() if character.fate is Fate.PLAYING]

    def concerned(self) -> list[AnyCharacter]:
        """Return the characters that the next entry changes or relies on."""
        return [self[int(key)] for kind, key in self._state.unrecorded if kind == self._kind.name]

    def played_by(self, member: int) -> list[AnyCharacter]:
        """Return the characters in play that belong to this member."""
        return self._by_ids(self._state.summary(self._kind, _by_player).get(member, ()))

    def of_players(self) -> list[AnyCharacter]:
        """Return the characters in play that are not NPCs."""
        by_player = self._state.summary(self._kind, _by_player)
        return self._by_ids(sorted(n for player in by_player if player for n in by_player[player]))

    def meter_names(self) -> list[str]:
        """Return the names of the meters that the players' characters in play have, each once."""
        names = self._state.summary(self._kind, _meter_names)
        self._db.usage.charge(len(names))
        return names

    def npcs(self, most: int, *, that_acted: bool) -> list[AnyCharacter]:
        """Return the first NPCs in play, or the first of those that have acted."""
        ids = self._state.summary(self._kind, _by_player).get(None, [])
        if that_acted:
            ids = acts.first_that_acted(self._db, self._game_id, ids, most)
        return self._by_ids(ids[:most])

    def in_group(self, typed: str) -> list[AnyCharacter]:
        """Return the NPCs in play that were made under this name, such as Wolf 1 and Wolf 2."""
        return self._by_ids(self._state.summary(self._kind, _by_group).get(loose(typed), ()))

    def resembling(self, typed: str) -> list[AnyCharacter]:
        """Return the characters whose names hold these letters in a row.

        They include all that `matches` could find, and are much quicker to get.
        """
        wanted = _letters(loose(typed))
        return self._by_folded_names(
            key for key, _, letters in self._spellings() if wanted in letters
        )

    def a_slip_from(self, typed: str) -> list[AnyCharacter]:
        """Return the characters whose names are one typing slip from this one."""
        wanted = loose(typed)
        near = (each for each in self._spellings() if abs(len(each[1]) - len(wanted)) <= 1)
        return self._by_folded_names(key for key, bare, _ in near if slips(wanted, bare) == 1)

    def named(self, name: str) -> AnyCharacter | None:
        """Return the character with exactly this name, in any letter case, or None."""
        character_id = self._state.get(NAME, fold(name))
        return None if character_id is None else self[character_id]

    def add(self, name: str, player: int | None, shared: bool = False) -> AnyCharacter:
        """Store a new character with an empty sheet, and return it."""
        if self._state.count(NAME) >= MOST_CHARACTERS:
            raise Refusal(
                "too-many-characters",
                f"A game holds at most {MOST_CHARACTERS:,} characters. Reuse an NPC.",
            )
        character_id, sheet = self._state.next_number(self._kind), self._sheets.with_ratings({})
        name = self._claim(name, character_id)
        return self.save(Character(character_id, name, player, sheet, shared=shared))

    def save(self, character: AnyCharacter, **changes: Any) -> AnyCharacter:
        """Store the character with these fields changed, and return it."""
        character = replace(character, **changes)
        self._state.put(self._kind, character, character.id)
        return character

    def handed_to(self, character: AnyCharacter, player: int | None) -> AnyCharacter:
        """Store the character as this member's, or as an NPC, and return it. What its last player
        noted in private passes to the GMs alone."""
        notes = (*character.gm_notes, *character.private_notes)
        return self.save(character, player=player, gm_notes=notes, private_notes=(), shared=False)

    def rely_on(self, character: AnyCharacter) -> None:
        """Stop any undo from removing this character while the next entry stands."""
        self._state.rely_on(self._kind, character.id)

    def rename(self, character: AnyCharacter, name: str) -> AnyCharacter:
        self._state.put(NAME, None, fold(character.name))
        return self.save(character, name=self._claim(name, character.id))

    def note_action(self, character: AnyCharacter, rolled: Iterable[str] = ()) -> None:
        """Note that the character acts in the next entry, and which ratings it rolled.

        If no entry is made, the character has not acted.
        """
        act = self.unrecorded.setdefault(character.id, Act(character))
        act.acted = True
        scores = self._sheets.scores(character.sheet) if character.npc else {}
        act.ratings |= {name: scores[name] for name in rolled if name in scores}

    def note_renamed_rating(self, character: AnyCharacter, old: str, new: str) -> None:
        """Note an NPC's renamed rating, so that what the table has seen of it follows."""
        if character.npc:
            self.unrecorded.setdefault(character.id, Act(character)).renamed[old] = new

    def record_as(self, seq: int) -> None:
        """Store the noted acts as those of the entry at this seq."""
        for act in self.unrecorded.values():
            self.rely_on(act.character)
            ratings, renamed = (json.dumps(v) if v else None for v in (act.ratings, act.renamed))
            row = acts.ActRow(self._game_id, act.character.id, seq, act.acted, ratings, renamed)
            acts.add(self._db, row)
        self.unrecorded.clear()

    def has_acted(self, character: AnyCharacter) -> bool:
        """Return whether the character has acted in an entry that has not been undone."""
        return acts.has_acted(self._db, self._game_id, character.id)

    def ratings_rolled(self, character: AnyCharacter) -> dict[str, int]:
        """Return the ratings that an NPC has rolled in the open, as they were when last rolled."""
        by_present_name: dict[str, tuple[str, int]] = {}
        for act in acts.of_ratings(self._db, self._game_id, character.id):
            for old, new in json.loads(act.renamed or "{}").items():
                if fold(old) in by_present_name:
                    by_present_name[fold(new)] = by_present_name.pop(fold(old))
            for name, score in json.loads(act.ratings or "{}").items():
                by_present_name[fold(name)] = name, score
        return dict(by_present_name.values())

    def _spellings(self) -> list[Spelling]:
        """Return the spellings of every character's name, and charge for searching them."""
        spellings = self._state.summary(NAME, _spellings)
        self._db.usage.charge(len(spellings) // NAMES_IN_A_UNIT)
        return spellings

    def _by_folded_names(self, keys: Iterable[str]) -> list[AnyCharacter]:
        return self._by_ids(sorted(self._state.get(NAME, key) or 0 for key in keys))

    def _by_ids(self, ids: Iterable[int]) -> list[AnyCharacter]:
        return [self[character_id] for character_id in ids]

    def _claim(self, typed: str, character_id: int) -> str:
        """Reserve a name for a character and return it tidied, or refuse one that is taken."""
        name = new_name(typed)
        if self.named(name):
            raise Refusal(
                "character-name-taken",
                f"This game already has a character called {name}. Choose another name.",
            )
        self._state.put(NAME, character_id, fold(name))
        return name


def _by_player(characters: Mapping[str, AnyCharacter]) -> dict[int | None, list[int]]:
    """Return the ids of the characters in play, by their player's number. NPCs are under None."""
    ids: dict[int | None, list[int]] = {}
    for each in sorted(characters.values(), key=lambda each: each.id):
        if each.fate is Fate.PLAYING:
            ids.setdefault(each.player, []).append(each.id)
    return ids


def _meter_names(characters: Mapping[str, AnyCharacter]) -> list[str]:
    played = (each for each in characters.values() if each.player and each.fate is Fate.PLAYING)
    return sorted({meter.name for each in played for meter in each.meters.values()})


def _by_group(characters: Mapping[str, AnyCharacter]) -> dict[str, list[int]]:
    ids: dict[str, list[int]] = {}
    for each in sorted(characters.values(), key=lambda each: each.id):
        if each.group and each.npc and each.fate is Fate.PLAYING:
            ids.setdefault(loose(each.group), []).append(each.id)
    return ids


def _spellings(folded_names: Iterable[str]) -> list[Spelling]:
    return [(key, bare := loose(key), _letters(bare)) for key in folded_names]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name))
