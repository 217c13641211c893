"""Who is looking, and at which game. Every read for a browser starts here."""

from dataclasses import dataclass, replace
from functools import cached_property

from relay.api.request import Request
from relay.engine.browsing import blank_message
from relay.engine.placing import placed
from relay.game import secrecy
from relay.game.game import Game
from relay.game.secrecy import View
from relay.game.world import World
from relay.mail.addresses import BrowserAddress
from relay.roster import admission, seating
from relay.systems.installed import VERBS
from relay.web.html_renderer import HtmlRenderer
from relay.web.seat.tabs import Tab
from storage import browsers, people
from storage.browsers import Position
from storage.games import Member


class NoSession(Exception):
    """The browser never had a session, or its session has ended."""


class NoSeat(Exception):
    """There is no such game, or the player has no seat at it. They are not told which."""


@dataclass(frozen=True)
class Viewer:
    """A player at one tab of one game, good for one transaction.

    With no seat they are in the lobby, which shows only their inbox.
    """

    world: World
    session: str
    player: people.Player
    seat: tuple[Game, Member] | None
    tab: Tab | None

    @property
    def view(self) -> View | None:
        """The game as they see it from their tab. A closed tab shows the main story's, since who is
        in its scene now is no longer theirs to know."""
        if self.tab is None:
            return None
        return self.tab.view if self.tab.in_play else self.tab.main

    @property
    def table_view(self) -> View:
        """The `view` of someone who has a seat."""
        view = self.view
        assert view
        return view

    @property
    def basis(self) -> object:
        """All that was read to make this viewer. While it is equal, any function of the viewer
        gives the same result unless something that the function reads has changed."""
        if not (self.seat and self.tab):
            return self.player
        game, member = self.seat
        return self.player, game.row, game.system, member, self.tab.main.gm, self.tab.known

    @property
    def scene(self) -> str:
        """The name of the tab's side scene, or "" in the main story or the lobby."""
        return self.tab.name if self.tab else ""

    @cached_property
    def marks(self) -> dict[str, Position]:
        """How far they have read in each tab of the game, by its key."""
        return browsers.marks_of(self.world.db, self.game_id or 0, self.player.id)

    @cached_property
    def is_peer(self) -> bool:
        return self.request().is_peer

    @property
    def sight(self) -> str:
        """A value that changes when lines that the page has already would now be sent otherwise."""
        return f"{self.tab.sight} {self.is_peer}" if self.tab else ""

    @property
    def game_id(self) -> int | None:
        return self.seat[0].id if self.seat else None

    @property
    def gm(self) -> bool:
        return bool(self.view and self.view.gm)

    @property
    def html(self) -> HtmlRenderer:
        return HtmlRenderer(self.world.prefix)

    def at(self, scene: str) -> "Viewer":
        """Return the same player at another tab of the game."""
        tab = self.tab and Tab(self.tab.main, self.tab.known, scene)
        return Viewer(self.world, self.session, self.player, self.seat, tab)

    def seated(self, seat: tuple[Game, Member] | None, scene: str = "") -> "Viewer":
        """Return the same player at a tab of this seat's game, or in the lobby."""
        return replace(self, seat=seat, tab=seat and Tab.of(secrecy.view(*seat), scene))

    def request(self) -> Request:
        """Return the request that an empty post from this tab would make."""
        world, player, session = self.world, self.player, self.session
        heard = replace(blank_message(session, player.nick, self.game_id), scene=self.scene)
        origin, seat = BrowserAddress(player.id, session), self.seat or (None, None)
        return placed(Request(world, VERBS, heard, origin, player, session, world.clock(), *seat))


def player_of(world: World, session: str | None) -> people.Player | None:
    """Return the player whose session this is, unless it has ended or the host has banned them."""
    if not session or admission.is_banned_by_host(world.db, proofs=[session]):
        return None
    proof = people.proof(world.db, session)
    return people.player(world.db, id=proof.player_id) if proof else None


def viewer(world: World, session: str | None, game_id: int | None, scene: str = "") -> Viewer:
    """Return a session's viewer at a game, or in the lobby. Raise `NoSession` or `NoSeat`."""
    if session is None or (player := player_of(world, session)) is None:
        raise NoSession
    seat = seating.seat_at(world, player.id, game_id)
    if game_id and not seat:
        raise NoSeat
    return Viewer(world, session, player, None, None).seated(seat, scene)
