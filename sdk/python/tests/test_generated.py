"""What the SDK takes from schemas/ is up to date, and misses no key that names a file."""

import dataclasses
import json
import re
import runpy
import subprocess
from pathlib import Path
from types import SimpleNamespace

import pytest
import stet
from stet._workflows import NamedPaths

generate = SimpleNamespace(**runpy.run_path(str(Path(__file__).parents[1] / "generate.py")))
KINDS = json.loads(generate.path_keys())["kinds"]


@pytest.mark.parametrize("name", generate.FILES)
def test_a_generated_file_is_up_to_date(name):
    installed = Path(stet.__file__).parent / "_generated" / name
    assert installed.read_bytes() == generate.FILES[name](), "run sdk/python/generate.py"


def test_the_sdk_handles_each_kind_of_path():
    assert set(KINDS.values()) == {each.name for each in dataclasses.fields(NamedPaths)}


def test_the_loader_reads_a_file_for_just_the_keys_that_are_marked_so(tmp_path):
    def reads_a_file(place):
        workflow = "no-such-file"
        for key in reversed(place.split(".")):
            workflow = {key.replace("*", "some"): workflow}
        (tmp_path / "probe.json").write_text(json.dumps({"stet": 1} | workflow))
        checked = subprocess.run(["stet", "check", "probe.json"], cwd=tmp_path, capture_output=True)
        return re.search(rb"no-such-file: No such file", checked.stdout + checked.stderr)

    places = {place for place, node in generate.workflow_keys() if "string" in node.get("type", ())}
    marked = {place for place, kind in KINDS.items() if kind in ("text", "contract", "workflow")}
    assert set(filter(reads_a_file, places)) == marked


def test_a_key_that_is_described_as_a_local_path_is_marked():
    """The loader opens no folder, so for those the description is all that there is to go by."""
    described = {
        place
        for place, node in generate.workflow_keys()
        if re.search(r"relative to|\b(?:[Aa]|[Tt]he) folder", node.get("description", ""))
    }
    assert {"files", "workspace"} <= described <= KINDS.keys()
