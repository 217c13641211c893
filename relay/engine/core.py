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
    Person,
    Reachable,
    Renamed,
    Retraction,
    Roster,
    Trouble,
    Unreadable,
)
from adapters.messages import Invocation
from adapters.rendering import times_relayed
from relay.api.draft import Draft
from relay.api.request import Request
from relay.api.verbs import Verbs
from relay.commands.story import held
from relay.engine import browsing, completing, continuations
from relay.engine.browsing import (
    Arrived,
    BrowserRequest,
    HasRead,
    Posted,
    Pushed,
    Subscribed,
    Unsubscribed,
)
from relay.engine.dispatch import Dispatcher
from relay.engine.identifying import game_of, origin_of, request_of
from relay.engine.outcome import Outcome, log_bug
from relay.engine.placing import placed
from relay.engine.playing import Playing
from relay.engine.sending import send, send_replies
from relay.game.search import Indexer
from relay.game.world import World
from relay.mail import answers, inbox, locked_out, outbox, relaying, returning
from relay.mail.addresses import RoomAddress, address_of_proof
from relay.mail.inbox import Occasion
from relay.mail.outbox import LockedOut, LostWhisper
from relay.mail.replies import Replies
from relay.packs.files import StillReading
from relay.parsing.text import fold, lines_of
from relay.people import identity
from relay.people.credentials import LINK
from relay.procedures import reminders
from relay.referee import posts, table_changes
from relay.roster import admission, attendance
from relay.systems.installed import VERBS
from relay.text.refusal import Refusal
from relay.text.wording import joined, phrase
from storage import browsers, erasure, games, holds, mail, people, record, subscriptions

Change = Callable[[World, Replies], object]  # Work that no message asks for, such as a reload's.


