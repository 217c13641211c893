"""Working with the record: striking, revealing, citing and counting."""

import re
import secrets
from datetime import UTC, datetime

from relay.parser import Refusal
from relay.table import undoing
from relay.table.command import Heard, Needs, Who, command
from relay.table.fairness import Tally, tallies
from relay.table.pending import new_prompts, pending
from relay.table.record import LineKind, dice_of, facts_of, reference, reference_in
from relay.table.turn import Turn
from relay.table.values import REVEALED
from relay.table.wording import bbcode_text, count, listing
from storage import record
from storage.record import Citation, Line

DICE_IN_STATS = 4


@command(
    "undo",
    "[N] [reason]",
    "!undo",
    "!undo 2 she was behind the wall",
    who=Who.GM,
    discreet=True,
    free_text=True,
)
def undo(turn: Turn) -> None:
    """Strikes the last entry that stands, or entry N, and restores what it changed."""
    game = turn.game
    if named := reference_in(turn.typed.rest):
        entry = _entry(turn)
        reason = turn.typed.raw[len(turn.typed.raw) - len(named[2]) :]
    else:
        entry, reason = _last_standing(turn), re.sub("(?i)^last$", "", turn.typed.raw)
    turn.guarded = entry.hidden
    if not undoing.stands(entry):
        why = "struck already" if entry.struck_by else "itself an undo; type the command again"
        raise Refusal(f"{reference(entry)} is {why}.")
    if entry.member is None:  # Undoing an appointment could leave the game with no GM.
        raise Refusal(f"{reference(entry)} is the host's doing. To unseat a GM, !gm remove NICK.")
    if later := listing(map(reference, undoing.blockers(game, entry))):
        raise Refusal(
            f"{reference(entry)} cannot be undone yet: {later} changed the same things since. "
            "Undo from the latest back."
        )
    waiting = pending(game)
    undoing.restore(game, entry)
    prompt = new_prompts(turn.world, game, waiting)
    lead = turn.commented(f"{turn.name} undoes {reference(entry)}", reason.lstrip("# "))
    text = f"{lead}, which was: {entry.text}"
    striking = turn.record(text, LineKind.UNDO, hidden=entry.hidden, prompt=prompt)
    record.strike(turn.db, entry, by=striking)
    if entry.hidden and turn.place:
        turn.answer_here(f"That undid the hidden entry {reference(entry)}; the rest is in private.")
    if entry.hidden and entry.member and entry.member not in game.gms:
        turn.replies.result_to(game, game.member(entry.member), f"{lead}.")


@command("reveal", "sN", "!reveal s2", who=Who.GM)
def reveal(turn: Turn) -> None:
    """Publishes a secret roll."""
    entry = _entry(turn)
    if not entry.hidden or turn.game.things.get(REVEALED, entry.number):
        raise turn.usage(f"{reference(entry)} is public already.")
    if entry.kind != LineKind.ROLL or entry.struck_by:
        raise Refusal(f"{reference(entry)} is not a secret roll that stands, so it stays hidden.")
    turn.game.things.put(REVEALED, True, entry.number)
    turn.thrown = [(faces[0], faces[-1], face) for faces, face in dice_of(entry)]
    turn.facts |= {name: fact for name, fact in facts_of(entry).items() if name != "tried"}
    turn.record(f"{turn.name} reveals {reference(entry)}: {entry.text}", LineKind.ROLL)
    turn.thrown = []  # Nothing was rolled just now.


@command("cite", "N", "!cite 2", needs=Needs.TABLE, heard=Heard.ASKER, free_text=True)
def cite(turn: Turn) -> None:
    """Gives an entry of the record as plain text and as BBCode, ready for a forum post."""
    if (named := reference_in(turn.typed.rest)) and named[0]:
        raise Refusal("A secret cannot be cited. A roll gets a number once a GM has typed !reveal.")
    entry = _entry(turn)
    when = datetime.fromtimestamp(entry.at, UTC).strftime("%Y-%m-%d %H:%M UTC")
    marks = ", struck" * bool(entry.struck_by) + ", imported" * turn.game.is_imported(entry)
    source = f"{turn.game.name or 'Roll'} {reference(entry)} ({when}{marks})"
    link = _permanent_link(turn, entry)
    heading = f"[url={link}]{source}[/url]" if link else source
    turn.reply(
        f"{source}: {entry.text} {link or ''}".strip()
        + f"\n[quote][b]{heading}[/b] {bbcode_text(entry.text)}[/quote]"
    )


@command("stats", needs=Needs.TABLE, heard=Heard.ASKER)
def stats(turn: Turn) -> None:
    """Compares this table's recent open rolls with what fair dice would give."""
    lines = [_compare(tally) for tally in tallies(turn.db, turn.game.id)[:DICE_IN_STATS]]
    turn.reply(" ".join(lines) or "No dice have been rolled here in the open yet.")


def _compare(tally: Tally) -> str:
    rolls = count(tally.shown.total(), "roll")
    average = f"average {tally.mean:.1f} against a fair {tally.fair_mean:.1f}"
    return f"The {tally.name}: {rolls}, {average}; {tally.judgement}."


def _entry(turn: Turn) -> Line:
    named = reference_in(turn.typed.rest)
    if named is None:
        raise turn.usage("Give the entry's number.")
    hidden, number, _ = named
    entry = record.find(turn.db, turn.game.id, hidden=hidden, number=number)
    if entry is None:
        raise Refusal(f"The record here has no {'s' if hidden else '#'}{number}.")
    return entry


def _last_standing(turn: Turn) -> Line:
    entry = next(filter(undoing.stands, record.backwards(turn.db, turn.game.id)), None)
    if entry is None:
        raise Refusal("There is nothing on the record to undo.")
    return entry


def _permanent_link(turn: Turn, entry: Line) -> str | None:
    if turn.world.web_url is None:
        return None
    citation = record.citation(turn.db, game_id=entry.game_id, seq=entry.seq)
    if citation is None:
        citation = Citation(entry.game_id, entry.seq, secrets.token_hex(12))
        record.add_citation(turn.db, citation)
    turn.facts["url"] = link = f"{turn.world.web_url}/r/{citation.token}"
    return link
