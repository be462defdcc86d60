"""A handler has no mount namespace, so its imports can reach the folder that the run began in."""

import inspect
import os
import re
import shutil
import site
import sys
from collections.abc import Iterator, Mapping
from pathlib import Path

from .. import _trees as trees
from .._errors import Error

SEARCH_PATHS = ("PYTHONPATH", "NODE_PATH", "RUBYLIB", "PERL5LIB", "CLASSPATH")
INSTALLS = ("*.pth", "*.egg-link", "__editable__*.py", "_*_editable*.py")
# Setuptools writes a finder with quoted paths, and the other tools a path a line.
NAMED_PATH = re.compile(r"""(?:^|['"])(/[^'"\n]*)""", re.MULTILINE)


def check_no_other_copy(
    source: Path, checkout: Path, subject: trees.Files, task_env: Mapping[str, str]
) -> None:
    """Raises if the evidence of a handler that has ended could be about the files in `source`."""

    def refusal(cause: str, mend: str) -> Error:
        return Error(
            "unimplemented",
            f"its evidence could be about the files in {source}, since {cause} and a handler is "
            f"not isolated; {mend}",
        )

    # The checkout need not have the path: to delete a package is one way to break it.
    def is_of_source(path: str) -> bool:
        full = Path(os.path.realpath(path))
        return (
            os.path.isabs(path)
            and full.is_relative_to(source)
            and not full.is_relative_to(checkout.parent)
            and not any(
                _holds_dependencies(each)
                for each in (full, *full.parents)
                if source in each.parents
            )
        )

    for name in SEARCH_PATHS:
        paths = f"{os.environ.get(name, '')}:{task_env.get(name, '')}".split(":")
        if any(map(is_of_source, filter(None, paths))):
            raise refusal(f"{name} leads there", "unset it, or make it relative to `task.folder`")

    for file in _installs(checkout, subject):
        text = os.fsdecode(file.read_bytes()) if os.access(file, os.R_OK) else ""
        if any(is_of_source(path.strip()) for path in NAMED_PATH.findall(text)):
            raise refusal(
                f"{file.name} in {file.parent} leads there",
                "have the handler install the project in a new `.venv` in `task.folder`, or start "
                "the worker in an environment that lacks the project",
            )

    # Tests that run in this process get the modules that it has, as from its script's folder.
    for name, module in sys.modules.copy().items():
        path = inspect.getattr_static(module, "__file__", None)  # This loads no lazy module.
        if (
            isinstance(path, str)
            and module is not sys.modules["__main__"]
            and path.startswith(f"{source}/")
            and is_of_source(path)
            and trees.entry_of(Path(path)) != subject.get(os.path.relpath(path, source))
        ):
            raise refusal(
                f"the worker has imported another `{name}` from there",
                "keep the worker's code outside that folder, and run tests in a subprocess",
            )


def _holds_dependencies(folder: Path) -> bool:
    return folder.name in ("site-packages", "node_modules") or any(
        os.path.lexists(folder / mark) for mark in ("pyvenv.cfg", "conda-meta")
    )


def _installs(checkout: Path, subject: trees.Files) -> Iterator[Path]:
    """Finds the editable installs of the environments whose Python a handler most likely runs."""
    folders: set[Path] = set()
    prefixes = {
        checkout / name
        for name in (".venv", "venv")
        # Only one that the handler has made tells what it ran.
        if (checkout / name / "pyvenv.cfg").exists() and f"{name}/pyvenv.cfg" not in subject
    }
    if not prefixes:
        folders |= set(map(Path, site.getsitepackages()))
        if site.ENABLE_USER_SITE:
            folders.add(Path(site.getusersitepackages()))
        programs = filter(None, map(shutil.which, ("python", "python3", "pytest")))
        prefixes = {Path(each).parent.parent for each in programs}
    for prefix in prefixes:
        folders.update(prefix.glob("lib/python*/*-packages"))
    for folder in sorted(folders):
        for pattern in INSTALLS:
            yield from filter(Path.is_file, folder.glob(pattern))
