#!/usr/bin/env python3
"""Deletes, cuts short or flips each file of a home in turn, and sees what the `stet` on PATH does.

It must serve all that it has acknowledged. Or else it must refuse, leave the rest of the history as
it was, and serve all again once the file is back. There are two homes: one whose server was
stopped, and one whose server was killed while a worker held a result for it.

STET_SEED varies the damage. STET_DAMAGE_ROUNDS=N is the long form, in which each file takes each
kind of damage N times. The arguments are a new folder to work in and, to spare the other files, how
the names of some start.
"""

import json
import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path

FLOW = """
stet: 1
name: edit
workspace: project
roles: {coder: {kind: agent, may: [edit]}, ci: {kind: runner}}
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {works: evidence.check.code == 0}
initial: edit
states:
  edit:
    tasks:
      edit:
        role: coder
        run: |
          touch "$GATE.reached"
          until [ -e "$GATE" ]; do sleep 0.02; done
          echo "by $STET_RUN" >name
      check: {role: ci, needs: edit, run: 'grep -qx "by $STET_RUN" name'}
    judge: true
    on: {passed: accepted}
"""
KINDS = ["delete", "cut", "flip"]
ENDED = ["a", "b"]
Answers = dict[str, object]


class Fault(Exception):
    pass


class Refusal(Exception):
    pass


def until(condition: Callable[[], object], what: str) -> None:
    end = time.monotonic() + 60
    while not condition():
        if time.monotonic() > end:
            raise Fault(f"gave up waiting for {what}")
        time.sleep(0.005)


def is_alive(process: int) -> bool:
    try:
        return len(os.listdir(f"/proc/{process}/task")) > 1 or "\nState:\tZ" not in Path(
            f"/proc/{process}/status"
        ).read_text(errors="replace")
    except OSError:
        return False


def damage(file: Path, kind: str, chance: random.Random) -> str:
    content = bytearray(file.read_bytes())
    if kind == "delete":
        file.unlink()
        return "deleted"
    at = chance.randrange(len(content))
    if kind == "cut":
        del content[at:]
    else:
        content[at] ^= 1 << chance.randrange(8)
    file.chmod(file.stat().st_mode | 0o200)
    file.write_bytes(content)
    return f"{'cut' if kind == 'cut' else 'flipped'} at byte {at}"


class Home:
    def __init__(self, folder: Path) -> None:
        self.folder, self.root, self.gate = folder, folder / "home", folder / "gate"
        # A worker that has lost its id must wait out the lease of its earlier self.
        own = {"STET_HOME": str(self.root), "GATE": str(self.gate), "STET_LIMITS": "lease=3s"}
        self.env = os.environ | own

    def stet(self, *arguments: str) -> str:
        command = ["stet", *arguments]
        try:
            done = subprocess.run(
                command, env=self.env, cwd=self.folder, capture_output=True, timeout=60
            )
        except subprocess.TimeoutExpired:
            raise Fault(f"`{' '.join(command)}` hangs") from None
        said = done.stderr.decode(errors="replace").strip()
        if done.returncode in (1, 2):
            raise Refusal(f"`{' '.join(command)}`: {said or done.stdout.decode()}")
        if done.returncode != 0:
            raise Fault(f"`{' '.join(command)}` exits with {done.returncode}: {said}")
        return done.stdout.decode(errors="replace")

    def rows(self, *arguments: str) -> list[dict[str, str]]:
        return [json.loads(line) for line in self.stet(*arguments, "--json").splitlines()]

    def server(self) -> int | None:
        try:
            process = int((self.root / "server.pid").read_text())
            variables = Path(f"/proc/{process}/environ").read_bytes().split(b"\0")
        except (OSError, ValueError):
            return None
        return process if f"STET_HOME={self.root}".encode() in variables else None

    def end_server(self, how: signal.Signals = signal.SIGKILL) -> None:
        if process := self.server():
            os.kill(process, how)
            until(lambda: not is_alive(process), "the server to end")

    def files(self) -> dict[str, bytes]:
        found = (each for each in self.root.rglob("*") if each.is_file() and not each.is_symlink())
        return {str(each.relative_to(self.root)): each.read_bytes() for each in found}

    def keep_as(self, name: str) -> None:
        shutil.copytree(
            self.root, self.folder / name, symlinks=True, ignore=shutil.ignore_patterns("*.sock")
        )

    def restore(self, name: str) -> None:
        self.end_server()
        shutil.rmtree(self.root)
        shutil.copytree(self.folder / name, self.root, symlinks=True)

    def questions(self) -> dict[str, Callable[[], object]]:
        return {
            "the runs": lambda: {
                each["id"]: each if each["id"] in ENDED else "there" for each in self.rows("list")
            },
            "the tokens in force": lambda: self.rows("token", "list", "--team", "shop"),
            "the ideas": lambda: self.stet("idea", "list", "--json"),
            "the diff": lambda: self.stet("diff", "b"),
            "the audit": lambda: self.stet("audit", "b", "--json"),
            "the bundle": lambda: self.rows("export", "a", "-o", "out", "--force")[0]["head"],
        }

    def answers(self) -> Answers:
        return {name: ask() for name, ask in self.questions().items()}

    def refusals(self, acknowledged: Answers) -> list[Refusal]:
        """Whatever it does answer must be right."""
        refused = []
        for name, ask in self.questions().items():
            try:
                if (answer := ask()) != acknowledged[name]:
                    raise Fault(f"{name}: it serves {answer!r:.300}")
            except Refusal as each:
                refused.append(each)
                if not self.server():
                    break
        return refused


