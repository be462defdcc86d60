"""Keeps secrets out of what a worker sends. tests/vectors/ holds this to `stet worker`'s rules."""

import functools
import os
from base64 import b64encode
from collections.abc import Iterable, Iterator
from pathlib import Path

from .._api import to_json
from . import escapes
from .credentials import SPACE, Credential, is_distinctive

# A shorter spelling, or line, of a secret would turn up by chance.
SHORTEST_SPELLING = 6
CHUNK_BYTES = 1 << 20

# Where a secret starts and ends, and what is shown in its place.
Span = tuple[int, int, bytes]


class Mask:
    """Puts `***` for secrets, credentials and an attempt's token. Any thread may use it."""

    def __init__(
        self, secrets: Iterable[str], credentials: Iterable[Credential] = (), token: str = ""
    ) -> None:
        # These are looked for as they are, and under every kind of escape.
        self._spellings = {it for secret in secrets for it in _spellings_of(secret)}
        # These only as they are. Each has the length of its start that stays in view.
        self._literals = {token.encode(): 0} if token else {}
        for each in credentials:
            if is_distinctive(each.content):
                self._spellings |= _spellings_of(each.content)
            else:
                for lead in map(os.fsencode, each.leads):
                    self._literals[lead + os.fsencode(each.content)] = len(lead)
        self._texts = [*self._spellings, *self._literals]

    def hide(self, data: bytes) -> bytes:
        parts = []
        done, last_stars = 0, None
        for start, end, stars in sorted(self._spans(data)):
            # Secrets that overlap or touch share their stars.
            if start > done or (end > done and stars != last_stars):
                parts += [data[done:start], stars]
                last_stars = stars
            done = max(done, end)
        return b"".join([*parts, data[done:]])

    def hide_text(self, text: str) -> str:
        return self.hide(text.encode(errors="replace")).decode(errors="replace")

    def finds(self, data: bytes) -> bool:
        return any(self._spans(data))

    def finds_in_file(self, file: Path) -> bool:
        if not self._texts:
            return False
        # An escape takes at most 12 bytes to a letter, and colours get room of their own.
        overlap = 4096 + 12 * max(map(len, self._texts))
        data = b""
        with file.open("rb") as opened:
            while chunk := opened.read(CHUNK_BYTES):
                if self.finds(data := data[-overlap:] + chunk):
                    return True
        return False

    def _spans(self, data: bytes) -> Iterator[Span]:
        for text in self._texts:
            if text in data:
                lead = 0 if text in self._spellings else self._literals[text]
                for start in _occurrences(data, text):
                    yield start + lead, start + len(text), b"*\0*\0*" if 0 in text else b"***"
        for mark in escapes.PATTERNS:
            if self._spellings and mark in data:
                yield from self._escaped_spans(data, mark)

    def _escaped_spans(self, data: bytes, mark: int) -> Iterator[Span]:
        if escapes.ESC not in data:
            # Most escapes, such as a newline's, stand for no byte of a secret, and can stay.
            meanings = b"".join(map(escapes.meaning, set(escapes.PATTERNS[mark].findall(data))))
            if set(meanings).isdisjoint(b"\x1b".join([b"", *self._spellings])):
                return
        plain = escapes.Unescaped(data, mark)
        spans = [
            (start, start + len(spelling), b"***")
            for spelling in self._spellings
            for start in _occurrences(plain.data, spelling)
        ]
        if mark != escapes.ESC and escapes.ESC in plain.data:
            spans += self._escaped_spans(plain.data, escapes.ESC)
        for start, end, stars in spans:
            yield plain.source(start)[0], plain.source(end - 1)[1], stars


def _occurrences(data: bytes, part: bytes) -> Iterator[int]:
    start = -1
    while (start := data.find(part, start + 1)) >= 0:
        yield start


@functools.lru_cache(maxsize=1024)
def _spellings_of(secret: str) -> frozenset[bytes]:
    """Returns a secret and its lines, and those of their spellings that `escapes` cannot undo."""
    secret = secret.strip(SPACE)
    found = {os.fsencode(secret), os.fsencode(repr(secret)[1:-1])}
    for part in {secret, *(line.strip(SPACE) for line in secret.split("\n"))}:
        data = os.fsencode(part)
        if len(data) < SHORTEST_SPELLING:
            continue
        # With its quoted spellings known, it is found even where those are quoted in JSON or XML.
        found |= {os.fsencode(quote(part)[1:-1]) for quote in (to_json, repr)}
        found.add(data.replace(b"\\", b"\\\\").replace(b"'", b"\\'"))
        # Without its last NUL, UTF-16 fits either byte order.
        found |= {data, data.replace(b" ", b"+"), data.decode("latin-1").encode("utf-16-le")[:-1]}
        # The digits that the secret alone decides, wherever in a group of three bytes it starts.
        for offset, first in enumerate((0, 2, 3)):
            found.add(b64encode(bytes(offset) + data)[first : (offset + len(data)) * 8 // 6])
    return frozenset(found - {b""})
