"""An attempt's folders: what is written there before it, and what is taken afterwards."""

import asyncio
import json
import os
import tempfile
import threading
from pathlib import Path

from . import _globs as globs
from . import _trees as trees
from ._api import Api, Message, to_json
from ._errors import invalid
from ._secrets import Mask, found_in
from ._store import Parcel, fetch, in_base64
from ._workspace import outer_rules

MOST_NAMED = 100


def is_tools_folder(folder: Path) -> bool:
    """Whether a tool has made it: an environment, or the products of a build."""

    def has_any(*names: str) -> bool:
        return any(os.path.lexists(folder / name) for name in names)

    name = folder.name
    if name in (".gradle", ".eggs") or name.endswith(".egg-info"):
        return True
    if name == "node_modules":
        return has_any(
            ".bin", ".package-lock.json", ".modules.yaml", ".yarn-integrity", ".yarn-state.yml"
        )
    if name == "target" and has_any("../pom.xml", "../Cargo.toml"):
        return True
    if name == "build" and has_any("../build.gradle", "../build.gradle.kts"):
        return True
    if name == "build" and has_any("lib") and has_any("../setup.py", "../pyproject.toml"):
        return True
    # One that was built in place is a project, and leaving it out would lose its sources.
    return has_any(
        "pyvenv.cfg", "conda-meta", "CACHEDIR.TAG", "CMakeCache.txt", "meson-private"
    ) and not has_any("CMakeLists.txt", "meson.build", "pyproject.toml", "setup.py")


