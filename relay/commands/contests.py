"""Contests, in the parts that are the same in every game."""

import re
from dataclasses import replace
from typing import Any

from relay.parser import Refusal, subject_of
from relay.table import actors
from relay.table.actors import AnyCharacter
from relay.table.command import Who, command
from relay.table.pending import contest_wait
from relay.table.system import Pair, Played
from relay.table.turn import Turn
from relay.table.values import Contest
from relay.table.wording import echo, listing

MOST_CONTESTS = 50
_NUMBERED = re.compile(r"c ?([0-9]{1,9})(?:[:,.] ?| |$)(.*)", re.IGNORECASE)


@command("vs", "OPPONENT: SKILL")
def challenge(turn: Turn) -> None:
    """Opens a contest. Nothing is rolled until the other side answers."""
    game, rules = turn.game, turn.game.system.contests
    name, text = actors.name_and_rest(turn)
    # Players meet an NPC in the GM's prose, so a word of its name will do, but no stab at a letter.
    defender = actors.living(game.cast.find(name, unmet_too=turn.is_gm or len(name) > 2))
    challenger = actors.actor(turn)
    if challenger.id == defender.id:
        raise Refusal(f"{defender.name} cannot be on both sides. Name someone else.")
    if len(game.contests()) >= MOST_CONTESTS:
        raise Refusal(
            f"{MOST_CONTESTS} contests are open, which is the limit. Finish or !cancel one."
        )
    game.system.checks.require_able(game, challenger)
    opening = rules.challenge(game, challenger, text)
    number = game.things.next_number(rules.kind)
    contest = Contest(number, (challenger.id, defender.id), opening.state, turn.comment)
    # Both are saved, so that neither can be undone out from under the contest.
    game.cast.save(challenger, acted=True)
    game.cast.save(defender)
    lead = f" with {opening.text}" if turn.place and not challenger.npc else ""
    _record(turn, contest, f"{actors.credited(turn, challenger)} challenges {defender.name}{lead}.")


@command("answer", "[C2:] SKILL", aliases=("push",))
def answer(turn: Turn) -> None:
    """Names your skill for the contest that waits on you."""
    contest, text = _awaiting_sender(turn)
    if text.lower() == "yield":
        _concede(turn, contest)
    elif not text:
        awaited = turn.game.sides(contest)[contest.state.awaited]
        raise turn.usage(f"Name a skill; !sheet {awaited.name} lists them.")
    else:
        pair = _able_sides(turn, contest)
        _play(turn, contest, turn.game.system.contests.answer(contest.state, pair, text, turn.dice))


@command("yield", "[C2]", "!yield")
def give_up(turn: Turn) -> None:
    """Gives up the contest that waits on you."""
    contest, text = _awaiting_sender(turn)
    if text:
        raise turn.usage()
    _concede(turn, contest)


@command("auto", "C1", "!auto C1", who=Who.GM)
def auto(turn: Turn) -> None:
    """Plays out the awaited side of a contest, best skill first."""
    contest = _named_or_only(turn)
    pair = _able_sides(turn, contest)
    played = turn.game.system.contests.auto(contest.state, pair, turn.dice)
    _play(turn, contest, played, f"{turn.name} plays out {pair[contest.state.awaited].name}. ")


@command("cancel", "C1 or NAME", "!cancel C1", who=Who.GM)
def cancel(turn: Turn) -> None:
    """Ends a contest with no winner, or withdraws your call on a character."""
    game, text = turn.game, turn.typed.args
    if text and not _NUMBERED.match(text) and not text.isdecimal():
        character = game.cast.find(text)
        if character.call:
            game.cast.save(character, call=None)
            turn.record(f"{turn.name} withdraws the call on {character.name}.")
            return
        contests = [contest for contest in game.contests() if character.id in contest.sides]
        contest = _only(turn, contests, f"No call or contest waits on {echo(text)}.")
    else:
        contest = _named_or_only(turn)
    game.things.put(game.system.contests.kind, None, contest.number)
    turn.facts |= {"over": True, "winner": None, "waiting": None}
    names = " against ".join(side.name for side in game.sides(contest))
    turn.record(f"{contest.name}: {turn.name} cancels {names}. Nobody wins.")


def _numbered(turn: Turn, number: int) -> Contest[Any]:
    contest = turn.game.things.get(turn.game.system.contests.kind, number)
    if contest is None:
        raise Refusal(f"No contest C{number} is open in this game. !status lists those that are.")
    return contest


