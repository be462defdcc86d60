"""What the stand-ins for Kubernetes and Compose have in place of a container engine.

A container is the real `stet` under bubblewrap: process 1, with its own user, mounts, variables and
host names. Its files are this machine's /usr, and its network is one loopback address, which takes
the place of 0.0.0.0. All state is in the folder $CONTAINERS.
"""

import contextlib
import json
import os
import shutil
import signal
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

Object = dict[str, Any]
STATE = Path(os.environ["CONTAINERS"])


def address_of(name: str) -> str:
    book = STATE / "addresses"
    names = book.read_text().split() if book.exists() else []
    if name not in names:
        names.append(name)
        book.write_text("\n".join(names))
    return f"{os.environ['CONTAINERS_NETWORK']}.{names.index(name) + 2}"


def folder(*parts: str) -> Path:
    made = STATE.joinpath(*parts)
    made.mkdir(parents=True, exist_ok=True)
    return made


def within(seconds: float, holds: Callable[[], object]) -> bool:
    end = time.monotonic() + seconds
    while not holds():
        if time.monotonic() > end:
            return False
        time.sleep(0.03)
    return True


def detach(command: list[str], log: Path, *passed: int) -> None:
    """deploy.sh ends the groups that are noted here."""
    with log.open("w") as output:
        child = subprocess.Popen(
            command,
            stdin=subprocess.DEVNULL,
            stdout=output,
            stderr=output,
            start_new_session=True,
            pass_fds=passed,
        )
    (folder("groups") / str(child.pid)).touch()


def forward(listener: socket.socket, address: str, port: int) -> None:
    def pump(source: socket.socket, sink: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)
        with contextlib.suppress(OSError):
            sink.shutdown(socket.SHUT_RDWR)

    while True:
        near = listener.accept()[0]
        try:
            far = socket.create_connection((address, port))
        except OSError:
            near.close()
            continue
        for ends in (near, far), (far, near):
            ends[0].setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            threading.Thread(target=pump, args=ends, daemon=True).start()


@dataclass
class Image:
    entrypoint: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    user: str = "0:0"
    workdir: str = "/"


def image_of(dockerfile: Path, target: str) -> Image:
    stages: dict[str, Image] = {}
    stage = Image()
    for line in dockerfile.read_text().replace("\\\n", "").splitlines():
        match line.split():
            case ["FROM", parent, "AS", name]:
                stage = stages[name] = Image(**vars(stages.get(parent, Image())))
            case ["ENTRYPOINT", *words]:
                stage.entrypoint = json.loads(" ".join(words))
            case ["ENV", *settings]:
                stage.env = stage.env | dict(each.split("=", 1) for each in settings)
            case ["USER", user]:
                stage.user = user
            case ["WORKDIR", path]:
                stage.workdir = path
    return stages[target]


class Container:
    def __init__(self, name: str):
        self.name = name
        self.own = folder("containers", name)
        self.address = address_of(name)
        self.log = self.own / "log"

    def start(
        self,
        image: Image,
        arguments: list[str],
        env: dict[str, str],
        mounts: list[tuple[Path, str, bool]],
        hosts: list[tuple[str, str]],
        is_read_only: bool,
    ) -> None:
        """A mount is its source, its place, and whether it is read-only."""
        user, group = image.user.split(":")
        words = ["bwrap", "--die-with-parent", "--unshare-user", "--uid", user, "--gid", group]
        words += ["--unshare-pid", "--as-pid-1", "--unshare-uts", "--hostname", self.name]
        words += ["--cap-drop", "ALL", "--proc", "/proc", "--dev", "/dev", "--dir", image.workdir]
        for path in "usr bin lib lib64 etc/alternatives etc/ld.so.cache etc/ssl".split():
            words += ["--ro-bind-try", f"/{path}", f"/{path}"]
        words += ["--ro-bind", str(shutil.which("stet")), "/opt/bin/stet"]
        # No name is asked of DNS.
        for name, text in {
            "hosts": "".join(f"{address} {host}\n" for address, host in hosts),
            "host.conf": "multi on\n",
            "nsswitch.conf": "hosts: files\n",
            "passwd": f"stet:x:{image.user}::/home/stet:/bin/sh\n",
        }.items():
            (self.own / name).write_text(text)
            words += ["--ro-bind", str(self.own / name), f"/etc/{name}"]
        for source, place, is_fixed in mounts:
            words += ["--ro-bind" if is_fixed else "--bind", str(source), place]
        words += ["--remount-ro", "/"] * is_read_only + ["--chdir", image.workdir, "--clearenv"]
        for setting in ({"PATH": "/opt/bin:/usr/bin"} | image.env | env).items():
            words += ["--setenv", *setting]
        (self.own / "words").write_text(json.dumps(words))
        for name in "exit", "info":
            (self.own / name).unlink(missing_ok=True)
        words += ["--info-fd", "3", *image.entrypoint]
        words += [each.replace("0.0.0.0", self.address) for each in arguments]
        script = '"$@" 3>"$0/info"; echo $? >"$0/code"; mv "$0/code" "$0/exit"'
        detach(["sh", "-c", script, str(self.own), *words], self.log)

    def has_started(self) -> bool:
        return self.log.exists()

    def has_ended(self) -> bool:
        return (self.own / "exit").exists()

    def run(self, command: list[str], **how: Any) -> int:
        return subprocess.call(json.loads((self.own / "words").read_text()) + command, **how)

    def expect(self, what: str, holds: Callable[[], object], seconds: float = 60) -> None:
        if not within(seconds, lambda: self.has_ended() or holds()) or self.has_ended():
            sys.exit(f"{self.name} is not {what}:\n{self.log.read_text()}")

    def terminate(self) -> None:
        if not self.has_ended():
            self.expect("running", self.log.read_text)
            # It may have just ended by itself.
            with contextlib.suppress(ProcessLookupError):
                os.kill(json.loads((self.own / "info").read_text())["child-pid"], signal.SIGTERM)
                (self.own / "terminated").touch()

    def await_end(self, grace: float) -> None:
        """Unlike an engine, it takes anything but a clean exit after SIGTERM for a failure."""
        if not within(min(grace, 60), self.has_ended):
            sys.exit(f"{self.name} outlived its grace:\n{self.log.read_text()}")
        code = int((self.own / "exit").read_text())
        if code != 0 and (self.own / "terminated").exists():
            sys.exit(f"{self.name} exited with {code}:\n{self.log.read_text()}")
        shutil.rmtree(self.own)


if __name__ == "__main__":
    forward(socket.create_server((sys.argv[1], int(sys.argv[2]))), sys.argv[3], int(sys.argv[4]))
