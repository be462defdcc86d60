"""Folders as artifacts. docs/log-format.md has the form."""

import asyncio
import os
import stat
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from . import _globs as globs
from ._api import Api
from ._errors import Error
from ._store import Parcel, digest_of, fetch, pieces

EMPTY = digest_of(b"")


@dataclass(frozen=True)
class Entry:
    kind: str
    size: int
    content: str
    parcel: Parcel | None = field(default=None, compare=False)


Files = dict[str, Entry]


def entry_of(path: Path) -> Entry | None:
    """None for what is neither a file nor a link."""
    try:
        mode = path.lstat().st_mode
    except (FileNotFoundError, NotADirectoryError):
        return None
    if stat.S_ISLNK(mode):
        return Entry("l", 0, os.readlink(path))
    if not stat.S_ISREG(mode):
        return None
    parcel = Parcel.of(path)
    return Entry("x" if mode & stat.S_IXUSR else "f", parcel.size, parcel.digest, parcel)


def entries_of(root: Path, paths: Iterator[str]) -> Files:
    return {path: entry for path in paths if (entry := entry_of(root / path))}


def scan(
    root: Path,
    tracked: Collection[str],
    outer_rules: list[globs.Rule],
    is_left_out: Callable[[str, bool], bool],
) -> tuple[Files, list[str]]:
    """What belongs to a subject: the tracked files, and all that is not ignored or left out.

    With it come the new paths that only .gitignore has left out. A folder's ends in a slash.
    """
    needed = folders_of(tracked)
    ignored: list[str] = []

    def walk(folder: str, rules: list[globs.Rule], is_out: bool) -> Iterator[str]:
        own = root / folder / ".gitignore"
        if own.is_file() and not own.is_symlink():
            rules = rules + globs.read_rules(os.fsdecode(own.read_bytes()), folder=folder)
        for name, is_folder in _listing(root / folder):
            path = folder + name
            is_known = path in (needed if is_folder else tracked)
            out = is_out or name in globs.CACHES or is_left_out(path, is_folder)
            if not out and globs.is_ignored(rules, path, is_folder):
                out = True
                if not is_known:
                    ignored.append(path + "/" if is_folder else path)
            if out and not is_known:
                continue
            yield from walk(path + "/", rules, out) if is_folder else [path]

    return entries_of(root, walk("", outer_rules, False)), ignored


def folders_of(paths: Collection[str]) -> set[str]:
    return {str(folder) for path in paths for folder in Path(path).parents}


def find(root: Path, glob: str, folder: str = "") -> Iterator[str]:
    """The regular files that match."""
    for name, is_folder in _listing(root / folder):
        path = folder + name
        if is_folder and globs.reaches_into(glob, path):
            yield from find(root, glob, path + "/")
        elif globs.matches(glob, path) and stat.S_ISREG((root / path).lstat().st_mode):
            yield path


def _listing(folder: Path) -> list[tuple[str, bool]]:
    with os.scandir(folder) as found:
        items = sorted(found, key=lambda it: os.fsencode(it.name))
    return [(it.name, it.is_dir(follow_symlinks=False)) for it in items if it.name != ".git"]


def pack(files: Files, parcels: list[Parcel]) -> str:
    """Gives the tree's digest, and adds its files and folders to `parcels`."""
    here: Files = {}
    below: dict[str, Files] = {}
    for path, entry in files.items():
        name, _, rest = path.partition("/")
        if rest:
            below.setdefault(name, {})[rest] = entry
        else:
            here[name] = entry
            parcels += [entry.parcel] if entry.parcel else []
    here |= {name: Entry("d", 0, pack(inner, parcels)) for name, inner in below.items()}
    listing = "".join(
        f"{here[name].kind}{here[name].size}\0{name}\0{here[name].content}\0"
        for name in sorted(here, key=os.fsencode)
    )
    parcels.append(Parcel.of(os.fsencode(listing)))
    return parcels[-1].digest


async def download(api: Api, tree: str, root: Path, mode: int = 0o777) -> Files:
    """Writes a tree out, over no file that is there already, with no rights beyond `mode`."""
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
    # Last, so that nothing is written through one.
    for name, entry in files.items():
        if entry.kind == "l":
            (root / name).symlink_to(entry.content)
    return files


def _make_folders(root: Path, folders: list[str], mode: int) -> None:
    root.mkdir(mode, parents=True, exist_ok=True)
    for folder in folders:
        (root / folder).mkdir(mode)


async def _unpack(api: Api, tree: str) -> tuple[Files, list[str]]:
    files: Files = {}
    folders: list[str] = []
    level = {"": tree} if tree not in ("", EMPTY) else {}
    while level:
        listings = zip(level, await fetch(api, *level.values()), strict=True)
        level = {}
        for folder, listing in listings:
            for name, entry in _read_listing(listing, tree):
                if entry.kind == "d":
                    folders.append(folder + name)
                    level[f"{folder}{name}/"] = entry.content
                else:
                    files[folder + name] = entry
    return files, folders


def _read_listing(listing: bytes, tree: str) -> Iterator[tuple[str, Entry]]:
    *fields, rest = os.fsdecode(listing).split("\0")
    malformed = Error("invalid_argument", f"the artifact {tree} is no tree")
    if rest or len(fields) % 3:
        raise malformed
    for head, name, content in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        is_name = "/" not in name and name not in ("", ".", "..", ".git")
        if not (is_name and head[1:].isdecimal() and head[0] in "fxld"):
            raise malformed
        yield name, Entry(head[0], int(head[1:]), content)
