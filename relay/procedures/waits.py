"""All that a game waits for, read from its state: for prompts, `!status` and reminders alike.

A post changes no state, so whether someone has posted is read from the record.
"""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from itertools import takewhile
from typing import Self

from adapters.messages import Choice, Invocation, Name, Phrase
from relay.game import side_scenes
from relay.game.game import Game
from relay.game.models import ASKED, TURN_ORDER, AnyCharacter, Ask, Fate
from relay.game.procedure import Answer, AnyProcedure, Awaited, Deed, Outlook, Pending
from relay.game.record import LineKind
from relay.game.search import excerpt
from relay.game.secrecy import View, is_in_story, view
from relay.game.world import World
from relay.parsing.attempts import Attempt
from relay.procedures import lifecycle, offers, turns
from relay.roster.attendance import lasting_name, name_of
from relay.text.refusal import Refusal
from relay.text.wording import joined, mentions, phrase, roughly, spans_of
from rules.core import Illegal
from storage import people, record, ties
from storage.games import Member


@dataclass(frozen=True, kw_only=True)
class Wait(Pending):
    """What is pending in one game, on some of its members. No other wait there has its key."""

    what: Phrase
    on: tuple[int, ...]  # The members who are awaited. With none, anyone may answer.
    on_each: bool = False  # Whether every member must answer, and not just one of them.
    public_key: str = ""  # The key in its buttons, where `key` would show a character's id.
    label: str = ""  # The label of its procedure, such as C1, if that has one.
    character: int | None = None  # The id of the character that is awaited.
    roles: tuple[int, ...] = ()  # The ids of the characters in its procedure.
    scene: int | None = None  # The number of its side scene.

    def prompt(self, world: World, game: Game) -> Phrase:
        """Return who is awaited and what they should type, with the buttons."""
        whom = f", for {self.npc}" if self.npc else ""
        names = awaited(world, game, self.on, "and" if self.on_each else "or") or "Anyone"
        return phrase("{}{}: {}{}", names, whom, self.todo, self.choices(game))

    def told(self, game: Game) -> Phrase:
        """Return the wait as it is told to the one who is awaited."""
        todo = self.for_chat(game).todo
        todo = f"Type {todo}" if todo.startswith("!") else todo.capitalize()
        return phrase("{}{} {}{}", self.where(game), self.what, todo, self.choices(game))

    def for_chat(self, game: Game) -> Self:
        """Return the wait with the `!in` that a GM needs for a side scene that has no room. Without
        it, their command would be played in the main story."""
        scene = game.in_scene(self.scene).side_scene
        is_for_gms = self.on and set(self.on) <= set(game.gms) and self.todo.startswith("!")
        if not (scene and is_for_gms):
            return self
        has_room = any(tie.scene == scene.number for tie in ties.of_game(game.db, game.id))
        return self if has_room else replace(self, todo=f"!in {scene.name}: {self.todo}")

    def where(self, game: Game) -> Phrase:
        """Return the name of the wait's side scene, to go in front of it, or nothing."""
        return side_scenes.tag(game, self.scene)

    def choices(self, game: Game) -> tuple[Choice, ...]:
        """Return a button for each answer. Each names this wait by its public key."""
        key = self.public_key or self.key
        return tuple(
            Choice(
                each.label, Invocation(each.command, each.arguments, game.id, self.acting, wait=key)
            )
            for each in self.answers
        )


def awaited(world: World, game: Game, members: Iterable[int], joiner: str = "or") -> Phrase:
    """Return the members' names, marked so as to alert them. Someone who is away is not alerted,
    and is said to be away."""

    def called(number: int) -> Phrase:
        member, now = game.member(number), world.clock()
        name, player = name_of(world, game, member), people.player(game.db, id=member.player_id)
        if player and player.is_away(now):
            left = roughly((player.away_until or now) - now)
            return phrase("{} (away for {})", replace(name, quiet=True), left)
        return (replace(name, awaited=True),)

    return mentions(map(called, dict.fromkeys(members)), joiner)


def pending(game: Game, seen: View | None = None, *, secrets: bool = False) -> list[Wait]:
    """Return every wait of the game's scene, worded for all who are there, or for a viewer who may
    know an NPC's skills. The table's procedures come first, and then each character's waits. Those
    that only the GMs may know of are left out, unless the viewer is one or `secrets` is set."""
    secrets = secrets or bool(seen and seen.gm)
    procedures, now = game.procedures(), game.situation
    # A character's own procedure has that character's id as its number.
    busy = {each.number for each in procedures if not game.system.rules_of(each).prefix}
    busy |= {each.id for each in game.cast.of_players() if game.system.sheets.pending(now, each)}
    in_play = (each for id in sorted(busy) if (each := game.cast[id]).fate is Fate.PLAYING)
    waits = [
        *table_waits(game, procedures, seen),
        *(
            wait
            for character in in_play
            for wait in character_waits(game, character)
            if secrets or not wait.secret
        ),
        *turn_waits(game),
        *ask_waits(game, open_asks(game)),
    ]
    return [_within_scene(game, wait) for wait in waits if wait.scene == game.scene]


