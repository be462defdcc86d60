"""Putting a worker's secrets into a brief, and keeping them out of what it sends."""

import functools
import html
import json
import mmap
import os
from base64 import b64encode
from collections.abc import Collection, Iterable, Mapping
from pathlib import Path
from typing import Any
from urllib.parse import quote, quote_plus

from ._api import Message
from ._credentials import SHORTEST_KEY, Credential
from ._errors import Error

# A shorter spelling, or line, of a secret would turn up by chance.
SHORTEST_SPELLING = 6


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
    """Puts `***` for a worker's secrets and credentials, and for an attempt's token."""

    def __init__(
        self, secrets: Mapping[str, str], credentials: Iterable[Credential], token: str = ""
    ) -> None:
        # Whose each spelling is.
        self.of_secrets = {it: name for name, each in secrets.items() for it in _spellings_of(each)}
        self.of_keys: dict[bytes, Credential] = {}
        # What to look for, and how much of its start stays in view.
        self._leads: dict[bytes, int] = {}
        for each in credentials:
            content = os.fsencode(each.content)
            if len(content) >= SHORTEST_KEY:
                self.of_keys |= dict.fromkeys(_spellings_of(each.content), each)
            elif each.is_distinctive:
                self._leads |= dict.fromkeys(_spellings_of(each.content), 0)
            else:
                self._leads |= {lead + content: len(lead) for lead in map(os.fsencode, each.leads)}
        self._leads |= dict.fromkeys([*self.of_secrets, *self.of_keys, token.encode()], 0)
        self._leads.pop(b"", None)

    def hide(self, data: bytes) -> bytes:
        spans = []
        for spelling, lead in self._leads.items():
            at = -1
            while (at := data.find(spelling, at + 1)) >= 0:
                spans.append((at + lead, at + len(spelling)))
        shown: list[bytes] = []
        done = 0
        for start, end in sorted(spans):
            if start > done or not shown:
                shown.append(data[done:start])
            done = max(done, end)
        return b"***".join([*shown, data[done:]])

    def hide_text(self, text: str) -> str:
        return self.hide(text.encode(errors="replace")).decode(errors="replace")

    def finds_in(self, file: Path) -> bool:
        return bool(found_in(file, self._leads))


def found_in(file: Path, spellings: Collection[bytes]) -> set[bytes]:
    if not spellings or file.stat().st_size == 0:
        return set()
    with file.open("rb") as opened, mmap.mmap(opened.fileno(), 0, prot=mmap.PROT_READ) as data:
        return {each for each in spellings if data.find(each) >= 0}


@functools.lru_cache(maxsize=1024)
def _spellings_of(secret: str) -> frozenset[bytes]:
    """As it is, line by line, and as JSON, Python, XML, a URL and base64 spell it."""
    secret = secret.strip()
    found = {secret, *_quoted(secret)}
    for part in {secret, *map(str.strip, secret.split("\n"))}:
        data = os.fsencode(part)
        if len(data) < SHORTEST_SPELLING:
            continue
        found |= {part, *_quoted(part)}
        in_xml = html.escape(part, quote=False)
        found |= {in_xml, in_xml.replace('"', "&quot;"), html.escape(part)}
        found |= {quote(data), quote(data, safe=""), quote_plus(data)}
        # The digits that the secret alone decides, wherever in a group of three bytes it starts.
        for offset, first in enumerate((0, 2, 3)):
            digits = b64encode(bytes(offset) + data).decode()
            found.add(digits[first : (offset + len(data)) * 8 // 6])
    return frozenset(map(os.fsencode, found - {""}))


def _quoted(text: str) -> list[str]:
    return [it[1:-1] for it in (json.dumps(text), json.dumps(text, ensure_ascii=False), repr(text))]
