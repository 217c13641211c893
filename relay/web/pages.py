"""Each page: what it gathers from the game, for its template."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import islice

from relay.archive import chronicle
from relay.table.fairness import DICE_COUNTED, ROLLS_COUNTED, tallies
from relay.table.game import Game
from relay.table.pending import contest_wait
from relay.table.record import PUBLIC, LineKind
from relay.table.world import Catalogue
from relay.web import charts, paging, portraits
from relay.web.rendering import template
from storage import games, record
from storage.database import Database

EARLIER_ROLLS = 5
MOST_DICE_CHARTED = 6


class Missing(Exception):
    """There is no such page, or none that the public may know of."""


@dataclass(frozen=True)
class Visit:
    db: Database
    catalogue: Catalogue
    asked: Mapping[str, str]  # The parts of the address, by name.

    def game(self, **equal: object) -> Game:
        if (row := games.find(self.db, **equal)) is None:
            raise Missing
        return self.catalogue.game(self.db, row)

    def published(self) -> Game:
        return self.game(web_token=self.asked["game"])

    def place_in(self, game: Game) -> tuple[int, bool] | None:
        """The seq that the address names, and whether the page ends there."""
        for way in ("from", "before"):
            if way in self.asked:
                if (seq := paging.seq_at(game, self.asked[way])) is None:
                    raise Missing
                return seq, way == "before"
        return None


Page = Callable[[Visit], str]


def story(visit: Visit) -> str:
    game = visit.published()
    leaf = paging.story_leaf(game, *visit.place_in(game) or (record.END, True))
    imported = leaf.lines and game.is_imported(leaf.lines[0])
    return template("story.html").render(
        game=game,
        leaf=leaf,
        passages=chronicle.passages(game, leaf.carried + leaf.lines),
        provenance=chronicle.provenance(game) if imported else "",
        contests=[] if leaf.later else _open_contests(game),
    )


def contents(visit: Visit) -> str:
    game = visit.published()
    leaf = paging.contents_leaf(game, *visit.place_in(game) or (0, False))
    headings = chronicle.passages(game, leaf.carried + leaf.lines)
    return template("contents.html").render(game=game, leaf=leaf, headings=headings)


def cast(visit: Visit) -> str:
    game = visit.published()
    everyone = portraits.known(game)
    return template("cast.html").render(
        game=game,
        party=[portraits.portrait(game, each) for each in everyone if not each.npc],
        others=[portraits.billing(game, each) for each in everyone if each.npc],
        contests=_open_contests(game),
    )


def character(visit: Visit) -> str:
    game = visit.published()
    found = game.things.get(game.system.sheets.kind, visit.asked["character"])
    if found is None or not found.known:
        raise Missing
    drawn = [] if found.npc else game.system.checks.charts(game, found)
    return template("character.html").render(
        game=game,
        portrait=portraits.portrait(game, found),
        charts=list(map(charts.curves, drawn)),
        contests=_open_contests(game, found.id),
    )


def dice(visit: Visit) -> str:
    game = visit.published()
    return template("dice.html").render(
        game=game,
        histograms=list(map(charts.histogram, tallies(game.db, game.id)[:MOST_DICE_CHARTED])),
        rolls_counted=ROLLS_COUNTED,
        dice_counted=DICE_COUNTED,
        provenance=chronicle.provenance(game),
    )


def roll(visit: Visit) -> str:
    db, citation = visit.db, record.citation(visit.db, token=visit.asked["roll"])
    line = record.find(db, citation.game_id, seq=citation.seq) if citation else None
    if line is None or not PUBLIC.sees(line):
        raise Missing
    game = visit.game(id=line.game_id)
    earlier = PUBLIC.filter(record.backwards_of_by(db, LineKind.ROLL, line))
    undo = record.find(db, game.id, seq=line.struck_by)
    return template("roll.html").render(
        game_name=game.name,
        cited=chronicle.entry(game, line),
        player=line.speaker,
        struck_at=chronicle.moment(undo) if undo else None,
        earlier=[chronicle.entry(game, each) for each in islice(earlier, EARLIER_ROLLS)],
    )


def book(game: Game) -> Iterator[str]:
    """The whole chronicle and the players' sheets in one page, a piece at a time."""
    return template("book.html").generate(
        game=game,
        provenance=chronicle.provenance(game),
        has_headings=any(paging.headings(game)),
        headings=chronicle.passages(game, paging.headings(game)),
        passages=chronicle.whole(game),
        contests=_open_contests(game),
        party=[portraits.portrait(game, each) for each in portraits.known(game) if not each.npc],
    )


def notice(title: str, advice: str) -> str:
    return template("notice.html").render(title=title, advice=advice)


def _open_contests(game: Game, side: int | None = None) -> list[str]:
    """Only how each stands: the choices that have not been rolled are secret."""
    return [
        contest_wait(game, contest, numbered=True).what
        for contest in game.contests()
        if side is None or side in contest.sides
    ]