class Engine:
    """Handles one event at a time, each under its own savepoint."""

    def __init__(self, world: World, verbs: Verbs = VERBS) -> None:
        self.world = world
        self._verbs = verbs
        self._db = world.db
        self._dispatcher = Dispatcher()
        self._indexer = Indexer(world.db)

    def handle(self, event: Event | LockedOut | LostWhisper | BrowserRequest) -> Outcome:
        """Handle an event from a network, from delivery or from a browser."""
        outcome = self._step(partial(self._handle, event))
        self._indexer.grown |= outcome.games
        return outcome

    def decline(self, message: Incoming) -> Outcome:
        """Tell the sender of a message that it could not be saved, in place of handling it."""
        return self._step(partial(self._decline, message))

    def change(self, work: Change) -> Outcome:
        """Do some work, and send the letters that it writes."""
        return self._step(partial(self._change, work))

    def tick(self) -> Outcome:
        """Send the reminders that have fallen due, and delete the rows that have expired."""
        return self._step(self._tick)

    def complete(self, typed: Incoming, field: str) -> list[str]:
        """Return the completions of one field of an unsent invocation. It only reads."""
        proofs, asked = identity.stored(self._db, typed.sender), typed.invocation
        player = people.player(self._db, id=proofs[0].player_id) if proofs else None
        if not (player and asked) or self._is_shut_out(typed.sender):
            return []
        origin = origin_of(typed, proofs[0])
        request = Request(
            self.world, self._verbs, typed, origin, player, proofs[0].proof, self.world.clock()
        ).moved_to(game_of(self.world, typed, origin, player))
        request = placed(request)
        command = request.commands.get(asked.command)
        if _is_banned(request) or not (command and completing.is_usable(request, command)):
            return []
        named = (each for each in command.parameters if each.name == field)
        found = completing.completions(request, named, asked.arguments.get(field, ""))
        return [each.text for each in found]

    def tidy(self) -> bool:
        """Do a little erasing or indexing, and return whether any text was erased."""
        return erasure.step(self._db) or self._indexer.step()

    def reset_throttles(self) -> None:
        """Forget the rates after a failed commit, whose messages will be counted again."""
        self._dispatcher = Dispatcher()

    def _step(self, work: Callable[[Outcome], None]) -> Outcome:
        """Do some work under a savepoint, so that a bug in it undoes that work alone."""
        outcome = Outcome()
        try:
            with self._db.savepoint():
                work(outcome)
        except StillReading as waiting:
            return Outcome(reading=waiting.reading)
        except Exception as error:
            log_bug(error)
            return Outcome(refusal="bug")
        return outcome

    def _change(self, work: Change, outcome: Outcome) -> None:
        replies = Replies(self.world, self.world.clock())
        work(self.world, replies)
        send(self.world, replies.letters, outcome, Occasion())

    def _tick(self, outcome: Outcome) -> None:
        now = self.world.clock()
        self._dispatcher.expire(now)
        inbox.expire(self.world, now)
        holds.expire(self._db, kept_since=now - held.SECONDS_KEPT)
        mail.trim_seen(self._db)
        replies = Replies(self.world, now)
        reminders.remind(self.world, replies, now)
        send(self.world, replies.letters, outcome, Occasion())

    def _handle(
        self, event: Event | LockedOut | LostWhisper | BrowserRequest, outcome: Outcome
    ) -> None:
        known: list[people.Proof | None] = []  # Of players whom mail may now reach.
        match event:
            case Incoming():
                self._hear(event, outcome)
            case Unreadable():
                self._advise(event, outcome)
            case Trouble(network, str(room)) if (network, room) not in self.world.table_at:
                pass
            case Trouble(network, str(room), Cause.KICKED | Cause.BANNED):
                if (row := self.world.layout.rooms[network, room]).inviter:
                    why = "I was put out of it"
                    self._change(partial(table_changes.leave, room=row, why=why), outcome)
            case Trouble(network, str(room), Cause.UNPROVEN):
                advice = returning.how_to_return(self.world, (network, room))
                send(self.world, advice, outcome, Occasion())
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
            case Roster(network, room) if (network, room) not in self.world.table_at:
                self.world.presence.update(event)  # The bot is visiting it, or leaving.
            case Roster():
                known += attendance.update_roster(self.world, event)
                outcome.games.add(self.world.game_at(place := (event.network, event.room)).id)
                if event.people is not None and event.left is None:
                    send(self.world, relaying.notice(self.world, place), outcome, Occasion())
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
                send(self.world, replies.letters, outcome, Occasion())
            case Bookmark(network, room, cursor, of) if of is None or people.proof(self._db, of):
                mail.set_mark(self._db, f"{network} {room}", cursor)
        outcome.appeared.update(proof.player_id for proof in known if proof)

    def _hear(self, message: Incoming, outcome: Outcome, may_loop: bool = True) -> None:
        """Play a message, unless it is empty, a repeat, or going round between bots."""
        invocation, text = message.invocation, message.text
        if invocation:
            text = " ".join([*invocation.arguments.values(), invocation.comment]).strip()
        lines = lines_of(text)
        # Relayed twice, it is going round between bots.
        is_loop = may_loop and lines and times_relayed(lines[0]) > 1
        if message.original and not lines:  # An edit to nothing is how some clients delete.
            gone = Retraction(message.network, message.room, message.sender, message.original)
            self._retract(gone, outcome)
        if not invocation and (not lines or is_loop):
            return
        if not self._is_new(message):
            outcome.repeated = True
            return
        if self._is_shut_out(message.sender):
            if plea := _as_plea_to_forget(message, self.world.prefix):
                request = request_of(self.world, self._verbs, plea)
                Playing(request, lines, self._dispatcher, outcome).play(len(text))
        elif not _is_banned(request := request_of(self.world, self._verbs, message)):
            Playing(request, lines, self._dispatcher, outcome).play(len(text))

    def _is_shut_out(self, sender: Person) -> bool:
        """Return whether the host has banned a sender. Ask this before making a request, which
        would store anew someone who has been forgotten."""
        return admission.is_banned_by_host(self._db, proofs=sender.proofs)

    def _is_new(self, message: Incoming | Unreadable) -> bool:
        """Return whether a message is heard for the first time, and mark it as heard."""
        if message.late and mail.predates_restore(self._db, message.late.timestamp()):
            return False
        return not message.id or mail.first_hearing(self._db, message.network, message.id)

    def _decline(self, message: Incoming, outcome: Outcome) -> None:
        if message.id:
            mail.first_hearing(self._db, message.network, message.id)
        if self._is_shut_out(message.sender):
            return
        if not _is_banned(request := request_of(self.world, self._verbs, message)):
            Playing(request, [message.text], self._dispatcher, outcome).decline()

    def _hear_browser(self, message: Incoming | None, outcome: Outcome) -> None:
        """Play a browser's message. None stands for one whose session, seat or link has ended."""
        if message:
            self._hear(message, outcome, may_loop=False)  # No bot has a browser.
        else:
            outcome.refuse("no-session")

    def _admit(self, arrival: Arrived, outcome: Outcome) -> None:
        """Let a browser in by its link. One that is turned away keeps no new session."""
        had_session = people.proof(self._db, arrival.session)
        self._hear_browser(browsing.admit(self.world, arrival), outcome)
        if not outcome.ok and not had_session and not arrival.code.startswith(LINK):
            people.drop_proof(self._db, arrival.session)

    def _advise(self, unread: Unreadable, outcome: Outcome) -> None:
        """Tell the sender of an unreadable message why nothing was relayed or recorded."""
        if not self._is_new(unread) or self._is_shut_out(unread.sender):
            return
        empty = Incoming(unread.network, unread.room, unread.sender, "", bot_nick="")
        draft = Draft(request_of(self.world, self._verbs, empty))
        if _is_banned(draft.request):
            return
        text = phrase(
            "{}, I could not read that, so nothing was rolled or passed on.", draft.author
        )
        refusal = Refusal("unreadable", joined(" ", [text, unread.advice]))
        self._dispatcher.refuse(draft, outcome, refusal)
        send_replies(draft, outcome)

    def _retract(self, retraction: Retraction, outcome: Outcome) -> None:
        """Erase a post from the record and the mail, if its remover may. Its rolls stand."""
        sender, room = retraction.sender, retraction.room
        proofs = identity.stored(self._db, sender) if sender else []
        players = {proof.player_id for proof in proofs}
        chat = address_of_proof(proofs[0]) if proofs else None
        origin = RoomAddress(retraction.network, room) if room else chat
        source = mail.digest_of(retraction.network, retraction.id)
        outbox.retract(self._db, source, players if sender else None)
        for line in record.from_source(self._db, source):
            author = games.member(self._db, line.game_id, number=line.member or 0)
            if not line.retracted and (sender is None or (author and author.player_id in players)):
                game = self.world.game(games.matching(self._db, id=line.game_id)[0])
                replies = Replies(self.world, self.world.clock())
                posts.remove(self.world, game, line, replies, origin)
                send(self.world, replies.letters, outcome, Occasion(game))
                outcome.games.add(game.id)
        for player_id in players:
            holds.drop(self._db, player_id=player_id, source=source)
        for row in browsers.from_source(self._db, source):
            if sender is None or row.author_id in players:
                inbox.retract_row(self.world, row)
                outcome.players.add(row.player_id)


def _is_banned(request: Request) -> bool:
    """Return whether the sender is banned from the game that their message is for."""
    game = request.here
    return game is not None and admission.is_banned(game, request.member, request.incoming.sender)


def _as_plea_to_forget(message: Incoming, prefix: str) -> Incoming | None:
    """Return a private `!forget` as an invocation, which no macro can turn into anything else, or
    None for any other message. It is all that is heard of someone whom the host has banned."""
    word, _, rest = " ".join(fold(message.text).split()).partition(" ")
    if message.room or message.edit or message.invocation or word != fold(f"{prefix}forget"):
        return None
    return replace(message, text="", invocation=Invocation("forget", {"me": rest}))
