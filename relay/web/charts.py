"""Where each mark of a chart goes. The templates draw them."""

from collections import Counter
from dataclasses import dataclass
from math import ceil

from relay.game.fairness import Tally
from relay.game.system import Chart
from relay.text.wording import listing

MOST_BARS = 20
BARS_OF_A_LARGE_DIE = 10


@dataclass(frozen=True)
class Frame:
    """A plot of equal columns, in the units of its SVG."""

    columns: int
    ceiling: int  # The value at the top of the plot.

    width, height = 340, 196
    left, right, top, bottom = 48, 336, 10, 172

    @property
    def column_width(self) -> float:
        return (self.right - self.left) / self.columns

    @property
    def ticks(self) -> range:
        """The values to mark on the vertical axis, in equal whole steps up to the ceiling."""
        parts = next(parts for parts in (4, 3, 5, 2, 1) if self.ceiling % parts == 0)
        return range(0, self.ceiling + 1, self.ceiling // parts)

    def x(self, column: float) -> float:
        """Return the x coordinate of the middle of a column."""
        return round(self.left + (column + 0.5) * self.column_width, 1)

    def y(self, value: float) -> float:
        return round(self.bottom - (self.bottom - self.top) * value / self.ceiling, 1)


@dataclass(frozen=True)
class Curves:
    chart: Chart
    frame: Frame
    points: dict[str, list[tuple[float, float]]]  # Each line's points, by the names of its series.


@dataclass(frozen=True)
class Bar:
    faces: range
    rolled: int
    fair: float  # How often a fair die would show these faces, on average.

    @property
    def label(self) -> str:
        return f"{self.faces[0]}–{self.faces[-1]}" if self.faces[1:] else str(self.faces[0])


@dataclass(frozen=True)
class Histogram:
    tally: Tally
    frame: Frame
    bars: list[Bar]


def curves(chart: Chart) -> Curves:
    highest = max((value or 0 for values in chart.series.values() for value in values), default=0)
    frame = Frame(len(chart.steps), chart.top if highest <= chart.top else _ceiling(highest))
    # Series with the same values share a line, since one would otherwise hide another.
    alike: dict[tuple[float | None, ...], list[str]] = {}
    for name, values in chart.series.items():
        alike.setdefault(values, []).append(name)
    points = {
        listing(names): [(frame.x(i), frame.y(v)) for i, v in enumerate(values) if v is not None]
        for values, names in alike.items()
    }
    return Curves(chart, frame, points)


def histogram(tally: Tally) -> Histogram:
    """Lay out how often a die showed each face. A large die has several faces to a bar."""
    faces = tally.faces
    span = 1 if len(faces) <= MOST_BARS else ceil(len(faces) / BARS_OF_A_LARGE_DIE)
    rolled = Counter(faces.index(face) // span for face in tally.shown.elements())
    groups = [faces[start : start + span] for start in range(0, len(faces), span)]
    bars = [
        Bar(group, rolled[index], tally.shown.total() * len(group) / len(faces))
        for index, group in enumerate(groups)
    ]
    highest = max(max(bar.rolled, bar.fair) for bar in bars)
    return Histogram(tally, Frame(len(bars), _ceiling(highest)), bars)


def _ceiling(highest: float) -> int:
    """Return a round number at or a little above `highest`, for the top of a plot."""
    step = 4 if highest <= 20 else 20 if highest <= 200 else 100
    return step * ceil(highest / step)
