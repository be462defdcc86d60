"""The faults. Each strikes a whole cluster, tells what it saw, and mends what it broke."""

import random
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from http import HTTPStatus

import api
import network
from api import Json
from client import new_signal
from cluster import DISPATCH_PARTITION, Cluster, Node
from load import Load
from waiting import PATIENCE, Unmet, require, until

Story = Iterator[str]

# Half the time a woken node learns that it was replaced before it writes, which proves nothing.
MOST_FREEZES = 16


def kill_dispatcher(cluster: Cluster, load: Load) -> Story:
    yield "kill -9 of the dispatcher's node, while a task runs"
    job = begin_held_job(load)
    yield from kill_and_restart(cluster, load, cluster.dispatcher())
    yield from finish_held_job(load, job)


def kill_owner(cluster: Cluster, load: Load) -> Story:
    yield "kill -9 of a node that is not the dispatcher"
    dispatcher = cluster.dispatcher()
    victim = random.choice([node for node in cluster.nodes if node is not dispatcher])
    yield from kill_and_restart(cluster, load, victim)


def zombie(cluster: Cluster, load: Load) -> Story:
    yield "SIGSTOP of an owner until it is replaced, then SIGCONT with changes waiting for it"
    dropped = cluster.dropped()
    for freezes in range(1, MOST_FREEZES + 1):
        freeze_and_wake(cluster, load, random.choice(cluster.nodes))
        cluster.await_whole()
        if (count := cluster.dropped() - dropped) > 0:
            yield f"it wrote, and fencing dropped {count} records (freeze {freezes})"
            return
    raise Unmet(f"no record was dropped in {MOST_FREEZES} freezes")


def kill_broker(cluster: Cluster, load: Load) -> Story:
    yield "kill -9 of the broker that leads the dispatcher's partition"
    leader = cluster.brokers.leader(DISPATCH_PARTITION)
    with cluster.brokers.away(leader):
        load.await_progress()
        yield "the load goes on without it"
    cluster.brokers.await_replicas()


def kafka_outage(cluster: Cluster, load: Load) -> Story:
    yield "kill -9 of all brokers, while a task runs"
    job = begin_held_job(load)
    request = new_signal(random.choice(load.counters))
    with cluster.brokers.away(*cluster.brokers.numbers):
        load.release(job)
        until("the task has ended", lambda: load.traces(job, "ended"))
        yield "the task ends in the outage"
        require_refusals_that_name_kafka(cluster, load, request)
        yield "each node refuses a change as `unavailable`, and names Kafka"
    load.client.signal(request)
    yield "with the brokers back, the same request is taken"
    yield from await_single_execution(load, job)
    cluster.brokers.await_replicas()


def cut_off(cluster: Cluster, load: Load) -> Story:
    yield "a node's link goes down"
    victim = random.choice(cluster.nodes)
    runs = runs_of(cluster, load, victim)
    request = new_signal(runs[0])
    network.set_link(victim.number, up=False)
    with ThreadPoolExecutor() as pool:
        # Sent at once, while the node still takes itself for the owner.
        change = pool.submit(victim.call_from_its_side, "Runs/Signal", request)
        change_without(cluster, load, victim, runs)
        yield "the others take over, and change its runs"
        read = victim.call_from_its_side("Runs/Get", {"run": runs[0]})
    for answer in (change.result(), read):
        require(answer.get("code") == "unavailable", f"a node that is cut off answered {answer}")
    yield "to a caller on its side, it refuses both changes and reads as `unavailable`"
    network.set_link(victim.number, up=True)
    load.client.signal(request)


def wipe(cluster: Cluster, load: Load) -> Story:
    yield "kill -9 of a node, and its RocksDB is deleted"
    victim = random.choice(cluster.nodes)
    victim.crash()
    victim.wipe()
    victim.start()
    until("it says 503", lambda: api.readiness(victim.url) == HTTPStatus.SERVICE_UNAVAILABLE, 0.005)
    yield "it is not ready"
    until("it is ready", victim.is_ready)
    require("catching up" in victim.printed(), "it did not say that it was catching up")
    yield "it says that it is catching up, and is then ready"
    for counter in load.counters:
        load.client.only([victim.url]).get(counter)


def rolling_restart(cluster: Cluster, load: Load) -> Story:
    yield "SIGTERM and a restart of each node in turn, while a task runs"
    job = begin_held_job(load)
    for node in cluster.nodes:
        node.terminate()
        node.start()
        cluster.await_whole()
    yield "each exits with 0, and comes back"
    yield from finish_held_job(load, job)


def runs_of(cluster: Cluster, load: Load, node: Node) -> list[str]:
    runs = [load.counters[partition] for partition in cluster.partitions_of(node)]
    require(runs, f"{node.url} owns nothing")
    return runs


def change_without(cluster: Cluster, load: Load, victim: Node, runs: list[str]) -> None:
    cluster.await_takeover(victim)
    for run in runs:
        load.client.only(cluster.without(victim)).signal(new_signal(run))


def kill_and_restart(cluster: Cluster, load: Load, victim: Node) -> Story:
    runs = runs_of(cluster, load, victim)
    victim.crash()
    change_without(cluster, load, victim, runs)
    yield "the others take over, and change its runs"
    victim.start()


def freeze_and_wake(cluster: Cluster, load: Load, victim: Node) -> None:
    runs = runs_of(cluster, load, victim)
    requests = [new_signal(run) for run in runs]
    victim.send(signal.SIGSTOP)
    with ThreadPoolExecutor(len(requests)) as pool:
        # The kernel takes these calls, and the node finds them the moment it wakes.
        tries = [
            pool.submit(load.client.signal_once, victim.url, each, PATIENCE) for each in requests
        ]
        try:
            change_without(cluster, load, victim, runs)
        finally:
            victim.send(signal.SIGCONT)
    for request, tried in zip(requests, tries, strict=True):
        tried.result()
        load.client.signal(request)


def require_refusals_that_name_kafka(cluster: Cluster, load: Load, request: Json) -> None:
    with ThreadPoolExecutor() as pool:
        refusals = pool.map(
            lambda url: load.client.signal_once(url, request, PATIENCE), cluster.urls
        )
    for refusal in refusals:
        names_kafka = refusal and refusal.code == "unavailable" and "Kafka" in refusal.message
        require(names_kafka, f"with no Kafka, {refusal or 'a change was acknowledged'}")


def begin_held_job(load: Load) -> str:
    job = load.start_job(held=True)
    until("the task has begun", lambda: load.traces(job, "began"))
    return job


def finish_held_job(load: Load, job: str) -> Story:
    load.release(job)
    yield from await_single_execution(load, job)


def await_single_execution(load: Load, job: str) -> Story:
    load.client.await_end(job)
    executed = [task for task, _ in load.traces(job, "began")]
    require(executed == ["build", "check"], f"{job} executed {executed}")
    yield "the task keeps its result, and was executed once"


FAULTS: dict[str, Callable[[Cluster, Load], Story]] = {
    "kill-dispatcher": kill_dispatcher,
    "kill-owner": kill_owner,
    "zombie": zombie,
    "kill-broker": kill_broker,
    "kafka-outage": kafka_outage,
    "cut-off": cut_off,
    "wipe": wipe,
    "rolling-restart": rolling_restart,
}
