"""A character as a page shows it to one viewer. `whole` is a character with all its secrets."""

from dataclasses import dataclass

from relay.game.models import AnyCharacter, Fate, Meter
from relay.game.procedure import Track
from relay.game.secrecy import View
from relay.game.system import Chart, Rating
from relay.roster.attendance import lasting_name


@dataclass(frozen=True)
class CastLine:
    """A character's line in the cast."""

    id: str
    name: str
    player: str | None
    state: str


@dataclass(frozen=True)
class CharacterView:
    cast_line: CastLine
    ratings: tuple[Rating, ...]
    scale: int
    details: dict[str, str]  # The text under each heading.
    tracks: list[tuple[Track, str]]  # Each track, with the text of the detail that has its name.
    notes: tuple[str, ...]
    advances: int
    meters: tuple[Meter, ...]

    @property
    def floor(self) -> int:
        """The score at the left end of every rating's bar."""
        return min([0, *(rating.score for rating in self.ratings)])

    @property
    def groups(self) -> dict[str, list[Rating]]:
        grouped: dict[str, list[Rating]] = {}
        for rating in self.ratings:
            grouped.setdefault(rating.group, []).append(rating)
        return grouped


def known(view: View) -> list[AnyCharacter]:
    """Return the characters that the viewer knows of. They still hold their secrets, so pass them
    to the functions below and never to a template."""
    return list(filter(view.knows, view.game.cast.all()))


def find(view: View, address: str) -> AnyCharacter | None:
    """Return the character at this address, with its secrets, if the viewer knows of it."""
    named = (each for each in view.game.cast.all() if address.startswith(each.public_id))
    return next((c for c in named if view.knows(c) and view.address_of(c) == address), None)


def cast_line(view: View, whole: AnyCharacter) -> CastLine:
    """Return the line for a character, whom the caller has checked that the viewer knows of."""
    state = view.condition(whole) if whole.fate is Fate.PLAYING else whole.fate
    game = view.game
    player = None if whole.player is None else lasting_name(game, game.member(whole.player))
    return CastLine(view.address_of(whole), whole.name, player, state)


def of(view: View, whole: AnyCharacter) -> CharacterView:
    """Return as much of a character as the viewer may see."""
    seen = view.character(whole)
    sheet = view.sheet(whole)
    details = dict(sheet.details)
    tracks = [(track, details.pop(track.name, "")) for track in sheet.tracks]
    reaches = (max(rating.score, rating.maximum or 0) for rating in sheet.ratings)
    alive = seen.fate is not Fate.DEAD
    return CharacterView(
        cast_line(view, whole),
        sheet.ratings,
        max([sheet.scale, *reaches]),  # The scale stretches so that no bar is cut short.
        details,
        tracks if alive else [],
        seen.notes,
        seen.advances if alive else 0,
        tuple(seen.meters.values()),
    )


def charts(view: View, whole: AnyCharacter) -> list[Chart]:
    """Return the charts of a character's odds. An NPC has none."""
    odds = view.game.system.odds
    return (
        odds.charts(view.game.situation, view.character(whole)) if odds and not whole.secret else []
    )
