"""From an event to its consequences. The caller holds the transaction, and sends after it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from adapters.events import (
    Bookmark,
    Cause,
    Connected,
    Event,
    Gone,
    Incoming,
    Reachable,
    Renamed,
    Retraction,
    Roster,
    Trouble,
    Unreadable,
)
from adapters.messages import Message
from adapters.rendering import times_relayed
from relay.commands import completing, held, keys
from relay.commands.context import Context
from relay.engine import browsing, continuations
from relay.engine.browsing import (
    Arrived,
    HasRead,
    Posted,
    Pushed,
    Request,
    Subscribed,
    Unsubscribed,
)
from relay.engine.budget import Budget
from relay.engine.continuations import Continuations
from relay.engine.dispatch import Dispatcher
from relay.engine.identifying import context_of, game_of
from relay.engine.outcome import Outcome, log_bug
from relay.engine.reading import Part, Reader, Rest, Talk
from relay.engine.sending import send, send_replies
from relay.game import (
    answers,
    attendance,
    inbox,
    library,
    locked_out,
    outbox,
    relaying,
    reminders,
    returning,
)
from relay.game.inbox import Origin
from relay.game.outbox import Letter, LetterKind, LockedOut, LostWhisper
from relay.game.replies import Replies
from relay.game.search import Indexer
from relay.game.world import World
from relay.parsing.text import LONGEST_MESSAGE, MOST_LINES, lines_and_gaps, lines_of
from relay.people import identity
from relay.people.browsers import NETWORK
from relay.people.credentials import INVITATION
from relay.wording import joined, phrase
from storage import browsers, erasure, games, holds, mail, people, record, subscriptions
from storage.holds import Hold
from storage.usage import OverBudget

_TOO_LONG = (
    f"That message was not passed on: the limit is {LONGEST_MESSAGE:,} characters and "
    f"{MOST_LINES} lines. Send prose in parts. Start a long list with !draw set, and go on with "
    "!draw add."
)
_UNSAVED = (
    "{}, I could not save your message, so none of it was rolled or passed on. "
    "Try it in smaller parts, and tell my host."
)


class Engine:
    def __init__(self, world: World) -> None:
        self.world = world
        self._db = world.db
        self._dispatcher = Dispatcher()
        self._indexer = Indexer(world.db)

    def handle(self, event: Event | LockedOut | LostWhisper | Request) -> Outcome:
        outcome = self._step(partial(self._handle, event))
        self._indexer.grown |= outcome.games
        return outcome

    def decline(self, message: Incoming) -> Outcome:
        """In place of `handle`, for a message that could not be saved."""
        return self._step(partial(self._decline, message))

    def tick(self) -> Outcome:
        """What the passing of time brings: reminders fall due, and old rows expire."""
        return self._step(self._tick)

    def complete(self, draft: Incoming, field: str) -> list[str]:
        """As `Menu.complete` gives them. It only reads."""
        proofs, asked = identity.stored(self._db, draft.sender), draft.invocation
        player = people.player(self._db, id=proofs[0].player_id) if proofs else None
        if not (player and asked):
            return []
        here = game_of(self.world, draft, player)
        ctx = Context(self.world, draft, identity.Sender(player, proofs[0].proof), here)
        command = ctx.commands.get(asked.command)
        if not (command and completing.is_usable(ctx, command)):
            return []
        ctx.command = command
        named = (each for each in command.parameters if each.name == field)
        found = completing.completions(ctx, named, asked.arguments.get(field, ""))
        return [each.text for each in found]

    def tidy(self) -> bool:
        """A little of the work that no message waits for. Returns whether it erased any text."""
        return erasure.step(self._db) or self._indexer.step()

    def reset_throttles(self) -> None:
        """After a failed commit, whose messages will be handled, and so counted, again."""
        self._dispatcher = Dispatcher()

    def _step(self, work: Callable[[Outcome], None]) -> Outcome:
        outcome = Outcome()
        try:
            with self._db.savepoint():
                work(outcome)
        except Exception as error:
            log_bug(error)
            return Outcome(ok=False)
        return outcome

    def _tick(self, outcome: Outcome) -> None:
        now = self.world.clock()
        self._dispatcher.expire(now)
        inbox.expire(self.world, now)
        holds.expire(self._db, kept_since=now - held.SECONDS_KEPT)
        mail.trim_seen(self._db)
        replies = Replies(self.world, now)
        reminders.remind(self.world, replies, now)
        send(self.world, replies.letters, outcome, Origin())

    def _handle(self, event: Event | LockedOut | LostWhisper | Request, outcome: Outcome) -> None:
        known: list[people.Proof | None] = []
        match event:
            case Incoming():
                self._hear(event, outcome)
            case Unreadable():
                self._advise(event, outcome)
            case Trouble(network, str(room), Cause.UNPROVEN):
                advice = returning.how_to_return(self.world, (network, room))
                send(self.world, advice, outcome, Origin())
            case Retraction():
                self._retract(event, outcome)
            case Posted():
                self._hear_browser(browsing.as_message(self.world, event), outcome)
            case Arrived():
                self._admit(event, outcome)
            case HasRead():
                browsing.mark_read(self.world, event)
                outcome.players.add(event.player_id)
            case Pushed():
                subscriptions.drop_pushes(self._db, id=event.id)
            case Subscribed() | Unsubscribed():
                browsing.change_subscription(self.world, event)
            case Roster():
                known += attendance.update_roster(self.world, event)
                outcome.games.add(self.world.game_at(place := (event.network, event.room)).id)
                if event.people is not None and event.left is None:
                    send(self.world, relaying.notice(self.world, place), outcome, Origin())
                if event.left:
                    answers.drop_unwanted(self.world, place)
            case Connected():
                continuations.resume(self.world, event)
            case Renamed():
                known = [identity.follow(self._db, event)]
            case Reachable(proof):
                known = [people.proof(self._db, proof)]
            case Gone(proof):
                identity.lose(self._db, proof)
            case LockedOut() | LostWhisper():
                replies = Replies(self.world, self.world.clock(), event.player_id)
                locked_out.tell(self.world, replies, event)
                send(self.world, replies.letters, outcome, Origin())
            case Bookmark(network, room, cursor, of) if of is None or people.proof(self._db, of):
                mail.set_mark(self._db, f"{network} {room}", cursor)
        outcome.appeared.update(proof.player_id for proof in known if proof)

    def _hear(self, message: Incoming, outcome: Outcome) -> None:
        invocation, text = message.invocation, message.text
        if invocation:
            text = " ".join([*invocation.arguments.values(), invocation.comment]).strip()
        lines = lines_of(text)
        # Relayed twice, it is going round between bots. No bot has a browser.
        is_loop = message.network != NETWORK and lines and times_relayed(lines[0]) > 1
        if not invocation and (not lines or is_loop):
            return
        if not self._is_new(message):
            outcome.repeated = True
            return
        ctx = context_of(self.world, message)
        rest = Continuations(ctx)
        if not self._dispatcher.has_time_for(ctx):
            rest.note_unread(ctx)
            _pass_over(ctx, lines, outcome)
            return
        budget = Budget(self._db.usage, len(lines))
        invoked = ctx.commands.get(invocation.command) if invocation else None
        is_file = invoked and invoked.takes_document and len(text) < 2 * library.LONGEST_FILE
        if not is_file and (len(text) > LONGEST_MESSAGE or len(lines) > MOST_LINES):
            self._dispatcher.refuse(ctx, outcome, _TOO_LONG)
            _pass_over(ctx, lines, outcome)
        else:
            self._play(ctx, lines, rest, outcome, budget)
        self._dispatcher.count(ctx, budget)

    def _is_new(self, message: Incoming | Unreadable) -> bool:
        """From now on it counts as heard."""
        if message.late and mail.predates_restore(self._db, message.late.timestamp()):
            return False
        return not message.id or mail.first_hearing(self._db, message.network, message.id)

    def _play(
        self, ctx: Context, lines: list[str], rest: Continuations, outcome: Outcome, budget: Budget
    ) -> None:
        try:
            parts = budget.run(ctx, partial(self._read, ctx, lines, rest))
        except OverBudget:
            rest.note_unread(ctx)
            self._stop(ctx, lines, lines, outcome)
            return
        while parts:
            part, *parts = parts
            budget.note_reading(part.text)
            try:
                hold = rest.hold_for(part)
                played = self._dispatcher.play(ctx, part, outcome, budget, hold)
                if ctx.released:
                    send_replies(ctx, outcome)
                    ctx = self._post(ctx, ctx.released, outcome, budget)
            except OverBudget:
                rest.note_unread(ctx)
                self._stop(ctx, lines, _lines_in([part, *parts]), outcome)
                return
            outcome.played |= played
            if not played:
                outcome.rest += _lines_in([part])
            send_replies(ctx, outcome)
            outcome.appeared.add(ctx.player.id)
            if ctx.farewell:
                _take_leave(ctx, ctx.farewell, outcome)
                return
            if ctx.in_browser and not people.proof(self._db, ctx.proof):  # It has logged out.
                return
            if not hold:
                rest.note(ctx, part, played)
            if parts:  # That may have changed the game, its commands, or who the sender is.
                ctx = context_of(self.world, ctx.incoming)
                if not isinstance(parts[0], Rest):
                    parts[:1] = Reader(ctx).parts(_lines_in(parts[:1]))

    def _read(self, ctx: Context, lines: list[str], rest: Continuations) -> list[Part]:
        message = ctx.incoming
        if message.invocation:
            return [Reader(ctx).invoked("\n".join(lines), message.invocation)]
        first, *others = lines_and_gaps(message.text) if lines[1:] else lines
        return Reader(ctx).parts([rest.with_marks(ctx, first), *others], action=message.action)

    def _post(self, ctx: Context, hold: Hold, outcome: Outcome, budget: Budget) -> Context:
        """Play held text as the prose that it was, and return the context that has its letters."""
        ctx = context_of(self.world, replace(ctx.incoming, action=hold.action))
        if self._dispatcher.play(ctx, Talk(hold.text), outcome, budget):
            holds.drop(self._db, id=hold.id)
            ctx.answer_here(phrase("{}, the whole table now has what I held.", ctx.name))
        return ctx

    def _stop(self, ctx: Context, lines: list[str], rest: list[str], outcome: Outcome) -> None:
        """The message has gone past its budget."""
        self._dispatcher.refuse(ctx, outcome, _too_costly(len(lines) - len(rest)))
        _pass_over(ctx, rest, outcome)

    def _decline(self, message: Incoming, outcome: Outcome) -> None:
        if message.id:
            mail.first_hearing(self._db, message.network, message.id)
        ctx = context_of(self.world, message)
        Continuations(ctx).note_unread(ctx)
        ctx.answer_here(phrase(_UNSAVED, ctx.name))
        _pass_over(ctx, [message.text], outcome)

    def _hear_browser(self, message: Incoming | None, outcome: Outcome) -> None:
        if message:
            self._hear(message, outcome)
        else:
            outcome.ok = False

    def _admit(self, arrival: Arrived, outcome: Outcome) -> None:
        """A browser that is turned away is left with no session that it did not have."""
        had_session = people.proof(self._db, arrival.session)
        self._hear_browser(browsing.admit(self.world, arrival), outcome)
        if not outcome.ok and not had_session and arrival.code.startswith(INVITATION):
            people.drop_proof(self._db, arrival.session)

    def _advise(self, unread: Unreadable, outcome: Outcome) -> None:
        """Nothing of it is relayed or recorded."""
        if not self._is_new(unread):
            return
        ctx = context_of(
            self.world, Incoming(unread.network, unread.room, unread.sender, "", bot_nick="")
        )
        text = phrase("{}, I could not read that, so nothing was rolled or passed on.", ctx.name)
        self._dispatcher.refuse(ctx, outcome, joined(" ", [text, unread.advice]))
        send_replies(ctx, outcome)

    def _retract(self, retraction: Retraction, outcome: Outcome) -> None:
        """The prose goes from the record, if they may remove it. A roll in it stands."""
        sender = retraction.sender
        players = {proof.player_id for proof in identity.stored(self._db, sender)} if sender else ()
        source = mail.digest_of(retraction.network, retraction.id)
        outbox.retract(self._db, source, players if sender else None)
        for line in record.from_source(self._db, source):
            author = games.member(self._db, line.game_id, number=line.member or 0)
            if sender is None or (author and author.player_id in players):
                record.retract(self._db, line)
                game = self.world.game(games.matching(self._db, id=line.game_id)[0])
                inbox.retract_line(self.world, game, line)
                outcome.games.add(game.id)
        for player_id in players:
            holds.drop(self._db, player_id=player_id, source=source)
        for row in browsers.from_source(self._db, source):
            if sender is None or row.author_id in players:
                inbox.retract_row(self.world, row)
                outcome.players.add(row.player_id)


def _take_leave(ctx: Context, farewell: Message, outcome: Outcome) -> None:
    """The rest of their message is not played, or it would be stored."""
    if ctx.in_browser:
        outcome.answers.append(Letter(None, LetterKind.REPLY, farewell, ctx.now))
    else:
        outcome.farewells.append((ctx.incoming, farewell))


def _lines_in(parts: list[Part]) -> list[str]:
    return [line for part in parts for line in part.text.split("\n")]


def _pass_over(ctx: Context, lines: list[str], outcome: Outcome) -> None:
    """These lines are not played, but the room has still seen any key in them."""
    if ctx.place:
        keys.revoke_all(ctx, "\n".join(lines))
    send_replies(ctx, outcome)
    outcome.appeared.add(ctx.player.id)
    outcome.rest += lines
    outcome.ok = False


def _too_costly(lines_played: int) -> str:
    lead = "That is more work, text or dice than one message may ask for"
    if lines_played > 0:
        return f"{lead}, so I stopped before its line {lines_played + 1}. Send the rest again."
    return f"{lead}, so I stopped, and changed nothing. Ask for less at a time."
