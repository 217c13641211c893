"""Where the result of a roll or a check goes."""

from collections.abc import Collection
from itertools import islice

from adapters.messages import Phrase, Retry
from relay.commands.context import Context
from relay.game import secrecy
from relay.game.record import LineKind, facts_of, reference
from relay.wording import Wording, phrase
from storage import record
from storage.record import Line

LINES_THAT_ARE_RECENT = 50


def is_recorded(ctx: Context) -> bool:
    """Away from the table, a roll that is not meant as a secret is only practice."""
    return ctx.at_table or ctx.guard.declared_private


def report_result(ctx: Context, text: Wording, about: Line | None = None) -> None:
    if is_recorded(ctx):
        ctx.record(text, LineKind.ROLL, about=about)
    else:
        ctx.reply(phrase("Off the record, {}", ctx.commented(text)))


def note_retry(ctx: Context, tried: Collection[str]) -> Phrase:
    """What gives away another try at something that the sender has just failed."""
    ctx.facts["tried"] = sorted(tried)
    if ctx.member is None:
        return ()
    own_lines = record.backwards_by(ctx.db, ctx.game.id, ctx.member.number)
    readers = ctx.view if ctx.guard.declared_private else secrecy.view(ctx.game)
    for line in readers.lines(islice(own_lines, LINES_THAT_ARE_RECENT)):
        facts = facts_of(line)
        if not line.struck_by and not set(tried).isdisjoint(facts.get("tried", ())):
            failed = facts["success"] is False and line.seq > _latest_heading(ctx)
            return (Retry(reference(line)),) if failed else ()
    return ()


def _latest_heading(ctx: Context) -> int:
    """A new scene or session makes it a new attempt."""
    kinds = (LineKind.SCENE, LineKind.SESSION)
    latest = (next(record.backwards_of(ctx.db, ctx.game.id, kind), None) for kind in kinds)
    return max((line.seq for line in latest if line), default=0)
