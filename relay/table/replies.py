"""The letters that one step produces, each with its audience."""

import re

from relay.table.game import Game
from relay.table.presence import Place
from relay.table.wording import NO_HIGHLIGHT, label
from relay.table.world import World
from storage.games import Member
from storage.mail import Letter, LetterKind

_WORD_START = re.compile(r"(?<![^\s(])[^\s(](?![\s\u0300-\u036f]|$)")


def unlit(name: str) -> str:
    """It reads the same, but no chat program takes it for a call to that person."""
    return _WORD_START.sub(rf"\g<0>{NO_HIGHLIGHT}", name)


class Replies:
    def __init__(self, world: World, at: float) -> None:
        self._world = world
        self._at = at
        self.letters: list[Letter] = []

    def to_room(self, place: Place, kind: LetterKind, text: str, label: str = "") -> None:
        if not label:  # Another bot in the room must not take one of our lines for a command.
            lines, prefix = text.split("\n"), self._world.prefix
            text = "\n".join(f"→ {line}" if line.startswith(prefix) else line for line in lines)
        self.letters.append(Letter(None, kind, text, label, self._at, *place))

    def to_player(
        self,
        player_id: int,
        kind: LetterKind,
        text: str,
        label: str = "",
        via: str | None = None,
        pinned: bool = False,
    ) -> None:
        letter = Letter(None, kind, text, label, self._at, None, None, player_id, via, pinned)
        self.letters.append(letter)

    def result_to(self, game: Game, member: Member, text: str, via: str | None = None) -> None:
        """Nothing that they did not ask for goes to someone who has not taken part."""
        if member.player_id and member.took_part:
            first, newline, rest = text.partition("\n")
            text = first + self.which_game(game, member.player_id) + newline + rest
            self.to_player(member.player_id, LetterKind.RESULT, text, via=via or member.seat)

    def result(self, game: Game, text: str) -> None:
        for place in self._world.rooms(game):
            self.to_room(place, LetterKind.RESULT, text)
        for seat in game.seated():
            self.result_to(game, seat, text)

    def prose(
        self, game: Game, speaker: str, text: str, action: bool, origin: Place | int | None
    ) -> None:
        """To every place at the table but its origin: a room, or the seat of that player."""
        for place in self._world.rooms(game):
            if place != origin:
                self.to_room(place, LetterKind.PROSE, text, label(unlit(speaker), action))
        for seat in game.seated():
            if seat.player_id and seat.player_id != origin:
                start = label(speaker + self.which_game(game, seat.player_id), action)
                self.to_player(seat.player_id, LetterKind.PROSE, text, start, seat.seat)

    def which_game(self, game: Game, player_id: int) -> str:
        """One private chat serves all of a player's games."""
        several = game.played and len(self._world.open_games_of(player_id)) > 1
        return f" [{game.name}]" if several else ""
