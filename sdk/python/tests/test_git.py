"""`diff`, `verify` and `land`, on real repositories."""

import asyncio
import json
import os
import shutil
import subprocess
import sys
import uuid
from pathlib import Path

import pytest
import stet
from conftest import Server, cli, eventually, write

# The agent is a shell, which runs the request.
WORKFLOW = """
stet: 1
name: shop
inputs:
  request: {type: string}
  sizes: {type: array, default: []}
workspace: .
roles:
  coder: {kind: agent, may: [edit], use: command, run: head -1 | sh}
  ci: {kind: runner}
  lead: {kind: human}
contract:
  evidence:
    check: {from: check, format: exit}
  claims:
    works: evidence.check.code == 0
output: input
initial: edit
states:
  edit:
    tasks: {patch: {role: coder, prompt: "${{ input.request }}"}}
    on: {done: check, error: rejected}
  check:
    tasks: {check: {role: ci, run: sh test.sh}}
    judge: true
    on:
      passed: [{if: size(input.sizes) > 2, to: ask}, accepted]
      failed: rejected
  ask:
    decide: lead
    on: {accept: accepted, reject: rejected}
"""


def git(folder, *words, input=None):
    ran = subprocess.run(["git", *words], cwd=folder, input=input, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stderr
    return ran.stdout.strip()


@pytest.fixture
def repo(tmp_path):
    files = {"stet.yaml": WORKFLOW, "test.sh": "! test -e a -a -e b\n", "old": "old\n"}
    folder = write(tmp_path / "repo", files)
    git(folder, "init", "-qb", "main")
    git(folder, "config", "user.name", "Test")
    git(folder, "config", "user.email", "test@example.com")
    git(folder, "add", ".")
    git(folder, "commit", "-qm", "Begin")
    return folder


def do(repo, request, env=None):
    id = uuid.uuid4().hex
    command = ["stet", "do", request, "--id", id, "--work"]
    subprocess.run(command, cwd=repo, env=os.environ | (env or {}), capture_output=True)
    return id


def branch(repo, name, files):
    git(repo, "switch", "-q", "--detach")
    git(write(repo, files), "add", ".")
    git(repo, "commit", "-qm", f"Make {name}")
    git(repo, "update-ref", f"refs/heads/{name}", "HEAD")
    git(repo, "switch", "-q", "main")


def refusal_of(call, *arguments, **options):
    with pytest.raises(stet.Error) as refused:
        call(*arguments, **options)
    return refused.value


def test_a_diff_is_a_patch_that_git_applies(client, repo):
    request = r"rm old; echo >>test.sh; printf '\377\0' >a; printf 'x\342\200\250y\n' >é"
    run = client.get(do(repo, request))
    diff = client.diff(run)
    assert (diff.id, diff.subject) == (run.id, run.subject)
    assert diff.files == {"a": "added", "old": "removed", "test.sh": "modified", "é": "added"}
    git(repo, "apply", input=diff.patch)
    assert (repo / "a").read_bytes() == b"\xff\0"
    assert (repo / "é").read_text() == "x\u2028y\n"


def test_a_diff_can_be_of_a_failed_attempt(client, repo):
    run = do(repo, "touch half; exit 1")
    assert (client.diff(run).files, client.diff(run).patch) == ({}, "")
    assert client.diff(run, task="patch", visit=1, attempt=1).files == {"half": "added"}
    assert refusal_of(client.diff, run, task="patch", attempt=9).code == "not_found"


def test_every_outcome_of_a_verification_is_a_result(client, repo, tmp_path, monkeypatch):
    branch(repo, "good", {"a": ""})
    monkeypatch.chdir(tmp_path)
    run = client.verify(
        "good", base="main", folder="repo", inputs={"sizes": [1, "2"]}, summary="record.md"
    )
    assert (run.outcome, run.output) == ("accepted", {"request": "Make good", "sizes": [1, "2"]})
    assert run.id in (tmp_path / "record.md").read_text()

    monkeypatch.chdir(repo)
    assert client.verify("good", base="main", inputs={"sizes": [1, 2, 3]}).outcome == "escalated"
    write(repo, {"a": "", "b": ""})
    run = client.verify(base="main", id="working-tree")
    assert (run.id, run.outcome) == ("working-tree", "rejected")


def test_text_stays_text(client, repo):
    branch(repo, "--help", {"a": ""})
    git(repo, "update-ref", "refs/heads/--json", "main")
    request = "--id=x\n$(exit 1) [a,b] 'q'"
    run = client.verify("--help", base="--json", folder=repo, inputs={"request": request})
    assert (run.outcome, run.output["request"]) == ("accepted", request)
    assert client.diff(run).files == {"a": "added"}

    (landing,) = client.land(do(repo, "touch c"), onto="--json", folder=repo)
    assert landing.commit == git(repo, "rev-parse", "refs/heads/--json")
    for call in (client.diff, client.land):
        assert "--help" in refusal_of(call, "--help").message


def test_of_two_that_break_together_the_first_lands(client, repo):
    one, two = client.get(do(repo, "touch a")), do(repo, "touch b")
    first, second = client.land([one, two], folder=repo)
    assert (first.id, first.landed, first.reason, first.rework) == (one.id, True, None, None)
    assert first.commit == git(repo, "rev-parse", "main")
    assert client.get(first.proof).outcome == "accepted"
    assert (second.id, second.landed, second.commit) == (two, False, None)
    assert second.reason and second.queue == first.queue
    assert (repo / "a").exists() and not (repo / "b").exists()
    assert client.land([], folder=repo) == []


def test_bad_input_is_an_error(client, repo, tmp_path):
    branch(repo, "broken", {"stet.yaml": WORKFLOW + "colour: red\n"})
    rejected = do(repo, "touch a b")
    for options, words in [
        ({"revision": "nowhere"}, "nowhere"),
        ({"revision": "a\0b"}, "null"),
        ({"base": ""}, "--base"),
        ({"base": "broken"}, "colour"),
        ({"folder": tmp_path / "absent"}, "absent is not a folder"),
        ({"inputs": {"sizes": 3}}, "sizes"),
        ({"inputs": {"request=a": "b"}}, "request=a"),
        ({"slots": 0}, "--slots"),
    ]:
        refusal = refusal_of(client.verify, **{"base": "main", "folder": repo} | options)
        assert (refusal.code, words in refusal.message) == ("invalid_argument", True), refusal
    assert refusal_of(client.diff, "").code == "invalid_argument"
    assert refusal_of(client.diff, "absent").code == "not_found"
    assert refusal_of(client.land, rejected, folder=repo).code == "failed_precondition"


def test_a_missing_program_is_named(client, tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    refusal = refusal_of(client.diff, "any")
    assert refusal.code == "failed_precondition"
    assert "put its folder on the PATH" in refusal.message


@pytest.fixture
def calls(tmp_path, monkeypatch):
    """Has each `stet` from now on note its process and its arguments."""
    notes = tmp_path / "calls"
    script = f'#!/bin/sh\necho $$ "$@" >>{notes}\nexec {shutil.which("stet")} "$@"\n'
    (write(tmp_path / "bin", {"stet": script}) / "stet").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}/bin:{os.environ['PATH']}")
    return notes


def test_the_program_calls_as_the_client_does(repo, tmp_path, calls, monkeypatch):
    with Server(tmp_path / "home") as server:
        admin = cli("team", "create", "red", "--admin", "admin", env=server.env).strip()
        env = {"STET_SERVER": server.address, "STET_TOKEN": admin}
        policy = "team: red\nmembers: {admin: [administer], robot: [view, operate]}"
        cli("team", "apply", write(tmp_path, {"policy.yaml": policy}) / "policy.yaml", env=env)
        rights = ("--may", "view", "--may", "operate", "--queue", "*")
        token = cli("token", "create", "robot", *rights, env=env).strip()
        run = do(repo, "touch a", env | {"STET_TOKEN": token})
        monkeypatch.setenv("STET_HOME", str(tmp_path / "home"))
        local, stranger = stet.Client(token=token), stet.Client(token="made-up")
        for name in ("STET_SERVER", "STET_TOKEN", "STET_TEAM"):
            monkeypatch.setenv(name, "wrong")
        with local, stranger, stet.Client(server.address, token=token, team="") as named:
            assert named.diff(run).files == {"a": "added"}
            assert named.land(run, folder=repo, work=True)[0].landed
            proof = local.verify("main", base="main~", folder=repo, work=True, labels={"a": "b"})
            assert proof.outcome == "accepted"
            tasks = named.call("Runs/Get", {"run": proof.id})["run"]["tasks"]
            (check,) = [each for each in tasks if each["name"] == "check"]
            assert {"name": "a", "value": "b"} in check["labels"]
            assert refusal_of(stranger.diff, run).code == "unauthenticated"
        with stet.Client(server.address, token=token, team="blue") as other:
            assert refusal_of(other.diff, run).code == "permission_denied"
    assert " land " in calls.read_text() and token not in calls.read_text()


def test_a_landing_carries_its_rework(client, tmp_path, monkeypatch):
    landing = {"id": "a", "landed": True, "commit": "c", "proof": "p", "reason": None}
    landing |= {"queue": "q", "rework": "a-again"}
    script = f"#!{sys.executable}\nprint({json.dumps(landing)!r})\n"
    (write(tmp_path, {"stet": script}) / "stet").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert client.land("a") == [stet.Landing(**landing)]


def is_running(word):
    return subprocess.run(["pgrep", "-f", word], capture_output=True).returncode == 0


@pytest.mark.parametrize("command", ["verify", "land"])
def test_cancelling_ends_the_program_and_its_tasks(client, repo, calls, command):
    run = do(repo, "touch a")
    sleep = f"sleep 60.{uuid.uuid4().int % 10**9}"
    git(write(repo, {"test.sh": sleep}), "commit", "-qam", "Dawdle")

    async def cancel():
        async with stet.AsyncClient() as own:
            call = asyncio.create_task(
                own.land(run, folder=repo)
                if command == "land"
                else own.verify(base="main~", folder=repo)
            )
            await asyncio.to_thread(eventually, lambda: is_running(sleep))
            call.cancel()
            with pytest.raises(asyncio.CancelledError):
                await call
            lines = [line.split() for line in calls.read_text().splitlines()]
            (pid,) = [line[0] for line in lines if line[1] == command]
            assert not Path("/proc", pid).exists() and not is_running(sleep)

    asyncio.run(cancel())
    if command == "land":
        (landing,) = client.land(run, folder=repo, withdraw=True)
        assert (landing.landed, landing.reason) == (False, "it was withdrawn")
