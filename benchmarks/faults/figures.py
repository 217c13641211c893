"""What a run did, as counts by row and by kind, and the table of them."""

from collections import Counter

from benchmarks.faults.checks import fates_by_person
from benchmarks.faults.evidence import words_in

ALL = "all"


def count(evidence, struck):
    figures = Counter(struck)
    kind_of = {place.person: place.kind for place in evidence.heard}
    for person, fates in fates_by_person(evidence).items():
        figures.update({(f"messages {fate}", kind_of[person]): n for fate, n in fates.items()})
    for word in sorted(words_in(evidence.record) + evidence.whispers):
        figures[f"played: {word.rstrip('0123456789')}", kind_of[evidence.sent[word].person]] += 1
    for place, lines in evidence.heard.items():
        heard = words_in(lines)
        figures["lines heard", place.kind] += len(set(heard))
        figures["lines heard again", place.kind] += len(heard) - len(set(heard))
    return figures


def table(figures, columns):
    yield f"{'':32}" + "".join(f"{column:>9}" for column in (*columns, ALL))
    for row in sorted(dict.fromkeys(row for row, _ in figures), key=lambda row: row[:5]):
        cells = [figures.get((row, column), "") for column in columns]
        total = sum(n for (each, _), n in figures.items() if each == row)
        yield f"{row:32}" + "".join(f"{cell:>9}" for cell in (*cells, total))