def all_pending(game: Game) -> list[Wait]:
    """Return the waits of the main story, and then those of each side scene, secret or not."""
    return [wait for part in side_scenes.parts_of(game) for wait in pending(part, secrets=True)]


def waits_open_to(game: Game, member: Member) -> list[Wait]:
    """Return the waits of the main story, and then those of the side scenes open to this member."""
    scenes = [None, *(each.number for each in side_scenes.open_to(game, member.number))]
    is_gm = member.number in game.gms
    return [wait for scene in scenes for wait in pending(game.in_scene(scene), secrets=is_gm)]


def _within_scene(game: Game, wait: Wait) -> Wait:
    """Return the wait without anyone who is not in its side scene. The GMs answer for those."""
    if not (wait.on and (scene := game.side_scene)):
        return wait
    readers = side_scenes.readers_of(game, scene)
    return replace(wait, on=tuple(each for each in wait.on if each in readers) or game.gms)


def buttons(game: Game) -> list[Choice]:
    """Return every button of the game's scene that may still be pressed."""
    waits = pending(game, secrets=True)
    return [*(choice for wait in waits for choice in wait.choices(game)), *offers.buttons(game)]


def prompts(world: World, game: Game, waits: Iterable[Wait]) -> Phrase:
    """Return the prompts for these waits. Those that ask the same of the same people are worded
    once."""
    worded = {(wait.on, wait.npc, wait.todo): wait for wait in waits}
    return joined(" ", (wait.for_chat(game).prompt(world, game) for wait in worded.values()))


def new_prompts(world: World, game: Game, before: list[Wait]) -> Phrase:
    """Return the prompts for the waits that were not among those `before`."""
    old = {wait.key for wait in before}
    return prompts(world, game, (wait for wait in pending(game) if wait.key not in old))


def table_waits(
    game: Game, procedures: list[AnyProcedure], seen: View | None = None
) -> Iterator[Wait]:
    """Yield the waits of the procedures that are the whole table's, such as contests."""
    shared = [each for each in procedures if game.system.rules_of(each).prefix]
    counts = Counter(each.name for each in shared)
    for procedure in shared:
        yield from _procedure_waits(game, procedure, counts[procedure.name] > 1, seen)


def character_waits(game: Game, character: AnyCharacter) -> Iterator[Wait]:
    """Yield what an unfinished sheet leaves to do, and then the character's own procedures."""
    due = game.system.sheets.pending(game.situation, character)
    if due and not _is_held_up(game, character):
        yield _wait(game, character, due)
    for procedure in own_procedures(game, character):
        yield from _procedure_waits(game, procedure)


def waits_after(game: Game, moved: AnyProcedure) -> Iterator[Wait]:
    """Yield the waits to prompt for once a move in this procedure has been stored."""
    if not game.system.rules_of(moved).prefix:
        yield from character_waits(game, game.cast[moved.number])
    elif stored := game.state.get(game.system.procedure_kind, moved.key):
        several = sum(each.name == moved.name for each in game.procedures()) > 1
        yield from _procedure_waits(game, stored, several)


def owed_rolls(game: Game, character: AnyCharacter) -> list[tuple[Wait, AnyProcedure]]:
    """Return the character's waits that a bare `!roll` could answer, each with its procedure."""
    own = own_procedures(game, character)
    return [(wait, each) for each in own for wait in _procedure_waits(game, each) if wait.roll]


def called_check(game: Game, character: AnyCharacter) -> tuple[Attempt, AnyProcedure] | None:
    """Return the check that the character is called to make, with the procedure that asks it."""
    owed = owed_rolls(game, character)
    return next(((wait.roll, each) for wait, each in owed if isinstance(wait.roll, Attempt)), None)


def call_for(
    game: Game, character: AnyCharacter | None, attempt: Attempt
) -> tuple[Attempt, AnyProcedure] | None:
    """Return the called check that has the same skills as this attempt, in any order."""
    called = called_check(game, character) if character else None
    return called if called and set(called[0].names) == set(attempt.names) else None


def own_procedures(game: Game, character: AnyCharacter) -> list[AnyProcedure]:
    """Return the character's own procedures, without those that wait in another side scene."""
    return [each for each in game.procedures_of(character) if each.scene in (None, game.scene)]


