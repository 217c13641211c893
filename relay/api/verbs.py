"""Which commands exist in each game system."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from weakref import WeakKeyDictionary

from relay.api.command import Command
from relay.game.game import Game
from relay.game.secrecy import Visibility
from relay.game.system import Feature, System
from rules.defined.definition import Definition

Commands = Mapping[str, Command]  # Commands, by every name and alias.


@dataclass(eq=False)
class Verbs:
    """All the commands: the shared ones, and those that each system adds or refines."""

    groups: Mapping[str, Sequence[Command]]  # The shared commands, under the headings of `!help`.
    coded: Mapping[str, Sequence[Command]]  # Each coded system's own, by the system's name.
    defined: Callable[[Definition], Sequence[Command]]  # Makes the commands of a rules file.

    def __post_init__(self) -> None:
        self._resolved: WeakKeyDictionary[System, Commands] = WeakKeyDictionary()
        for commands in self.coded.values():
            self._require_refinements(commands)

    @cached_property
    def shared(self) -> Commands:
        return _by_name(each for group in self.groups.values() for each in group)

    @cached_property
    def anywhere(self) -> Commands:
        """The shared commands and every coded system's. With these, a command of another game is
        refused as such, and not as a typo."""
        own = (each for commands in self.coded.values() for each in commands)
        return {**_by_name(own), **self.shared}

    @cached_property
    def borrowed(self) -> Commands:
        """The shared commands, by other bots' words for them."""
        return {word: each for each in self.shared.values() for word in each.borrowed}

    @property
    def reserved_words(self) -> frozenset[str]:
        """The words that no roll of a rules file may have, since it would hide a command."""
        kept = (None, Feature.RULES_FILE)
        names = (name for name, c in self.shared.items() if c.feature in kept and c.reserved)
        return frozenset(names) | {
            word for word, each in self.borrowed.items() if each.visibility is Visibility.PRIVATE
        }

    def own(self, system: System) -> Sequence[Command]:
        """Return the commands that a system adds, and the shared ones that it refines."""
        if system.rules_file is None:
            return self.coded.get(system.name, ())
        definition = system.rules_file.definition
        commands = self.defined(definition)
        # A roll's name is judged against `reserved_words`, once, when its file is admitted.
        rolls = {roll.name for roll in definition.rolls[1:]}
        rolls |= {word for roll in definition.rolls for word in roll.afters}
        self._require_refinements(each for each in commands if each.name not in rolls)
        return commands

    def commands_in(self, game: Game | None) -> Commands:
        """Return the commands of a game's system, or all the shared ones if no game is open."""
        return self.commands_of(game.system) if game and game.played else self.shared

    def commands_of(self, system: System) -> Commands:
        """Return the system's own commands, and the shared ones for which it has the feature."""
        if (commands := self._resolved.get(system)) is None:
            own = {each.name: each for each in self.own(system)}
            # A refinement takes the shared command's place, with its own aliases alone.
            refined = {
                each.refines: each
                for each in own.values()
                if each.refines and each.refines.name == each.name
            }
            shared = (refined.get(c, c) for c in self.shared.values() if system.has(c.feature))
            commands = self._resolved[system] = _by_name([*shared, *own.values()])
        return commands

    def _require_refinements(self, commands: Iterable[Command]) -> None:
        """Raise if a game's command would hide a shared one that it does not refine."""
        for name, each in _by_name(commands).items():
            if name in self.shared and each.refines is not self.shared[name]:
                raise TypeError(f"!{name} is a shared command. Use its refined(), or another name.")


def _by_name(commands: Iterable[Command]) -> dict[str, Command]:
    """Index commands by name and alias. A later one replaces an earlier one with its name."""
    return {name: each for each in commands for name in (each.name, *each.aliases)}
