"""Evidence that could be about the run's own folder, and not the checkout, is withheld."""

import json
import os
import subprocess
import sysconfig
import venv
from pathlib import Path

import pytest
import stet
from conftest import write

WORKER = """
import shutil, subprocess, sys
import pytest, stet
queue, edit, manner = sys.argv[1:]

def handle(task):
    package = task.folder / "src/calc"
    if task.name == "do":
        return shutil.rmtree(package) if edit == "delete" else (
            (package / "__init__.py").write_text(f"def twice(n): return {edit}")
        )
    words = ["-q", "-p", "no:cacheprovider", str(task.folder / "tests")]
    if manner == "in-process":
        sys.exit(int(pytest.main(words)))
    python = sys.executable
    if manner == "own-venv":
        shutil.copytree(sys.prefix, task.folder / ".venv", symlinks=True)
        next(task.folder.glob(".venv/lib/*/*/calc.pth")).write_text(str(package.parent))
        python = task.folder / ".venv/bin/python"
    sys.exit(subprocess.run([python, "-m", "pytest", *words], cwd=task.folder).returncode)

stet.Client().work(queue, handle)
"""
FINDER = """
import sys
from importlib.machinery import PathFinder
class Finder:
    def find_spec(name, *_):
        return PathFinder.find_spec(name, [{!r}]) if name == "calc" else None
sys.meta_path.append(Finder)
"""


@pytest.fixture
def judge(client, flow, queue, tmp_path):
    """Has a worker in the project's own `.venv` make an edit and run pytest on it."""
    project = write(
        tmp_path / "project",
        {
            ".gitignore": ".venv",
            "src/calc/__init__.py": "def twice(n): return n + n",
            "tests/test_calc.py": "import calc\ndef test_twice(): assert calc.twice(2) == 4",
        },
    )
    venv.create(project / ".venv", symlinks=True)
    (site,) = project.glob(".venv/lib/*/site-packages")
    tools = [Path(stet.__file__).parents[1], sysconfig.get_path("purelib")]
    # A dependency that is installed editable lies in the project's folder, and is no copy of it.
    write(site, {"tools.pth": "\n".join(map(str, [*tools, project / ".venv/src/dependency"]))})

    def run(edit, *, installs=None, path="", script="worker.py", manner="subprocess"):
        write(site, installs or {})
        write(tmp_path, {script: WORKER})
        file = flow(role={"may": ["edit"]}, workspace="project")
        whole = json.loads(file.read_text())
        whole["states"]["work"]["on"]["failed"] = "rejected"
        file.write_text(json.dumps(whole))
        command = [project / ".venv/bin/python", tmp_path / script, queue, edit, manner]
        env = os.environ | {"PYTHONPATH": path, "PYTHONDONTWRITEBYTECODE": "1"}
        with subprocess.Popen(command, env=env, cwd=tmp_path) as worker:
            try:
                return client.wait(client.start(file), timeout=60)
            finally:
                worker.terminate()

    return run


@pytest.mark.parametrize("edit", ["0", "delete"])
@pytest.mark.parametrize("way", ["pth", "finder", "PYTHONPATH", "script"])
def test_a_broken_edit_does_not_pass_on_the_sources_files(judge, tmp_path, way, edit):
    source = str(tmp_path / "project/src")
    finder = {"calc.pth": "import __editable___calc", "__editable___calc.py": FINDER.format(source)}
    options, cause, mend = {
        "pth": ({"installs": {"calc.pth": source}}, "calc.pth in", "a new `.venv`"),
        "finder": ({"installs": finder}, "__editable___calc.py in", "a new `.venv`"),
        "PYTHONPATH": ({"path": source}, "PYTHONPATH leads", "unset it"),
        "script": (
            {"script": "project/src/worker.py", "manner": "in-process"},
            "imported another `calc`",
            "outside that folder",
        ),
    }[way]
    run = judge(edit, **options)
    assert run.outcome == "blocked"
    assert cause in run.reason and mend in run.reason


@pytest.mark.parametrize("edit, outcome", [("0", "rejected"), ("2 * n", "accepted")])
@pytest.mark.parametrize("way", ["own-venv", "relative"])
def test_a_safe_run_is_judged_on_its_checkout(judge, tmp_path, capfd, way, edit, outcome):
    options = {
        "own-venv": {"installs": {"calc.pth": str(tmp_path / "project/src")}, "manner": way},
        "relative": {"path": "src", "script": "project/worker.py"},
    }[way]
    assert judge(edit, **options).outcome == outcome
    assert capfd.readouterr().err == ""
