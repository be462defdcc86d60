"""The `load` phase of bench/src/phases.cpp, through the Python SDK.

Server, worker and client are three processes on loopback TCP. The client keeps runs in flight and
checks each one's output. The worker counts its steps in shared memory, and the figure is their rate
in a window after the warm-up.
"""

import argparse
import asyncio
import base64
import ctypes
import json
import multiprocessing
import os
import platform
import subprocess
import threading
import time
from pathlib import Path
from typing import Any

import stet

WORKFLOW = Path(__file__).with_name("chain10.yaml")
STEPS_PER_RUN = 10
# As many as the six connections of bench/src/step_worker.cpp have.
SLOTS = 192


def work(address: str, executed: ctypes.c_uint64, kind: str) -> None:
    counting = threading.Lock()

    def plain(task: stet.Task) -> str:
        with counting:
            executed.value += 1
        return task.prompt

    async def in_loop(task: stet.Task) -> str:
        return plain(task)

    stet.Client(address).work("steps", plain if kind == "plain" else in_loop, slots=SLOTS)


def cpu_ms(process: int) -> float:
    fields = Path(f"/proc/{process}/stat").read_text().rpartition(")")[2].split()
    return (int(fields[11]) + int(fields[12])) * 1000 / os.sysconf("SC_CLK_TCK")


def peak_rss_mib(process: int) -> float:
    status = Path(f"/proc/{process}/status").read_text()
    return rounded(int(status.partition("VmHWM:")[2].split()[0]) / 1024)


def rounded(number: float) -> float:
    return float(f"{number:.4g}")


async def chain(client: stet.AsyncClient) -> None:
    payload = base64.b64encode(os.urandom(192)).decode()
    run = await client.run(WORKFLOW, {"payload": payload})
    if (run.outcome, run.output) != ("accepted", payload):
        raise RuntimeError(f"the run {run.id} did not give its payload back: {run.reason}")


async def load(
    address: str, executed: ctypes.c_uint64, processes: dict[str, int], given: argparse.Namespace
) -> dict[str, Any]:
    runs, is_open = 0, True

    def sample() -> tuple[float, int, dict[str, float]]:
        cpu = {name: cpu_ms(process) for name, process in processes.items()}
        return time.monotonic(), executed.value, cpu

    async def lane() -> None:
        nonlocal runs
        while is_open:
            await chain(client)
            runs += 1

    async with asyncio.timeout(given.limit_seconds), stet.AsyncClient(address) as client:
        await chain(client)
        first, first_steps, _ = sample()
        async with asyncio.TaskGroup() as lanes:
            for _lane in range(given.in_flight):
                lanes.create_task(lane())
            await asyncio.sleep(given.warmup_seconds)
            begin, steps_before, cpu_before = sample()
            await asyncio.sleep(given.load_seconds)
            end, steps_after, cpu = sample()
            is_open = False
        last, last_steps, _ = sample()
    steps = steps_after - steps_before
    return {
        "in_flight": given.in_flight,
        "window_s": rounded(end - begin),
        "steps_per_s": rounded(steps / (end - begin)),
        "overall_steps_per_s": rounded(runs * STEPS_PER_RUN / (last - first)),
        "runs": runs,
        "repeated_steps": last_steps - first_steps - runs * STEPS_PER_RUN,
        "cpu_ms_per_step": {name: rounded((cpu[name] - cpu_before[name]) / steps) for name in cpu},
        "peak_rss_mib": {name: peak_rss_mib(process) for name, process in processes.items()},
    }


def main() -> None:
    parser = argparse.ArgumentParser(prog="bench/sdk")
    parser.add_argument("scratch", help=argparse.SUPPRESS)
    parser.add_argument("program", help=argparse.SUPPRESS)
    parser.add_argument("--in-flight", type=int, default=200)
    parser.add_argument("--warmup-seconds", type=float, default=5)
    parser.add_argument("--load-seconds", type=float, default=15)
    parser.add_argument("--limit-seconds", type=float, default=600)
    parser.add_argument("--handler", choices=["async", "plain"], default="async")
    given = parser.parse_args()
    for name in [name for name in os.environ if name.startswith("STET_")]:
        del os.environ[name]

    serve = [given.program, "serve", "--listen", "127.0.0.1:0", "--no-auth", "--json"]
    env = os.environ | {"STET_HOME": given.scratch}
    with subprocess.Popen(serve, env=env, stdout=subprocess.PIPE) as server:
        try:
            assert server.stdout is not None
            address = json.loads(server.stdout.readline())["address"]
            forking = multiprocessing.get_context("fork")
            executed: Any = forking.RawValue(ctypes.c_uint64)
            worker = forking.Process(target=work, args=(address, executed, given.handler))
            worker.start()
            try:
                processes = {"client": os.getpid(), "server": server.pid, "worker": worker.pid or 0}
                figures = asyncio.run(load(address, executed, processes, given))
            finally:
                worker.kill()
        finally:
            server.kill()
    version = subprocess.check_output([given.program, "--version"], text=True).split()[-1]
    line = {
        "peer": "stet",
        "variant": "python" if given.handler == "async" else "python-threads",
        "versions": {"server": version, "python": platform.python_version()},
        "cores": os.cpu_count(),
        "load": figures,
    }
    print(json.dumps(line, separators=(",", ":")))


if __name__ == "__main__":
    main()
