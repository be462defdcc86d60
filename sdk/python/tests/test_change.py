"""What an edit is made of, evidence with `tests`, and hidden files."""

import json
import subprocess
import sys

import pytest
import stet
from conftest import cli, eventually, listing, write

EDITOR = {"may": ["edit"]}


def events_of(client, run, kind):
    entries = client.call("Runs/Log", {"run": run.id})["entries"]
    return [each["event"][kind] for each in entries if kind in each["event"]]


def track_all(folder):
    for words in (["init", "-q"], ["add", "-f", "."]):
        subprocess.run(["git", *words], cwd=folder, check=True)


def test_an_edit_is_what_stets_own_worker_would_take(client, flow, work, queue, tmp_path):
    project = {".gitignore": "*.log\nout/\n.venv\n", "old/CACHEDIR.TAG": "", "out/.keep": ""}
    write(tmp_path / "project", project)
    track_all(tmp_path / "project")
    taken = [
        *("build/lib/by-hand.py", "gradle/build.gradle.kts", "java/pom.xml", "old/new.txt"),
        *("py/setup.py", "rust/Cargo.toml", "target/goal.txt", "vendor/node_modules/x.js"),
    ]
    left = [
        *(".venv/pyvenv.cfg", "env/pyvenv.cfg", "env/x.log", "conda/conda-meta/history"),
        *("b/CMakeCache.txt", "m/meson-private/x", "cache/CACHEDIR.TAG", ".gradle/x", ".eggs/x"),
        *("node_modules/.bin/x", "py/a.egg-info/x", "py/build/lib/a.py", "gradle/build/x"),
        *("java/target/x", "rust/target/x", "__pycache__/x.log", "out/new.txt"),
        *("z.log", "a.log", "py/out/x", "py/caf\udce9.log"),
    ]
    made = write(tmp_path / "made", dict.fromkeys(taken + left, ""))
    work(lambda task: write(task.folder, dict.fromkeys(taken + left, "")) and None)

    ours = client.run(flow(role=EDITOR, workspace="project"))
    command = {**EDITOR, "use": "command", "queue": f"{queue}-own", "run": f"cp -r {made}/. ."}
    cli("run", flow(role=command, workspace="project"), "--id", queue)
    theirs = client.get(queue)

    client.download(ours.subject, tmp_path / "out")
    assert listing(tmp_path / "out") == sorted([*project, *taken])
    assert ours.subject == theirs.subject
    for run in (ours, theirs):
        ignored = events_of(client, run, "taskFinished")[0]["ignored"]
        assert ignored == ["a.log", "py/caf\ufffd.log", "py/out/", "z.log"]


def test_an_ignored_name_shows_no_secret(client, flow, work, tmp_path):
    write(tmp_path / "project", {".gitignore": "*.log"})
    work(lambda task: (task.folder / "made-up-4711.log").touch(), secrets={"KEY": "made-up-4711"})
    run = client.run(flow({"env": {"KEY": {"secret": "KEY"}}}, role=EDITOR, workspace="project"))
    assert events_of(client, run, "taskFinished")[0]["ignored"] == ["***.log"]


RUNNER = """
import glob, runpy
cases = [it for file in glob.glob("test_*.py") for it in runpy.run_path(file).items()]
cases = [(name, case) for name, case in cases if name.startswith("test_")]
print(f"1..{len(cases)}")
for name, case in cases:
    try:
        case()
        print("ok -", name)
    except AssertionError:
        print("not ok -", name)
"""


