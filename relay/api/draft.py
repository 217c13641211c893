"""A draft: what one command, or one piece of prose, has made so far.

Each of them gets a fresh draft, and runs under a savepoint. The draft collects its dice, facts and
letters, and nothing is said until it is done. If it is refused, the savepoint undoes what it stored
and the engine drops the draft, so no command has to clean up after itself.
"""

from dataclasses import replace

from adapters.messages import NEWLINE, Comment, Message, Name, Phrase, signed
from relay.api.command import Command
from relay.api.request import Request
from relay.game import secrecy
from relay.game.game import Entry, Game
from relay.game.models import AnyCharacter
from relay.game.record import Facts, LineKind, Thrown
from relay.game.secrecy import Guard, View
from relay.mail.outbox import LetterKind
from relay.mail.replies import Replies, message
from relay.people.nicks import safe_nick
from relay.procedures.aftermath import Aftermath, Sequel
from relay.roster import admission, attendance, seating
from relay.text.wording import Wording, joined, spans_of, without_commands
from storage import games, tips
from storage.games import Member, SeatKind
from storage.holds import Hold
from storage.people import Player
from storage.record import Line, last_seq


class Draft:
    """Commands read its attributes, and change them only through its methods, `facts` aside."""

    def __init__(self, request: Request, command: Command | None = None) -> None:
        self.request = request  # Replaced if the command changes the sender's game or standing.
        self.world = request.world
        self.db = request.db
        self._command = command  # None for prose.
        self.guard = Guard(command)
        self.replies = Replies(self.world, request.now, request.player.id if request.here else None)
        self.subject: AnyCharacter | None = None  # The last character that it focused on.
        self.edited: set[int] = set()  # The seqs of the posts that its message has edited so far.

        # For the next entry.
        self.facts: Facts = {}
        self.thrown: Thrown = []
        self.comment: Comment | None = None
        self._aftermath: Aftermath | None = None  # Once something has been gathered for it.

        # For the engine, once the command is done.
        self.faces: list[int] = []  # Of every die, in the order drawn.
        self.recorded_facts: Facts = {}
        self.readers: list[int] = []  # The members who got the command's text in private.
        self.released: Hold | None = None  # The held text that is now to be posted.
        self.farewell: Message | None = None  # For a sender who is no player any more.

    @property
    def command(self) -> Command:
        assert self._command is not None
        return self._command

    @property
    def command_tells_table(self) -> bool:
        """Whether it is for a command that can give the table a result."""
        return self._command is not None and self._command.may_tell_table

    @property
    def game(self) -> Game:
        return self.request.game

    @property
    def author(self) -> Name:
        """What the table calls the sender."""
        return self.request.author

    # The sender's standing.

    def move_to(self, game: Game | None) -> None:
        """Go on in another game, or in none."""
        self.request = self.request.moved_to(game)
        self.replies.sender = self.request.player.id if game else None

    def enter_scene(self, scene: int | None) -> None:
        """Go on in this side scene of the game, or in the main story."""
        self.request = self.request.in_scene(scene)

    def take_part(self, *, invited: bool = False) -> Member:
        """Make the sender a member of the game, by the nick and the chat that they now use. If this
        is their first time and it is in a room, their browsers may get a seat too. Where only the
        `invited` take part, anyone else is just given a number."""
        request, game = self.request, self.game
        nick, network = safe_nick(request.incoming.sender.nick), request.incoming.network
        me = request.member or game.enrol(request.player.id, nick, network)
        first = not me.took_part
        if first and not (invited or admission.is_admitted(game, me)):
            return self._as_member(me)
        if first or request.at_table:
            if (me.took_part, me.nick, me.network) != (True, nick, network):
                me = games.update_member(self.db, me, took_part=True, nick=nick, network=network)
            attendance.claim_nick(self.world, game, attendance.as_last_heard(me))
        if request.in_chat and seating.is_by_chat(me) and me.seat_proof != request.proof:
            me = games.set_seat(self.db, me, SeatKind.CHAT, request.proof)
        if first and request.place:
            me = seating.seat_browser(game, me)
        return self._as_member(me)

    def take_seat(self) -> None:
        """Make the chat or the browser that the message came from the sender's seat."""
        request = self.request
        if request.in_browser:
            self._as_member(games.set_seat(self.db, request.me, SeatKind.BROWSER))
        else:
            self._as_member(games.set_seat(self.db, request.me, SeatKind.CHAT, request.proof))

    def leave_seat(self) -> None:
        self._as_member(games.set_seat(self.db, self.request.me, None))

    def seat_browser(self) -> None:
        """Seat the sender's browsers, if they have any, have no other seat and may take one."""
        self._as_member(seating.seat_browser(self.game, self.request.me))

    def take_voice(self, character: AnyCharacter | None) -> None:
        """Make the sender's prose this character's, or with None their own."""
        voice = character.id if character else None
        self._as_member(games.update_member(self.db, self.request.me, voice=voice))

    def settle_scene(self) -> None:
        """Stop holding the private posts of a sender who has left a side scene, since they know."""
        if (me := self.request.member) and me.left_scene:
            self._as_member(games.update_member(self.db, me, left_scene=False))

    def log_in_as(self, player: Player) -> None:
        """Address the answers to the player whom the sender has just become."""
        request = replace(self.request, player=player)
        self.request = replace(request, origin=request.place or request.own_address)

    def act_as(self, character: AnyCharacter) -> None:
        """Run the command as the character that `!as` names."""
        self.request = replace(self.request, acting=self.focus_on(character))
        self.guard.note_acting(character)

    def focus_on(self, character: AnyCharacter) -> AnyCharacter:
        """Make this the character that later arguments, and a refusal by the rules, are about."""
        self.subject = character
        return character

    # Dice.

    def dice(self, faces: range) -> int:
        """Roll a die for the next entry."""
        self.db.usage.charge_die()
        face = self.world.dice(faces)
        self.thrown.append((faces[0], faces[-1], face))
        self.faces.append(face)
        return face

    def chance(self, faces: range) -> int:
        """Draw a die that is no roll, and so stays off the record."""
        self.db.usage.charge_die()
        return self.world.chance(faces)

    # Answers.

    @property
    def reply_view(self) -> View:
        """The game as everyone who will get the answer to a look-up may see it."""
        for_sender = self.guard.private or not self.request.in_public
        return self.request.view if for_sender else secrecy.view(self.game)

    def reply(self, text: Wording) -> None:
        """Answer a look-up, where it was asked unless the answer is private or long."""
        request = self.request
        if self.guard.private:
            self.tell(text)
        elif request.place and request.in_public and request.at_table:
            self.replies.answer(request.place, message(text), request.return_address)
        else:
            self.answer_here(text)

    def answer_here(self, text: Wording) -> None:
        """Answer in the room or the chat that the message came from."""
        if self.request.place and self.request.in_public:
            self.replies.to_room(self.request.place, LetterKind.REPLY, message(text))
        else:
            self.tell(text)

    def tell(self, text: Wording, kind: LetterKind = LetterKind.REPLY) -> None:
        """Write to the sender alone."""
        self.replies.add(self.request.return_address, kind, message(text))

    def tip(self, name: str, text: Wording) -> None:
        """Give the sender a piece of advice in private, unless they have had the one of this
        name. It is about what to type, so a tap gets none."""
        if not self.request.is_tapped and tips.note(self.db, self.request.player.id, name):
            self.tell(text)

    def announce(self, text: Wording) -> None:
        """Tell the whole table, and the sender if they are not at it, without recording it."""
        self._to_table(message(text))

    def say_farewell(self, text: Wording) -> None:
        """Answer a sender who has just been erased. The rest of their message is dropped."""
        self.farewell = message(text)

    def release(self, hold: Hold) -> None:
        """Have the engine post this held text, once the command is done."""
        self.released = hold

    # The record.

    @property
    def aftermath(self) -> Aftermath:
        """What follows from the command, for the next entry."""
        if self._aftermath is None:
            self._aftermath = Aftermath(self.game, self.author, self.dice, self.thrown)
        return self._aftermath

    def comment_with(self, comment: Comment | None) -> None:
        """End the entries with this comment, if there is one, in place of any other."""
        self.comment = comment or self.comment

    @property
    def comment_in(self) -> int | None:
        """The seq of the entry that will have the comment, if there is one."""
        return last_seq(self.db, self.game.id) + 1 if self.comment else None

    def commented(self, text: Wording) -> Phrase:
        """Return the text followed by the comment, which is marked as the sender's."""
        spans = (*spans_of(text), self.comment) if self.comment else spans_of(text)
        return signed(spans, self.request.member.number) if self.request.member else spans

    def record(
        self,
        text: Wording,
        kind: LineKind | None = None,
        *,
        prompt: Wording = "",
        hint: Wording = "",
        about: Line | None = None,
        commented: bool = True,
        dice: Thrown | None = None,
    ) -> Line:
        """Add an entry with the dice and facts since the last, and tell those who may know.

        The prompt is sent with it but is not kept. A hint is a prompt that only the sender needs.
        `dice` are for an entry that shows dice which were rolled earlier.
        """
        request, game = self.request, self.game
        kind = kind or (LineKind.ROLL if dice or self.thrown else LineKind.CHANGE)
        hidden = self.guard.hides_entry(game, kind, about)
        sequel = None
        # With nothing gathered and nothing changed, nothing can follow.
        if self._aftermath or (game.state.unrecorded and game.played and game.system.reactive):
            sequel = self._sequel(kind, hidden)
            text = joined(" ", [text, sequel.text])
            prompt = joined(NEWLINE, [prompt, sequel.prompt])
            self.facts |= sequel.facts or {}
        dice = [*(dice or ()), *self.thrown]
        spans = self.commented(text) if commented else spans_of(text)
        entry = Entry(kind, self.author, spans, request.at, hidden, self.facts, dice, about)
        line, said = game.add_entry(entry)
        self.recorded_facts |= {**self.facts, "number": line.number}
        self.facts, self.thrown = {}, []

        if prompt:
            said = replace(said, spans=joined(NEWLINE, [said.spans, prompt]))
        # A late roll is made now, but a late note was written then.
        if kind in (LineKind.CHANGE, LineKind.NOTE):
            said = request.marked_if_late(said)
        if hidden:
            for reader in secrecy.readers_of_hidden(game, request.me):
                self.readers.append(reader.number)
                to = request.return_address if reader is request.me else None
                self.replies.result_to(game, reader, said, line, to)
        else:
            self._to_table(said, line)
        if sequel and sequel.for_gms:
            for gm in map(game.member, game.gms):
                to = request.return_address if gm.number == request.me.number else None
                self.replies.result_to(game, gm, message(sequel.for_gms), to=to)
        if hint := without_commands(spans_of(hint)) if hint and request.is_tapped else hint:
            (self.tell if hidden else self.answer_here)(hint)
        return line

    def _sequel(self, kind: LineKind, hidden: bool) -> Sequel:
        """Finish the entry's aftermath. An undo has none, since it puts procedures back too."""
        sequel = Sequel()
        if self.game.played and kind is not LineKind.UNDO:
            # A secret check may yet be revealed.
            gms_only = hidden and self.request.is_gm and "result" not in self.facts
            sequel = self.aftermath.finish(self.world, hidden=hidden, gms_only=gms_only)
        self._aftermath = None
        return sequel

    def _as_member(self, me: Member) -> Member:
        """Put the sender's updated row in the request, and return it."""
        if me is not self.request.member:
            self.request = replace(self.request, member=me)
        return me

    def _to_table(self, said: Message, line: Line | None = None) -> None:
        """Send a result to its scene, and a copy to where the sender is, if that is not part of it.
        No room gets a copy of a side scene's."""
        self.guard.note_public_result()
        request, game = self.request, self.game
        needs_copy = not request.place and bool(game.scene or not request.from_seat)
        is_reader = needs_copy and game.scene
        self.replies.result(game, said, line, but_for=request.player.id if is_reader else None)
        if needs_copy:
            self.replies.result_to(game, request.me, said, line, request.return_address)
        elif request.place and not game.scene and request.place not in self.world.rooms(game):
            for place in self.world.rooms_beside(request.place):
                self.replies.to_room(place, LetterKind.RESULT, said, game.id, line)
