"""Collects a workflow file and all that it names. Finding its mistakes is left to the server.

Which keys name files is not known here: it comes from `x-path` in schemas/workflow.schema.json.
"""

import functools
import json
import posixpath
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _globs as globs
from . import _trees as trees
from ._errors import invalid
from ._protobuf import encode_definition
from ._store import Artifact


@dataclass
class NamedPaths:
    """The paths in one workflow or contract. There is a field for each value of `x-path`."""

    text: list[str] = field(default_factory=list)
    contract: list[str] = field(default_factory=list)
    workflow: list[str] = field(default_factory=list)
    workspace: list[str] = field(default_factory=list)
    files: list[str] = field(default_factory=list)
    report: list[str] = field(default_factory=list)
    hidden: list[str] = field(default_factory=list)
    """Never sent, so the server refuses the start."""


class Workflow:
    """A workflow and its children. The constructor reads their texts, and `pack` their folders."""

    def __init__(self, file: Path) -> None:
        self._folder = file.parent
        self._name = file.name
        self._texts: dict[str, str] = {}
        self._workflows: dict[str, NamedPaths] = {}
        self._read_workflow(file.name)
        own = self._workflows[file.name]
        self.workspace = self._folder / own.workspace[0] if own.workspace else None
        contracts = [_named_paths(self._read(path), "contract") for path in own.contract]
        self.reports = [
            posixpath.normpath(glob) for part in (own, *contracts) for glob in part.report
        ]
        self.has_files = any(each.files for each in self._workflows.values())

    def pack(self, artifacts: list[Artifact]) -> tuple[Artifact, str]:
        """Returns the Definition and the tree of `files`. Adds the trees' parts to `artifacts`."""
        tree_of = {path: self._pack_files(path, artifacts) for path in self._workflows}
        children = {
            _resolve(path, name) for path, each in self._workflows.items() for name in each.workflow
        }
        files = [
            {"path": path, "text": text, "tree": tree_of[path] if path in children else ""}
            for path, text in self._texts.items()
        ]
        return Artifact.of(encode_definition(files)), tree_of[self._name]

    def _read(self, path: str) -> str:
        if path not in self._texts:
            try:
                self._texts[path] = (self._folder / path).read_bytes().decode()
            except OSError as fault:
                raise invalid(f"cannot read {fault.filename}: {fault.strerror}") from None
            except UnicodeDecodeError:
                raise invalid(f"{path} is not UTF-8 text; save it as UTF-8") from None
        return self._texts[path]

    def _read_workflow(self, path: str) -> None:
        named = self._workflows[path] = _named_paths(self._read(path), "")
        for name in named.contract + named.text:
            # For a workflow in the first folder, the server looks these up just as they are spelt.
            self._read(_resolve(path, name) if "/" in path else name)
        for name in named.workflow:
            if _resolve(path, name) not in self._workflows:
                self._read_workflow(_resolve(path, name))

    def _pack_files(self, path: str, artifacts: list[Artifact]) -> str:
        folder = (self._folder / path).parent
        files: trees.Files = {}
        for glob in map(posixpath.normpath, self._workflows[path].files):
            found = trees.find(folder, glob + "/**" if (folder / glob).is_dir() else glob)
            wanted = (each for each in found if globs.CACHES.isdisjoint(each.split("/")))
            if not (entries := trees.entries_of(folder, wanted)):
                raise invalid(f"no file in {folder} matches `{glob}` of the workflow's `files`")
            files |= entries
        return trees.pack(files, artifacts) if files else ""


def _resolve(workflow: str, name: str) -> str:
    """Returns the path under which a Definition holds a file that `workflow` names."""
    if name.startswith("/"):
        return name
    return posixpath.normpath(posixpath.join(posixpath.dirname(workflow), name))


@functools.lru_cache(256)
def _named_paths(text: str, root: str) -> NamedPaths:
    """Reads a document whose top is at the place `root` of a workflow, such as `contract`."""
    kinds, recurs, places = _path_keys()
    found = NamedPaths()
    # YAML's aliases can make a cycle.
    seen = set()
    pending = [(_parse(text), root)]
    while pending:
        node, place = pending.pop()
        place = recurs.get(place, place)
        if isinstance(node, str) and node and place in kinds:
            getattr(found, kinds[place]).append(node)
        elif isinstance(node, list | dict) and (id(node), place) not in seen:
            seen.add((id(node), place))
            pending += reversed(_parts(node, place, places))
    return found


def _parts(node: list[Any] | dict[str, Any], place: str, places: set[str]) -> list[tuple[Any, str]]:
    """Returns the items or values of `node` that lie at one of `places`, each with its place."""
    if isinstance(node, list):
        return [(item, place) for item in node]
    prefix = place + "." if place else ""
    return [
        (value, inner)
        for key, value in node.items()
        for inner in (f"{prefix}{key}", prefix + "*")
        if inner in places
    ]


@functools.cache
def _path_keys() -> tuple[dict[str, str], dict[str, str], set[str]]:
    """Returns the two maps that generate.py wrote, and every place on the way to one of theirs."""
    table = json.loads((Path(__file__).parent / "_generated/path_keys.json").read_bytes())
    ends = [*table["kinds"], *table["recurs"]]
    places = {end.rsplit(".", up)[0] for end in ends for up in range(end.count(".") + 1)}
    return table["kinds"], table["recurs"], places


def _parse(text: str) -> Any:
    import yaml  # type: ignore  # A worker has no need of it.

    class Loader(yaml.SafeLoader):  # type: ignore
        # Every scalar stays text, as `on` and `no` are in YAML 1.2. Only `<<` has a meaning.
        yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}

    try:
        return json.loads(text, parse_int=str, parse_float=str)
    except (ValueError, RecursionError):
        pass
    try:
        return yaml.load(text, Loader)
    except (yaml.YAMLError, RecursionError):
        return None
