"""Runs the benchmarks one after another, and holds each figure against its baseline and target.

Every JSON line that a benchmark prints is passed on to standard error.
"""

import argparse
import json
import operator
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

Line = dict[str, Any]
SYNCS_IN_A_CHAIN = 11
BOUNDS = {"≥": operator.ge, ">": operator.gt, "≤": operator.le, "<": operator.lt, "=": operator.eq}


@dataclass
class Row:
    """A target bounds the ratio to the baseline, or with no baseline the figure itself."""

    name: str
    figure: float
    target: tuple[str, float] | None = None
    baseline: tuple[str, float] | None = None

    def __str__(self) -> str:
        judged, against, ratio, target, met = self.figure, "", "", "", ""
        if self.baseline:
            judged /= self.baseline[1]
            against, ratio = f"{self.baseline[0]}: {shown(self.baseline[1])}", shown(judged)
        if self.target:
            sign, bound = self.target
            target, met = f"{sign} {shown(bound)}", "yes" if BOUNDS[sign](judged, bound) else "no"
        return f"| {' | '.join([self.name, shown(self.figure), against, ratio, target, met])} |"


def shown(number: float) -> str:
    return f"{number:,.0f}" if number >= 100 else f"{number:.3g}"


def measure(*command: str) -> Line:
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if said.returncode != 0:
        sys.exit(f"bench/table: `{' '.join(command)}` failed; --only can leave it out")
    print(said.stdout, end="", file=sys.stderr, flush=True)
    line: Line = json.loads(said.stdout)
    return line


def phase(name: str, *options: str) -> Line:
    figures: Line = measure("bench/chain10", "--phases", name, *options)[name]
    return figures


def pick(path: str, *lines: Line) -> float:
    """The mean over the lines of the number at a dotted path."""

    def within(line: Any) -> float:
        for key in path.split("."):
            line = line[key]
        return float(line)

    return statistics.fmean(within(line) for line in lines)


class Sitting:
    def __init__(self, peers: str) -> None:
        self.peers = peers

    def peer(self, *arguments: str) -> Line:
        if not os.access(self.peers, os.X_OK):
            sys.exit(f"bench/table: {self.peers} is not there; name the peers' script with --peers")
        return measure(self.peers, *arguments)

    @cached_property
    def restate(self) -> Line:
        """The variant that does the most steps."""
        both = [self.peer("restate", "--variant", each) for each in ("calls", "default")]
        return max(both, key=lambda line: pick("load.steps_per_s", line))

    def steps(self) -> Iterator[Row]:
        before, restate, after = measure("bench/chain10"), self.restate, measure("bench/chain10")
        floor = SYNCS_IN_A_CHAIN * pick("append.p50_ms", self.peer("disk"))

        def row(name: str, path: str, target: tuple[str, float] | None = None) -> Row:
            return Row(name, pick(path, before, after), target, ("Restate", pick(path, restate)))

        yield row("Steps a second, 200 runs in flight", "load.steps_per_s", ("≥", 10))
        yield row("Server CPU for a step, ms", "load.cpu_ms_per_step.server")
        alone = row("One run alone, p50, ms", "latency.p50_ms", ("≤", 1 / 3))
        yield alone
        yield Row(alone.name, alone.figure, ("≤", 2.5), ("11 syncs", floor))
        yield row("Start to first result, ms", "first_run_ms", ("≤", 0.2))
        yield row("Idle memory, MiB", "idle_rss_mib.server", ("≤", 0.2))

    def sdk(self) -> Iterator[Row]:
        baseline = "Restate", pick("load.steps_per_s", self.restate)
        rate = pick("load.steps_per_s", measure("bench/sdk"))
        yield Row("Steps a second with the Python SDK", rate, (">", 1), baseline)

    def kafka(self) -> Iterator[Row]:
        before = phase("load")
        # The broker's JVM needs the minute.
        kafka = phase("load", "--variant", "kafka", "--warmup-seconds", "60")
        baseline = "Embedded", pick("steps_per_s", before, phase("load"))
        yield Row("Steps a second on one broker", kafka["steps_per_s"], ("≥", 0.5), baseline)

    def park(self) -> Iterator[Row]:
        brief = "--settle-seconds 10 --warmup-seconds 2 --load-seconds 8 --limit-seconds 1800"
        got = phase("park", "--park-runs", "1000000", *brief.split())
        name, load = f"{got['runs']:,} parked runs", got["load"]
        yield Row(f"{name}: memory, MiB", pick("settled.rss_mib.server", got), ("<", 300))
        yield Row(f"{name}: peak memory under load, MiB", pick("peak_rss_mib.server", load))
        yield Row(f"{name}: disk, MiB", pick("settled.disk_mib", got))
        empty = "Empty", load["steps_per_s_when_empty"]
        yield Row(f"{name}: steps a second", load["steps_per_s"], ("≥", 0.8), empty)
        restart = max(got["restart_after_kill_9_ms"], got["restart_after_sigterm_ms"])
        yield Row(f"{name}: restart to first result, ms", restart, ("≤", 2000))

    def long_run(self) -> Iterator[Row]:
        got = phase("long-run")
        early = "At event 100", pick("early.p50_ms", got)
        yield Row("A step at event 100,000, ms", pick("late.p50_ms", got), ("≤", 1.2), early)

    def history(self) -> Iterator[Row]:
        got = phase("history")
        yield Row("Rebuild, events a second", got["rebuild_events_per_s"], ("≥", 200_000))
        yield Row("Audit, events a second", got["audit_events_per_s"], ("≥", 100_000))

    def crowd(self) -> Iterator[Row]:
        got = phase("crowd")
        name = f"{got['workers']:,} waiting workers"
        yield Row(f"{name}: idle, % of a core", got["idle_percent_of_a_core"], ("<", 5))
        yield Row(f"{name}: p99 to a claim, ms", pick("start_to_claim.p99_ms", got), ("<", 20))
        yield Row(f"{name}: memory, MiB", pick("rss_mib.server", got))

    def timers(self) -> Iterator[Row]:
        got = phase("timers")
        name = f"{got['timers']:,} timers at once"
        yield Row(f"{name}: fired once", got["fired_once"], ("=", got["timers"]))
        yield Row(f"{name}: due within, ms", got["due_within_ms"])
        burst = "All fired after", got["all_fired_after_ms"]
        slowest = pick("chains_meanwhile.max_ms", got)
        yield Row(f"{name}: slowest run meanwhile, ms", slowest, ("≤", 0.1), burst)


GROUPS: dict[str, Callable[[Sitting], Iterator[Row]]] = {
    "steps": Sitting.steps,
    "sdk": Sitting.sdk,
    "kafka": Sitting.kafka,
    "park": Sitting.park,
    "long-run": Sitting.long_run,
    "history": Sitting.history,
    "crowd": Sitting.crowd,
    "timers": Sitting.timers,
}


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/table")
    parser.add_argument("--only", default=",".join(GROUPS), help="default: %(default)s")
    parser.add_argument("--peers", default=str(Path("../shared/peers/run.sh").resolve()))
    given = parser.parse_args()
    names = given.only.split(",")
    if unknown := [name for name in names if name not in GROUPS]:
        parser.error(f"there is no group `{unknown[0]}`; there are {', '.join(GROUPS)}")
    sitting, rows = Sitting(given.peers), []
    try:
        for name in names:
            rows += list(GROUPS[name](sitting))
    finally:
        # What was measured before a failure took minutes, and still counts.
        print("| | Stet | Baseline | Ratio | Target | Met |\n|---|---:|---:|---:|---:|---|")
        print(*rows, sep="\n")


if __name__ == "__main__":
    main()
