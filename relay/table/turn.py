"""One command or piece of prose being handled: who sent it, where, and the ways to answer."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from adapters.events import Incoming
from relay.parser import LONGEST_COMMENT, Refusal, Typed
from relay.table import attendance
from relay.table.command import Command
from relay.table.game import Game
from relay.table.identity import Sender
from relay.table.presence import Place, nick_key
from relay.table.record import Facts, LineKind, reference
from relay.table.replies import Replies
from relay.table.values import Character
from relay.table.wording import listing, quote, safe_nick, with_prefix
from relay.table.world import World
from storage import games
from storage.games import Member
from storage.mail import LetterKind
from storage.record import Line


class Turn:
    command: Command
    typed: Typed

    def __init__(self, world: World, message: Incoming, sender: Sender, here: Game | None) -> None:
        self.world = world
        self.db = world.db
        self.message = message
        self.player, self.proof = sender
        self.here = here
        self.now = world.clock()
        self.at = min(message.late.timestamp(), self.now) if message.late else self.now
        self.place: Place | None = (message.network, message.room) if message.room else None
        self.replies = Replies(world, self.now)
        self.facts: Facts = {}
        self.thrown: list[tuple[int, int, int]] = []
        self.entry: Line | None = None
        self.acting: Character[Any] | None = None  # Named by `!as`.
        self.subject: Character[Any] | None = None  # Whom a refusal by the rules is about.
        self.guarded = False  # It concerns a secret, so only results may reach the table.

    @property
    def game(self) -> Game:
        assert self.here is not None
        return self.here

    def reset(self, game: Game | None) -> None:
        """Forget what a rollback has undone."""
        self.entry = None
        self.move_to(game)

    def move_to(self, game: Game | None) -> None:
        self.here = game
        for cached in ("me", "name"):
            vars(self).pop(cached, None)

    @cached_property
    def me(self) -> Member:
        """The sender as a member of the game, which asking for makes them."""
        return self.take_part()

    def take_part(self) -> Member:
        nick, network = safe_nick(self.message.sender.nick), self.message.network
        me = self.game.enrol(self.player.id, nick, network)
        at_table = self.place or me.seat or not me.took_part
        if at_table and (me.took_part, me.nick, me.network) != (True, nick, network):
            me = games.update_member(self.db, me, took_part=True, nick=nick, network=network)
        if at_table:
            games.hold_nick(self.db, me, nick_key(nick), network)
        if me.seat and not self.place and me.seat != self.proof:
            me = games.update_member(self.db, me, seat=self.proof)
        return me

    @cached_property
    def name(self) -> str:
        """What the table calls the sender."""
        if self.here is None:
            return safe_nick(self.message.sender.nick)
        me = attendance.Attendee(self.me.nick, self.me.network, self.me, self.message.sender)
        return attendance.label_of(self.world, self.game, me)

    def name_of(self, member: int) -> str:
        return attendance.name_of(self.world, self.game, self.game.member(member))

    def gm_names(self) -> str:
        return listing(map(self.name_of, self.game.gms))

    @property
    def in_game(self) -> bool:
        """False away from any table, and at one with no open game."""
        return self.here is not None and self.here.played

    @property
    def is_gm(self) -> bool:
        member = self.here.member_for(self.player.id) if self.here else None
        return member is not None and member.number in self.game.gms

    @property
    def at_table(self) -> bool:
        """In a room, or in a chat that is the sender's seat."""
        return self.place is not None or (self.here is not None and self.me.seat is not None)

    @property
    def comment(self) -> str:
        return "" if self.command.free_text else self.typed.comment

    def dice(self, faces: range) -> int:
        face = self.world.dice(faces)
        self.thrown.append((faces[0], faces[-1], face))
        return face

    @property
    def commands(self) -> Mapping[str, Command]:
        """As this table's game has them."""
        return self.world.catalogue.commands[self.here.row.system if self.here else None]

    def usage(self, problem: str = "") -> Refusal:
        command = self.command
        example = f", for example {command.examples[0]}" if command.usage else ""
        return Refusal(f"{problem} Type {command.synopsis}{example}".strip())

    def reply(self, text: str) -> None:
        """Answer a look-up, where it was asked unless the answer is private."""
        if self.guarded:
            self.tell(text)
        else:
            self.answer_here(text)

    def answer_here(self, text: str) -> None:
        if self.place:
            self.replies.to_room(self.place, LetterKind.REPLY, self.worded(text))
        else:
            self.tell(text)

    def tell(self, text: str, kind: LetterKind = LetterKind.REPLY) -> None:
        """To the sender alone."""
        self.replies.to_player(self.player.id, kind, self.worded(text), via=self.proof)

    def announce(self, text: str) -> None:
        """To the whole table, and to the sender if they are not at it."""
        self.replies.result(self.game, text := self.worded(text))
        if not self.at_table:
            self.replies.result_to(self.game, self.me, text, self.proof)

    def record(
        self,
        text: str,
        kind: LineKind | None = None,
        *,
        hidden: bool = False,
        comment: str | None = None,
        prompt: str = "",
        hint: str = "",
    ) -> Line:
        """Enter a result or a change, and tell those who may know.

        The prompt goes with it but is not kept. A hint is a prompt that only the sender needs.
        """
        game, me = self.game, self.me
        text = self.commented(text, comment)
        self.entry = game.add_entry(
            kind or (LineKind.ROLL if self.thrown else LineKind.CHANGE),
            me.number,
            self.name,
            text,
            self.at,
            hidden=hidden,
            facts=self.facts,
            dice=self.thrown,
        )
        self.facts["number"] = self.entry.number
        spoken = f"{reference(self.entry)} {text}\n{prompt}".rstrip()
        if hidden:
            self.replies.result_to(game, me, self.worded(spoken), self.proof)
            for gm in set(game.gms) - {me.number}:
                self.replies.result_to(game, game.member(gm), self.worded(spoken))
        else:
            self.announce(spoken)
        if hint:
            (self.tell if hidden else self.answer_here)(hint)
        return self.entry

    def commented(self, text: str, comment: str | None = None) -> str:
        comment = self.comment if comment is None else comment
        if len(comment) > LONGEST_COMMENT:
            raise Refusal(f"A comment holds at most {LONGEST_COMMENT} characters. Shorten it.")
        return f"{text} {quote(comment)}" if comment else text

    def worded(self, text: str) -> str:
        return with_prefix(text, self.world.prefix)
