"""A `stet` process with a home and a log of its own."""

import os
import signal
import subprocess
from collections.abc import Sequence
from pathlib import Path

from waiting import Unmet, require, until


class Process:
    def __init__(self, home: Path, command: Sequence[str], **variables: str) -> None:
        self.home = home
        self._command = command
        self._environment = os.environ | variables | {"STET_HOME": str(home)}
        self._log = home.with_suffix(".log")
        self.start()

    def start(self) -> None:
        with self._log.open("ab") as log:
            self._log_start = log.tell()
            self._child = subprocess.Popen(
                self._command, env=self._environment, stdout=log, stderr=log
            )

    @property
    def pid(self) -> int:
        self.require_alive()
        return self._child.pid

    def printed(self) -> str:
        """What it has printed since it was last started."""
        return self._log.read_bytes()[self._log_start :].decode(errors="replace")

    def send(self, number: signal.Signals) -> None:
        self.require_alive()
        self._child.send_signal(number)

    def kill(self) -> None:
        self._child.kill()
        self._child.wait()

    def crash(self) -> None:
        self.require_alive()
        self.kill()

    def terminate(self) -> None:
        self.send(signal.SIGTERM)
        self.await_exit()
        require(self._child.returncode == 0, self._how_it_ended())

    def await_exit(self) -> None:
        until(f"{self.home.name} has exited", lambda: self._child.poll() is not None)

    def require_alive(self) -> None:
        if self._child.poll() is not None:
            raise Unmet(self._how_it_ended())

    def _how_it_ended(self) -> str:
        last_line = self.printed().strip().rpartition("\n")[2]
        return f"{self.home.name} exited with {self._child.returncode}: {last_line}"