def make_homes(home: Home, chance: random.Random) -> dict[str, Answers]:
    """Each start of the server moves the write-ahead file into a table, so there are both."""
    (home.folder / "project").mkdir(parents=True)
    (home.folder / "project/base").write_text("shared by all\n")
    (home.folder / "flow.yaml").write_text(FLOW)
    home.gate.touch()
    home.stet("run", "flow.yaml", "--id", "a")
    home.stet("team", "create", "shop", "--admin", "ada")
    home.end_server(signal.SIGTERM)
    revoked = home.rows("token", "create", "ada", "--team", "shop")[0]["id"]
    home.end_server(signal.SIGTERM)
    home.stet("run", "flow.yaml", "--id", "b")
    home.stet("token", "revoke", revoked, "--team", "shop")
    acknowledged = {"stopped": home.answers()}
    home.end_server(signal.SIGTERM)
    home.keep_as("stopped")

    # The projections do not outlast a kill, so the next start must read these from a table. They
    # fill many of its blocks, so that most damage lies where opening the table does not look.
    for number in range(24):
        home.stet("idea", "add", f"Idea {number}", "--body", chance.randbytes(1800).hex())
    home.end_server()
    reached = home.gate.with_suffix(".reached")
    home.gate.unlink()
    reached.unlink()
    command = ["stet", "run", "flow.yaml", "--id", "open"]
    with subprocess.Popen(
        command, env=home.env, cwd=home.folder, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    ) as worker:
        try:
            until(reached.exists, "the task to begin")
            revoked = home.rows("token", "create", "ada", "--team", "shop")[0]["id"]
            home.stet("token", "revoke", revoked, "--team", "shop")
            acknowledged["killed"] = home.answers()
            os.kill(home.server() or worker.pid, signal.SIGSTOP)
            home.gate.touch()
            until(lambda: any(home.root.glob("work/*/attempts/*/result")), "the saved result")
        finally:
            worker.kill()
    home.end_server()
    home.keep_as("killed")
    return acknowledged


def changed(before: dict[str, bytes], after: dict[str, bytes], *parts: str) -> list[str]:
    names = sorted(name for name in before.keys() | after.keys() if name.startswith(parts))
    return [name for name in names if before.get(name) != after.get(name)]


def check(home: Home, copy: str, name: str, acknowledged: Answers) -> bool:
    """Gives whether it refused anything."""
    before = home.files()
    before.pop(name, None)
    refused = home.refusals(acknowledged)
    is_serving = home.server() is not None
    if refused:
        if not name.startswith(("log/", "artifacts/", "signing-key")):
            raise Fault(f"the history is whole, and yet {refused[0]}")
        home.end_server()
        after = home.files()
        after.pop(name, None)
        # A server that runs writes to its log, and sets a damaged artifact aside.
        kept = ["artifacts/default/"] + ([] if is_serving else ["log", "projections/", "signing"])
        if touched := changed(before, after, *kept):
            raise Fault(f"it changed {', '.join(touched)}, and refused {refused[0]}")
        (home.root / name).unlink(missing_ok=True)
        shutil.copy(home.folder / copy / name, home.root / name)
        if still := home.refusals(acknowledged):
            raise Fault(f"with the file back, it still refuses {still[0]}")
    if name.startswith("work/"):
        home.stet("resume", "open")
        if "+by open\n" not in home.stet("diff", "open"):
            raise Fault("the open run has ended with another edit")
    return bool(refused)


def plan(folder: Path, rounds: int, chance: random.Random) -> Iterator[tuple[str, str]]:
    """The short form damages each file once, and then those that a kill makes matter more."""
    for file in sorted(each for each in folder.rglob("*") if each.is_file()):
        name = str(file.relative_to(folder))
        # A link leads out of the home, to the program itself.
        kinds = KINDS if file.stat().st_size and not file.is_symlink() else KINDS[:1]
        if rounds:
            yield from ((name, kind) for kind in kinds[:1] + kinds[1:] * rounds)
        elif folder.name == "stopped":
            yield name, chance.choice(kinds)
        elif name.startswith(("log/0", "log/MANIFEST", "log.end")) or name.endswith("/result"):
            more = ["flip"] * (file.stat().st_size // 30_000)
            yield from ((name, kind) for kind in kinds + more)
        elif name.startswith(("work/", "server.pid", "projections/MANIFEST")):
            yield name, chance.choice(kinds)


def main() -> int:
    seed, rounds = (int(os.environ.get(name, 0)) for name in ["STET_SEED", "STET_DAMAGE_ROUNDS"])
    chance, home, faults = random.Random(seed), Home(Path(sys.argv[1]).absolute()), 0
    try:
        for copy, acknowledged in make_homes(home, chance).items():
            verdicts = []
            for name, kind in plan(home.folder / copy, rounds, chance):
                if not name.startswith(tuple(sys.argv[2:] or [""])):
                    continue
                home.restore(copy)
                how = damage(home.root / name, kind, chance)
                try:
                    verdicts.append(check(home, copy, name, acknowledged))
                except (Fault, Refusal) as fault:
                    faults += 1
                    print(f"FAILED: seed {seed}, {copy}, {name} {how}: {fault}", flush=True)
            print(f"{copy}: served all {verdicts.count(False)} times, refused {sum(verdicts)}")
        home.restore("stopped")
    finally:
        home.end_server()
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
