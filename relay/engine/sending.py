"""Where a step's letters go: to the outbox for chat, or to the inbox for browsers."""

from collections.abc import Iterator
from dataclasses import replace

from relay.commands.context import Context
from relay.engine.outcome import Outcome
from relay.game import inbox, seating
from relay.game.alerts import alerts_in
from relay.game.inbox import Origin
from relay.game.outbox import Letter, LetterKind
from relay.game.world import World


def send_replies(ctx: Context, outcome: Outcome) -> None:
    heard = ctx.incoming
    origin = Origin(ctx.here, ctx.player.id, heard.network, heard.id)
    shown = send(ctx.world, list(_as_answers(ctx)), outcome, origin)
    outcome.players.add(ctx.player.id)
    if ctx.here:
        outcome.games.add(ctx.game.id)
    if ctx.in_browser:
        seat = ctx.here and seating.seat_at(ctx.world, ctx.player.id, ctx.game.id)
        outcome.game = ctx.game.id if seat else None
        outcome.answers += [letter for letter in shown if letter.via == ctx.proof]


def _as_answers(ctx: Context) -> Iterator[Letter]:
    """The letters, readdressed for a message that came by a thread or discreetly."""
    heard = ctx.incoming
    for letter in ctx.replies.letters:
        if heard.discreet and (letter.player_id, letter.via) == (ctx.player.id, ctx.proof):
            # Pinned, it does not wait behind mail that their chat turns away.
            yield letter._replace(message=replace(letter.message, answers=heard.id), pinned=True)
        elif heard.thread and (letter.network, letter.room) == ctx.place:
            yield letter._replace(room=heard.thread)
            if letter.kind is not LetterKind.REPLY:
                yield letter
        else:
            yield letter


def send(world: World, letters: list[Letter], outcome: Outcome, origin: Origin) -> list[Letter]:
    """Returns those that are for browsers."""
    for_chat, for_browsers = inbox.divide(world, letters)
    outcome.letters += for_chat
    if for_browsers:
        inbox.keep(world, for_browsers, origin)
        outcome.players.update(letter.player_id for letter in for_browsers if letter.player_id)
        outcome.alerts |= alerts_in(for_browsers, origin.game)
    return for_browsers
