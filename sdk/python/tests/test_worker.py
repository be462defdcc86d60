import asyncio
import json
import signal
import subprocess
import sys
import threading

import pytest
import stet
from conftest import cli, eventually, listing, write

AT_ONCE = {"retry": {"attempts": 3, "backoff": "1ms"}}
EDITOR = {"may": ["edit"]}


def task_of(client, run, name="do"):
    tasks = client.call("Runs/Get", {"run": run.id})["run"]["tasks"]
    return next(each for each in tasks if each["name"] == name)


@pytest.mark.parametrize("size", [10, 3_000_000])
def test_a_brief_and_an_output_arrive_whole(client, flow, work, size):
    seen = []
    work(lambda task: seen.append(task) or {"echo": task.prompt, "n": task.input["n"]})
    given = {"prompt": "${{ input.text }}", "input": {"n": 2**60 + 1}, "env": {"MODE": "fast"}}
    file = flow(given | {"output": "json"}, inputs={"text": {"type": "string"}})
    text = "é" + "x" * size
    run = client.run(file, {"text": text})
    assert run.output == {"echo": text, "n": 2**60 + 1}
    (task,) = seen
    assert (task.run, task.name, task.role, task.visit) == (run.id, "do", "doer", 1)
    assert task.env == {"MODE": "fast"}


@pytest.mark.parametrize(
    ("returned", "output"),
    [(None, ""), (b"bytes", "bytes"), ("line\n", "line"), ("x" * 50_000 + "\n", "x" * 50_000)],
    ids=["none", "bytes", "line", "long"],
)
def test_what_a_handler_returns_is_its_output(client, flow, work, returned, output):
    work(lambda task: returned)
    assert client.run(flow()).output == output


async def meets_a_cancellation(task):
    inner = asyncio.create_task(asyncio.sleep(60))
    inner.cancel()
    await inner


@pytest.mark.parametrize(
    ("handler", "reason"),
    [
        (lambda task: 1 / 0, "it raised ZeroDivisionError: division by zero"),
        (lambda task: object(), "it raised TypeError: Object of type object"),
        (lambda task: sys.exit(3), "it exited with code 3"),
        (lambda task: task.spend(usd=float("nan")), "it raised ValueError"),
        (meets_a_cancellation, "it raised CancelledError"),
    ],
)
def test_an_exception_fails_its_task_and_not_the_worker(client, flow, work, handler, reason):
    work(handler, slots=1)
    for _ in range(2):
        run = client.run(flow())
        assert run.outcome == "blocked" and reason in run.reason
    assert "exited" in reason or "Traceback" in cli("output", run.id, "do")


def test_a_retry_keeps_the_key_and_what_was_spent(client, flow, work):
    seen = []

    def handler(task):
        seen.append((task.attempt, task.key, task.usd_cap))
        task.spend(usd=0.25, input_tokens=100, model="small")
        task.spend(output_tokens=10)
        if task.attempt == 1:
            raise stet.Retry("It is busy", after=0.05)

    work(handler)
    run = client.run(flow(AT_ONCE, limits={"usd": 2}))
    assert (run.outcome, run.usd, run.tokens) == ("accepted", 0.5, 220)
    assert seen == [(1, seen[0][1], 2), (2, seen[0][1], 1.75)]


def test_a_log_shows_while_the_task_works_and_afterwards(client, flow, work):
    go = threading.Event()

    def handler(task):
        task.log("Thinking")
        go.wait(30)
        task.log("y" * 10_000)

    work(handler)
    run = client.start(flow())
    eventually(lambda: task_of(client, run).get("lastLine") == "Thinking")
    go.set()
    client.wait(run)
    assert cli("output", run.id, "do") == "Thinking\n" + "y" * 10_000 + "\n"


def test_ideas_reach_the_run_before_the_result(client, flow, work):
    async def handler(task):
        task.idea("")
        task.idea("Cache it", "It is slow.", priority=2)

    work(handler)
    run = client.run(flow(output="ideas.map(each, [each.title, each.body, each.priority])"))
    assert run.output == [["Cache it", "It is slow.", 2]]
    assert "was refused" in cli("output", run.id, "do")


def test_a_token_acts_as_its_task(client, flow, work):
    def handler(task):
        with stet.Client(token=task.token) as own:
            with pytest.raises(stet.Error, match="its own run"):
                own.call("Runs/List")
            return own.get(task.run).state

    work(handler)
    assert client.run(flow()).output == "work"


