"""A request: who sent a message, from where, and to which game."""

from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import Self

from adapters.events import Incoming
from adapters.messages import LATE, Message, Name, Phrase
from relay.api.verbs import Commands, Verbs
from relay.game import secrecy, side_scenes
from relay.game.game import Game
from relay.game.models import AnyCharacter
from relay.game.secrecy import View
from relay.game.world import World
from relay.mail.addresses import BrowserAddress, ChatAddress, Origin, PlayerAddress, RoomAddress
from relay.people.nicks import safe_nick
from relay.roster import admission, attendance, seating
from relay.text.wording import mentions
from storage.database import Database
from storage.games import Member
from storage.people import Player


class Doubt(Enum):
    """Why it is not clear which part of the story a private message is for."""

    UNKNOWN = auto()  # It names a side scene that is not open to its sender.
    SEVERAL = auto()  # Its sender plays in more than one.
    LEFT = auto()  # Its sender has left one, and may not know that yet.


@dataclass(frozen=True)
class Request:
    """All that is known of a message's sender. A function that takes one changes nothing of it."""

    world: World
    verbs: Verbs
    incoming: Incoming
    origin: Origin
    player: Player
    proof: str  # Private answers go back by this one.
    now: float
    here: Game | None = None  # The game that the message is for, or a table's own record.
    member: Member | None = None  # The sender in that game, once they have joined it.
    acting: AnyCharacter | None = None  # The character that `!as` names.
    doubt: Doubt | None = None

    def moved_to(self, game: Game | None) -> Self:
        """Return the same request, for another game or for none."""
        return replace(self, here=game, member=game.member_for(self.player.id) if game else None)

    def in_scene(self, scene: int | None) -> Self:
        """Return the same request, for this side scene of its game or for the main story."""
        return replace(self, here=self.game.in_scene(scene), doubt=None)

    @property
    def db(self) -> Database:
        return self.world.db

    @property
    def at(self) -> float:
        """When the message was sent, which for a late one is before now."""
        late = self.incoming.late
        return min(late.timestamp(), self.now) if late else self.now

    @cached_property
    def place(self) -> RoomAddress | None:
        """The room that it came from, or None for a private chat or a browser."""
        return self.origin if isinstance(self.origin, RoomAddress) else None

    @property
    def own_address(self) -> ChatAddress | BrowserAddress:
        """The sender's private chat or browser, for what no other login of theirs may get."""
        return (BrowserAddress if self.in_browser else ChatAddress)(self.player.id, self.proof)

    @property
    def return_address(self) -> PlayerAddress | BrowserAddress:
        """Where private answers go: back the way it came, or to another chat if that one fails."""
        return (BrowserAddress if self.in_browser else PlayerAddress)(self.player.id, self.proof)

    @property
    def game(self) -> Game:
        """The same as `here`, for code that only runs at a table."""
        assert self.here is not None
        return self.here

    @property
    def me(self) -> Member:
        """The same as `member`, for code that only runs once the sender has joined."""
        assert self.member is not None
        return self.member

    @property
    def in_chat(self) -> bool:
        """Whether it came from a private chat."""
        return isinstance(self.origin, ChatAddress)

    @property
    def in_browser(self) -> bool:
        return isinstance(self.origin, BrowserAddress)

    @property
    def is_tapped(self) -> bool:
        """Whether it came from a browser's button or form."""
        return self.in_browser and self.incoming.invocation is not None

    @property
    def in_public(self) -> bool:
        """Whether others saw it sent, and will see an answer that is not private."""
        return self.place is not None and not self.incoming.discreet

    @property
    def in_side_chat(self) -> bool:
        """Whether it came from a room that belongs to no table."""
        return self.place is not None and self.here is None

    @property
    def in_game(self) -> bool:
        """Whether it is for an open game."""
        return self.here is not None and self.here.played

    @property
    def at_table(self) -> bool:
        """Whether what it says is said in the story: it came from one of the game's rooms, from the
        sender's seat, or for a part of the story that they named or play in."""
        if self.place:
            return self.here is not None
        if self.incoming.scene == side_scenes.PRIVATE or self.member is None:
            return False
        return bool(self.from_seat or self.game.scene or self.incoming.scene)

    @property
    def in_main_story(self) -> bool:
        """Whether it is at the table, and in no side scene. What is made anywhere else is
        hidden."""
        return self.at_table and not self.game.scene

    @property
    def in_ooc_room(self) -> bool:
        """Whether it came from a game's room for other talk."""
        if (
            not (self.place and self.here)
            or self.world.table_at[self.place] == self.here.row.table_id
        ):
            return False
        tie = self.world.tie_at(self.place)
        return tie is not None and tie.scene is None

    @property
    def from_seat(self) -> bool:
        """Whether it came from the private chat or the browser that is the sender's seat."""
        if self.place:
            return False
        if self.in_browser:
            return bool(self.member and self.member.seat)
        return seating.is_by_chat(self.member)

    @property
    def is_gm(self) -> bool:
        return self.member is not None and self.member.number in self.game.gms

    @property
    def is_peer(self) -> bool:
        """Whether the sender is a player who shares the GM's chair."""
        if self.member is None or not self.in_game or self.game.table_rules.gm != "shared":
            return False
        return self.game.has_stake(self.member)

    @property
    def is_operator(self) -> bool:
        """Whether the sender moderates the room that it came from, and the game is played there."""
        at_own_table = self.place in self.world.rooms_of.get(self.game.row.table_id, ())
        return at_own_table and self.incoming.sender.operator

    @property
    def is_audience(self) -> bool:
        """Whether the sender only watches: an invited table, or a side scene that they are not
        in."""
        if self.here is None:
            return False
        if scene := self.here.side_scene:
            readers = side_scenes.readers_of(self.here, scene)
            return self.member is None or self.member.number not in readers
        return not admission.is_admitted(self.here, self.member)

    @property
    def commands(self) -> Commands:
        """The commands of this table's game."""
        return self.verbs.commands_in(self.here)

    @property
    def view(self) -> View:
        """The game as the sender may see it."""
        return secrecy.view(self.game, self.member)

    @cached_property
    def author(self) -> Name:
        """What the table calls the sender."""
        if (me := self.member) is None:
            return Name(safe_nick(self.incoming.sender.nick))
        attendee = attendance.Attendee(me.nick, me.network, me, self.incoming.sender)
        return attendance.label_of(self.world, self.game, attendee)

    def name_of(self, member: int) -> Name:
        """Return what the table calls the member with this number."""
        return attendance.name_of(self.world, self.game, self.game.member(member))

    def gm_names(self) -> Phrase:
        return mentions(map(self.name_of, self.game.gms))

    def marked_if_late(self, said: Message) -> Message:
        """Return the message, marked if the request came while the bot was away."""
        return replace(said, spans=(LATE, *said.spans)) if self.incoming.late else said
