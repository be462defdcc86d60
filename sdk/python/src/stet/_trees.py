"""Folders as Merkle trees. docs/log-format.md has the form, and tests/vectors/ examples."""

import asyncio
import os
import re
import stat
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import _globs as globs
from ._api import Api
from ._errors import invalid
from ._store import Artifact, digest_of, fetch, pieces

EMPTY = digest_of(b"")
DIGEST = re.compile("sha256:[0-9a-f]{64}")
KIND_AND_SIZE = re.compile("([fxld])0*([0-9]{1,20})")
# Folders can share their content, so a small store can describe an endless tree.
LONGEST_PATH = 4000
MOST_FILES = 5_000_000


@dataclass(frozen=True)
class Entry:
    kind: str
    """`f` for a file, `x` for an executable one, `l` for a link and `d` for a folder."""
    size: int
    content: str
    """The digest of a file or a folder; the target of a link."""
    artifact: Artifact | None = field(default=None, compare=False)
    """The content to upload, or None if the store has it."""


# By path from the root. It has no folders.
Files = dict[str, Entry]


def entry_of(path: Path) -> Entry | None:
    """Reads a file or a link. Returns None for anything else."""
    try:
        mode = path.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return Entry("l", 0, os.readlink(path))
    if not stat.S_ISREG(mode):
        return None
    artifact = Artifact.of(path)
    return Entry("x" if mode & stat.S_IXUSR else "f", artifact.size, artifact.digest, artifact)


def entries_of(root: Path, paths: Iterator[str]) -> Files:
    return {path: entry for path in paths if (entry := entry_of(root / path))}


def scan(
    root: Path,
    tracked: Collection[str],
    outer_rules: list[globs.Rule],
    is_left_out: Callable[[str, bool], bool],
) -> tuple[Files, list[str]]:
    """Returns the files of a subject, and the new paths that only .gitignore has left out.

    A tracked file always belongs; any other does unless it is a cache, left out or ignored. An
    ignored folder's path ends in a slash.
    """
    tracked_folders = folders_of(tracked)
    ignored: list[str] = []

    def walk(folder: str, rules: list[globs.Rule], is_in_excluded: bool) -> Iterator[str]:
        ignore_file = root / folder / ".gitignore"
        if ignore_file.is_file() and not ignore_file.is_symlink():
            rules = rules + globs.read_rules(os.fsdecode(ignore_file.read_bytes()), folder=folder)
        for name, is_folder in _list_folder(root / folder):
            path = folder + name
            is_known = path in (tracked_folders if is_folder else tracked)
            is_excluded = is_in_excluded or name in globs.CACHES or is_left_out(path, is_folder)
            if not is_excluded and globs.is_ignored(rules, path, is_folder):
                is_excluded = True
                if not is_known and path not in tracked_folders:
                    ignored.append(path + "/" if is_folder else path)
            if is_excluded and not is_known:
                continue
            yield from walk(path + "/", rules, is_excluded) if is_folder else [path]

    return entries_of(root, walk("", outer_rules, False)), ignored


def folders_of(paths: Collection[str]) -> set[str]:
    return {str(folder) for path in paths for folder in Path(path).parents}


def find(root: Path, glob: str, folder: str = "") -> Iterator[str]:
    """Yields the paths of the regular files that match. It follows no link."""
    for name, is_folder in _list_folder(root / folder):
        path = folder + name
        if is_folder and globs.reaches_into(glob, path):
            yield from find(root, glob, path + "/")
        elif globs.matches(glob, path) and stat.S_ISREG((root / path).lstat().st_mode):
            yield path


def _list_folder(folder: Path) -> list[tuple[str, bool]]:
    with os.scandir(folder) as found:
        items = sorted(found, key=lambda it: os.fsencode(it.name))
    return [(it.name, it.is_dir(follow_symlinks=False)) for it in items if it.name != ".git"]


