"""Nothing is lost or leaked under the default settings."""

import asyncio
import errno
import hashlib
import json
import os
import subprocess
import tempfile
import threading
import time
from base64 import b64encode
from pathlib import Path
from types import SimpleNamespace

import pytest
import stet
from conftest import Server, cli, eventually, listing, submit, write
from stet._api import Api
from stet._worker.credentials import find_credentials
from stet._worker.masking import Mask

EDITOR = {"may": ["edit"]}
KEY = "made-up-value-4711-abcd"
CASES = [
    line.split("\t")
    for line in (Path(__file__).parents[3] / "tests/credentials.tsv").read_text().splitlines()
    if line and not line.startswith("#")
]


def events(client, run, kind):
    entries = client.call("Runs/Log", {"run": run.id})["entries"]
    return [each["event"][kind] for each in entries if kind in each["event"]]


def subject_of(client, run, tmp_path):
    folder = Path(tempfile.mkdtemp(dir=tmp_path))
    client.download(run.subject, folder)
    return listing(folder)


@pytest.mark.parametrize(("name", "value", "text", "expected"), CASES, ids=[it[0] for it in CASES])
def test_a_variable_is_masked_by_its_name(name, value, text, expected):
    assert Mask([], find_credentials({name: value})).hide_text(text) == expected


def test_each_line_is_masked_and_so_are_secrets_that_overlap():
    mask = Mask(["first line\n{\nsecond line\n", "line-4711"])
    assert mask.hide_text("> second line\n> {\n> first line-4711") == "> ***\n> {\n> ***"


def test_a_value_is_masked_as_python_spells_it():
    secret = 'it\'s "made" up\x01'
    assert Mask([secret]).hide_text(repr(secret)) == "'***'"


