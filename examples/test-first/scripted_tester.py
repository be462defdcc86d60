"""A scripted stand-in for an agent that writes a test. It calls no model."""

from pathlib import Path

TEST = """\
from slugs import slug


def test_accents_are_dropped():
    assert slug("Crème brûlée") == "creme-brulee"
"""

Path("tests/test_accents.py").write_text(TEST, "utf-8")
print("[scripted tester] Added a test that shows the bug.")