def test_an_edit_becomes_the_subject(client, flow, work, tmp_path):
    project = {".gitignore": "*.tmp\n", "a.txt": "old", "gone/b.txt": "b"}
    write(tmp_path / "project", project)
    folders = []

    def edit(task):
        folders.append(task.folder)
        (task.folder / "gone/b.txt").unlink()
        write(task.folder, {"a.txt": "new", "x.tmp": "", "__pycache__/x": "", "new/c.txt": "c"})
        return task.prompt + (task.files / "style.md").read_text()

    work(edit)
    write(tmp_path, {"style.md": "Be brief."})
    task = {"prompt": "Mend:", "read": "a.txt", "save": "out/answer.txt"}
    run = client.run(flow(task, role=EDITOR, workspace="project", files="style.md"))
    assert run.outcome == "accepted"
    client.download(run.subject, tmp_path / "out")
    assert listing(tmp_path / "out") == [".gitignore", "a.txt", "new/c.txt", "out/answer.txt"]
    assert (tmp_path / "out/a.txt").read_text() == "new"
    answer = 'Mend:\n\n<file path="a.txt">\nold\n</file>\nBe brief.'
    assert (tmp_path / "out/out/answer.txt").read_text() == answer
    eventually(lambda: not folders[0].exists())


@pytest.mark.parametrize("task", [{"read": "${{ '../x' }}"}, {"save": "${{ '../x' }}"}])
def test_no_path_leads_out_of_the_workspace(client, flow, work, task):
    work(lambda task: "text")
    run = client.run(flow(task, role=EDITOR))
    assert run.outcome == "blocked" and "../x" in run.reason


def test_kept_files_reach_later_tasks_and_the_client(client, flow, work, tmp_path):
    def draw(task):
        write(task.folder, {"shots/a/1.png": b"\x89PNG", "other": ""})

    work(lambda task: listing(task.artifacts), also={"draw": draw})
    file = flow({"gets": "draw", "output": "json"}, before={"draw": {"keep": "shots"}})
    run = client.run(file)
    assert run.output == ["draw/shots/a/1.png"]
    client.download(run.artifacts["draw"], tmp_path / "out")
    assert (tmp_path / "out/shots/a/1.png").read_bytes() == b"\x89PNG"


@pytest.mark.parametrize(
    ("written", "outcome", "reason"),
    [
        ({"r.json": '{"score": 9}'}, "accepted", ""),
        ({"r.json": '{"score": 1}'}, "rejected", "good"),
        ({}, "blocked", "r.json"),
        ({"r.json": '{"score": 9}', "a.txt": "changed"}, "blocked", "a.txt"),
    ],
)
def test_a_report_is_evidence(client, flow, work, tmp_path, written, outcome, reason):
    write(tmp_path / "project", {"a.txt": "a"})
    work(lambda task: None, also={"check": lambda task: write(task.folder, written) and None})
    contract = {
        "evidence": {"r": {"from": "check", "format": "json", "file": "r.json"}},
        "claims": {"good": "evidence.r.data.score > 5"},
    }
    run = client.run(flow(contract=contract, workspace="project"))
    assert run.outcome == outcome and reason in run.reason


def test_secrets_are_filled_in_and_masked(client, flow, work, tmp_path):
    secret = 'made-"up"-4711'
    seen = []

    def handler(task):
        seen.extend([task.env["KEY"], task.input["keys"][0]])
        task.log(f"Using {secret}")
        write(task.folder, {"kept.txt": secret})
        return {"key": secret}

    work(handler, secrets={"KEY": secret})
    named = {"env": {"KEY": {"secret": "KEY"}}, "input": {"keys": [{"secret": "KEY"}]}}
    for prompt in ("", "x" * 50_000):
        run = client.run(flow(named | {"output": "json", "keep": "kept.txt", "prompt": prompt}))
        assert run.output == {"key": "***"}
    assert seen == [secret] * 4
    assert cli("output", run.id, "do") == "Using ***\n"
    client.download(run.artifacts["do"], tmp_path / "out")
    assert (tmp_path / "out/kept.txt").read_text() == "***"
    write(tmp_path / "project", {"old.txt": secret})
    refused = client.run(flow(named, role=EDITOR, workspace="project"))
    assert "wrote a secret into `kept.txt`, the value of KEY," in refused.reason
    assert "has no secret `HOME`" in client.run(flow({"env": {"A": {"secret": "HOME"}}})).reason


def test_a_task_that_asks_for_a_sandbox_is_not_run_without(client, flow, work):
    seen = []
    work(seen.append)
    assert "has no `sandbox`" in client.run(flow({"sandbox": {"network": False}})).reason
    assert seen == []


