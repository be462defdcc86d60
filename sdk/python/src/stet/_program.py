"""Runs the `stet` program, which alone does git work and writes patches."""

import asyncio
import contextlib
import json
import os
import shutil
from collections import deque
from collections.abc import Iterable, Mapping

from ._api import Api, Message, StrPath, log
from ._errors import Error, invalid

# What it has to stop its tasks in, before it is killed.
STOP_SECONDS = 10
BAD_USAGE = 2
# With these it reports a run that is not accepted, or a change that has not landed.
RESULTS = (0, 10, 11, 12, 13, 14)


async def run_program(
    api: Api,
    command: str,
    options: Mapping[str, object],
    operands: Iterable[str],
    folder: StrPath = ".",
) -> list[Message]:
    """Returns the objects that a command prints. An option that is false or empty is left out."""
    program = shutil.which("stet")
    if not program:
        raise Error(
            "failed_precondition",
            f"`{command}` runs the `stet` program; install it, and put its folder on the PATH",
        )
    if not os.path.isdir(folder):
        raise invalid(f"{os.fspath(folder)} is not a folder; mend `folder`")
    # After `=` and after `--`, no text can be taken for a flag.
    flags = [
        f"--{name}" if each is True else f"--{name}={each}"
        for name, given in options.items()
        for each in (given if isinstance(given, list) else [given])
        if each
    ]
    try:
        child = await asyncio.create_subprocess_exec(
            os.path.abspath(program),
            *(command, "--json", *flags, "--", *operands),
            cwd=folder,
            env=api.environment(),
            stdin=asyncio.subprocess.DEVNULL,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.PIPE,
        )
    except (OSError, ValueError) as fault:
        raise invalid(f"cannot run `stet {command}` with these arguments: {fault}") from None
    printed, said = await _await_end(child)

    objects: list[Message] = []
    with contextlib.suppress(ValueError):
        objects = [json.loads(line) for line in printed.splitlines()]
    if objects and child.returncode in RESULTS:
        return objects
    if objects and (refusal := objects[-1].get("error")):
        problems = [
            f"line {each['line']}: {each['message']}" for each in objects[0].get("problems", ())
        ]
        raise Error(refusal["code"], "\n".join([refusal["message"], *problems]))
    if child.returncode == BAD_USAGE:
        raise invalid(said)
    raise Error("unknown", f"`stet {command}` gave no result (code {child.returncode}): {said}")


async def _await_end(child: asyncio.subprocess.Process) -> tuple[bytes, str]:
    """Returns its output and its last lines of progress. If cancelled, it ends the child first."""
    assert child.stdout and child.stderr
    ended = asyncio.gather(child.stdout.read(), _log_progress(child.stderr), child.wait())
    try:
        printed, said, _ = await asyncio.shield(ended)
        return printed, said
    except asyncio.CancelledError:
        with contextlib.suppress(ProcessLookupError):
            child.terminate()
        await asyncio.wait([ended], timeout=STOP_SECONDS)
        raise
    finally:
        if child.returncode is None:
            child.kill()


async def _log_progress(stream: asyncio.StreamReader) -> str:
    last: deque[str] = deque(maxlen=10)
    while not stream.at_eof():
        with contextlib.suppress(ValueError):  # A line too long for the stream is dropped.
            if line := (await stream.readline()).decode(errors="replace").rstrip():
                log.info("%s", line)
                last.append(line)
    return "\n".join(last)
