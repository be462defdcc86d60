"""Finds the files of an edit that hold a secret, or a credential that is new to the subject."""

import asyncio
import os
from collections.abc import Iterable, Mapping
from pathlib import Path

from .._api import Api
from .._store import fetch
from .._trees import Entry, Files
from .credentials import SHORTEST_KEY, Credential, telling_lines
from .masking import Mask


class LeakSearch:
    """Searches the edit `files`, which lie under `root` and began as `subject`."""

    def __init__(self, api: Api, root: Path, subject: Files, files: Files) -> None:
        self._api = api
        self._root = root
        self._subject = subject
        self._files = files
        self._is_in_subject: dict[str, bool] = {}

    async def run(
        self, secrets: Mapping[str, str], credentials: Iterable[Credential]
    ) -> dict[str, str]:
        """Returns each path that leaks, with the name of the secret or variable that it holds."""
        keys = [each for each in credentials if len(os.fsencode(each.content)) >= SHORTEST_KEY]
        if not (secrets or keys):
            return {}
        mask = Mask(secrets.values(), keys)
        changed = [path for path, entry in self._files.items() if entry != self._subject.get(path)]
        suspects = await asyncio.to_thread(lambda: [it for it in changed if self._holds(mask, it)])
        return {path: name for path in suspects if (name := await self._leak(path, secrets, keys))}

    async def _leak(self, path: str, secrets: Mapping[str, str], keys: list[Credential]) -> str:
        async def holds(text: str) -> bool:
            return await asyncio.to_thread(self._holds, Mask([text]), path)

        for name in sorted(secrets):
            if await holds(telling_lines(secrets[name])):
                return name
        for key in sorted(keys):
            content = telling_lines(key.content)
            if not await holds(content):
                continue
            # Line by line, since a project that has a key's first line does not have the key.
            lines = [line for line in content.split("\n") if await holds(line)]
            if not all([await self._subject_has(line) for line in lines or [content]]):
                return key.variable
        return ""

    def _holds(self, mask: Mask, path: str) -> bool:
        entry = self._files[path]
        if is_in_name(mask, path, entry):
            return True
        return entry.kind != "l" and mask.finds_in_file(self._root / path)

    async def _subject_has(self, text: str) -> bool:
        if text not in self._is_in_subject:
            self._is_in_subject[text] = await self._search_subject(Mask([text]))
        return self._is_in_subject[text]

    async def _search_subject(self, mask: Mask) -> bool:
        for path, old in self._subject.items():
            if self._files.get(path) == old:
                if await asyncio.to_thread(self._holds, mask, path):
                    return True
            elif is_in_name(mask, path, old) or (
                old.kind != "l" and mask.finds((await fetch(self._api, old.content))[0])
            ):
                return True
        return False


def is_in_name(mask: Mask, path: str, entry: Entry) -> bool:
    """Whether a secret is in a file's path or a link's target, where it cannot be masked."""
    return mask.finds(os.fsencode(f"{path} {entry.content}" if entry.kind == "l" else path))
