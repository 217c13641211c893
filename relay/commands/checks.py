"""Unopposed checks, and the GM's call for one."""

import re
from contextlib import suppress
from dataclasses import replace

from relay.commands.results import note_retry, publish
from relay.parser import Attempt, Refusal, attempt_of, number_of, subject_of
from relay.table import actors
from relay.table.actors import AnyCharacter
from relay.table.cast import HIGHEST_RATING, MOST_SKILLS
from relay.table.command import Heard, Who, command
from relay.table.names import pick
from relay.table.pending import called_for
from relay.table.record import LineKind
from relay.table.turn import Turn
from relay.table.values import Call
from relay.table.wording import listing


@command("check", "SKILL", aliases=("c",))
def check(turn: Turn) -> None:
    """Rolls against a skill or a bare rating."""
    make_check(turn, turn.typed.args)


@command("odds", "SKILL", heard=Heard.ASKER, discreet=True)
def odds(turn: Turn) -> None:
    """Gives the exact chance, and rolls nothing."""
    if not turn.typed.args:
        raise turn.usage()
    turn.game.system.checks.odds(turn)


@command("call", "NAME[, NAME]: SKILL", who=Who.GM)
def call(turn: Turn) -> None:
    """Asks for a check, which the player answers with a bare !roll."""
    names, text = actors.name_and_rest(turn)
    typed, game = attempt_of(text), turn.game
    if not typed.names:
        raise turn.usage()
    asked: dict[str, list[str]] = {}
    players = []
    for character in actors.several(turn, names):
        if character.player is None:
            raise Refusal(f"{character.name} is an NPC. Roll for it: !as {character.name}: check …")
        game.system.checks.require_able(game, actors.use(turn, character))
        attempt = game.system.checks.resolve(game, character, typed)
        if attempt.modifier:
            raise Refusal("The modifier is the player's to announce. Use bonus N or penalty N.")
        game.cast.save(character, call=Call(attempt, turn.comment))
        asked.setdefault(called_for(attempt), []).append(character.name)
        players.append(turn.name_of(character.player))
    calls = "; ".join(f"{listing(who)} to check {what}" for what, who in asked.items())
    prompt = f"{listing(dict.fromkeys(players))}: !roll"
    turn.record(f"{turn.name} calls on {calls}.", prompt=prompt)


def answers_call(turn: Turn) -> bool:
    """Whether this is `!roll` or `!roll +3`, from someone who has been called."""
    if not re.fullmatch("([+-] ?[0-9]{1,2})?", turn.typed.args):
        return False
    return any(c.call for c in ([turn.acting] if turn.acting else actors.mine(turn)))


def read_attempt(turn: Turn, text: str) -> tuple[AnyCharacter | None, Attempt]:
    """Who attempts what. Bare ratings need no character."""
    name, text = subject_of(text)
    typed = attempt_of(text)
    ratings = [rating for item in typed.names if (rating := number_of(item)) is not None]
    if len(typed.names) > MOST_SKILLS or not all(0 <= r <= HIGHEST_RATING for r in ratings):
        raise Refusal(f"Name at most {MOST_SKILLS} skills, or ratings from 0 to {HIGHEST_RATING}.")
    bare = bool(ratings) and len(ratings) == len(typed.names) and not (name or turn.acting)
    character = None if bare else actors.actor(turn, name, lambda c: c.call is not None)
    if not typed.names:
        if not (character and character.call):
            raise turn.usage("Name a skill.")
        typed = replace(typed, names=character.call.attempt.names)
    return character, turn.game.system.checks.resolve(turn.game, character, typed)


def read_side(turn: Turn, text: str) -> tuple[AnyCharacter | None, Attempt]:
    """For odds, `NAME: SKILL` may be anyone's, as far as the sender knows their sheet."""
    game = turn.game
    name, skills = subject_of(text)
    if not name and (meant := game.cast.named(text)):
        with suppress(Refusal):  # An NPC called Priest must not hide the ability.
            return read_attempt(turn, text)
        raise Refusal(f"Name a skill too, as in {meant.name}: SKILL, or give a bare rating.")
    if not name or actors.controls(turn, other := game.cast.find(name, turn.is_gm)):
        return read_attempt(turn, text)
    typed = attempt_of(skills)
    if other.npc:
        missing = f"{other.name} has not been seen to roll"
        typed = replace(typed, names=tuple(pick(n, other.shown, missing) for n in typed.names))
    turn.subject = other = game.cast.as_seen(other)
    return other, game.system.checks.resolve(game, other, typed)


def make_check(turn: Turn, text: str, secret: bool = False) -> None:
    game = turn.game
    character, attempt = read_attempt(turn, text)
    called = _call_answered(turn, character, attempt) if character and not secret else None
    if character:
        game.system.checks.require_able(game, character)
    if called:
        asked = called.attempt
        if attempt.shift not in (0, asked.shift) or attempt.need not in (0, asked.need):
            raise Refusal(f"The GM has called for {called_for(asked)}. Type !roll.")
        attempt = replace(asked, modifier=attempt.modifier)
    checked = game.system.checks.check(game, character, attempt, turn.dice)
    turn.facts |= {"success": checked.success, **checked.facts}
    tried = [f"{character.id if character else ''}:{name}" for name in attempt.names]
    retry = note_retry(turn, tried, secret)
    who = actors.credited(turn, character) if character else turn.name
    if character and called:
        game.cast.save(character, call=None, acted=True)
        comment = turn.comment or called.comment
        turn.record(f"{who}, {checked.text}.", LineKind.ROLL, comment=comment)
        return
    if character and (not character.npc if secret else turn.at_table):
        game.cast.note_action(character, attempt.names)
    publish(turn, f"{who}, {checked.text}{retry}.", secret=secret)


def _call_answered(turn: Turn, character: AnyCharacter, attempt: Attempt) -> Call | None:
    """A skill named in private is practice, but a bare answer to the call belongs to the table."""
    call = character.call
    if call is None or set(call.attempt.names) != set(attempt.names):
        return None
    return call if turn.at_table or answers_call(turn) else None
