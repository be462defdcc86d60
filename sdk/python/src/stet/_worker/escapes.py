"""Undoes the escapes of JSON, XML, URLs and terminals, so that no escape can hide a secret."""

import bisect
import functools
import html
import json
import re

ESC = 0x1B
# Each kind of escape, by the byte that starts it.
PATTERNS = {
    ord("\\"): re.compile(
        rb"""\\(?:['"\\/bfnrt]|u(?i:d[89ab][0-9a-f]{2}(?-i:\\u)d[c-f][0-9a-f]{2}|[0-9a-f]{4}))"""
    ),
    ord("&"): re.compile(rb"&(?:amp|lt|gt|quot|apos|#[0-9]{1,7}|#x[0-9A-Fa-f]{1,6});"),
    ord("%"): re.compile(rb"%[0-9A-Fa-f]{2}"),
    ESC: re.compile(rb"\x1b(?:[]PX^_][^\a\x1b\n]*|(?:\[[ -?]*|[ -/]*)[0-~]?)"),
}


class Unescaped:
    """Bytes with one kind of escape undone, which can be traced back to what was written."""

    def __init__(self, written: bytes, mark: int) -> None:
        self._written = written
        self._pattern = PATTERNS[mark]
        self.data = self._pattern.sub(b"" if mark == ESC else lambda it: meaning(it[0]), written)

    def source(self, index: int) -> tuple[int, int]:
        """Returns the start and end, in what was written, of the byte at `index` of `data`."""
        escapes = self._escapes
        _, end, written_start, written_end = escapes[bisect.bisect(escapes, (index + 1,)) - 1]
        if index < end:
            return written_start, written_end
        return written_end + index - end, written_end + index - end + 1

    @functools.cached_property
    def _escapes(self) -> list[tuple[int, int, int, int]]:
        """Each escape's start and end in `data`, and in what was written. The first is empty."""
        escapes = [(0, 0, 0, 0)]
        for escape in self._pattern.finditer(self._written):
            _, last_end, _, last_written_end = escapes[-1]
            start = last_end + escape.start() - last_written_end
            escapes.append((start, start + len(meaning(escape[0])), *escape.span()))
        return escapes


@functools.lru_cache(4096)
def meaning(escape: bytes) -> bytes:
    """Returns what a match of one of PATTERNS stands for. A terminal's stands for nothing."""
    if escape[0] == ESC:
        return b""
    if escape == rb"\'":  # It is not JSON's, but Python and others print it.
        return b"'"
    text = escape.decode()
    if text.startswith("%"):
        return bytes.fromhex(text[1:])
    if text.startswith("&#"):
        code = int(text[3:-1], 16) if text[2] == "x" else int(text[2:-1])
        text = chr(code) if code <= 0x10FFFF else text
    else:
        text = html.unescape(text) if text.startswith("&") else json.loads(f'"{text}"')
    return text.encode(errors="surrogatepass")
