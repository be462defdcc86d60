"""A workflow's file, with all that it names. To find its mistakes is the server's work."""

import functools
import json
import posixpath
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from . import _globs as globs
from . import _protobuf as protobuf
from . import _trees as trees
from ._errors import invalid
from ._store import Parcel


@dataclass
class _Outline:
    """What one workflow or contract says of other files."""

    workspace: str | None = None
    files: list[str] = field(default_factory=list)
    contracts: list[str] = field(default_factory=list)
    prompts: list[str] = field(default_factory=list)
    children: list[str] = field(default_factory=list)
    reports: list[str] = field(default_factory=list)


class Workflow:
    """Making one reads the texts. Only `pack` reads the folders that they name."""

    def __init__(self, file: Path) -> None:
        self._folder = file.parent
        self._texts: dict[str, str] = {}
        self._outlines: dict[str, _Outline] = {}
        self._name = file.name
        self._read_workflow(file.name)
        own = self._outlines[file.name]
        self.workspace = None if own.workspace is None else self._folder / own.workspace
        self.reports = own.reports + [
            glob for path in own.contracts for glob in _outline(self._read(path)).reports
        ]
        self.has_files = any(each.files for each in self._outlines.values())

    def pack(self, parcels: list[Parcel]) -> tuple[Parcel, str]:
        """Gives the definition, and the tree of its `files`."""
        tree_of = {path: self._pack_files(path, parcels) for path in self._outlines}
        children = {
            _beside(path, name) for path, each in self._outlines.items() for name in each.children
        }
        files = (
            protobuf.encode(
                (1, path.encode()),
                (2, text.encode()),
                (3, tree_of[path].encode() if path in children else b""),
            )
            for path, text in self._texts.items()
        )
        return Parcel.of(protobuf.encode(*((1, each) for each in files))), tree_of[self._name]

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
        outline = self._outlines[path] = _outline(self._read(path))
        for name in outline.contracts + outline.prompts:
            # The server looks for those of the first folder under the names that they are given.
            self._read(_beside(path, name) if "/" in path else name)
        for name in outline.children:
            if _beside(path, name) not in self._outlines:
                self._read_workflow(_beside(path, name))

    def _pack_files(self, path: str, parcels: list[Parcel]) -> str:
        folder = (self._folder / path).parent
        files: trees.Files = {}
        for glob in map(posixpath.normpath, self._outlines[path].files):
            found = trees.find(folder, glob + "/**" if (folder / glob).is_dir() else glob)
            wanted = (each for each in found if globs.CACHES.isdisjoint(each.split("/")))
            if not (entries := trees.entries_of(folder, wanted)):
                raise invalid(f"no file in {folder} matches `{glob}` of the workflow's `files`")
            files |= entries
        return trees.pack(files, parcels) if files else ""


def _beside(path: str, name: str) -> str:
    return posixpath.normpath(posixpath.join(posixpath.dirname(path), name))


@functools.lru_cache(256)
def _outline(text: str) -> _Outline:
    top = _map(_parse(text))
    workspace = top.get("workspace")
    parts = _list(top.get("contract"))
    made = _Outline(files=_texts(top.get("files")), contracts=_texts(parts))
    made.workspace = next(iter(_texts(_map(workspace).get("path", workspace))), None)
    for part in [top, *parts]:
        for source in _map(_map(part).get("evidence")).values():
            made.reports += _texts(_map(source).get("file"))
    for state in _states(top, set()):
        for task in [state.get("decide"), *_map(state.get("tasks")).values()]:
            made.prompts += _texts(_map(_map(task).get("prompt")).get("file"))
            made.children += _texts(_map(task).get("workflow"))
    return made


def _parse(text: str) -> Any:
    import yaml  # type: ignore  # A worker has no need of it.

    class Loader(yaml.SafeLoader):  # type: ignore
        # Every scalar stays text, as `on` and `no` are in YAML 1.2. Only `<<` has a meaning.
        yaml_implicit_resolvers = {"<": yaml.SafeLoader.yaml_implicit_resolvers["<"]}

    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        pass
    try:
        return yaml.load(text, Loader)
    except (yaml.YAMLError, RecursionError):
        return None


def _states(parent: dict[str, Any], seen: set[int]) -> Iterator[dict[str, Any]]:
    for state in _map(parent.get("states")).values():
        if isinstance(state, dict) and id(state) not in seen:
            seen.add(id(state))
            yield state
            yield from _states(state, seen)


def _map(node: Any) -> dict[str, Any]:
    return node if isinstance(node, dict) else {}


def _list(node: Any) -> list[Any]:
    return node if isinstance(node, list) else [node]


def _texts(node: Any) -> list[str]:
    return [each for each in _list(node) if isinstance(each, str) and each]
