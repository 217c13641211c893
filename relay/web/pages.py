"""Each page: what it gathers from the game, for its template."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice
from typing import Unpack

from adapters.messages import Name, Phrase
from relay.archive import chronicle
from relay.game import secrecy
from relay.game.catalogue import Catalogue
from relay.game.fairness import DICE_COUNTED, ROLLS_COUNTED, tallies
from relay.game.game import Game
from relay.game.record import LineKind
from relay.game.secrecy import View
from relay.procedures.waits import table_waits
from relay.roster.attendance import in_chronicle
from relay.web import character_views, charts, paging
from relay.web.rendering import template
from storage import games, record
from storage.database import Database
from storage.games import GameFields
from storage.record import Line

EARLIER_ROLLS = 5
MOST_DICE_CHARTED = 6


class Missing(Exception):
    """There is no such page, or none that the public may know of."""


@dataclass(frozen=True)
class PageRequest:
    db: Database
    catalogue: Catalogue
    asked: Mapping[str, str]  # The parts of the address, by name.

    def view(self, **equal: Unpack[GameFields]) -> View:
        """Return the public view of the game whose row has these values, or raise `Missing`."""
        if (row := games.find(self.db, **equal)) is None:
            raise Missing
        return secrecy.view(self.catalogue.game(self.db, row))

    def published(self) -> View:
        """Return the public view of the game whose token is in the address."""
        return self.view(web_token=self.asked["game"])

    def place_in(self, view: View) -> tuple[int, bool] | None:
        """Return the seq that the address names and whether the page ends there, or None if the
        address names no place."""
        for way in ("from", "before"):
            if way in self.asked:
                if (seq := paging.seq_at(view, self.asked[way])) is None:
                    raise Missing
                return seq, way == "before"
        return None


Page = Callable[[PageRequest], str]


def story(request: PageRequest) -> str:
    view = request.published()
    excerpt = paging.story_excerpt(view, *request.place_in(view) or (record.END, True))
    imported = excerpt.lines and view.game.is_imported(excerpt.lines[0])
    return template("story.html").render(
        game=view.game,
        excerpt=excerpt,
        passages=chronicle.passages(view, excerpt.carried + excerpt.lines),
        provenance=chronicle.provenance(view) if imported else "",
        contests=[] if excerpt.later else _open_contests(view),
    )


def contents(request: PageRequest) -> str:
    view = request.published()
    excerpt = paging.contents_excerpt(view, *request.place_in(view) or (0, False))
    headings = chronicle.passages(view, excerpt.carried + excerpt.lines)
    return template("contents.html").render(game=view.game, excerpt=excerpt, headings=headings)


def cast(request: PageRequest) -> str:
    view = request.published()
    everyone = character_views.known(view)
    return template("cast.html").render(
        game=view.game,
        party=[character_views.of(view, each) for each in everyone if not each.npc],
        others=[character_views.cast_line(view, each) for each in everyone if each.npc],
        contests=_open_contests(view),
    )


def character(request: PageRequest) -> str:
    """Render one character's page, or the cast if the address names nobody known."""
    view = request.published()
    found = character_views.find(view, request.asked["character"])
    if found is None:  # It may have been renamed since the link was given.
        return cast(request)
    return template("character.html").render(
        game=view.game,
        character=character_views.of(view, found),
        charts=list(map(charts.curves, character_views.charts(view, found))),
        contests=_open_contests(view, found.id),
    )


def dice(request: PageRequest) -> str:
    view = request.published()
    return template("dice.html").render(
        game=view.game,
        histograms=list(map(charts.histogram, tallies(view)[:MOST_DICE_CHARTED])),
        rolls_counted=ROLLS_COUNTED,
        dice_counted=DICE_COUNTED,
        provenance=chronicle.provenance(view),
    )


def roll(request: PageRequest) -> str:
    """Render the page of one cited roll, which needs only its own token and no published game."""
    db, citation = request.db, record.citation(request.db, token=request.asked["roll"])
    if citation is None:
        raise Missing
    view = request.view(id=citation.game_id)
    line = record.find(db, citation.game_id, seq=citation.seq)
    if line is None or not view.sees(line):
        raise Missing
    undo = record.find(db, line.game_id, seq=line.struck_by) if line.struck_by else None
    origin = view.origin(line)
    earlier = islice(_earlier_rolls(view, origin), EARLIER_ROLLS)
    return template("roll.html").render(
        game_name=view.game.name,
        cited=chronicle.cited(view, line),
        player=in_chronicle(view.game, Name(origin.author, origin.member)).text,
        made_at=chronicle.moment(origin),
        revealed=origin is not line,
        struck_at=chronicle.moment(undo) if undo else None,
        earlier=[chronicle.cited(view, each) for each in earlier],
    )


def export_html(game: Game) -> Iterator[str]:
    """Yield the whole public chronicle and the players' sheets as one page, a piece at a time."""
    view = secrecy.view(game)
    return template("export.html").generate(
        game=game,
        provenance=chronicle.provenance(view),
        has_headings=any(paging.headings(view)),
        headings=chronicle.passages(view, paging.headings(view)),
        passages=chronicle.whole(view),
        contests=_open_contests(view),
        party=[
            character_views.of(view, each) for each in character_views.known(view) if not each.npc
        ],
    )


def _earlier_rolls(view: View, line: Line) -> Iterator[Line]:
    """Yield the same member's earlier open rolls, the latest first. A reveal is not counted."""
    earlier = view.lines(record.backwards_of_by(view.game.db, LineKind.ROLL, line))
    return (each for each in earlier if view.origin(each) is each)


def _open_contests(view: View, character_id: int | None = None) -> list[Phrase]:
    """Return how each open contest stands, leaving out the secret choices not yet rolled. With
    `character_id`, return only those that the character is in."""
    waits = table_waits(view.game, view.game.procedures())
    return [wait.what for wait in waits if character_id is None or character_id in wait.roles]
