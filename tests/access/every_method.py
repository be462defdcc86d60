#!/usr/bin/env python3
"""Calls every method of the API as every kind of caller, and compares with a table of what is due.

The methods come from protoc's descriptors. The server is a new one in $STET_HOME, with
authentication on a loopback port, and the last call stops it.
"""

import argparse
import base64
import hashlib
import json
import re
import secrets
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from calls import Answer, Server

HERE = Path(__file__).resolve().parent
# It is in all that the team `red` has, and in no request of the table.
SECRET = "marrowfat"
REFUSALS = ("unauthenticated", "permission_denied")

POLICY = """
team: {team}
members:
  first: [administer]
  administrator: [administer]
  viewer: [view]
  operator: [operate]
  approver: [approve]
  amender: [approve]
  waiver: [approve]
amend: [amender]
waive: [waiver]
queues: {{jobs: {{share: 1}}, others: {{}}}}
"""
CONTRACT = """
evidence: {job: {from: job, format: exit}}
claims: {works: evidence.job.code == 0}
"""
WORKFLOW = """
stet: 1
name: {name}
roles:
  bot: {{kind: agent, use: external, queue: jobs}}
  lead: {{kind: human, may: [waive, amend]}}
contract: {contract}
initial: work
states:
  work:
    tasks: {{job: {{role: bot, prompt: {name}}}}}
    judge: true
    on: {{passed: accepted, failed: ask, poke: ask, wave: {{to: ask, by: [bot, lead]}}}}
  ask:
    decide: {{role: lead, prompt: {name}}}
    on: {{again: {{to: escalated, by: [lead]}}}}
"""


def methods_in(schemas: Path) -> set[str]:
    files = [str(each.relative_to(schemas)) for each in schemas.rglob("*.proto")]
    described = subprocess.check_output(["protoc", f"-I{schemas}", "-o/dev/stdout", *files])
    decode = ["--decode=google.protobuf.FileDescriptorSet", "google/protobuf/descriptor.proto"]
    text = subprocess.check_output(["protoc", *decode], input=described).decode()
    found, service = set(), ""
    for kind, name in re.findall(r'^ +(service|method) {\n +name: "(\w+)"', text, re.MULTILINE):
        if kind == "service":
            service = name
        else:
            found.add(f"{service}/{name}")
    return found


@dataclass
class Row:
    method: str
    due: set[str]
    code: str
    refusal: str
    request: str


def rows_in(table: Path) -> Iterator[Row]:
    for line in table.read_text().splitlines():
        if line and not line.startswith("#"):
            method, who, request = line.split(maxsplit=2)
            who, _, refusal = who.partition("/")
            words, _, code = who.partition("=")
            yield Row(method, set(words.split(",")), code or "ok", refusal, request)


def new_name() -> str:
    return "n" + secrets.token_hex(6)


def files_of(text: str) -> list[dict[str, str]]:
    return [{"path": "file.yaml", "text": text}]


def in_base64(text: str) -> str:
    return base64.b64encode(text.encode()).decode()


class Team:
    def __init__(self, server: Server, name: str, mark: str) -> None:
        self.server, self.name, self.mark = server, name, mark
        self.first = self.issue("first", method="Teams/Create")
        self.policy = POLICY.format(team=name)
        self.do("Teams/Apply", files=files_of(self.policy))
        self.worker = self.issue("worker", scope={"queues": ["jobs"]})

    def read(self, method: str, **request: Any) -> Any:
        """As the server's owner."""
        return self.server.owner(method, request, self.name).need()

    def do(self, method: str, **request: Any) -> Any:
        return self.read(method, requestId=new_name(), **request)

    def issue(self, principal: str, method: str = "Tokens/Issue", **terms: Any) -> str:
        token = f"stet.{self.name}.{secrets.token_hex(24)}"
        self.do(method, token={"hash": hash_of(token), "principal": principal, **terms})
        return token


