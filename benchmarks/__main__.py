"""Every timed benchmark, on an otherwise idle machine: python -m benchmarks"""

import json

from benchmarks import (
    chronicle,
    load,
    odds,
    pacing,
    packs,
    phone,
    scale,
    seats,
    speed,
    streams,
    tables,
)

for name, measure in {
    "speed": speed.measure,
    "speed without IRCv3": lambda: speed.measure(extensions=False),
    "counts": speed.measure_counts,
    "memory": speed.measure_memory,
    "scale": scale.measure,
    "tables": tables.measure,
    "bridged tables": lambda: tables.measure(bridged=True),
    "load": load.measure,
    "odds": odds.measure,
    "pacing": pacing.measure,
    "chronicle": chronicle.measure,
    "packs": packs.measure,
    "streams": streams.measure,
    "seats": seats.measure,
    "phone": phone.measure,
}.items():
    print(name, json.dumps(measure(), indent=2), flush=True)