class Checkout:
    """Nothing is made on the disk until something needs it."""

    def __init__(self, plan: Message, mask: Mask) -> None:
        self._plan = plan
        self._mask = mask
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._making = threading.Lock()
        self._subject: trees.Files = {}

    @property
    def exists(self) -> bool:
        return self._scratch is not None

    def folder(self, name: str) -> Path:
        with self._making:
            if self._scratch is None:
                self._scratch = tempfile.TemporaryDirectory("", "stet-", ignore_cleanup_errors=True)
                for each in ("work", "files", "artifacts"):
                    Path(self._scratch.name, each).mkdir()
            return Path(os.path.realpath(self._scratch.name), name)

    async def fill(self, api: Api, subject: str, brief: Message) -> None:
        if subject != trees.EMPTY:
            self._subject = await trees.download(api, subject, self.folder("work"))
        if "files" in self._plan:
            await trees.download(api, self._plan["files"], self.folder("files"))
        for given in brief.get("gets", ()):
            if given["name"] in (".", ".."):
                raise invalid(f"it cannot get files from a task called `{given['name']}`")
            folder = self.folder("artifacts") / given["name"]
            await trees.download(api, given.get("value", ""), folder)

    def prompt_of(self, brief: Message) -> str:
        prompt: str = brief.get("prompt", "")
        files = {}
        for path in brief.get("read", ()):
            file = self._inside(path, "read")
            if not file.is_file():
                raise invalid(f"its `read` names `{path}`, which is not a file in the workspace")
            files[path] = file.read_bytes().decode(errors="replace")
        if files and brief.get("isQuestion"):
            return to_json(json.loads(prompt) | {"files": files})
        for path, content in files.items():
            prompt += ("\n\n" if prompt else "") + f'<file path="{path}">\n{content}\n</file>\n'
        return prompt

    def save(self, path: str, output: bytes) -> None:
        file = self._inside(path, "save")
        if file.is_dir():
            raise invalid(f"its `save` names `{path}`, which is a folder")
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(output)

    async def take_edit(self, api: Api, parcels: list[Parcel], has_failed: bool = False) -> Message:
        """Gives the fields of a result that tell of its edit, if its role may make one."""
        if not (self.exists and self._plan.get("edits")):
            return {}
        files, ignored, suspects = await asyncio.to_thread(self._edit)
        for path, leaked in (await self._leaks(api, files, suspects)).items():
            # Masking changes the work, so only an edit that will not be adopted can have it.
            if not has_failed:
                first = min(leaked)
                name = self._mask.of_secrets.get(first) or self._mask.of_keys[first].variable
                raise invalid(
                    f"it wrote a secret into `{path}`, the value of {name}, so its edit is "
                    "refused; keep that out of the workspace or, if it is no secret, unset the "
                    "variable for Stet"
                )
            if not any(each in _names_of(path, files[path]) for each in leaked):
                files[path] = await asyncio.to_thread(self._hidden, path, files[path])
            elif path in self._subject:
                files[path] = self._subject[path]
            else:
                del files[path]
        return {
            "subject": await asyncio.to_thread(trees.pack, files, parcels),
            "ignored": [self._shown(path) for path in ignored[:MOST_NAMED]],
        }

    def collect(self, parcels: list[Parcel]) -> Message:
        """Gives the fields that tell of reports and kept files. It reads them, so it blocks."""
        found: Message = {}
        if self._plan.get("witnessed"):
            found["changed"] = self._changed()[:MOST_NAMED]
            found["reports"] = self._reports(parcels)
        kept: trees.Files = {}
        for glob in self._plan.get("keep", ()):
            kept |= self._masked(glob) | self._masked(glob + "/**")
        if kept:
            found["kept"] = trees.pack(kept, parcels)
        return found

    async def remove(self) -> None:
        if self._scratch:
            # A worker that is leaving must not call this off.
            loop = asyncio.get_running_loop()
            await asyncio.shield(loop.run_in_executor(None, self._scratch.cleanup))

    def _inside(self, path: str, key: str) -> Path:
        file = Path(os.path.realpath(self.folder("work") / path))
        if not file.is_relative_to(self.folder("work")):
            raise invalid(f"its `{key}` names `{path}`, which leads out of the workspace")
        return file

    def _shown(self, path: str) -> str:
        return self._mask.hide(os.fsencode(path)).decode(errors="replace")

    def _edit(self) -> tuple[trees.Files, list[str], dict[str, set[bytes]]]:
        """The files, the ignored paths, and the secrets' spellings that each changed file holds."""

        def is_left_out(path: str, is_folder: bool) -> bool:
            if is_folder:
                return path not in old_folders and is_tools_folder(root / path)
            return any(globs.matches(glob, path) for glob in self._plan.get("leftOut", ()))

        old_folders = trees.folders_of(self._subject)
        root = self.folder("work")
        if root.is_symlink() or not root.is_dir():
            raise invalid("it removed its working folder, or put a link in its place")
        rules = outer_rules(self._plan.get("source", {}))
        files, ignored = trees.scan(root, self._subject, rules, is_left_out)
        wanted = {*self._mask.of_secrets, *self._mask.of_keys}
        suspects = {}
        for path, entry in files.items():
            if entry == self._subject.get(path):
                files[path] = self._subject[path]  # That has no parcel, as it is stored already.
                continue
            if held := _held_by(root, path, entry, wanted):
                suspects[path] = held
        return files, ignored, suspects

    async def _leaks(
        self, api: Api, files: trees.Files, suspects: dict[str, set[bytes]]
    ) -> dict[str, set[bytes]]:
        """Leaves out the credentials that the subject has, as a project may for its tests."""
        hits = {each for held in suspects.values() for each in held} - self._mask.of_secrets.keys()
        wholes = {each: os.fsencode(self._mask.of_keys[each].content.strip()) for each in hits}
        found = await self._in_subject(api, files, {*hits, *wholes.values()}) if hits else set()
        # One line excuses no other, since every key of a kind has the same first line.
        known = {each for each in hits if each in found or wholes[each] in found}
        return {path: held - known for path, held in suspects.items() if held - known}

    async def _in_subject(self, api: Api, files: trees.Files, wanted: set[bytes]) -> set[bytes]:
        root = self.folder("work")
        found: set[bytes] = set()
        for path, old in self._subject.items():
            if old.kind == "l" or files.get(path) == old:
                found |= await asyncio.to_thread(_held_by, root, path, old, wanted)
            else:
                before = os.fsencode(path) + b"\0" + (await fetch(api, old.content))[0]
                found |= {each for each in wanted if each in before}
            if found == wanted:
                break
        return found

    def _changed(self) -> list[str]:
        root = self.folder("work")
        return [
            self._shown(path)
            for path, entry in self._subject.items()
            if trees.entry_of(root / path) != entry
        ]

    def _reports(self, parcels: list[Parcel]) -> list[Message]:
        reports = []
        for wanted in self._plan.get("reports", ()):
            for path, entry in self._masked(wanted["glob"]).items():
                # One that came with the subject is no report of this attempt.
                if entry.parcel and entry != self._subject.get(path):
                    parcels.append(entry.parcel)
                    reports.append(
                        {
                            "evidence": wanted["evidence"],
                            "path": in_base64(os.fsencode(path)),
                            "content": {"artifact": entry.parcel.artifact()},
                        }
                    )
        return reports

    def _masked(self, glob: str) -> trees.Files:
        root = self.folder("work")
        return {
            os.fsdecode(self._mask.hide(os.fsencode(path))): self._hidden(path, entry)
            for path, entry in trees.entries_of(root, trees.find(root, glob)).items()
        }

    def _hidden(self, path: str, entry: trees.Entry) -> trees.Entry:
        file = self.folder("work") / path
        if not self._mask.finds_in(file):
            return entry
        parcel = Parcel.of(self._mask.hide(file.read_bytes()))
        return trees.Entry(entry.kind, parcel.size, parcel.digest, parcel)


def _held_by(root: Path, path: str, entry: trees.Entry, wanted: set[bytes]) -> set[bytes]:
    names = _names_of(path, entry)
    held = {each for each in wanted if each in names}
    return held if entry.kind == "l" else held | found_in(root / path, wanted)


def _names_of(path: str, entry: trees.Entry) -> bytes:
    return os.fsencode(f"{path} {entry.content if entry.kind == 'l' else ''}")
