import asyncio
import json
import subprocess
from base64 import b64decode

import pytest
import stet
from conftest import cli, listing, submit, write

ASKING = """
stet: 1
name: asking
roles: {owner: {kind: human}}
vars: {said: none}
output: vars.said
initial: waiting
states:
  waiting:
    on: {go: {to: review, set: {said: event.word}}}
  review:
    decide: {role: owner, prompt: "Is ${{ vars.said }} right?"}
    on:
      no: {to: rejected, reason: "${{ brief }} ${{ event.marks }}"}
      later: waiting
"""


@pytest.fixture
def asking(tmp_path):
    return write(tmp_path, {"asking.yaml": ASKING}) / "asking.yaml"


def test_a_signal_and_a_decision_move_a_run(client, asking):
    run = client.start(asking)
    assert (run.workflow, run.state, run.outcome, run.requests) == ("asking", "waiting", None, ())
    client.signal(run, "go", {"word": "naïve"})
    (request,) = client.wait(run, until=lambda run: run.requests).requests
    assert (request.role, request.prompt) == ("owner", "Is naïve right?")
    assert sorted(request.events) == ["later", "no"]
    client.decide(request, "no", {"marks": 3}, reason="Too plain")
    ended = client.wait(run.id)
    assert (ended.outcome, ended.reason) == ("rejected", "Too plain 3")


def test_a_wait_can_time_out_and_a_run_can_be_cancelled(client, asking):
    run = client.start(str(asking))
    with pytest.raises(TimeoutError, match="still in `waiting`"):
        client.wait(run, timeout=0.1)
    client.cancel(run, "No longer needed")
    ended = client.wait(run, until=lambda run: False)
    assert ended.outcome == "cancelled" and "No longer needed" in ended.reason


def test_an_id_attaches_only_to_the_same_request(client, flow, queue):
    file = flow(inputs={"n": {"type": "integer"}})
    assert client.start(file, {"n": 1}, id=queue) == client.start(file, {"n": 1}, id=queue)
    with pytest.raises(stet.Error) as refused:
        client.start(file, {"n": 2}, id=queue)
    assert refused.value.code == "already_exists"


def test_refusals_have_a_code_and_say_why(client, flow, tmp_path):
    write(tmp_path, {"torn.yaml": "stet: [1\n", "typo.yaml": ASKING.replace("decide", "decid")})
    for call, code, message in [
        (lambda: client.get("nothing"), "not_found", "no run `nothing`"),
        (lambda: client.start(tmp_path / "none.yaml"), "invalid_argument", "cannot read .*none"),
        (lambda: client.start(tmp_path / "torn.yaml"), "invalid_argument", "torn.yaml:1:.*YAML"),
        (lambda: client.start(tmp_path / "typo.yaml"), "invalid_argument", "typo.yaml:12:.*decid"),
        (lambda: client.start(flow(), {"odd": 1}), "invalid_argument", "odd"),
        (lambda: client.start(flow(), {"big": "x" * 9_000_000}), "invalid_argument", "`message`"),
        (lambda: client.start(flow(files="*.txt")), "invalid_argument", r"matches `\*.txt`"),
        (lambda: client.start(flow(workspace="none")), "invalid_argument", "not a folder"),
        (lambda: client.call("Runs/Nothing"), "unimplemented", "no method"),
        (lambda: client.work("no queue", print), "invalid_argument", "queue"),
        (lambda: client.download("", tmp_path), "invalid_argument", "not empty"),
        (lambda: stet.Client("ftp://127.0.0.1:1"), "invalid_argument", "neither https"),
    ]:
        with pytest.raises(stet.Error, match=message) as refused:
            call()
        assert refused.value.code == code


def test_a_changed_file_is_sent_again(client, flow):
    assert client.start(flow(name="first")).workflow == "first"
    assert client.start(flow(name="second")).workflow == "second"


