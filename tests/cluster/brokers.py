"""Real Kafka brokers, by way of scripts/kafka."""

import os
import re
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import network
from waiting import Unmet, until

SCRIPT = Path(__file__).resolve().parents[2] / "scripts/kafka"
TOPIC = "stet"


def _script(*arguments: str | int, env: dict[str, str] | None = None) -> str:
    command = [str(each) for each in (SCRIPT, *arguments)]
    done = subprocess.run(command, env=env, capture_output=True, text=True)
    if done.returncode != 0:
        raise Unmet(f"`{' '.join(command)}` failed:\n{done.stdout}{done.stderr}")
    return done.stdout


def install() -> None:
    """Fetches Kafka if it is missing, which cannot be done from inside the private network."""
    _script("tool", "TopicCommand", "--version")


class Brokers:
    def __init__(self, folder: Path, count: int) -> None:
        self._environment = os.environ | {"KAFKA_DIR": str(folder), "KAFKA_HOST": network.HUB}
        self.numbers = range(1, count + 1)
        self.addresses = self._script("start", count).splitlines()[-1]

    def kill(self, *numbers: int) -> None:
        for number in numbers:
            self._script("kill", number)

    @contextmanager
    def away(self, *numbers: int) -> Iterator[None]:
        """They come back whatever happens, since the checks need the topic."""
        self.kill(*numbers)
        try:
            yield
        finally:
            self._script("revive", *numbers)

    def leader(self, partition: int) -> int:
        found = re.search(rf"Partition: {partition}\s+Leader: (\d+)", self._describe())
        if not found:
            raise Unmet(f"partition {partition} has no leader")
        return int(found[1])

    def await_replicas(self) -> None:
        until(
            "all replicas are in sync", lambda: not self._describe("--under-replicated-partitions")
        )

    def _describe(self, *options: str) -> str:
        where = ("--bootstrap-server", self.addresses, "--topic", TOPIC)
        return self._script("tool", "TopicCommand", "--describe", *where, *options)

    def _script(self, *arguments: str | int) -> str:
        return _script(*arguments, env=self._environment)
