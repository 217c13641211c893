"""What follows from a command within its own entry: the effects of a result or a move, and the
moves that procedures make as sheets change.

`Draft.record` asks for this just before it adds the entry, so no command has to, and one `!undo`
takes back all of it. Whatever would show an NPC's numbers or stages is worded for the GMs alone.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from adapters.messages import NEWLINE, Name, Phrase
from relay.game import meters, side_scenes
from relay.game.game import Game
from relay.game.impacts import LastRoll
from relay.game.models import CLOCK, MINUTE, AnyCharacter, Fate, Meter
from relay.game.procedure import AnyProcedure, Play, Reactive, Transition, key_of
from relay.game.record import Facts, Thrown, reference_to
from relay.game.world import World
from relay.parsing.text import fold
from relay.procedures import lifecycle, offers
from relay.procedures.waits import prompts, waits_after
from relay.text.wording import Wording, joined, phrase, quote
from rules.core import DiceSource, Work
from rules.meters import NOBODY, Effect, Moved, Operation
from storage import record


@dataclass(frozen=True)
class Sequel:
    """What an entry gains from its aftermath."""

    text: Phrase = ()
    facts: Mapping[str, object] | None = None
    prompt: Phrase = ()
    for_gms: Phrase = ()  # To be sent beside the entry.


class Aftermath:
    """Gathers all that follows, for one entry. `thrown` is where `dice` notes what it rolls."""

    def __init__(self, game: Game, author: Name, dice: DiceSource, thrown: Thrown) -> None:
        self._game, self._author, self._dice, self._thrown = game, author, dice, thrown
        self._told: list[tuple[Wording, bool]] = []  # Sentences, and whether each is for the GMs.
        self._facts: list[tuple[Facts, bool]] = []
        self._rolled_for_gms = False
        self._queued: list[Effect] = []
        self._moved: dict[str, AnyProcedure] = {}  # By key, like the next.
        self._entered: dict[str, set[str]] = defaultdict(set)
        self._to_follow: set[int] = set()  # The characters whose procedures have just moved.
        self._seen: dict[tuple[str, str], Any] = {}  # Changed things, as procedures last saw them.
        self._offers: dict[int, LastRoll] = {}  # By character.

    def play(self, procedure: AnyProcedure) -> Play[Any]:
        """Return what a procedure's rules need for a move: its setting, the sender and the dice."""
        setting, entered = self._game.setting(procedure), frozenset(self._entered[procedure.key])
        return Play(**vars(setting), author=self._author, dice=self._dice, entered=entered)

    def tell_gms(self, text: Wording) -> None:
        self._told.append((text, True))

    def offer(self, last: LastRoll) -> None:
        """Have the entry offer to amend this roll."""
        self._offers[last.character] = last

    def queue(self, effect: Effect) -> None:
        """Carry out an effect once the command has stored its own changes."""
        self._queued.append(effect)

    def change(self, effects: Sequence[Effect], subject: int = NOBODY) -> Phrase:
        """Carry out effects, and return what the table may be told. The words name each character
        that they move, apart from the `subject` of the entry."""
        if not effects:
            return ()
        game, work, rolled = self._game, Work(), len(self._thrown)
        stored = (
            game.state.get(game.system.sheets.kind, n) for n in {e.character for e in effects}
        )
        cast = list(filter(None, stored))
        moves = game.system.sheets.moved(cast, game.clocks, effects, self._dice, work)
        game.db.usage.charge(work.microseconds)
        self._rolled_for_gms |= len(self._thrown) > rolled and any(each.secret for each in cast)
        shown, hidden = list[tuple[int, Wording]](), list[tuple[int, Wording]]()
        for each in moves:
            public, whole = self._store(each)
            shown += [(each.character or NOBODY, public)] if public else []
            hidden += [(each.character or NOBODY, whole)] if whole and whole != public else []
        if hidden:
            self.tell_gms(phrase("{}.", self._by_character(hidden, NOBODY)))
        return self._by_character(shown, subject)

    def apply(self, procedure: AnyProcedure, transition: Transition[Any]) -> Phrase:
        """Store a transition and carry out its effects. Return a sentence on those, if any."""
        game = self._game
        lifecycle.store(self._home_of(procedure), procedure, transition.data)
        for role, rolled in transition.acted.items():
            game.cast.note_action(game.cast[procedure.roles[role]], rolled)
            if rolled:
                offers.end(game, procedure.roles[role])
        if transition.timed:
            game.state.rely_on(MINUTE)
        if transition.entered:
            self._entered[procedure.key].add(transition.entered)
        if transition.for_gms:
            self.tell_gms(transition.for_gms)
        self._to_follow.update(procedure.roles)
        subject = NOBODY if procedure.roles[1:] else procedure.roles[0]
        changed = self.change(transition.impact.effects, subject)
        return changed and phrase("{}.", changed)

    def prompt_for(self, procedure: AnyProcedure) -> None:
        """Have the entry prompt whoever the procedure then waits on."""
        self._moved[procedure.key] = procedure

    def move(
        self, procedure: AnyProcedure, move: Callable[[Play[Any]], Transition[Any] | None]
    ) -> None:
        """Make a move that follows from the entry's own, if the rules have one."""
        rolled, place = len(self._thrown), len(self._told)
        if (transition := move(self.play(procedure))) is None:
            return
        is_secret = self._game.cast[procedure.roles[0]].secret
        text = joined(" ", [transition.text, self.apply(procedure, transition)])
        self._told.insert(place, (text, is_secret))
        self._facts.append((transition.facts, is_secret))
        self._rolled_for_gms |= is_secret and len(self._thrown) > rolled
        self.prompt_for(procedure)

    def begin(self, character_id: int, name: str) -> None:
        """Begin a character's procedure, unless the rules have lost it. One that is running does
        not begin again, and the entry says so, since a cost or a gain may then be owed."""
        game, rules = self._game, self._game.system.procedure_rules.get(name)
        character = game.state.get(game.system.sheets.kind, character_id)
        if not (character and character.fate is Fate.PLAYING and isinstance(rules, Reactive)):
            return
        if not (running := lifecycle.running(game, rules, character)):
            self.move(rules.own(character, rules.unbegun), rules.begun)
        elif running.key not in self._moved and running.scene in (None, game.scene):
            text = phrase("{} is still in {}, so that does not begin again.", character, rules.word)
            self._told.append((text, character.secret))
            self.prompt_for(running)

    def start_afresh(self) -> None:
        """Have procedures take no notice of the changes so far."""
        self._changes()

    def settle(self) -> None:
        """Let procedures follow the changes so far, and then the changes that they make."""
        while self._queued:
            effect = self._queued.pop(0)
            subject = NOBODY if self._concerns_several() else effect.character
            if changed := self.change([effect], subject):
                self._told.append((phrase("{}.", changed), False))
        while self._game.system.reactive and (changes := self._changes()):
            for character, before, clocks in changes:
                for rules in self._game.system.reactive:
                    self._follow(rules, self._game.cast[character], before, clocks)

    def finish(self, world: World, *, hidden: bool, gms_only: bool) -> Sequel:
        """Settle, and return what the entry gains. `gms_only` says that none but the GMs will ever
        read it."""
        self.settle()
        if not (self._told or self._moved or self._offers):
            return Sequel()
        game = self._game
        waits = [wait for each in self._moved.values() for wait in waits_after(game, each)]
        facts: Facts = {"veiled": True} if self._rolled_for_gms and not gms_only else {}
        for each, is_secret in self._facts:
            facts |= each if gms_only or not is_secret else {}
        offered = []
        for last in (each for each in self._offers.values() if each.offered):
            is_apart = hidden or bool(game.scene)
            entry = reference_to(is_apart, record.next_entry(game.db, game.id, is_apart)[1])
            offered.append(offers.prompt(game, last, entry))
        (text, asked), for_gms = (
            (
                joined(" ", (t for t, secret in self._told if (secret and not gms_only) == aside)),
                prompts(world, game, (w for w in waits if (w.secret and not gms_only) == aside)),
            )
            for aside in (False, True)
        )
        return Sequel(text, facts, joined(NEWLINE, [asked, *offered]), joined(NEWLINE, for_gms))

    def _home_of(self, procedure: AnyProcedure) -> Game:
        """Return the game in the scene where the procedure is to wait. One that follows a sheet
        stays out of a side scene that its character is not in."""
        game = self._game
        follows = isinstance(game.system.rules_of(procedure), Reactive)
        is_away = follows and not side_scenes.is_present(game, game.cast[procedure.roles[0]])
        return game.in_scene(procedure.scene) if is_away else game

    def _concerns_several(self) -> bool:
        """Return whether the entry concerns several players' characters, and so has no one
        subject."""
        return sum(not each.secret for each in self._game.cast.concerned()) > 1

    def _changes(self) -> list[tuple[int, AnyCharacter | None, Mapping[str, Meter]]]:
        """Return the characters whose procedures have something new to follow, each with its sheet
        and the clocks as they were before."""
        game, earlier = self._game, {}
        for key, edit in game.state.unrecorded.items():
            is_followed = edit.kind in (CLOCK, game.system.sheets.kind) and edit.after is not None
            if is_followed and (before := self._seen.get(key, edit.before)) != edit.after:
                earlier[key], self._seen[key] = before, edit.after
        if not (earlier or self._to_follow):
            return []
        kind, now = game.system.sheets.kind.name, game.situation.clocks
        clocks = {key: old for key in now if (old := earlier.get((CLOCK.name, key), now[key]))}
        ids = self._to_follow | {int(key) for name, key in earlier if name == kind}
        if clocks != now:
            ids |= {each.id for each in game.cast.of_players()}
            ids |= {each.roles[0] for each in game.all_procedures()}
        self._to_follow = set()
        return [(n, earlier.get((kind, str(n)), game.cast[n]), clocks) for n in sorted(ids)]

    def _follow(
        self,
        rules: Reactive[Any],
        character: AnyCharacter,
        before: AnyCharacter | None,
        clocks: Mapping[str, Meter],
    ) -> None:
        """Move the character's procedure if it is running, or else begin it if it has come due."""
        game = self._game
        if character.fate is not Fate.PLAYING:
            return
        game.db.usage.charge(rules.work)
        if procedure := lifecycle.running(game, rules, character):
            self.move(procedure, rules.followed)
        elif (
            before
            and key_of(rules.name, character.id) not in self._moved
            and rules.is_due(character, game.situation.clocks)
            and rules.is_due(before, clocks) is False
        ):
            self.begin(character.id, rules.name)

    def _store(self, moved: Moved) -> tuple[Wording, Wording]:
        """Store what has moved. Return the words for the table, and those for the GMs."""
        game, key, effect = self._game, fold(moved.name), moved.effect
        if moved.character is None:
            if effect and effect.hidden:
                asked = "{} would show an NPC's numbers, so move that clock yourself"
                return "", phrase(asked, _asked(effect))
            clock = meters.at_level(game.clocks[key], moved.after)
            game.state.put(CLOCK, clock, key)
            return (text := _worded(clock, moved)), text
        character, word = game.cast[moved.character], ""
        if moved.is_rating:
            sheets = game.system.sheets
            game.cast.save(
                character, sheet=sheets.raised(character.sheet, moved.name, moved.after.value)
            )
            assert effect is not None
            level = sheets.shown(moved.name, moved.after.value)
            text = phrase("{}, now {}", _asked(effect), level)
        else:
            meter = meters.at_level(character.meters[key], moved.after)
            game.cast.save(character, meters=character.meters | {key: meter})
            text = _worded(meter, moved)
            word = (
                meter.full if moved.filled else meter.words if moved.after != moved.before else ""
            )
        if not (character.secret or (effect and effect.hidden)):
            return text, text
        if effect is None or (character.secret and not effect.aimed):
            return "", text
        if character.secret and effect.hidden:  # That it has moved at all would say something.
            return word and quote(word), text
        amount = f"{moved.name} moves by a hidden amount" if effect.hidden else _asked(effect)
        return phrase("{} ({})", amount, quote(word)) if word else amount, text

    def _by_character(self, parts: Iterable[tuple[int, Wording]], subject: int) -> Phrase:
        """Join the words for some moves, with a character's name before each run of its own."""

        def named() -> Iterator[Wording]:
            last = subject
            for whose, text in parts:
                is_new = whose not in (last, NOBODY)
                yield phrase("{}: {}", self._game.cast[whose], text) if is_new else text
                last = whose or last

        return joined("; ", named())


def _asked(effect: Effect) -> str:
    """Return an effect as the rules asked for it, which is not always how far it went."""
    is_set = effect.operation is Operation.SET
    return f"{effect.name} set to {effect.amount}" if is_set else f"{effect.name} {effect.amount:+}"


def _worded(meter: Meter, moved: Moved) -> Wording:
    """Return the words for a meter that is now as it was moved."""
    if moved.effect is None:
        return phrase("so {}", meters.described([meter]))
    if moved.effect.operation is Operation.ADD:
        by = moved.effect.amount + moved.shielded
        return meters.worded(meter, moved.before.value, by, moved.filled) if by else ""
    if moved.filled and meter.value != meter.maximum:
        return meters.worded(meter, moved.before.value, meter.maximum - moved.before.value, 1)
    return meters.worded_as_set(meter, moved.before.value)
