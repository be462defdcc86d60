"""Faults for a long time, while one node and the workers outlive them all and are weighed."""

import itertools
import random
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from pathlib import Path

import faults
from cluster import Cluster
from load import Load
from process import Process

REST = 10
# RocksDB's table in memory fills and empties by this much.
SLACK_MIB = 16
SLACK_DESCRIPTORS = 16

Series = dict[str, list[float]]


def weigh(process: Process, into: dict[str, Series]) -> None:
    facts = Path(f"/proc/{process.pid}")
    resident = (facts / "status").read_text().partition("VmRSS:")[2].split()[0]
    into["MiB"][process.home.name].append(int(resident) / 1024)
    into["descriptors"][process.home.name].append(len(list((facts / "fd").iterdir())))


def thirds(samples: list[float]) -> list[float]:
    size = len(samples) // 3
    parts = samples[:size], samples[size:-size], samples[-size:]
    return [statistics.median(part) for part in parts]


def growth(series: Series, slack: float, unit: str) -> Iterator[str]:
    """The first third is left for caches to fill."""
    for name, samples in series.items():
        _, middle, last = thirds(samples)
        if last > middle + min(slack, middle / 4):
            yield f"{name} has grown from {middle:.0f} to {last:.0f} {unit}"


def soak(cluster: Cluster, load: Load, minutes: float) -> list[str]:
    """Gives the ways in which memory and descriptors have not stayed flat."""
    survivor, *others = cluster.nodes
    strikes: list[Callable[[], object]] = [
        lambda: list(faults.kill_and_restart(cluster, load, random.choice(others))),
        lambda: faults.freeze_and_wake(cluster, load, random.choice(cluster.nodes)),
        lambda: list(faults.cut_off(cluster, load)),
        lambda: list(faults.kill_and_restart(cluster, load, random.choice(others))),
        lambda: list(faults.kafka_outage(cluster, load)),
    ]
    weights: dict[str, Series] = defaultdict(lambda: defaultdict(list))
    end = time.monotonic() + minutes * 60
    for struck, strike in enumerate(itertools.cycle(strikes), 1):
        strike()
        cluster.await_whole()
        load.await_progress()
        time.sleep(REST)
        for process in (survivor, *load.workers):
            weigh(process, weights)
        if struck >= 3 and time.monotonic() >= end:
            break
    print(f"{struck} faults in {minutes:g} minutes; the median of each third:")
    for unit, series in weights.items():
        for name, samples in series.items():
            print(f"  {name}: {', '.join(f'{each:.0f}' for each in thirds(samples))} {unit}")
    return [
        *growth(weights["MiB"], SLACK_MIB, "MiB"),
        *growth(weights["descriptors"], SLACK_DESCRIPTORS, "descriptors"),
    ]
