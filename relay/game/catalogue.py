"""The game systems that a game can have: those in code, and those from rules files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from pathlib import Path

from relay.game.game import Game
from relay.game.library import BadRules, Library, Lines
from relay.game.models import RULES
from relay.game.system import NO_RULES, System
from storage import state
from storage.database import Database
from storage.games import GameRow


@dataclass(eq=False)
class Systems(Mapping[str, System]):
    """Systems by name. A shipped file is known to be sound, so it is read only when wanted."""

    sources: Mapping[str, System | Path]
    library: Library
    reserved_words: frozenset[str]

    def __getitem__(self, name: str) -> System:
        source = self.sources[name]
        found = (
            self.library.read(source, self.reserved_words) if isinstance(source, Path) else source
        )
        if isinstance(found, BadRules):
            raise found
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self.sources)

    def __len__(self) -> int:
        return len(self.sources)

    def spellings(self) -> dict[str, str]:
        """Return the systems' names, by each word or title that stands for one, in lower case."""
        headings = [
            self.library.heading(each) if isinstance(each, Path) else each
            for each in self.sources.values()
        ]
        return (
            {word: each.name for each in headings for word in each.also}
            | {each.title.lower(): each.name for each in headings}
            | {name: name for name in self}
        )


@dataclass(eq=False)
class Catalogue:
    coded: Mapping[str, System]  # The systems that are written in Python.
    library: Library
    reserved_words: frozenset[str]  # The names that no roll may have.
    reserved_names: frozenset[str]  # The topics of `!help`, which no system may be called.

    def __post_init__(self) -> None:
        self._made = lru_cache(maxsize=256)(self.library.make)

    def with_folder(self, folder: Path | None) -> "Catalogue":
        """Return a catalogue that has the rules files in the host's folder too."""
        folders = [*self.library.folders, *filter(None, [folder])]
        return replace(self, library=replace(self.library, folders=folders))

    def game(self, db: Database, row: GameRow) -> Game:
        """Return a stored game with its system, made from its own rules file if it has one."""
        if not row.system:
            return Game(db, row, None)
        stored = state.of_kind(db, row.id, RULES.name).stored.get("")
        return Game(db, row, self.system_of(row.system, RULES.load(stored) if stored else ()))

    def system_of(self, name: str, own_rules: Lines) -> System:
        """Return the system of a stored game. No word is reserved here, so a roll in its own rules
        comes before any command that has been added since."""
        if own_rules:
            return self._made(name, own_rules, ())
        return self.coded.get(name) or self.built_in[name]

    @cached_property
    def built_in(self) -> Systems:
        """The coded and the shipped systems, whatever the host's folder holds. A game with no copy
        of its own plays by these, as one that was opened with no rules in format 0002 does."""
        return replace(self, library=self.library.shipped).systems

    @property
    def systems(self) -> Systems:
        """The systems that a new game can choose, with the default one first."""
        found = {**dict(self.library.shipped.files()), **self._hosts()}
        sound = {name: each for name, each in found.items() if not isinstance(each, BadRules)}
        ordered = sorted({**self.coded, **sound}.items(), key=lambda each: each[0] != NO_RULES)
        return Systems(dict(ordered), self.library, self.reserved_words)

    def faults(self) -> dict[str, BadRules]:
        """Return what is wrong with each of the host's files that cannot be used, by name."""
        return {name: each for name, each in self._hosts().items() if isinstance(each, BadRules)}

    def files(self) -> dict[str, System | BadRules]:
        """Return the system or the fault of every rules file, by name."""
        return {name: self.read(path) for name, path in self.library.files()}

    def read(self, path: Path) -> System | BadRules:
        """Return a file's system or its fault, which may be that its name is taken."""
        found = self.library.read(path, self.reserved_words)
        if isinstance(found, System) and found.name in (*self.coded, *self.reserved_names):
            return BadRules(None, f"The name {found.name} is taken. Give the file another.")
        return found

    def admit(self, name: str, lines: Lines) -> System:
        """Return the system for a pasted file, or raise `BadRules`."""
        return self.library.make(name, lines, self.reserved_words)

    def _hosts(self) -> dict[str, System | BadRules]:
        return {name: self.read(path) for name, path in self.library.hosts.files()}
