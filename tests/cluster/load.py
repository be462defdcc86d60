"""Clients and workers that keep the cluster busy while faults strike."""

import itertools
import random
import secrets
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

from client import Client, new_signal
from cluster import PARTITIONS, partition_of_run
from history import History
from process import Process
from waiting import until

CLIENTS = 4
PAUSE = 0.1
SHARE_OF_JOBS = 0.05
SHARE_OF_REPEATS = 0.2


def counter_in(partition: int) -> str:
    """The id of a run that lies in this partition."""
    names = (f"counter-{number}" for number in range(10_000))
    return next(name for name in names if partition_of_run(name) == partition)


class Load:
    def __init__(self, folder: Path, program: str, urls: Sequence[str]) -> None:
        self.history = History()
        self.client = Client(urls, self.history)
        self.counters = [counter_in(partition) for partition in range(PARTITIONS)]
        self.jobs: list[str] = []
        self._traces = folder / "traces"
        self._traces.mkdir()
        self._stopping = threading.Event()
        self.workers = [self._worker(folder / name, program, urls) for name in ("east", "west")]
        for counter in self.counters:
            self.client.start("counter", counter)
        pool = ThreadPoolExecutor(CLIENTS)
        self._clients = [pool.submit(self._keep_calling) for _ in range(CLIENTS)]

    def start_job(self, *, held: bool = False) -> str:
        """A held job's first task goes on until it is released."""
        job = f"job-{secrets.token_hex(4)}"
        if held:
            (self._traces / f"{job}.hold").touch()
        self.client.start("job", job)
        self.jobs.append(job)
        return job

    def release(self, job: str) -> None:
        (self._traces / f"{job}.hold").unlink()

    def traces(self, job: str, moment: str) -> list[list[str]]:
        """The task and the nonce of each execution that `began`, or that `ended`."""
        file = self._traces / f"{job}.{moment}"
        return [line.split() for line in file.read_text().splitlines()] if file.exists() else []

    def await_progress(self) -> None:
        """Waits until the clients have changed a run in each partition, and a new job is done."""
        before = len(self.history.changes)

        def all_have_changed() -> bool:
            self._require_health()
            return {change.run for change in self.history.changes[before:]} >= set(self.counters)

        job = self.start_job()
        until("the clients have changed a run in each partition", all_have_changed)
        self.client.await_end(job)

    def stop_clients(self) -> None:
        self._stopping.set()
        wait(self._clients)

    def finish(self) -> None:
        self.stop_clients()
        self._require_health()
        for job in self.jobs:
            self.client.await_end(job)
        for worker in self.workers:
            worker.terminate()

    def _worker(self, home: Path, program: str, urls: Sequence[str]) -> Process:
        command = [program, "worker", "--server", ",".join(random.sample(urls, len(urls)))]
        command += ["--queue", "jobs", "--slots", "4", "--label", f"zone={home.name}"]
        return Process(home, [*command, "--pass-env", "TRACES"], TRACES=str(self._traces))

    def _keep_calling(self) -> None:
        # All clients share the counters, so their changes race.
        for counter in itertools.cycle(random.sample(self.counters, len(self.counters))):
            if self._stopping.wait(PAUSE):
                return
            request = new_signal(counter)
            self.client.signal(request)
            if random.random() < SHARE_OF_REPEATS:
                self.client.signal(request)
            if random.random() < SHARE_OF_JOBS:
                self.start_job()

    def _require_health(self) -> None:
        for client in self._clients:
            if client.done():
                client.result()
        for worker in self.workers:
            worker.require_alive()
