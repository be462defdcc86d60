"""Packs a folder as the base of a run, by the rules of `stet run`."""

import os
import shutil
import subprocess
from base64 import b64decode
from pathlib import Path

from . import _globs as globs
from . import _trees as trees
from ._api import Message
from ._errors import invalid
from ._http import local_home
from ._store import Artifact, to_base64


def pack_base(
    folder: Path, reports: list[str], hidden: list[Path], artifacts: list[Artifact]
) -> Message:
    """Returns the `base` and the `source` of a start."""
    folder = folder.resolve()
    if not folder.is_dir():
        raise invalid(f"the workspace {folder} is not a folder; mend `workspace`")
    if any(folder.is_relative_to(each) for each in hidden):
        raise invalid("the workspace lies in a hidden folder; give `hidden` a folder of its own")
    source: Message = {"folder": to_base64(bytes(folder))}
    tracked = _consult_git(folder, source)
    for each in hidden:
        if any((folder / path).is_relative_to(each) for path in tracked):
            raise invalid(
                f"the folder {each} cannot be hidden, since git has its files; keep hidden tests "
                "in a folder that git has never tracked, or outside the repository"
            )
    home = os.path.relpath(local_home().resolve(), folder)

    def is_left_out(path: str, is_folder: bool) -> bool:
        if path == home or (hidden and folder / path in hidden):
            return True
        return not is_folder and any(globs.matches(glob, path) for glob in reports)

    files, _ = trees.scan(folder, tracked, outer_rules(source), is_left_out)
    return {"base": trees.pack(files, artifacts), "source": source}


def outer_rules(source: Message) -> list[globs.Rule]:
    """Returns the ignore rules from outside the workspace that a Source has recorded."""
    return [
        rule
        for outer in source.get("outerIgnores", ())
        for rule in globs.read_rules(
            os.fsdecode(b64decode(outer["rules"])),
            prefix=os.fsdecode(b64decode(outer.get("prefix", ""))),
        )
    ]


def _consult_git(folder: Path, source: Message) -> set[str]:
    """Returns the files that git tracks here, and adds what else it knows to `source`."""

    def git(*arguments: str, may_fail: bool = False) -> str | None:
        ran = subprocess.run(["git", *arguments], cwd=folder, env=env, capture_output=True)
        if ran.returncode == 0:
            return os.fsdecode(ran.stdout).removesuffix("\n")
        if may_fail or b"not a git repository" in ran.stderr:
            return None
        raise invalid(f"git cannot read {folder}: {os.fsdecode(ran.stderr).strip()}")

    # Under a hook, these would name another repository.
    unwanted = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR")
    env = {name: text for name, text in os.environ.items() if name not in unwanted}
    env["LC_ALL"] = "C"
    settings = os.environ.get("XDG_CONFIG_HOME") or os.path.expanduser("~/.config")
    users_rules = Path(settings, "git/ignore")
    if shutil.which("git"):
        named = git("config", "--path", "core.excludesFile", may_fail=True)
        users_rules = users_rules if named is None else Path(named)

    is_in_repository = any((each / ".git").exists() for each in (folder, *folder.parents))
    top = git("rev-parse", "--show-toplevel") if is_in_repository else None
    tracked = set((top and git("ls-files", "-z") or "").split("\0")) - {""}
    prefix = top and git("rev-parse", "--show-prefix") or ""
    # A folder of which the repository tracks nothing is no part of it, and may be ignored whole.
    is_apart = bool(prefix) and not tracked
    if not top or (is_apart and git("check-ignore", "--quiet", ".", may_fail=True) is not None):
        _add_outer_rules(source, folder / users_rules, "")
        return set()

    common = (folder / (git("rev-parse", "--git-common-dir") or "")).resolve()
    above, rest = Path(top), prefix
    _add_outer_rules(source, above / users_rules, prefix)
    _add_outer_rules(source, common / "info/exclude", prefix)
    while rest:
        _add_outer_rules(source, above / ".gitignore", rest)
        name, _, rest = rest.partition("/")
        above /= name
    source["repository"] = not is_apart
    if not prefix:
        source["objects"] = to_base64(bytes(common / "objects"))
        head = git("rev-parse", "--quiet", "--verify", "HEAD^{commit}", may_fail=True)
        source["commit"] = head or ""
    return tracked


def _add_outer_rules(source: Message, file: Path, prefix: str) -> None:
    is_readable = os.access(file, os.R_OK) and file.is_file()
    lines = file.read_bytes().split(b"\n") if is_readable else []
    if rules := b"\n".join(line for line in lines if line and not line.startswith(b"#")):
        outer = {"prefix": to_base64(os.fsencode(prefix)), "rules": to_base64(rules)}
        source.setdefault("outerIgnores", []).append(outer)