def test_a_tree_that_is_too_deep_is_refused_before_it_is_written(client, tmp_path):
    listings = [b"l0\0link\0target\0"]
    for _ in range(20):
        digest = "sha256:" + hashlib.sha256(listings[-1]).hexdigest()
        listings.append(f"d0\0{'n' * 250}\0{digest}\0".encode())
    stored = client.call("Artifacts/Put", {"contents": [b64encode(it).decode() for it in listings]})
    with pytest.raises(stet.Error, match="path over 4000 bytes"):
        client.download(stored["digests"][-1], tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_what_a_worker_holds_does_not_leave_it(client, flow, work, monkeypatch, tmp_path):
    def handler(task):
        said = f"{KEY} {task.token}"
        task.log(said)
        task.idea(said)
        write(task.folder, {"kept.txt": said})
        return said

    monkeypatch.setenv("FORGE_TOKEN", KEY)
    work(handler)
    run = client.run(flow({"keep": "kept.txt"}, output="[tasks.do.output, ideas[0].title]"))
    assert run.output == ["*** ***"] * 2
    assert cli("output", run.id, "do") == "*** ***\n"
    client.download(run.artifacts["do"], tmp_path / "out")
    assert (tmp_path / "out/kept.txt").read_text() == "*** ***"


@pytest.mark.parametrize(
    ("before", "after", "refused"),
    [
        ({"old": KEY}, {"old": KEY, "new": KEY}, None),
        ({"old": KEY}, {"moved": KEY}, None),
        ({"old": KEY}, {"old": KEY + "!", KEY: ""}, None),
        ({KEY: ""}, {"new": KEY}, None),
        ({"old": KEY.replace("-", "%2D")}, {"new": KEY}, None),
        ({"old": f"--- BEGIN ---\n{KEY}"}, {"new": f"--- BEGIN ---\\n{KEY}"}, None),
        ({"old": ""}, {"new": "made4711"}, None),
        ({"old": "--- BEGIN ---"}, {"new": "--- BEGIN ---"}, None),
        ({"old": "--- BEGIN ---"}, {"new": f"--- BEGIN ---\n{KEY}"}, "new"),
        ({"old": ""}, {"old": KEY}, "old"),
        ({"old": ""}, {"new": KEY.replace("-", "%2D")}, "new"),
        ({"old": ""}, {KEY: ""}, "***"),
    ],
)
def test_an_edit_is_refused_only_for_a_credential_that_is_new_to_the_subject(
    client, flow, work, monkeypatch, tmp_path, before, after, refused
):
    def handler(task):
        for name in before:
            (task.folder / name).unlink()
        write(task.folder, after)

    monkeypatch.setenv("SIGNING_KEY", f"--- BEGIN ---\n{KEY}")
    monkeypatch.setenv("DB_PASSWORD", "made4711")
    write(tmp_path / "project", before)
    work(handler)
    run = client.run(flow(role=EDITOR, workspace="project"))
    if refused:
        assert (
            f"it wrote a secret into `{refused}`, the value of SIGNING_KEY, so its edit is "
            "refused; keep that out of the workspace or, if it is no secret, unset the variable "
            "for Stet"
        ) in run.reason
    else:
        assert run.outcome == "accepted"


@pytest.mark.parametrize("ending", [None, RuntimeError, SystemExit(256)], ids=repr)
def test_a_refused_edit_is_kept_without_its_secret(
    store, flow, work, monkeypatch, tmp_path, ending
):
    def handler(task):
        write(task.folder, {"work": "done", "config": f"key: {KEY}", f"{KEY}/file": "named"})
        (task.folder / "link").symlink_to(KEY)
        (task.folder / "old").unlink()
        (task.folder / "old").symlink_to(KEY)
        if ending:
            raise ending

    address, _ = store
    monkeypatch.setenv("JDBC_URL", f"jdbc:postgresql://db/x?password={KEY}")
    write(tmp_path / "project", {"old": "as it was"})
    with stet.Client(address) as client:
        work(handler, client=stet.Client(address))
        started = client.start(flow({"retry": {"attempts": 1}}, role=EDITOR, workspace="project"))
        run = client.wait(started)
        assert ("RuntimeError" if ending is RuntimeError else "the value of JDBC_URL") in run.reason
        assert run.subject == started.subject
        (kept,) = events(client, run, "editKept")
        client.download(kept["tree"], tmp_path / "out")
    assert sorted(os.listdir(tmp_path / "out")) == ["config", "old", "work"]
    contents = [(tmp_path / "out" / it).read_text() for it in ("config", "old", "work")]
    assert contents == ["key: ***", "as it was", "done"]
    stored = b"".join(it.read_bytes() for it in (tmp_path / "home").rglob("*") if it.is_file())
    assert b"key: ***" in stored and KEY.encode() not in stored


@pytest.mark.parametrize("cause", ["exception", "fault", "timeout", "cancel"])
def test_an_attempt_that_does_not_succeed_leaves_its_edit(client, flow, work, tmp_path, cause):
    written = threading.Event()

    async def handler(task):
        write(task.folder, {"half/done.txt": "an hour's work"})
        written.set()
        if cause == "exception":
            raise RuntimeError
        await asyncio.sleep(0 if cause == "fault" else 60)

    work(handler)
    task = {"timeout": "500ms" if cause == "timeout" else "1h", "retry": {"attempts": 1}}
    run = client.start(flow(task | {"save": "half"}, role=EDITOR))
    assert written.wait(30)
    if cause == "cancel":
        client.cancel(run)
    assert client.wait(run).subject == run.subject
    (kept,) = eventually(lambda: events(client, run, "editKept"))
    client.download(kept["tree"], tmp_path / "out")
    assert (tmp_path / "out/half/done.txt").read_text() == "an hour's work"


def test_a_project_that_was_built_in_place_is_part_of_an_edit(client, flow, work, tmp_path):
    files = ["lib/CMakeCache.txt", "lib/CMakeLists.txt", "out/CMakeCache.txt"]
    work(lambda task: write(task.folder, dict.fromkeys(files, "")) and None)
    assert subject_of(client, client.run(flow(role=EDITOR)), tmp_path) == files[:2]


@pytest.mark.parametrize(
    ("script", "wanted"),
    [
        ("true", ["named", "outer"]),
        ("git init -q && git add -f project/usual", ["named", "usual"]),
        ("git init -q", ["named"]),
        ("git init -q && git config core.excludesFile '~/rules'", ["usual"]),
        ("git config --global core.excludesFile '~/rules'", ["outer", "usual"]),
        ("git init -q && echo project >>.gitignore", ["named", "outer"]),
    ],
    ids=["no repository", "tracked", "untracked", "configured", "global", "ignored whole"],
)
def test_what_git_ignores_stays_out(client, flow, monkeypatch, tmp_path, script, wanted):
    write(tmp_path / "user", {"settings/git/ignore": "usual\n", "rules": "named\n"})
    project = write(tmp_path / "top/project", dict.fromkeys(["named", "outer", "usual"], ""))
    write(tmp_path / "top", {".gitignore": "outer\n"})
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "user/settings"))
    monkeypatch.delenv("GIT_CONFIG_GLOBAL", raising=False)
    subprocess.run(script, shell=True, cwd=tmp_path / "top", check=True)
    run = client.start(flow(), workspace=project)
    assert subject_of(client, run, tmp_path) == wanted
    by_command = submit(flow(), "--workspace", project)
    assert json.loads(cli("status", by_command, "--json"))["subject"] == run.subject


def test_what_it_writes_is_for_the_owner_alone(client, flow, work, tmp_path):
    write(tmp_path / "project", {"src/a.txt": "a", "run": ""})
    (tmp_path / "project/run").chmod(0o755)
    work(lambda task: oct(task.folder.parent.stat().st_mode & 0o777))
    run = client.run(flow(workspace="project"))
    assert run.output == "0o700"
    client.download(run.subject, tmp_path / "out")
    modes = [
        (tmp_path / "out" / it).stat().st_mode & 0o777 for it in ("", "src", "run", "src/a.txt")
    ]
    assert modes == [0o700, 0o700, 0o700, 0o600]


