"""Measures failover and rebuilding, on the rig in tests/cluster. Run it with bench/failover.

Failover is timed on an idle cluster, from the signal until the other nodes have taken over and have
acknowledged a change to a run of the stopped node. A rebuild is timed from the start of a process
with no projections until it is ready, so on Kafka it includes joining the group.
"""

import argparse
import json
import secrets
import signal
import statistics
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import api
import brokers
import network
from api import Json
from client import Client, new_signal
from cluster import PARTITIONS, Cluster, Node
from history import History
from load import counter_in
from waiting import Unmet, require, tries, until

CHAIN10 = Path(__file__).with_name("chain10.yaml")
STEPS = 10
RUNS_AT_ONCE = 200
SLOW_CALL = 60.0


def failover_ms(cluster: Cluster, victim: Node, how: signal.Signals) -> int:
    run = counter_in(cluster.partitions_of(victim)[0])
    begin = time.monotonic()
    victim.send(how)
    # Otherwise the node that is leaving could be the one to make the change.
    cluster.await_takeover(victim)
    api.persist(cluster.without(victim), "Runs/Signal", new_signal(run))
    seconds = time.monotonic() - begin
    victim.await_exit()
    victim.start()
    cluster.await_whole()
    return round(seconds * 1000)


def measure_failover(cluster: Cluster, how: signal.Signals, stops: int) -> Json:
    victims = (cluster.nodes[number % len(cluster.nodes)] for number in range(stops))
    times = [failover_ms(cluster, victim, how) for victim in victims]
    return {"p50_ms": statistics.median_high(times), "max_ms": max(times)}


def call(node: Node, method: str, request: Json) -> Json:
    return api.persist([node.url], method, request, SLOW_CALL)[1]


def start_chain(node: Node) -> None:
    request = {
        "requestId": secrets.token_hex(8),
        "definition": api.definition(CHAIN10),
        "inputJson": json.dumps({"payload": secrets.token_hex(128)}),
    }
    call(node, "Runs/Start", request)


def work_off(node: Node, steps: int) -> None:
    worker = {"id": "bench", "queues": ["steps"]}
    while steps > 0:
        claim = {"requestId": secrets.token_hex(8), "worker": worker, "slots": RUNS_AT_ONCE}
        assignments = call(node, "Tasks/Claim", claim | {"waitMs": 30_000}).get("assignments")
        if not assignments:
            raise Unmet(f"{steps} steps were never assigned")
        results = [
            {"attempt": each["attempt"], "output": {"text": each["brief"]["prompt"]}}
            for each in assignments
        ]
        items = call(node, "Tasks/Complete", {"worker": worker, "results": results})["items"]
        require(not any(items), f"results were refused: {[item for item in items if item][:3]}")
        steps -= len(results)


def fill(node: Node, runs: int) -> None:
    with ThreadPoolExecutor(8) as pool:
        for done in range(0, runs, RUNS_AT_ONCE):
            count = min(RUNS_AT_ONCE, runs - done)
            list(pool.map(start_chain, [node] * count))
            work_off(node, count * STEPS)


def count_events(node: Node) -> int:
    events = 0
    request: Json = {}
    for _ in tries(pause=0):
        page = call(node, "Runs/List", request)
        events += sum(int(run["sequence"]) for run in page.get("runs", []))
        if "nextPage" not in page:
            return events
        request = {"page": page["nextPage"]}
    raise Unmet("the list of runs does not end")


def measure_rebuild(node: Node, runs: int) -> Json:
    fill(node, runs)
    events = count_events(node)
    node.terminate()
    node.wipe()
    begin = time.monotonic()
    node.start()
    until("it is ready", node.is_ready, pause=0.02)
    seconds = time.monotonic() - begin
    require(count_events(node) == events, "the rebuilt node has other events")
    return {
        "events": events,
        "start_to_ready_ms": round(seconds * 1000),
        "events_per_s": round(events / seconds),
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/failover", description=__doc__)
    parser.add_argument("folder", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("--stops", type=int, default=5, help="how many of each kind")
    parser.add_argument("--runs", type=int, default=6000, help="of chain10, to rebuild")
    options = parser.parse_args()
    if not network.is_entered():
        brokers.install()
        network.enter()

    cluster = Cluster(options.folder, options.program, brokers=1)
    cluster.await_whole()
    for partition in range(PARTITIONS):
        Client(cluster.urls, History()).start("counter", counter_in(partition))
    figures = {
        "after_kill_9": measure_failover(cluster, signal.SIGKILL, options.stops),
        "after_sigterm": measure_failover(cluster, signal.SIGTERM, options.stops),
        "rebuild_from_kafka": measure_rebuild(cluster.dispatcher(), options.runs),
    }
    for node in cluster.nodes:
        node.kill()
    cluster.brokers.kill(1)

    alone = options.folder / "embedded"
    alone.mkdir()
    figures["rebuild_embedded"] = measure_rebuild(Node(1, alone, options.program, []), options.runs)
    print(json.dumps(figures, separators=(",", ":")))


if __name__ == "__main__":
    main()
