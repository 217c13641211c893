"""What every message is handled against: the database, the settings, and the rooms."""

import secrets
import time
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from relay.game import side_scenes
from relay.game.catalogue import Catalogue
from relay.game.game import Game
from relay.packs.files import PackFiles
from relay.people.presence import Place, Presence
from rules.core import DiceSource
from storage import games, places, ties
from storage.database import Database
from storage.games import GameRow, SeatKind
from storage.ties import Tie


@dataclass
class World:
    """The database, the host's settings, the rooms, and who is in them now."""

    db: Database
    catalogue: Catalogue
    prefix: str = "!"
    commands_per_minute: int = 120
    private_games: int = 200
    web_url: str | None = None
    network_names: dict[str, str] = field(default_factory=dict)
    packs: PackFiles = field(default_factory=PackFiles)
    clock: Callable[[], float] = time.time
    dice: DiceSource = secrets.choice
    chance: DiceSource = secrets.choice  # For what is no roll, such as a random character.

    def __post_init__(self) -> None:
        self.presence = Presence()

    @property
    def layout(self) -> places.Layout:
        """The rooms that the bot serves. It comes from the database, so it follows every change and
        every rollback, but is only for the thread that has the connection."""
        return places.layout(self.db)

    @property
    def table_at(self) -> Mapping[Place, int]:
        return places.layout(self.db).table_at

    @property
    def rooms_of(self) -> Mapping[int | None, Sequence[Place]]:
        return places.layout(self.db).rooms_of

    def game(self, row: GameRow) -> Game:
        return self.catalogue.game(self.db, row)

    def game_at(self, place: Place) -> Game:
        """Return the game that is open at this room's table, or else the one that the table is tied
        to, in any side scene that it serves, or else the table's own record."""
        own = games.playing_at(self.db, self.table_at[place])
        if not own.system and (tie := self.tie_at(place)):
            return self.game(games.matching(self.db, id=tie.game_id)[0]).in_scene(tie.scene)
        return self.game(own)

    def tie_at(self, place: Place) -> Tie | None:
        """Return the tie of this room's table, unless it has none or that game is shelved."""
        tie = ties.at_table(self.db, self.table_at[place]) if place in self.table_at else None
        return tie if tie and games.find(self.db, id=tie.game_id, open=True) else None

    def rooms(self, game: Game) -> Sequence[Place]:
        """Return the rooms that hear the handle's scene: the table's own, or a side scene's. A game
        played only from seats has none."""
        if game.scene is None:
            return self.rooms_of.get(game.row.table_id, ())
        return self._rooms_in(t for t in ties.of_game(self.db, game.id) if t.scene == game.scene)

    def all_rooms(self, game: Game) -> Sequence[Place]:
        """Return the rooms of the game's table, and then all that are tied to it."""
        own, tied = self.rooms_of.get(game.row.table_id, ()), ties.of_game(self.db, game.id)
        return [*own, *self._rooms_in(tied)] if tied else own

    def rooms_beside(self, place: Place) -> Sequence[Place]:
        """Return the rooms that form one table with this one, which is one of them."""
        layout = self.layout
        return layout.rooms_of[layout.table_at[place]]

    def _rooms_in(self, tied: Iterable[Tie]) -> list[Place]:
        return [place for tie in tied for place in self.rooms_of.get(tie.table_id, ())]

    def open_games_of(self, player_id: int) -> list[GameRow]:
        """Return the open games that the player takes part in."""
        rows = games.of_player(self.db, player_id)
        return [row for row in rows if row.system and row.open and self._is_in(row, player_id)]

    def is_one_of_several(self, game: Game, player_id: int) -> bool:
        """Return whether the player has other open games, so that private mail must name it."""
        return game.played and len(self.open_games_of(player_id)) > 1

    def plays_by_chat(self, player_id: int) -> bool:
        """Return whether the player posts to an open game from a private chat: as their seat, or to
        a side scene."""
        return any(
            member.seat == SeatKind.CHAT or side_scenes.played_in(game, member.number)
            for game in map(self.game, self.open_games_of(player_id))
            if (member := game.member_for(player_id))
        )

    def _is_in(self, row: GameRow, player_id: int) -> bool:
        """Return whether the player is a member of the game whom no GM has sent away."""
        game = self.game(row)
        member = game.member_for(player_id)
        return member is not None and (member.took_part or game.has_stake(member))

    def network_name(self, network: str) -> str:
        return self.network_names.get(network, network)

    def link(self, game: Game, path: str = "") -> str | None:
        """Return the address of one of the game's pages, or None if it is not published."""
        if self.web_url and game.row.web_token:
            return f"{self.web_url}/g/{game.row.web_token}/{path}"
        return None
