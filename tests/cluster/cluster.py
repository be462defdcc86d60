"""Three nodes on real brokers, each node behind a link of its own."""

import json
import shutil
import subprocess
from collections.abc import Sequence
from http import HTTPStatus
from pathlib import Path

import api
import network
from api import Json
from brokers import TOPIC, Brokers
from process import Process
from read_log import partition_of
from waiting import PATIENCE, require, until

PARTITIONS = 16
DISPATCH_PARTITION = partition_of("default", "dispatch", PARTITIONS)


def partition_of_run(run: str) -> int:
    return partition_of("default", f"run/{run}", PARTITIONS)


class Node(Process):
    def __init__(self, number: int, folder: Path, program: str, options: Sequence[str]) -> None:
        listen = f"{network.address(number)}:7000"
        self.number = number
        self.url = f"http://{listen}"
        serve = [program, "serve", "--listen", listen, "--no-auth", *options]
        super().__init__(folder / f"node{number}", [*network.inside(number), *serve])

    def is_ready(self) -> bool:
        self.require_alive()
        for line in self.printed().splitlines():
            require(api.BROKEN_CHAIN not in line, f"{self.url} says: {line}")
        return api.readiness(self.url) == HTTPStatus.OK

    def wipe(self) -> None:
        shutil.rmtree(self.home / "projections")

    def call_from_its_side(self, method: str, request: Json) -> Json:
        """An answer or an error, as a caller gets it who is cut off together with the node."""
        curl = ["curl", "-sS", "--noproxy", "*", "--max-time", str(PATIENCE)]
        call = ["--json", json.dumps(request), f"{self.url}/stet.v1.{method}"]
        done = subprocess.run(
            [*network.inside(self.number), *curl, *call], capture_output=True, text=True
        )
        require(done.returncode == 0, f"{method} on {self.url} gave no answer: {done.stderr}")
        answer: Json = json.loads(done.stdout)
        return answer


def positions(urls: Sequence[str]) -> list[Json]:
    """How far one of these nodes has come in each partition."""
    _, status = api.persist(urls, "Admin/Status", {})
    return list(status["partitions"])


def owners(urls: Sequence[str]) -> list[str]:
    return [position.get("owner", "") for position in positions(urls)]


class Cluster:
    def __init__(self, folder: Path, program: str, brokers: int) -> None:
        self.program = program
        self.brokers = Brokers(folder / "kafka", brokers)
        options = ["--kafka", self.brokers.addresses, "--topic", TOPIC]
        options += ["--artifacts", str(folder / "artifacts")]
        self.nodes = [Node(number, folder, program, options) for number in network.NODES]
        self.urls = [node.url for node in self.nodes]

    def without(self, node: Node) -> list[str]:
        return [url for url in self.urls if url != node.url]

    def dispatcher(self) -> Node:
        return self.nodes[self.urls.index(owners(self.urls)[DISPATCH_PARTITION])]

    def partitions_of(self, node: Node) -> list[int]:
        return [number for number, url in enumerate(owners(self.urls)) if url == node.url]

    def dropped(self) -> int:
        return sum(int(position.get("dropped", 0)) for position in positions(self.urls))

    def await_takeover(self, node: Node) -> None:
        until("the others have taken over", lambda: node.url not in owners(self.without(node)))

    def await_whole(self) -> None:
        until("all nodes are ready, with even shares of the partitions", self._is_whole)

    def statuses_at_rest(self) -> list[Json]:
        """Each node's status, with its digest, at the same place in the log."""
        statuses: list[Json] = []

        def are_level() -> bool:
            request = {"withDigest": True}
            statuses[:] = [api.persist([url], "Admin/Status", request, 30)[1] for url in self.urls]
            return all(each["partitions"] == statuses[0]["partitions"] for each in statuses)

        until("all nodes are at the same positions", are_level)
        return statuses

    def audits(self) -> list[Json]:
        command = [self.program, "audit", "--all", "--json", "--server", ",".join(self.urls)]
        done = subprocess.run(command, capture_output=True, text=True)
        require(not done.stderr, f"the audit says: {done.stderr}")
        return [json.loads(line) for line in done.stdout.splitlines()]

    def _is_whole(self) -> bool:
        if not all(node.is_ready() for node in self.nodes):
            return False
        held = owners(self.urls)
        shares = [held.count(url) for url in self.urls]
        return sum(shares) == PARTITIONS and max(shares) - min(shares) <= 1
