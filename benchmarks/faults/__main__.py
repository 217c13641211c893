"""Several seeded fault runs side by side, and the sum of their figures."""

import argparse
import asyncio
import logging
import resource
import shutil
import sys
import time
import traceback
from collections import Counter, defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from pprint import pformat
from tempfile import mkdtemp

from benchmarks.faults import checks, figures
from benchmarks.faults.evidence import heard_by
from benchmarks.faults.run import KINDS, ROUND, Run, deal

CLEANUP_SECONDS = 30


async def play(run, rounds, seconds):
    async with asyncio.timeout(seconds + CLEANUP_SECONDS), run, asyncio.timeout(seconds):
        return await run.play(rounds)


def one_run(seed, faults, seconds):
    """Returns its figures, and the cases of each broken promise. A failed run keeps its folder."""
    for library in ("slixmpp", "aiohttp.server"):  # The clients and the stand-in lose links too.
        logging.getLogger(library).setLevel(logging.CRITICAL)
    folder, started = Path(mkdtemp(prefix=f"tableside-faults-{seed}-")), time.monotonic()
    run, counts = Run(folder, seed), Counter()
    try:
        evidence = asyncio.run(play(run, deal(seed, faults), seconds))
    except Exception as error:
        (folder / "error.txt").write_text(traceback.format_exc())
        evidence = run.talk.sent, heard_by(run.kinds)
        broken = {"runs that did not finish": [f"{error!r} during {sorted(run.under_way)}"]}
    else:
        counts = figures.count(evidence, run.struck)
        broken = checks.compare(evidence) | {"runs that did not finish": []}
    report = [f"  {name}: {'; '.join(cases[:5])}" for name, cases in broken.items() if cases]
    verdict = f"FAILED, see {folder}" if report else "passed"
    took = f"seed {seed}, {time.monotonic() - started:.0f} s: {verdict}"
    print(took, *report, sep="\n", flush=True)
    if report:
        (folder / "evidence.txt").write_text(pformat(evidence, width=200, sort_dicts=False))
    else:
        shutil.rmtree(folder)
    return counts, broken


def positive(text):
    if (number := int(text)) < 1:
        raise ValueError
    return number


def main():
    parser = argparse.ArgumentParser("python -m benchmarks.faults", description=__doc__)
    add = partial(parser.add_argument, type=positive, metavar="N")
    add("--seed", default=1, help="of the first run; the others count on from it")
    add("--runs", default=1)
    add("--at-once", default=8, help="how many runs go side by side")
    add("--faults", default=len(ROUND), help=f"in each run; {len(ROUND)} have one of every sort")
    add("--seconds", default=900, help="after which a run has failed")
    options, started = parser.parse_args(), time.monotonic()
    work = partial(one_run, faults=options.faults, seconds=options.seconds)
    total, broken = Counter(), defaultdict(int)
    with ProcessPoolExecutor(min(options.at_once, options.runs)) as pool:
        for counts, cases in pool.map(work, range(options.seed, options.seed + options.runs)):
            total.update(counts)
            for name, each in cases.items():
                broken[name] += len(each)
    print("", *figures.table(total, [kind.name for kind in KINDS]), "", sep="\n")
    for name, cases in broken.items():
        print(f"{name}: {cases}")
    used = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    print(f"\n{time.monotonic() - started:.0f} s, and {used:.0f} s of processor time")
    sys.exit(any(broken.values()))


if __name__ == "__main__":
    main()
