"""From an event to its consequences. The caller holds the transaction, and sends after it."""

from collections.abc import Callable
from functools import partial

from adapters.events import Bookmark, Event, Gone, Incoming, Reachable, Renamed, Roster
from relay.dispatch import Dispatcher
from relay.outcome import Outcome, log_bug
from relay.parser import lines_of
from relay.reading import Reader, times_relayed
from relay.table import attendance, credentials, identity, reminders
from relay.table.game import Game
from relay.table.replies import Replies
from relay.table.turn import Turn
from relay.table.world import World
from storage import games, mail, people

LONGEST_MESSAGE = 10_000
MOST_LINES = 100
_TOO_LONG = (
    f"That message was not passed on: the limit is {LONGEST_MESSAGE:,} characters and "
    f"{MOST_LINES} lines. Send it in parts."
)


class Engine:
    def __init__(self, world: World) -> None:
        self.world = world
        self._db = world.db
        self._reader = Reader(world.catalogue.commands[None], world.prefix)
        self._dispatcher = Dispatcher()

    def handle(self, event: Event) -> Outcome:
        return self._step(partial(self._handle, event))

    def tick(self) -> Outcome:
        """What the passing of time brings: the reminders that are now due."""
        return self._step(self._remind)

    def forgive(self) -> None:
        """After a failed commit, whose messages will be handled, and so counted, again."""
        self._dispatcher = Dispatcher()

    def _step(self, work: Callable[[Outcome], None]) -> Outcome:
        outcome = Outcome()
        try:
            with self._db.savepoint():
                work(outcome)
                outcome.letters = [mail.post(self._db, letter) for letter in outcome.letters]
        except Exception as error:
            log_bug(error)
            return Outcome(ok=False)
        return outcome

    def _remind(self, outcome: Outcome) -> None:
        now = self.world.clock()
        self._dispatcher.expire(now)
        replies = Replies(self.world, now)
        reminders.remind(self.world, replies, now)
        outcome.letters += replies.letters

    def _handle(self, event: Event, outcome: Outcome) -> None:
        known: list[people.Proof | None] = []
        match event:
            case Incoming():
                self._hear(event, outcome)
            case Roster():
                known += attendance.take_roll(self.world, event)
            case Renamed():
                known = [identity.follow(self._db, event)]
            case Reachable(proof):
                known = [people.proof(self._db, proof)]
            case Gone(proof):
                identity.lose(self._db, proof)
            case Bookmark(network, room, cursor):
                mail.set_mark(self._db, f"{network} {room}", cursor)
        outcome.appeared.update(proof.player_id for proof in known if proof)

    def _hear(self, message: Incoming, outcome: Outcome) -> None:
        lines = lines_of(message.text)
        if not lines or times_relayed(lines[0]) > 1:  # Once more would make a loop.
            return
        if message.id and not mail.first_hearing(self._db, message.network, message.id):
            return
        turn = self._turn(message)
        if len(message.text) > LONGEST_MESSAGE or len(lines) > MOST_LINES:
            if turn.place:
                credentials.revoke_all(turn, "\n".join(lines))
            self._dispatcher.refuse(turn, outcome, _TOO_LONG)
            outcome.letters += turn.replies.letters
            return
        macros = partial(people.macros_of, self._db, turn.player.id)
        for index, part in enumerate(self._reader.parts(message, lines, macros)):
            if index:  # The last part may have changed the game, or who the sender is.
                turn = self._turn(message)
            self._dispatcher.play(turn, part, outcome)
            outcome.letters += turn.replies.letters
            outcome.appeared.add(turn.player.id)

    def _turn(self, message: Incoming) -> Turn:
        world, network, person = self.world, message.network, message.sender
        here = world.game_at((network, message.room)) if message.room else None
        proof, now = attendance.identify(world, here, network, person), world.clock()
        sender = identity.note_use(self._db, proof, network, person, now, private=here is None)
        return Turn(world, message, sender, here or self._private_game(sender.player))

    def _private_game(self, player: people.Player) -> Game | None:
        """The chosen one or the only one; with no open game, the only table they have been at."""
        played = self.world.open_games_of(player.id)
        chosen = [row for row in played if row.id == player.chosen_game]
        meant = chosen or played or self._tables_without_game(player)
        return self.world.game(meant[0]) if len(meant) == 1 else None

    def _tables_without_game(self, player: people.Player) -> list[games.GameRow]:
        records = (row for row in games.of_player(self._db, player.id) if not row.system)
        return [row for row in records if games.playing_at(self._db, row.table_id or 0) == row]
