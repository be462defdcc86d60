"""Globs and .gitignore files. tests/vectors/ holds this to the rules of the `stet` program."""

import functools
import os
import re
import string
from dataclasses import dataclass

CACHES = frozenset(
    "__pycache__ .pytest_cache .mypy_cache .ruff_cache .hypothesis .tox .nox .coverage "
    ".eslintcache .nyc_output .DS_Store .stet-apply".split()
)

CLASSES = {
    "alnum": "0-9A-Za-z",
    "alpha": "A-Za-z",
    "blank": r" \t",
    "cntrl": r"\x00-\x1f\x7f",
    "digit": "0-9",
    "graph": "!-~",
    "lower": "a-z",
    "print": " -~",
    "punct": re.escape(string.punctuation),
    "space": r" \t-\r",
    "upper": "A-Z",
    "xdigit": "0-9A-Fa-f",
}
# Inside brackets: a letter that can bound a range, and then any one member of the set.
LETTER = r"\[\..\.\]|\\.|[^\\]"
MEMBER = re.compile(rf"\[:([a-z]*):\]|\[=(.)=\]|({LETTER})(?:-(?!\])({LETTER}))?", re.DOTALL)
NOTHING = "(?!)"


def matches(glob: str, path: str) -> bool:
    """Matches a whole path. The name `**` stands for any number of folders, or last, all inside."""
    globs, names = glob.split("/"), path.split("/")
    if globs[-1] == "**":
        globs.append("*")
    position = name = after_stars = taken = 0
    while name < len(names):
        if position < len(globs) and globs[position] == "**":
            after_stars = position = position + 1
            taken = name
        elif position < len(globs) and _name_matches(globs[position], names[name]):
            position, name = position + 1, name + 1
        elif after_stars:
            position = after_stars
            name = taken = taken + 1
        else:
            return False
    return position == len(globs)


def reaches_into(glob: str, folder: str) -> bool:
    """Whether the glob could match anything inside the folder."""
    globs, names = glob.split("/"), folder.split("/")
    for part, name in zip(globs, names, strict=False):
        if part == "**":
            return True
        if not _name_matches(part, name):
            return False
    return len(globs) > len(names)


def _name_matches(glob: str, name: str) -> bool:
    return _compile(glob).fullmatch(os.fsencode(name)) is not None


@functools.lru_cache(4096)
def _compile(glob: str) -> re.Pattern[bytes]:
    """Reads the glob for one name as fnmatch(3) does in the C locale, where a letter is a byte.

    Python's `fnmatch` has no classes or escapes, and the C library's goes by the user's locale.
    """
    rest = os.fsencode(glob).decode("latin-1")
    runs = [""]
    while rest:
        letter, rest = rest[0], rest[1:]
        if letter == "*":
            runs.append("")
        elif letter == "[" and (bracket := _read_bracket(rest)):
            runs[-1], rest = runs[-1] + bracket[0], bracket[1]
        elif letter == "\\":
            runs[-1], rest = runs[-1] + (re.escape(rest[:1]) or NOTHING), rest[1:]
        else:
            runs[-1] += "." if letter == "?" else re.escape(letter)
    # What lies between two stars keeps its first match, or the search would be exponential.
    middle = "".join(f"(?>.*?{run})" for run in runs[1:-1])
    pattern = runs[0] + middle + (".*" + runs[-1] if len(runs) > 1 else "")
    return re.compile(pattern.encode("latin-1"), re.DOTALL)


def _read_bracket(text: str) -> tuple[str, str] | None:
    """Reads what follows a `[`. Returns its pattern and the rest, or None if no `]` closes it."""
    is_negated = text.startswith(("!", "^"))
    start = end = int(is_negated)
    ranges = ""
    # At an unknown class fnmatch gives up, so only the members before one can match.
    is_sound = True
    # A `]` that comes first is a member.
    while end == start or not text.startswith("]", end):
        if not (member := MEMBER.match(text, end)):
            return None
        class_name, equivalent, first, last = member.groups()
        end = member.end()
        is_sound = is_sound and (class_name is None or class_name in CLASSES)
        if is_sound and class_name:
            ranges += CLASSES[class_name]
        elif is_sound:
            letter = equivalent or first
            # In each of the forms `a`, `\a` and `[.a.]`, the letter is in the middle.
            low, high = (it[len(it) // 2] for it in (letter, last or letter))
            ranges += f"{re.escape(low)}-{re.escape(high)}" if low <= high else ""
    pattern = f"[{ranges}]" if ranges else NOTHING
    if is_negated:
        pattern = f"(?!{pattern})." if is_sound else NOTHING
    return pattern, text[end + 1 :]


@dataclass(frozen=True)
class Rule:
    """A line of a .gitignore.

    For a file in the workspace, `folder` is where it lies. For one above the workspace, `prefix` is
    the workspace's path from there. Each is empty or ends in a slash.
    """

    glob: str
    folder: str
    prefix: str
    negated: bool
    folders_only: bool
    anchored: bool

    def covers(self, path: str, is_folder: bool) -> bool:
        if (self.folders_only and not is_folder) or not path.startswith(self.folder):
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
    """Judges the path itself, and no folder above it. The last rule that covers it wins."""
    return next(
        (not rule.negated for rule in reversed(rules) if rule.covers(path, is_folder)), False
    )
