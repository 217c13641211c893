"""A recovery and a rules file's sequence, each as a loop of moves that the record must follow."""

import re
from typing import NamedTuple

from benchmarks.faults.places import INVITED, LISTED

PATIENT = "Vex"
NIGHT = {"Worse.*needs a healer": "failing"}


class Stage(NamedTuple):
    by_gm: bool
    move: str
    then: dict  # The next stage, by a pattern for the move's result.


RECOVERY = {
    "well": Stage(True, f"!hit {PATIENT}", {"is hit": "hit"}),
    "hit": Stage(False, "!stay", {"Conscious.*SUCCESS": "well", "is knocked out": "out"}),
    "out": Stage(True, f"!tend {PATIENT}", {"recovery starts at months": "tended"}),
    "tended": Stage(False, "!recover Grit, all", {"recovery settles": "settled"}),
    "settled": Stage(True, f"!discharge {PATIENT} in 2h", {"feet in 2 hours": "two hours left"}),
    "two hours left": Stage(True, "!time +1h", {"1 hour(?!.*feet)": "an hour left"}),
    "an hour left": Stage(True, "!time +1h", {"is back on their feet": "well"}),
}
FEVER = {
    "well": Stage(True, f"!begin {PATIENT}: fever", {"is burning up": "burning"}),
    "burning": Stage(False, "!night", {"now 1/2": "sweating"} | NIGHT),
    "sweating": Stage(False, "!night", {"now 2/2.*will live": "well"} | NIGHT),
    "failing": Stage(False, "!answer well", {"chooses well.*will live": "well"}),
}
STAGES = {LISTED: RECOVERY, INVITED: FEVER}


def follow(table, record):
    """Return the stage that a table's record has reached, and the moves that did not fit theirs."""
    stages, name, misfits = STAGES[table], "well", []
    for line in filter(re.compile(r'"move\d+"').search, record):
        fits = [then for pattern, then in stages[name].then.items() if re.search(pattern, line)]
        if fits:
            name = fits[0]
        else:
            misfits.append(f"{line} at the stage {name}")
    return stages[name], misfits
