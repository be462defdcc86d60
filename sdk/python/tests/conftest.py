"""These use the `stet` on the PATH. tests/scenarios/sdk/ runs them, and then audits their runs."""

import json
import os
import subprocess
import tempfile
import threading
import time
import uuid
from pathlib import Path

import pytest
import stet


def cli(*arguments, env=None):
    ran = subprocess.run(
        ["stet", *map(str, arguments)], env=os.environ | (env or {}), capture_output=True, text=True
    )
    assert ran.returncode == 0, ran.stderr
    return ran.stdout


def submit(*arguments):
    """Starts a run with the command, which is not to be its worker."""
    server = f"unix:{os.environ['STET_HOME']}/server.sock"
    return cli("run", *arguments, "--detach", env={"STET_SERVER": server}).strip()


def eventually(condition):
    end = time.monotonic() + 30
    while not (found := condition()):
        assert time.monotonic() < end, "gave up waiting"
        time.sleep(0.02)
    return found


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def listing(folder):
    return sorted(str(it.relative_to(folder)) for it in folder.rglob("*") if not it.is_dir())


class Server:
    """One of a test's own, on a loopback port."""

    def __init__(self, home, *flags, limits=""):
        self.env = {"STET_HOME": str(home), "STET_LIMITS": limits}
        self.flags = flags
        self.listen = "127.0.0.1:0"
        self.start()

    def start(self):
        self.process = subprocess.Popen(
            ["stet", "serve", "--listen", self.listen, "--json", *map(str, self.flags)],
            env=os.environ | self.env,
            stdout=subprocess.PIPE,
        )
        self.address = json.loads(self.process.stdout.readline())["address"]
        self.listen = self.address.partition("//")[2]

    def kill(self):
        self.process.kill()
        self.process.communicate()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.kill()


@pytest.fixture(scope="session", autouse=True)
def home():
    if "STET_HOME" in os.environ:
        yield
        return
    with tempfile.TemporaryDirectory() as os.environ["STET_HOME"]:
        yield
        cli("stop")


@pytest.fixture
def client():
    with stet.Client() as made:
        yield made


@pytest.fixture
def queue():
    return uuid.uuid4().hex


@pytest.fixture
def flow(tmp_path, queue):
    """Writes a workflow whose task `do` gives its output. The role `doer` serves `queue`."""

    def make(task=None, *, role=None, before=None, **top) -> Path:
        external = {"use": "external", "queue": queue}
        tasks = {name: {"role": "doer", **each} for name, each in (before or {}).items()}
        tasks["do"] = {"role": "doer", "needs": list(tasks), **(task or {})}
        tasks["check"] = {"role": "checker", "needs": ["do"]}
        whole = {
            "stet": 1,
            "name": "test",
            "roles": {
                "doer": {"kind": "agent", **external, **(role or {})},
                "checker": {"kind": "runner", **external},
            },
            "contract": {
                "evidence": {"check": {"from": "check", "format": "exit"}},
                "claims": {"works": "evidence.check.code == 0"},
            },
            "output": "tasks.do.output",
            "initial": "work",
            "states": {"work": {"tasks": tasks, "judge": True, "on": {"passed": "accepted"}}},
        }
        (tmp_path / "flow.json").write_text(json.dumps(whole | top))
        return tmp_path / "flow.json"

    return make


class Working(threading.Thread):
    def __init__(self, client, queue, handlers, options):
        super().__init__(daemon=True)
        self.client, self.queue, self.handlers, self.options = client, queue, handlers, options
        self.fault = None
        self.start()

    def run(self):
        try:
            self.client.work(self.queue, self.handle, **self.options)
        except BaseException as fault:
            self.fault = fault

    def handle(self, task):
        return self.handlers.get(task.name, self.handlers["*"])(task)


@pytest.fixture
def work(queue):
    """Starts a worker, which gives the task `do` to one handler, and others to those in `also`."""
    started = []

    def start(do, *, also=None, client=None, **options):
        handlers = {"do": do, "*": lambda task: None, **(also or {})}
        started.append(Working(client or stet.Client(), queue, handlers, options))
        return started[-1]

    yield start
    for each in started:
        each.client.close()
        each.join(30)
        assert not each.is_alive()