def _procedure_waits(
    game: Game, procedure: AnyProcedure, several: bool = False, seen: View | None = None
) -> Iterator[Wait]:
    """Yield a procedure's wait, if it has one. `several` says that moves must name which."""
    rules = game.system.rules_of(procedure)
    outlook = Outlook(
        **vars(game.setting(procedure)),
        comment=(comment,) if (comment := game.comment_in(procedure.comment_in)) else (),
        several=several,
        can_act=partial(lifecycle.can_act, game),
        can_answer=partial(lifecycle.can_act, game, deed=Deed.ANSWER),
        character=partial(game.state.get, game.system.sheets.kind),
        as_seen=(seen or view(game)).character,
    )
    if due := rules.awaits(outlook):
        wait = _wait(game, outlook.cast[due.role], due, rules.label(procedure), procedure.roles)
        yield replace(wait, scene=procedure.scene)


def _wait(
    game: Game, character: AnyCharacter, due: Pending, label: str = "", roles: tuple[int, ...] = ()
) -> Wait:
    """Return what is pending on a character as a wait, with its members and a unique key."""
    on = {Awaited.PLAYER: game.answering_for(character), Awaited.GM: game.gms, Awaited.ANYONE: ()}
    return Wait(
        **vars(replace(due, key=f"{label or character.id} {due.key}", what=spans_of(due.what))),
        on=on[due.whom],
        public_key=f"{label or character.public_id} {due.key}",
        label=label,
        character=character.id,
        roles=roles,
    )


def _is_held_up(game: Game, character: AnyCharacter) -> bool:
    """Return whether a procedure keeps the character from acting, and so must be seen to first."""
    try:
        lifecycle.permit(game, character, Deed.ACT)
    except (Illegal, Refusal):
        return True
    return False


def turn_waits(game: Game) -> Iterator[Wait]:
    """Yield the wait for the present turn, if any. Its reminders stop once a holder has posted."""
    if order := game.state.get(TURN_ORDER, game.scene_key):
        where = f" in {scene.name}" if (scene := game.side_scene) else ""
        place = turns.up_to_date(game, order.acting)
        holders, began = turns.holders(game, place), order.began
        posted = began is not None and any(has_posted(game, each, began) for each in holders)
        yield Wait(
            key=f"turn {order.round} {order.acting.name}{where}",
            what=phrase("It is {}'s turn, in round {}.", place, order.round),
            todo="!next when it is done.",
            on=holders,
            remind=not posted,
            answers=(Answer("Next", "next"),),
            scene=game.scene,
        )


def has_posted(game: Game, member: int, since: int) -> bool:
    """Return whether the member has spoken or acted in the game's scene after that seq. A GM's
    changes do not count."""
    if (game.member(member).posted_after or 0) >= since:
        return True
    later = takewhile(lambda line: line.seq > since, record.backwards_by(game.db, game.id, member))
    return any(
        line.kind in (LineKind.PROSE, LineKind.ROLL) or member not in game.gms
        for line in later
        if is_in_story(game, line)
    )


def open_asks(game: Game) -> list[Ask]:
    """Return the open asks, each with just the characters whose players have yet to answer it."""

    def is_awaited(character_id: int, ask: Ask) -> bool:
        character = game.state.get(game.system.sheets.kind, character_id)
        if character is None or character.player is None or character.fate is not Fate.PLAYING:
            return False
        return not has_posted(game, character.player, ask.seq)

    def gm_has_answered(ask: Ask) -> bool:
        return any(has_posted(game, gm, ask.seq) for gm in game.gms if gm != ask.by)

    asks = (
        replace(ask, characters=tuple(n for n in ask.characters if is_awaited(n, ask)))
        for ask in game.state.get(ASKED, game.scene_key) or ()
    )
    return [ask for ask in asks if ask.characters or (ask.by and not gm_has_answered(ask))]


def ask_waits(game: Game, asks: Iterable[Ask]) -> Iterator[Wait]:
    for ask in asks:
        asked = [game.cast[each] for each in ask.characters]
        what = phrase("{} {} asked for a post.", mentions(asked), "are" if asked[1:] else "is")
        on = tuple(dict.fromkeys(each.player for each in asked if each.player))
        where = "in that scene" if game.scene else "at the table"
        todo = f"say {where} what you do."
        if ask.by:
            asker = Name(lasting_name(game, game.member(ask.by)), ask.by)
            what, todo = phrase("{} has asked the GM.", asker), f"answer {where}."
            on = tuple(gm for gm in game.gms if gm != ask.by)
        prose = record.find(game.db, game.id, seq=ask.prose) if ask.prose else None
        if prose and view(game).sees(prose):
            what = phrase("{} ({})", what, excerpt(prose))
        yield Wait(
            key=f"ask {ask.seq}",
            what=what,
            todo=todo,
            more=(Answer("Stop waiting for posts", "ask", {"characters": "none"}),),
            on=on,
            on_each=not ask.by,
            scene=game.scene,
        )
