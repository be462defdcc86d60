"""Logs three cycles of a journey among other output. By its own clock, cycle N takes N * 10 ms."""

import json
import os


def emit(event: str, cycle: int, ms: float) -> None:
    print(json.dumps({"event": event, "cycle": cycle, "ms": ms, "nonce": os.environ["STET_NONCE"]}))


print("starting, with 5 € of credit")
for cycle in (1, 2, 3):
    start = cycle * 1000.5
    emit("tap", cycle, start)
    print(json.dumps({"level": "info", "event": "cache miss"}))
    if cycle == 2:
        emit("retry", cycle, start + 1)
    emit("shown", cycle, start + cycle * 10)