def _named_or_only(turn: Turn) -> Contest[Any]:
    text = turn.typed.args
    if named := _NUMBERED.fullmatch(text) or _NUMBERED.fullmatch(f"c{text}"):
        if named[2]:
            raise turn.usage("Name one contest, and put # before a comment.")
        return _numbered(turn, int(named[1]))
    if text:
        raise turn.usage()
    return _only(turn, turn.game.contests(), "No contest is open.")


def _only(turn: Turn, contests: list[Contest[Any]], none: str) -> Contest[Any]:
    if len(contests) > 1:
        raise turn.usage(f"Which contest: {listing((c.name for c in contests), 'or')}?")
    if not contests:
        raise Refusal(none)
    return contests[0]


def _awaiting_sender(turn: Turn) -> tuple[Contest[Any], str]:
    """The contest meant, and the rest of what was typed."""
    game, text = turn.game, turn.typed.args
    contests = game.contests()
    if named := _NUMBERED.fullmatch(text):
        contests, text = [_numbered(turn, int(named[1]))], named[2]
    name, text = subject_of(text)
    chosen = actors.controlled(turn, name) if name else turn.acting
    awaited = {contest.number: game.sides(contest)[contest.state.awaited] for contest in contests}
    mine = [contest for contest in contests if _speaks_for(turn, awaited[contest.number], chosen)]
    if len(mine) == 1:
        actors.use(turn, awaited[mine[0].number])
        return mine[0], text
    verb = turn.command.name
    if mine:
        which = listing(f"{c.name} ({awaited[c.number].name})" for c in mine)
        example = f"!{verb} {mine[0].name}{': SKILL' if verb == 'answer' else ''}"
        raise Refusal(f"{which} wait on you. Say which, like this: {example}")
    if not contests:
        raise Refusal("No contest is open. Open one with !vs OPPONENT: SKILL")
    others = listing(f"{c.name} waits on {awaited[c.number].name}" for c in contests)
    as_gm = f" To act for a player, type !as {awaited[contests[0].number].name}: {verb} …"
    raise Refusal(actors.lost_key(turn) or f"{others}, not on you.{as_gm if turn.is_gm else ''}")


def _speaks_for(turn: Turn, awaited: AnyCharacter, chosen: AnyCharacter | None) -> bool:
    return awaited.id == chosen.id if chosen else actors.answers_for(turn, awaited)


def _able_sides(turn: Turn, contest: Contest[Any]) -> Pair[Any]:
    pair, answering = turn.game.sides(contest), turn.subject
    for side in pair:
        turn.subject = actors.living(side)
        turn.game.system.checks.require_able(turn.game, side)
    turn.subject = answering
    return pair


def _concede(turn: Turn, contest: Contest[Any]) -> None:
    _play(turn, contest, turn.game.system.contests.concede(contest.state, turn.game.sides(contest)))


def _play(turn: Turn, contest: Contest[Any], played: Played[Any], lead: str = "") -> None:
    game = turn.game
    pair = game.sides(contest)
    awaited = pair[contest.state.awaited]
    if not lead and awaited.player not in (None, turn.me.number):
        lead = f"{turn.name} answers for {awaited.name}. "
    for side, skills in zip(pair, played.rolled, strict=True):
        game.cast.note_action(side, skills)
    standing = game.system.contests.standing(played.state, pair)
    contest = replace(contest, state=played.state, step=contest.step + 1)
    _record(turn, contest, f"{lead}{played.text} {standing}".replace("  ", " ").strip())


def _record(turn: Turn, contest: Contest[Any], text: str) -> None:
    game, rules, state = turn.game, turn.game.system.contests, contest.state
    pair, over = game.sides(contest), state.awaited is None
    game.things.put(rules.kind, None if over else contest, contest.number)
    turn.facts |= {
        "over": over,
        "winner": None if state.winner is None else pair[state.winner].name,
        "waiting": None if over else pair[state.awaited].name,
        **rules.facts(state),
    }
    prompt = ""
    if not over:
        prompt = contest_wait(game, contest, len(game.contests()) > 1).prompt(turn.world, game)
    comment = turn.comment or (contest.comment if over else "")
    turn.record(f"{contest.name}: {text}", comment=comment, prompt=prompt)