def test_cache_writes_are_counted(client, flow, work):
    work(lambda task: task.spend(input_tokens=9, cache_write_tokens=2, hour_cache_write_tokens=3))
    (spent,) = events(client, client.run(flow()), "spent")
    assert (spent["usage"]["cacheWriteTokens"], spent["usage"]["hourCacheWriteTokens"]) == (
        "2",
        "3",
    )


def test_a_worker_with_a_full_disk_claims_nothing(client, flow, work, monkeypatch, caplog):
    disk = SimpleNamespace(f_bavail=1000, f_frsize=4096, f_blocks=1000, f_flag=0)

    def fills_the_disk(task):
        disk.f_bavail = 1

    monkeypatch.setattr(os, "statvfs", lambda _: disk)
    work(fills_the_disk, slots=1)
    run = client.start(flow())
    eventually(lambda: events(client, run, "taskFinished"))
    time.sleep(0.2)
    assert [each["task"] for each in events(client, run, "attemptStarted")] == ["do"]
    assert caplog.text.count("is full") == 1
    disk.f_bavail = 1000
    assert client.wait(run).outcome == "accepted"


def test_a_task_that_finds_no_room_is_left_to_a_neighbour(
    client, flow, work, monkeypatch, tmp_path
):
    tried = threading.Event()
    real = tempfile.mkdtemp

    def fails_once(*arguments):
        if tried.is_set():
            return real(*arguments)
        tried.set()
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(tempfile, "mkdtemp", fails_once)
    write(tmp_path / "project", {"a.txt": "a"})
    work(lambda task: "cramped", slots=1)
    run = client.start(flow({"retry": {"attempts": 1}}, workspace="project"))
    assert tried.wait(30)
    work(lambda task: "roomy")
    assert client.wait(run).output == "roomy"


@pytest.fixture
def store(tmp_path):
    """A server, and a way to find the file in which it keeps some content."""

    def file_of(content):
        (file,) = (tmp_path / "home").rglob("*" + hashlib.sha256(content.encode()).hexdigest()[8:])
        return file

    with Server(tmp_path / "home", "--no-auth") as server:
        yield server.address, file_of


@pytest.mark.parametrize("losses", [2, 3])
@pytest.mark.parametrize("method", ["Runs/Start", "Tasks/Complete"])
def test_an_artifact_that_is_lost_is_sent_twice_more(
    store, flow, work, monkeypatch, tmp_path, method, losses
):
    address, file_of = store
    content = "x" * 100_000
    requests = []
    real = Api.call

    async def loses_it_first(api, called, request):
        if called == method and len(requests) < losses:
            requests.append(json.dumps(request.get("results", request)))
            file_of(content).unlink()
        return await real(api, called, request)

    monkeypatch.setattr(Api, "call", loses_it_first)
    write(tmp_path / "project", {"a.txt": content if method == "Runs/Start" else ""})
    working = work(
        lambda task: write(task.folder, {"a.txt": content}) and None, client=stet.Client(address)
    )
    file = flow({"retry": {"attempts": 1}}, role=EDITOR, workspace="project")
    with stet.Client(address) as client:
        if losses == 2:
            assert client.wait(client.start(file), timeout=30).outcome == "accepted"
        elif method == "Runs/Start":
            with pytest.raises(stet.Error, match="not in the store"):
                client.start(file)
        else:
            assert "not in the store" in client.wait(client.start(file), timeout=30).reason
    working.client.close()
    assert requests == [requests[0]] * losses


@pytest.mark.parametrize("damaged", ["x" * 100_000, "f100000"], ids=["file", "folder"])
def test_a_start_mends_an_artifact_that_was_cut_short(store, flow, tmp_path, damaged):
    address, file_of = store
    content = "x" * 100_000
    write(tmp_path / "project", {"a.txt": content})
    if damaged != content:
        damaged += f"\0a.txt\0sha256:{hashlib.sha256(content.encode()).hexdigest()}\0"
    with stet.Client(address) as client:
        client.start(flow(workspace="project"))
        file_of(damaged).chmod(0o600)
        file_of(damaged).write_text(damaged[:5])
        write(tmp_path / "project", {"b.txt": ""} if damaged == content else {})
        client.download(client.start(flow(workspace="project")).subject, tmp_path / "out")
    assert (tmp_path / "out/a.txt").read_text() == content


def test_a_damaged_artifact_is_replaced_by_the_next_start(store, flow, tmp_path):
    address, file_of = store
    content = "x" * 100_000
    write(tmp_path / "project", {"a.txt": content})
    with stet.Client(address) as client:
        run = client.start(flow(workspace="project"))
        file_of(content).chmod(0o600)
        file_of(content).write_text(content.upper())
        with pytest.raises(stet.Error, match="damaged"):
            client.download(run.subject, tmp_path / "bad")
        client.start(flow(workspace="project"))
        client.download(run.subject, tmp_path / "good")
    assert (tmp_path / "good/a.txt").read_text() == content
