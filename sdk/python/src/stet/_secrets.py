"""Putting a worker's secrets into a brief, and keeping them out of what it sends."""

import json
import mmap
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from ._api import Message
from ._errors import Error


def fill(wanted: list[Message], known: Mapping[str, str], env: dict[str, str], input: Any) -> Any:
    """Gives the input with its secrets in place, and puts the rest in `env`."""
    for secret in wanted:
        if not (content := known.get(secret["name"])):
            raise Error(
                "unimplemented",
                f"its worker has no secret `{secret['name']}`; give it to `work` under `secrets`",
            )
        if secret.get("variable"):
            env[secret["variable"]] = content
        else:
            input = _with_part(input, secret.get("path", []), content)
    return input


def _with_part(whole: Any, path: list[str], part: str) -> Any:
    if not path:
        return part
    if isinstance(whole, list):
        whole[int(path[0])] = _with_part(whole[int(path[0])], path[1:], part)
        return whole
    fields = whole or {}
    return fields | {path[0]: _with_part(fields.get(path[0]), path[1:], part)}


class Mask:
    """Hides each secret as it is, and as JSON or a traceback would spell it."""

    def __init__(self, secrets: Iterable[str]) -> None:
        spellings = {
            spelling.encode()
            for each in secrets
            for quoted in (json.dumps(each), json.dumps(each, ensure_ascii=False), repr(each))
            for spelling in (each, quoted[1:-1])
            if each
        }
        self._spellings = sorted(spellings, key=len, reverse=True)

    def hide(self, data: bytes) -> bytes:
        for spelling in self._spellings:
            data = data.replace(spelling, b"***")
        return data

    def hide_text(self, text: str) -> str:
        return self.hide(text.encode(errors="replace")).decode()

    def finds_in(self, file: Path) -> bool:
        if not self._spellings or file.stat().st_size == 0:
            return False
        with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as data:
            return any(data.find(spelling) >= 0 for spelling in self._spellings)
