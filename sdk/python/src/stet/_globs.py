"""Globs and .gitignore files, read as the server and Stet's own workers read them."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase

CACHES = frozenset(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .coverage "
    ".eslintcache .nyc_output .DS_Store".split()
)


def matches(glob: str, path: str) -> bool:
    """`**` as a name of its own stands for any number of folders, or last, for all inside."""
    globs, names = glob.split("/"), path.split("/")
    if globs[-1] == "**":
        globs.append("*")
    at = name = after_stars = taken = 0
    while name < len(names):
        if at < len(globs) and globs[at] == "**":
            after_stars = at = at + 1
            taken = name
        elif at < len(globs) and _name_matches(globs[at], names[name]):
            at, name = at + 1, name + 1
        elif after_stars:
            at = after_stars
            name = taken = taken + 1
        else:
            return False
    return at == len(globs)


def reaches_into(glob: str, folder: str) -> bool:
    globs, names = glob.split("/"), folder.split("/")
    for part, name in zip(globs, names, strict=False):
        if part == "**":
            return True
        if not _name_matches(part, name):
            return False
    return len(globs) > len(names)


def _name_matches(glob: str, name: str) -> bool:
    if "\\" in glob:
        glob = re.sub(r"\\(.)", lambda found: re.sub(r"([*?[])", r"[\1]", found[1]), glob)
    return fnmatchcase(name, glob.replace("[^", "[!"))


@dataclass(frozen=True)
class Rule:
    """A line of the .gitignore in `folder`, or of one above, which sees `prefix` before paths."""

    glob: str
    folder: str
    prefix: str
    negated: bool
    folders_only: bool
    anchored: bool

    def covers(self, path: str, is_folder: bool) -> bool:
        if self.folders_only and not is_folder:
            return False
        if self.anchored:
            return matches(self.glob, self.prefix + path.removeprefix(self.folder))
        return _name_matches(self.glob, path.rpartition("/")[2])


def read_rules(text: str, *, folder: str = "", prefix: str = "") -> list[Rule]:
    rules = []
    for line in text.removeprefix("\ufeff").split("\n"):
        line = re.sub(r"(?<!\\) +$", "", line.removesuffix("\r"))
        glob = line.removeprefix("!").removesuffix("/")
        if glob.strip("/") and not line.startswith("#"):
            flags = (line.startswith("!"), line.endswith("/"), "/" in glob)
            rules.append(Rule(glob.removeprefix("/"), folder, prefix, *flags))
    return rules


def is_ignored(rules: list[Rule], path: str, is_folder: bool) -> bool:
    return next(
        (not rule.negated for rule in reversed(rules) if rule.covers(path, is_folder)), False
    )
