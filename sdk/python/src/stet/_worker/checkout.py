"""An attempt's folders: what is written there before it, and what is taken afterwards."""

import asyncio
import json
import os
import tempfile
import threading
from base64 import b64decode
from collections.abc import Mapping
from pathlib import Path

from .. import _globs as globs
from .. import _trees as trees
from .._api import Api, Message, to_json
from .._errors import invalid
from .._store import Artifact, to_base64
from .._workspace import outer_rules
from .credentials import Credential
from .leaks import LeakSearch, is_in_name
from .masking import Mask
from .other_copies import check_no_other_copy

# The most ignored or changed paths that a result lists.
MOST_NAMED = 100


def is_tools_folder(folder: Path) -> bool:
    """Whether a tool has made the folder, as an environment or for the products of a build."""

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
    """The folders of one attempt. Nothing is made on the disk until something needs it."""

    def __init__(
        self, plan: Message, mask: Mask, secrets: Mapping[str, str], credentials: list[Credential]
    ) -> None:
        self._plan = plan
        self._mask = mask
        self._secrets = secrets
        self._credentials = credentials
        self._scratch: tempfile.TemporaryDirectory[str] | None = None
        self._lock = threading.Lock()
        self._subject: trees.Files = {}

    @property
    def exists(self) -> bool:
        return self._scratch is not None

    def folder(self, name: str) -> Path:
        """Returns `work`, `files` or `artifacts`. A handler's thread may call it."""
        with self._lock:
            if self._scratch is None:
                self._scratch = tempfile.TemporaryDirectory("", "stet-", ignore_cleanup_errors=True)
                for each in ("work", "files", "artifacts"):
                    Path(self._scratch.name, each).mkdir()
            return Path(os.path.realpath(self._scratch.name), name)

    async def fill(self, api: Api, subject: str, brief: Message) -> None:
        if subject != trees.EMPTY:
            self._subject = await trees.download(api, subject, self.folder("work"))
            # By this time `_reports` knows the files that the attempt has not written.
            for path in filter(self._is_report, self._subject):
                os.utime(self.folder("work") / path, ns=(0, 0), follow_symlinks=False)
        if "files" in self._plan:
            await trees.download(api, self._plan["files"], self.folder("files"))
        for kept in brief.get("gets", ()):
            if kept["name"] in (".", ".."):
                raise invalid(f"it cannot get files from a task called `{kept['name']}`")
            folder = self.folder("artifacts") / kept["name"]
            await trees.download(api, kept.get("value", ""), folder)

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

    async def take_edit(
        self, api: Api, artifacts: list[Artifact], has_failed: bool = False
    ) -> Message:
        """Returns a result's `subject` and `ignored`, or nothing if the role may not edit."""
        if not (self.exists and self._plan.get("edits")):
            return {}
        files, ignored = await asyncio.to_thread(self._scan)
        search = LeakSearch(api, self.folder("work"), self._subject, files)
        for path, name in (await search.run(self._secrets, self._credentials)).items():
            # Masking changes the work, so only an edit that will not be adopted can have it.
            if not has_failed:
                raise invalid(
                    f"it wrote a secret into `{path}`, the value of {name}, so its edit is "
                    "refused; keep that out of the workspace or, if it is no secret, unset the "
                    "variable for Stet"
                )
            if not is_in_name(self._mask, path, files[path]):
                files[path] = await asyncio.to_thread(self._masked_entry, path, files[path])
            elif path in self._subject:
                files[path] = self._subject[path]
            else:
                del files[path]
        return {
            "subject": await asyncio.to_thread(trees.pack, files, artifacts),
            "ignored": [self._masked_path(path) for path in ignored[:MOST_NAMED]],
        }

    def collect(self, artifacts: list[Artifact], env: Mapping[str, str]) -> Message:
        """Returns a result's `changed`, `reports` and `kept`. It reads files, so it blocks."""
        found: Message = {}
        if self._plan.get("witnessed"):
            source = os.fsdecode(b64decode(self._plan.get("source", {}).get("folder", "")))
            if os.path.isdir(source):
                check_no_other_copy(Path(source).resolve(), self.folder("work"), self._subject, env)
            found["changed"] = self._changed()[:MOST_NAMED]
            found["reports"] = self._reports(artifacts)
        kept: trees.Files = {}
        for glob in self._plan.get("keep", ()):
            kept |= self._masked_files(glob) | self._masked_files(glob + "/**")
        if kept:
            found["kept"] = trees.pack(kept, artifacts)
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

    def _masked_path(self, path: str) -> str:
        return self._mask.hide(os.fsencode(path)).decode(errors="replace")

    def _scan(self) -> tuple[trees.Files, list[str]]:
        """Returns the files of the edited subject, and the ignored paths."""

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
        # The subject's own entries have nothing to upload.
        files |= {it: old for it, old in self._subject.items() if files.get(it) == old}
        return files, ignored

    def _is_report(self, path: str) -> bool:
        return any(globs.matches(each["glob"], path) for each in self._plan.get("reports", ()))

    def _changed(self) -> list[str]:
        root = self.folder("work")
        return [
            self._masked_path(path)
            for path, entry in self._subject.items()
            if trees.entry_of(root / path) != entry
        ]

    def _reports(self, artifacts: list[Artifact]) -> list[Message]:
        root = self.folder("work")
        reports = []
        for wanted in self._plan.get("reports", ()):
            for path in trees.find(root, wanted["glob"]):
                if path in self._subject and (root / path).stat().st_mtime_ns == 0:
                    continue
                artifacts.append(self._masked_content(path))
                reports.append(
                    {
                        "evidence": wanted["evidence"],
                        "path": to_base64(self._mask.hide(os.fsencode(path))),
                        "content": {"artifact": artifacts[-1].reference()},
                    }
                )
        return reports

    def _masked_files(self, glob: str) -> trees.Files:
        root = self.folder("work")
        return {
            os.fsdecode(self._mask.hide(os.fsencode(path))): self._masked_entry(path, entry)
            for path, entry in trees.entries_of(root, trees.find(root, glob)).items()
        }

    def _masked_entry(self, path: str, entry: trees.Entry) -> trees.Entry:
        if not self._mask.finds_in_file(self.folder("work") / path):
            return entry
        artifact = self._masked_content(path)
        return trees.Entry(entry.kind, artifact.size, artifact.digest, artifact)

    def _masked_content(self, path: str) -> Artifact:
        file = self.folder("work") / path
        has_secret = self._mask.finds_in_file(file)
        return Artifact.of(self._mask.hide(file.read_bytes()) if has_secret else file)