def test_an_agent_can_decide(client, flow, work, tmp_path):
    write(tmp_path / "project", {"a.txt": "weak"})

    def handle(task):
        return {"event": "drop", "reason": "It is " + json.loads(task.prompt)["files"]["a.txt"]}

    states = {
        "work": {
            "tasks": {"do": {"role": "doer"}, "check": {"role": "checker"}},
            "decide": {"role": "doer", "read": "a.txt"},
            "on": {"drop": {"to": "rejected", "reason": "${{ brief }}"}},
        }
    }
    work(lambda task: None, also={"*": lambda task: task.prompt and handle(task)})
    assert client.run(flow(states=states, workspace="project")).reason == "It is weak"


def test_offers_and_labels_describe_the_worker(client, flow, work):
    work(lambda task: None, offers="gpu", labels={"zone": "west"})
    run = client.start(flow({"requires": "gpu"}))
    assert client.wait(run).outcome == "accepted"
    assert {"name": "zone", "value": "west"} in task_of(client, run)["labels"]


def test_no_more_than_its_slots_run_at_once(client, flow, work):
    running, counts = set(), []
    together = threading.Barrier(3, timeout=30)

    def handler(task):
        running.add(task.run)
        counts.append(len(running))
        together.wait()
        running.discard(task.run)

    runs = [client.start(flow()) for _ in range(12)]
    work(handler, slots=3)
    assert {client.wait(run).outcome for run in runs} == {"accepted"}
    assert max(counts) == 3


@pytest.mark.parametrize("kind", ["plain", "async"])
@pytest.mark.parametrize("cause", ["cancel", "timeout"])
def test_a_handler_hears_that_it_is_not_wanted(client, flow, work, kind, cause):
    begun, stopped = threading.Event(), threading.Event()

    def plain(task):
        task.spend(usd=1)
        begun.set()
        eventually(lambda: task.cancelled)
        stopped.set()
        return "half done"

    async def in_loop(task):
        task.spend(usd=1)
        begun.set()
        try:
            await asyncio.sleep(60)
        finally:
            stopped.set()

    work(plain if kind == "plain" else in_loop)
    run = client.start(flow({"timeout": "500ms" if cause == "timeout" else "1h"}))
    assert begun.wait(30)
    if cause == "cancel":
        client.cancel(run)
        ended = client.wait(run)
        assert stopped.is_set() and (ended.outcome, ended.usd) == ("cancelled", 1)
        assert "unconfirmed" not in client.call("Runs/Get", {"run": run.id})["run"]
    else:
        assert "timed out" in client.wait(run).reason
        assert stopped.wait(30)


PROGRAM = """
import pathlib, sys, time, stet

def handle(task):
    print(task.name, flush=True)
    while not pathlib.Path(sys.argv[2]).exists():
        time.sleep(0.02)

stet.Client().work(sys.argv[1], handle)
"""


@pytest.fixture
def program(queue, tmp_path):
    command = [sys.executable, "-c", PROGRAM, queue, tmp_path / "go"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        yield process
        process.kill()


def test_sigterm_finishes_what_is_in_hand_and_takes_no_more(client, flow, program, tmp_path):
    run = client.start(flow())
    assert program.stdout.readline() == "do\n"
    program.terminate()
    with pytest.raises(subprocess.TimeoutExpired):
        program.wait(0.5)
    (tmp_path / "go").touch()
    assert program.wait(30) == 0
    assert task_of(client, run)["status"] == "TASK_STATUS_SUCCEEDED"
    assert task_of(client, run, "check")["status"] == "TASK_STATUS_QUEUED"


def test_ctrl_c_hands_a_stubborn_task_back_with_no_retry_spent(client, flow, program, work):
    run = client.start(flow({"retry": {"attempts": 1}}))
    assert program.stdout.readline() == "do\n"
    program.send_signal(signal.SIGINT)
    assert program.wait(30) == -signal.SIGINT
    work(lambda task: task.attempt)
    assert client.wait(run, timeout=10).output == "2"


def test_a_loop_that_ends_hands_its_tasks_back(client, flow, queue, work):
    async def main():
        begun = asyncio.Event()

        async def handler(task):
            begun.set()
            await asyncio.sleep(60)

        working = asyncio.create_task(stet.AsyncClient().work(queue, handler))
        await begun.wait()
        assert not working.done()

    run = client.start(flow({"retry": {"attempts": 1}}))
    asyncio.run(main())
    work(lambda task: task.attempt)
    assert client.wait(run, timeout=10).output == "2"
