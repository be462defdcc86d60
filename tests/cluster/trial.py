#!/usr/bin/env python3
"""Puts a cluster under load through faults, and then checks all that its clients were told.

The long form, with every fault ten times in a random order:

    tests/cluster/trial.py build/trial --program build/release/stet --rounds 10 --seed 1

The soak, in which memory and descriptors must stay flat:

    tests/cluster/trial.py build/soak --program build/release/stet --brokers 1 --soak 30
"""

import argparse
import random
import sys
from collections.abc import Iterable
from pathlib import Path

import brokers
import checker
import network
import read_log
from cluster import Cluster
from faults import FAULTS
from history import History
from load import Load
from soak import soak
from waiting import Unmet

MOST_FINDINGS_SHOWN = 5
LOG_LINES_SHOWN = 10


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="a new folder, for all data and logs")
    parser.add_argument("--program", default="stet", help="the build of Stet to try")
    parser.add_argument("--brokers", type=int, default=3, choices=(1, 3))
    parser.add_argument("--faults", nargs="+", default=list(FAULTS), choices=list(FAULTS))
    parser.add_argument("--rounds", type=int, default=1, help="how often each fault strikes")
    parser.add_argument("--seed", type=int, help="shuffles the faults")
    parser.add_argument("--soak", type=float, metavar="MINUTES", help="in place of --faults")
    options = parser.parse_args()
    if options.folder.exists():
        parser.error(f"{options.folder} exists; delete it, or name another folder")
    if options.brokers == 1 and not options.soak and "kill-broker" in options.faults:
        parser.error("kill-broker needs three brokers; choose other --faults")
    return options


def report(title: str, findings: Iterable[str]) -> bool:
    found = list(dict.fromkeys(findings))
    print(f"{'FAILED' if found else 'ok'}: {title}")
    for finding in found[:MOST_FINDINGS_SHOWN]:
        print(f"  {finding}")
    if len(found) > MOST_FINDINGS_SHOWN:
        print(f"  and {len(found) - MOST_FINDINGS_SHOWN} more")
    return not found


def strike(cluster: Cluster, load: Load, faults: list[str]) -> None:
    load.await_progress()
    for name in faults:
        story = FAULTS[name](cluster, load)
        print(f"{name}: {next(story)}")
        for line in story:
            print(f"  {line}")
        cluster.await_whole()
        load.await_progress()
        print("  all three nodes serve, and the load goes on")


def check_the_nodes(cluster: Cluster, load: Load) -> bool:
    for counter in load.counters:
        load.client.whole_log(counter)
    jobs = [
        checker.Job(run, load.client.whole_log(run), load.traces(run, "began")) for run in load.jobs
    ]
    runs = [*load.counters, *load.jobs]
    checks = {
        f"all {len(jobs)} jobs slept, worked and were accepted": (
            finding for job in jobs for finding in checker.wrong_endings(job)
        ),
        "each execution of a task was an attempt of its own, and the last gave the result": (
            finding for job in jobs for finding in checker.wrong_executions(job)
        ),
        f"all {len(runs)} runs pass their audit": checker.failed_audits(runs, cluster.audits()),
        "all nodes have the same projections": checker.unequal_projections(
            cluster.statuses_at_rest()
        ),
    }
    return all([report(title, findings) for title, findings in checks.items()])


def check_the_history(history: History, log: read_log.Log) -> bool:
    changes, sightings, reads = len(history.changes), len(history.sightings), len(history.reads)
    checks: dict[str, Iterable[str]] = {
        f"none of {changes} acknowledged changes is lost": checker.lost_changes(history, log),
        "none was applied twice": checker.doubled_changes(history, log),
        f"none of {sightings} events that were seen has changed": checker.changed_events(
            history, log
        ),
        f"none of {reads} reads was stale": checker.stale_reads(history),
        f"an outside reader finds all {len(log.streams)} hash chains whole": log.breaks,
    }
    return all([report(title, findings) for title, findings in checks.items()])


def hold_trial(folder: Path, options: argparse.Namespace, faults: list[str]) -> bool:
    cluster = Cluster(folder, options.program, options.brokers)
    cluster.await_whole()
    load = Load(folder, options.program, cluster.urls)
    try:
        is_flat = True
        if options.soak:
            is_flat = report("memory and descriptors stay flat", soak(cluster, load, options.soak))
        else:
            strike(cluster, load, faults)
        load.finish()
        nodes_passed = check_the_nodes(cluster, load) and is_flat
    except Unmet as unmet:
        # The history may well say why, so it is checked all the same.
        nodes_passed = report("the trial runs to its end", [str(unmet)])
    finally:
        load.stop_clients()
    for node in cluster.nodes:
        node.kill()
    log = read_log.replay(read_log.fetch(cluster.brokers.addresses, brokers.TOPIC))
    return check_the_history(load.history, log) and nodes_passed


def show_log_ends(folder: Path) -> None:
    for log in sorted(folder.glob("*.log")):
        lines = log.read_text(errors="replace").splitlines()[-LOG_LINES_SHOWN:]
        print(f"The end of {log}:", *lines, sep="\n  ", file=sys.stderr)


def main() -> int:
    options = parse_options()
    if not network.is_entered():
        brokers.install()
        network.enter()
    faults = options.faults * options.rounds
    if options.seed is not None:
        random.Random(options.seed).shuffle(faults)
    folder = options.folder.resolve()
    folder.mkdir(parents=True)
    try:
        if hold_trial(folder, options, faults):
            return 0
    except (Unmet, read_log.Unreadable) as error:
        report("the trial can be held", [str(error)])
    show_log_ends(folder)
    return 1


if __name__ == "__main__":
    sys.exit(main())