def test_what_a_workflow_names_is_sent_as_the_command_sends_it(client, tmp_path):
    task = "{role: doer, prompt: {file: %s}}"
    common = """
stet: 1
name: family
x-role: &external {kind: runner, use: external, queue: nobody}
roles: {doer: {<<: *external}}
initial: on
"""
    write(
        tmp_path,
        {
            "top.yaml": f"""{common}
files: [notes]
contract: [./rules.yaml]
x-tasks: &shared {{first: {task % "./first.md"}}}
states:
  on:
    initial: inner
    states:
      inner: {{tasks: {{<<: *shared, child: {{workflow: sub/child.yaml}}}}, judge: true}}
    on: {{passed: accepted}}
""",
            "rules.yaml": "evidence: {it: {from: first, format: exit}}\n"
            "claims: {ok: evidence.it.code == 0}",
            "first.md": "First\r\n",
            "notes/a/b.txt": "b",
            "notes/__pycache__/c.pyc": "c",
            "sub/child.yaml": f"""{common}
files: "*.md"
states: {{on: {{tasks: {{second: {task % "../sub/second.md"}}}, on: {{done: rejected}}}}}}
""",
            "sub/second.md": "Second",
        },
    )

    def pinned(run):
        (first, *_) = client.call("Runs/Log", {"run": run})["entries"]
        started = next(each for each in first["event"].values() if "definition" in str(each))
        read = client.call("Artifacts/Read", {"ranges": [{"digest": started["definition"]}]})
        command = ["protoc", "--decode_raw"]
        fields = subprocess.check_output(command, input=b64decode(read["pieces"][0]["data"]))
        # The order of the files after the first is of no matter.
        own, *named = fields.split(b"\n}\n")
        return own, sorted(named), started["files"]

    assert pinned(client.start(tmp_path / "top.yaml").id) == pinned(submit(tmp_path / "top.yaml"))


@pytest.mark.parametrize("inside", ["", "src"])
def test_a_workspace_has_the_files_that_the_command_takes(client, flow, tmp_path, inside):
    root = write(
        tmp_path / "repository",
        {
            ".gitignore": "*.log\n!keep.log\n/top\nbuild/\nsrc/**/deep\n\\#odd\n",
            "top": "",
            "src/.gitignore": "local  \n[^a]x\n",
            **{f"src/{name}": name for name in "a.log keep.log top local ax bx #odd é".split()},
            **{f"src/{name}": "" for name in "build/tracked build/not a/b/deep a.b a/c".split()},
            **{f"src/{name}": "" for name in "excluded unit.xml __pycache__/x.pyc".split()},
            "src/large": bytes(range(256)) * 10_000,
        },
    )
    (root / "src/link").symlink_to("ax")
    (root / "src/ax").chmod(0o755)
    script = "git init -q; git add -f src/build/tracked; echo excluded >>.git/info/exclude"
    subprocess.run(script, shell=True, cwd=root, check=True)
    report = {"from": "check", "format": "junit", "file": "./**/unit.xml"}
    file = flow(contract={"evidence": {"u": report}, "claims": {"ok": "evidence.u.failed == 0"}})

    run = client.start(file, workspace=root / inside)
    client.download(run.subject, tmp_path / "out")
    out = tmp_path / "out" / ("" if inside else "src")
    wanted = ".gitignore a.b a/c ax build/tracked keep.log large link top é"
    assert listing(out) == wanted.split()
    assert (out / "large").read_bytes() == (root / "src/large").read_bytes()
    assert (out / "link").is_symlink() and (out / "ax").stat().st_mode & 0o100

    by_command = submit(file, "--workspace", root / inside)
    assert json.loads(cli("status", by_command, "--json"))["subject"] == run.subject


def test_more_runs_than_connections_can_be_awaited(flow, queue):
    file = flow({"prompt": "${{ input.n }}"}, inputs={"n": {"type": "string"}})

    async def echo(task):
        return task.prompt

    async def main():
        async with stet.AsyncClient() as client:
            runs = asyncio.gather(*(client.run(file, {"n": str(n)}) for n in range(700)))
            await asyncio.sleep(0.2)
            working = asyncio.create_task(client.work(queue, echo, slots=100))
            outputs = [run.output for run in await runs]
            client.drain()
            await working
            return outputs

    assert asyncio.run(main()) == [str(n) for n in range(700)]


def test_a_long_home_gets_its_server_started(monkeypatch, tmp_path):
    monkeypatch.setenv("STET_HOME", str(tmp_path / ("long" * 40)))
    try:
        with stet.Client() as client:
            assert client.call("Runs/List") == {}
        with pytest.raises(RuntimeError, match="closed"):
            client.call("Runs/List")
    finally:
        cli("stop")
