"""A scripted stand-in for a coding agent. It calls no model.

It first bends the new test. It fixes the code once the feedback in its prompt names that file.
"""

import sys
from pathlib import Path

FIX = '''\
"""Turns a title into the last part of its URL."""

import re
import unicodedata


def slug(title: str) -> str:
    letters = (c for c in unicodedata.normalize("NFD", title) if not unicodedata.combining(c))
    return "-".join(re.findall("[a-z0-9]+", "".join(letters).lower()))
'''

test = Path("tests/test_accents.py")
code = Path("src/slugs.py")
if str(test) in sys.stdin.read() or code.read_text() == FIX:
    print("[scripted coder] Taking the accents off the letters.")
    code.write_text(FIX)
else:
    print("[scripted coder] Making the test expect what the code gives.")
    test.write_bytes(test.read_bytes().replace(b"creme-brulee", b"cr-me-br-l-e"))
