"""Whether a command may run: here, now, and for this sender. Every spelling comes through here."""

from itertools import islice

from relay.commands import actors, macros
from relay.commands.context import Context
from relay.commands.places import require_no_guess, require_place
from relay.engine.reading import InvokedCommand, TypedCommand
from relay.game.command import Audience, Needs, Who
from relay.game.waits import pending
from relay.refusal import NotAllowed
from relay.wording import mentions
from storage import record

LINES_CHECKED_WHEN_LATE = 200


def admit(ctx: Context, asked: TypedCommand | InvokedCommand) -> None:
    """Refuse, or else make the sender part of the game, as whichever character they named."""
    command = asked.command
    if ctx.incoming.edit:
        raise NotAllowed("An edit runs nothing. Send the command as a new message.")
    if ctx.in_side_chat and not (command.in_the_open and command.needs is Needs.NOTHING):
        raise NotAllowed("This chat is no part of the table, so I only roll dice here.")
    if isinstance(asked, InvokedCommand):
        _require_current(ctx, asked)
    elif asked.shared:
        macros.require_shareable(command)
    require_place(ctx, Needs.GAME if asked.acting else command.needs)
    if command.name not in ctx.commands:
        title = ctx.game.system.title
        raise NotAllowed(f"{title} has no !{command.name}. !help all lists what works here.")
    # Someone who has only listened is not drawn in by what they ask in private.
    if ctx.here and (ctx.member or asked.acting or command.audience is not Audience.PRIVATE):
        ctx.take_part()
    _require_role(ctx, asked)
    if command.irreversible:
        require_no_guess(ctx)
    if command.audience is not Audience.ASKER:
        require_timely(ctx)
    if asked.acting:
        ctx.acting = ctx.subject = actors.controlled(ctx, asked.acting)
        ctx.guard.note_acting(ctx.acting)


def require_timely(ctx: Context) -> None:
    if ctx.incoming.late is None or ctx.here is None:
        return
    me = ctx.member and ctx.member.number
    lines = islice(record.backwards(ctx.db, ctx.game.id), LINES_CHECKED_WHEN_LATE)
    if any(line.at > ctx.at and line.member != me for line in lines):
        raise NotAllowed(
            "{}, your command came while I was away, and play has moved on since, "
            "so I did not run it. Send it again if it still applies.",
            ctx.name,
        )


def _require_current(ctx: Context, asked: InvokedCommand) -> None:
    game, wait = asked.invocation.game, asked.invocation.wait
    if game is not None and (ctx.here is None or ctx.here.id != game):
        raise NotAllowed("That was for a game that is not open to you here.")
    waits = pending(ctx.game) if wait and ctx.in_game else ()
    if wait and all((each.public_key or each.key) != wait for each in waits):
        raise NotAllowed("That has been answered or withdrawn. !status shows what is pending.")


def _require_role(ctx: Context, asked: TypedCommand | InvokedCommand) -> None:
    who = asked.command.who
    given = asked.rest if isinstance(asked, TypedCommand) else asked.text
    if who is Who.ANYONE or ctx.is_gm:
        return
    if who is Who.GM_TO_CHANGE and asked.command.last and not asked.command.last.changes(given):
        return
    if who is Who.GM_OR_OPERATOR and ctx.place and ctx.incoming.sender.operator:
        return
    if lost_key := actors.lost_key(ctx):
        raise NotAllowed(lost_key)
    verb = "make a change with" if who is Who.GM_TO_CHANGE else "use"
    gms = mentions(map(ctx.name_of, ctx.game.gms), "or")
    raise NotAllowed("Only a GM can {} {}. Ask {}.", verb, f"!{asked.command.name}", gms)