def hash_of(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


class Scene:
    """What the table's requests name. Each thing is made when it is first asked for."""

    empty = "sha256:" + hash_of("")
    contract = files_of(CONTRACT.replace("== 0", "<= 0"))
    seldom = f"0 0 1 {(time.gmtime().tm_mon + 5) % 12 + 1} *"

    def __init__(self, team: Team, name: str = "") -> None:
        self.team, self.name = team, name or new_name()
        self.worker = {"id": new_name(), "queues": ["jobs"]}
        self.policy = files_of(team.policy)

    def fill(self, request: str) -> Any:
        return json.loads(re.sub(r"\$(\w+)", lambda at: json.dumps(getattr(self, at[1])), request))

    @property
    def new(self) -> str:
        return new_name()

    @property
    def hash(self) -> str:
        return secrets.token_hex(32)

    def work(self, method: str, request: Any) -> Any:
        return self.team.server.call(method, request, self.team.worker).need()

    def claimed(self, run: str) -> Any:
        # The newest run has the highest priority, so its task is the one that is claimed.
        priority = time.monotonic_ns() // 1_000_000 % 2**31
        self.team.do("Runs/Start", id=run, definitionDigest=self.definition, priority=priority)
        claim = {"requestId": new_name(), "worker": self.worker, "waitMs": 20_000}
        (assignment,) = self.work("Tasks/Claim", claim)["assignments"]
        assert assignment["attempt"]["run"] == run, assignment
        return assignment

    def completed(self, run: str, code: int) -> str:
        assignment = self.claimed(run)
        result = {"attempt": assignment["attempt"], "exitCode": code}
        self.work("Tasks/Complete", {"worker": self.worker, "results": [result]})
        return str(assignment["token"])

    @cached_property
    def published(self) -> str:
        contract = "{" + ", ".join(CONTRACT.strip().splitlines()) + "}"
        text = WORKFLOW.format(name=self.team.mark, contract=contract)
        self.team.do("Catalog/Publish", name="flow", definition={"files": files_of(text)})
        return "flow"

    @cached_property
    def definition(self) -> Any:
        return self.team.read("Catalog/List", name=self.published)["workflows"][0]["definition"]

    @cached_property
    def assignment(self) -> Any:
        made = self.claimed(self.name)
        printed = {"attempt": made["attempt"], "data": in_base64(self.team.mark)}
        self.work("Tasks/Progress", printed)
        return made

    @property
    def attempt(self) -> Any:
        return self.assignment["attempt"]

    @property
    def run(self) -> Any:
        return self.attempt["run"]

    @property
    def role(self) -> str:
        return f"{self.run}/bot"

    @cached_property
    def paused(self) -> Any:
        run = self.claimed(self.name + "-paused")["attempt"]["run"]
        self.team.do("Runs/Pause", run=run)
        return run

    @cached_property
    def asking(self) -> str:
        self.completed(self.name + "-asking", 1)
        return self.name + "-asking"

    @cached_property
    def question(self) -> Any:
        return self.team.read("Runs/Get", run=self.asking)["run"]["questions"][0]["id"]

    @cached_property
    def accepted(self) -> str:
        self.completed(self.name + "-accepted", 0)
        return self.name + "-accepted"

    @cached_property
    def digest(self) -> Any:
        return self.team.read("Artifacts/Put", contents=[in_base64(self.team.mark)])["digests"][0]

    @cached_property
    def tree(self) -> Any:
        entry = f"f{len(self.team.mark)}\0{self.team.mark}\0{self.digest}\0"
        return self.team.read("Artifacts/Put", contents=[in_base64(entry)])["digests"][0]

    @cached_property
    def idea(self) -> Any:
        return self.team.do("Ideas/Add", title=f"{self.team.mark} {self.name}")["idea"]["id"]

    @cached_property
    def agent_token(self) -> Any:
        terminal = {"instructions": self.team.mark}
        token = self.team.do("Agents/Start", agent=self.name, terminal=terminal)["token"]
        screen = {"screen": self.team.mark, "screenNumber": 1}
        self.team.server.call("Agents/Attend", screen, token).need()
        self.team.do("Mailboxes/Send", to=self.name, text=self.team.mark)
        return token

    @property
    def agent(self) -> str:
        return self.name if self.agent_token else ""

    @cached_property
    def dead(self) -> Any:
        mail = {"requestId": new_name(), "to": "nobody", "text": self.team.mark}
        sent = self.team.server.call("Mailboxes/Send", mail, self.agent_token).need()
        return sent["delivery"]["id"]

    @cached_property
    def schedule(self) -> str:
        name = f"{self.team.mark}-{self.name}"
        terms = {"name": name, "cron": self.seldom, "workflow": self.published}
        self.team.do("Schedules/Set", schedule=terms)
        return name

    @cached_property
    def token(self) -> str:
        return hash_of(self.team.issue(self.team.mark, scope={"queues": ["jobs"]}))[:12]


@dataclass
class Caller:
    name: str
    token: str | Callable[[Scene], str]
    # The words of the table that cover it.
    words: str = ""
    refusals: tuple[str, ...] = ("permission_denied",)

    def is_due(self, row: Row) -> bool:
        return not row.due.isdisjoint(self.words.split())

    def call(self, row: Row, scene: Scene) -> Callable[[], Answer]:
        """Makes all that the call needs, and leaves the call itself for later."""
        token = self.token if isinstance(self.token, str) else self.token(scene)
        request = scene.fill(row.request)
        return lambda: scene.team.server.call(row.method, request, token, "red")


def callers_of(red: Team, blue: Team, own: Team) -> list[Caller]:
    expires = time.time() + 1
    expired = red.issue("administrator", expiresUs=int(expires * 1e6))
    revoked = red.issue("administrator")
    red.do("Tokens/Revoke", id=hash_of(revoked)[:12])
    red.do("Teams/Apply", files=files_of(red.policy.replace("members:", "members:\n  left: view")))
    left = red.issue("left")
    red.do("Teams/Apply", files=files_of(red.policy))
    other = Scene(red)
    task = other.assignment["token"]
    forged = task[:-1] + ("1" if task.endswith("0") else "0")
    unknown = ("unauthenticated",)
    callers = [
        Caller("no token", "", refusals=unknown),
        Caller("a made-up token", "stet.red." + "0" * 48, refusals=unknown),
        Caller("a token's hash", hash_of(red.first), refusals=unknown),
        Caller("an expired token", expired, refusals=unknown),
        Caller("a revoked token", revoked, refusals=unknown),
        Caller("a task's token, altered", forged, refusals=unknown),
        Caller("an ended task", other.completed(new_name(), 0), refusals=REFUSALS),
        Caller("a former member", left),
        Caller("another team's administrator", blue.first),
        Caller("another team's worker", blue.worker),
        Caller("a viewer", red.issue("viewer"), "view"),
        Caller("an administrator, narrowed", red.issue("first", scope={"views": True}), "view"),
        Caller("an operator", red.issue("operator"), "view operate"),
        Caller("an approver", red.issue("approver"), "view approve"),
        Caller("an amender", red.issue("amender"), "view approve amend"),
        Caller("a waiver", red.issue("waiver"), "view approve waive"),
        Caller("an administrator", red.issue("administrator"), "view operate approve administer"),
        Caller("the queue's worker", red.worker, "worker its-worker"),
        Caller("another queue's worker", red.issue("w", scope={"queues": ["others"]}), "worker"),
        Caller("the pool's worker", own.worker, "pool"),
        Caller("an unshared pool's worker", own.issue("w", scope={"queues": ["others"]})),
        Caller("the run's task", lambda scene: scene.assignment["token"], "task its-task"),
        Caller("another run's task", task, "task"),
        Caller("the agent", lambda scene: scene.agent_token, "agent its-agent"),
        Caller("another agent", other.agent_token, "agent"),
        Caller("a viewer of the server", own.issue("viewer")),
        Caller("the server's administrator", own.first, "server"),
    ]
    time.sleep(max(0, expires - time.time()))
    return callers


def tells(answer: Answer) -> bool:
    text = json.dumps(answer.body)
    return SECRET in text or in_base64(SECRET) in text


def at_rest(read: Callable[[], Any]) -> Any:
    """What `read` gives once the letters between streams have arrived."""
    for _ in range(100):
        before = read()
        time.sleep(0.2)
        if read() == before:
            return before
    raise SystemExit("the server does not come to rest")


def check_refusals(rows: list[Row], callers: list[Caller], scene: Scene) -> Iterator[str]:
    """Whoever is not due a method is refused, learns nothing, and adds nothing to the log."""
    calls = [
        (row, each, each.call(row, scene))
        for row in rows
        for each in callers
        if not each.is_due(row)
    ]

    def check(signals: bool) -> Iterator[str]:
        for row, each, call in calls:
            if (row.method == "Runs/Signal") == signals:
                answer = call()
                if answer.code not in (*each.refusals, row.refusal) or tells(answer):
                    yield f"{row.method} is not due to {each.name}, who got {answer}"

    # A run records the signals that its own rules turn away.
    yield from check(signals=True)
    before = at_rest(lambda: scene.team.read("Admin/Status"))
    yield from check(signals=False)
    if scene.team.read("Admin/Status") != before:
        yield "the calls that were to be refused changed the log"


def check_strangers(rows: list[Row], scene: Scene, blue: Team) -> Iterator[str]:
    """Within a team of their own, callers name red's things, or have things of the same names."""
    twin = Scene(blue, scene.name)
    everything = dict.fromkeys("views operates approves administers amends waives".split(), True)
    strangers = {
        "task": (twin.assignment["token"], "red"),
        "agent": (twin.agent_token, "red"),
        "administrator": (blue.issue("first", scope={**everything, "queues": ["*"]}), ""),
    }
    scene.fill("$idea")
    streams = [scene.run, scene.asking, scene.accepted, f"@{scene.agent}", "+team", "+ideas"]
    before = at_rest(lambda: [scene.team.read("Runs/Log", run=each) for each in streams])
    for name, (token, header) in strangers.items():
        for row in rows:
            request = scene.fill(row.request)
            answer = blue.server.call(row.method, request, token, header)
            if tells(answer) and SECRET not in json.dumps(request):
                yield f"{row.method} tells another team's {name} {answer}"
    if [scene.team.read("Runs/Log", run=each) for each in streams] != before:
        yield "another team's calls changed this one's streams"


def check_dues(rows: list[Row], callers: list[Caller], red: Team) -> Iterator[str]:
    """Whoever is due a method has it carried out."""
    telling = set()
    for row in rows:
        shared = Scene(red)
        is_change = "requestId" in row.request or row.method == "Tasks/Complete"
        for each in callers:
            if each.is_due(row):
                answer = each.call(row, Scene(red) if is_change else shared)()
                if answer.code != row.code:
                    yield f"{row.method} is due to {each.name}, who got {answer}"
                if tells(answer):
                    telling.add(row.method)
    readers = {"Runs/Get", "Runs/Output", "Artifacts/Read", "Mailboxes/List", "Agents/Screen"}
    for method in readers.intersection(row.method for row in rows) - telling:
        yield f"{method} did not show the secret to anybody, so nothing is known of leaks"


def faults_of(server: Server, rows: list[Row], methods: set[str], only: str) -> Iterator[str]:
    ruled = {row.method for row in rows}
    yield from (f"{each} has no row in the table" for each in sorted(methods - ruled))
    yield from (f"{each} is in the table, and in no schema" for each in sorted(ruled - methods))
    absent = [each for each in methods if server.call(each, {}).code == "unimplemented"]
    yield from (f"{each} is not served" for each in sorted(absent))
    if absent or ruled != methods:
        return
    rows = [row for row in rows if only in ("", row.method)]
    red, blue = Team(server, "red", SECRET), Team(server, "blue", "plain")
    callers = callers_of(red, blue, Team(server, "stet", "plain"))
    scene = Scene(red)
    yield from check_refusals(rows, callers, scene)
    yield from check_strangers(rows, scene, blue)
    yield from check_dues(rows, callers, red)
    print(f"Called {only or 'every method'} as {len(callers)} callers")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("address")
    parser.add_argument("--schemas", type=Path, default=HERE.parents[1] / "schemas")
    parser.add_argument("--table", type=Path, default=HERE / "due.txt")
    parser.add_argument("--only", metavar="METHOD", default="")
    given = parser.parse_args()
    code = 0
    rows = list(rows_in(given.table))
    for fault in faults_of(Server(given.address), rows, methods_in(given.schemas), given.only):
        print(fault)
        code = 1
    return code


if __name__ == "__main__":
    sys.exit(main())
