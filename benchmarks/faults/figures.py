"""What a run did, as counts by row and by kind, and the table of them."""

from collections import Counter

from benchmarks.faults.evidence import words_in
from benchmarks.faults.fates import PLAYED, fates
from benchmarks.faults.places import INVITED

ALL = "all"


def count(evidence, struck):
    figures = Counter(struck)
    for word, fate in sorted(fates(evidence).items()):
        sent = evidence.sent[word]
        rows = ["messages sent", f"messages {fate}"]
        if fate == PLAYED:
            rows.append(f"played: {word.rstrip('0123456789')}")
            rows += ["played in the side scene"] * sent.in_scene
            rows += ["played at the invited table"] * (sent.place.table == INVITED)
        figures.update((row, sent.place.kind) for row in rows)
    for place, lines in evidence.heard.items():
        unedited = words_in(line for line in lines if "edit" not in line)
        figures["lines heard", place.kind] += len(set(words_in(lines)))
        figures["lines heard again", place.kind] += len(unedited) - len(set(unedited))
    return figures


def table(figures, columns):
    yield f"{'':32}" + "".join(f"{column:>9}" for column in (*columns, ALL))
    for row in sorted(dict.fromkeys(row for row, _ in figures), key=lambda row: row[:5]):
        cells = [figures.get((row, column), "") for column in columns]
        total = sum(n for (each, _), n in figures.items() if each == row)
        yield f"{row:32}" + "".join(f"{cell:>9}" for cell in (*cells, total))