def pack(files: Files, artifacts: list[Artifact]) -> str:
    """Returns the tree's digest, and adds its files and folders to `artifacts`."""
    here: Files = {}
    below: dict[str, Files] = {}
    for path, entry in files.items():
        name, _, rest = path.partition("/")
        if rest:
            below.setdefault(name, {})[rest] = entry
        else:
            here[name] = entry
            artifacts += [entry.artifact] if entry.artifact else []
    here |= {name: Entry("d", 0, pack(inner, artifacts)) for name, inner in below.items()}
    listing = "".join(
        f"{here[name].kind}{here[name].size}\0{name}\0{here[name].content}\0"
        for name in sorted(here, key=os.fsencode)
    )
    artifacts.append(Artifact.of(os.fsencode(listing)))
    return artifacts[-1].digest


async def download(api: Api, tree: str, root: Path, mode: int = 0o777) -> Files:
    """Writes a tree under `root`, with no rights beyond `mode`. It overwrites nothing."""
    files, folders = await _unpack(api, tree)
    await asyncio.to_thread(_make_folders, root, folders, mode)
    regular = [(root / path, entry) for path, entry in files.items() if entry.kind != "l"]
    previous = None
    async for index, data in pieces(api, [entry.content for _, entry in regular]):
        path, entry = regular[index]
        flags = os.O_WRONLY | (os.O_APPEND if index == previous else os.O_CREAT | os.O_EXCL)
        with open(os.open(path, flags, mode if entry.kind == "x" else mode & 0o666), "wb") as file:
            file.write(data)
        previous = index
    # Links come last, so that nothing is written through one.
    for name, entry in files.items():
        if entry.kind == "l":
            (root / name).symlink_to(entry.content)
    return files


def _make_folders(root: Path, folders: list[str], mode: int) -> None:
    root.mkdir(mode, parents=True, exist_ok=True)
    for folder in folders:
        (root / folder).mkdir(mode)


async def _unpack(api: Api, tree: str) -> tuple[Files, list[str]]:
    """Returns a tree's files, and its folders with each parent before its children."""
    files: Files = {}
    folders: list[str] = []
    level = {"": tree} if tree not in ("", EMPTY) else {}
    while level:
        listings = zip(level, await fetch(api, *level.values()), strict=True)
        level = {}
        for folder, listing in listings:
            for name, entry in decode_folder(listing, tree).items():
                if len(os.fsencode(folder + name)) > LONGEST_PATH or len(files) >= MOST_FILES:
                    raise invalid(
                        f"the tree has a path over {LONGEST_PATH} bytes or over {MOST_FILES} "
                        "files; leave some out with .gitignore"
                    )
                if entry.kind == "d":
                    folders.append(folder + name)
                    level[f"{folder}{name}/"] = entry.content
                else:
                    files[folder + name] = entry
    return files, folders


def decode_folder(listing: bytes, tree: str) -> dict[str, Entry]:
    """Reads one folder of `tree`. It refuses names that could lead astray, as `..` and `.git`."""
    *fields, rest = os.fsdecode(listing).split("\0")
    malformed = invalid(f"the artifact {tree} is no tree")
    names = fields[1::3]
    if rest or len(fields) % 3 or names != sorted(set(names), key=os.fsencode):
        raise malformed
    entries = {}
    for head, name, content in zip(fields[::3], names, fields[2::3], strict=True):
        if not (parsed := KIND_AND_SIZE.fullmatch(head)):
            raise malformed
        entry = entries[name] = Entry(parsed[1], int(parsed[2]), content)
        if "/" in name or name in ("", ".", "..", ".git") or not _is_sound(entry):
            raise malformed
    return entries


def _is_sound(entry: Entry) -> bool:
    if entry.size >= 1 << 64 or (entry.kind == "d" and entry.content == EMPTY):
        return False
    return bool(entry.content if entry.kind == "l" else DIGEST.fullmatch(entry.content))