def test_a_handler_runs_each_pairing_on_its_own_tree(client, flow, work, tmp_path):
    old_test = "import calc\ndef test_one(): assert calc.twice(1) == 2\n"
    new_test = "import calc\ndef test_two(): assert calc.twice(2) == 4\n"
    write(tmp_path / "project", {"calc.py": "def twice(n): return n + 1", "test_old.py": old_test})
    seen = []

    def edit(task):
        write(task.folder, {"calc.py": "def twice(n): return n * 2", "test_new.py": new_test})

    def check(task):
        is_mended = "*" in (task.folder / "calc.py").read_text()
        seen.append((is_mended, (task.folder / "test_new.py").exists(), task.input, task.key))
        command = [sys.executable, "-SBc", RUNNER]
        return subprocess.run(command, cwd=task.folder, capture_output=True).stdout

    work(edit, also={"check": check})
    contract = {
        "evidence": {"unit": {"from": "check", "format": "tap", "tests": "test_*.py"}},
        "claims": {"proved": "size(change.proving) > 0 && size(change.broken) == 0"},
    }
    file = flow(role=EDITOR, workspace="project", contract=contract, output="change.proving")
    whole = json.loads(file.read_text())
    whole["states"]["work"]["tasks"]["check"]["input"] = "${{ rerun }}"
    file.write_text(json.dumps(whole))
    run = client.run(file)

    assert (run.outcome, run.output) == ("accepted", ["test_two"])
    assert [each[:3] for each in seen[:2]] == [(False, False, []), (True, True, [])]
    assert (False, True, ["test_two"]) in [each[:3] for each in seen]
    # A handler that remembers its answers by key must not give one tree's report for another.
    assert len({each[3] for each in seen}) == len(seen)


@pytest.fixture
def hiding(tmp_path, queue):
    """Writes a workflow with hidden files, in which the role `other` serves `queue`."""

    def make(other, task, witness):
        write(tmp_path, {"project/a.txt": "a", "secret/test.sh": "exit 1"})
        tasks = {"do": {"role": "other", **task}, "check": {"role": "ci", "run": "sh test.sh"}}
        whole = {
            "stet": 1,
            "name": "hiding",
            "workspace": "project",
            "roles": {"other": {"queue": queue, **other}, "ci": {"kind": "runner"}},
            "contract": {
                "evidence": {"held": {"from": witness, "format": "exit", "hidden": "secret"}},
                "claims": {"works": "evidence.held.code == 0"},
            },
            "initial": "work",
            "states": {"work": {"tasks": tasks, "judge": True, "on": {"passed": "accepted"}}},
        }
        (tmp_path / "hiding.json").write_text(json.dumps(whole))
        return tmp_path / "hiding.json"

    return make


def test_a_file_with_hidden_files_is_left_to_the_command(client, hiding):
    with pytest.raises(stet.Error, match="`secret`.*`stet run`, or publish it") as refusal:
        client.start(hiding({"kind": "runner"}, {"run": "true"}, "check"))
    assert refusal.value.code == "invalid_argument"


@pytest.mark.parametrize("witness", ["do", "check"])
def test_no_handler_runs_where_files_are_hidden(client, hiding, work, queue, tmp_path, witness):
    seen = []
    work(seen.append)
    cli("workflow", "publish", hiding({"kind": "runner"}, {"run": "sh test.sh"}, witness))
    run = client.start("hiding", workspace=tmp_path / "project")
    eventually(lambda: seen or events_of(client, run, "taskFinished"))
    assert seen == []
    assert "no worker for it can hide" in events_of(client, run, "taskFinished")[0]["reason"]


def test_a_base_has_none_of_a_published_workflows_hidden_files(client, hiding, tmp_path):
    cli("workflow", "publish", hiding({"kind": "runner"}, {"run": "true"}, "check"))
    run = client.start("hiding", workspace=tmp_path)
    client.download(run.subject, tmp_path / "out")
    assert listing(tmp_path / "out") == ["hiding.json", "project/a.txt"]
    with pytest.raises(stet.Error, match="lies in a hidden folder"):
        client.start("hiding", workspace=tmp_path / "secret")
    track_all(tmp_path)
    with pytest.raises(stet.Error, match="git has its files"):
        client.start("hiding", workspace=tmp_path)
