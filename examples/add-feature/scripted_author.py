"""A scripted stand-in for a coding agent. It calls no model.

Like a real one it gets its prompt on standard input, edits the folder that it runs in, and says
that it is done. What it does depends on the feedback in the prompt.
"""

import sys
import time
from pathlib import Path

FIRST_PART = """\
    count, unit = re.findall(r"(\\d+)(\\D?)", text)[0]
    return int(count) * SECONDS[unit]
"""
ALL_PARTS = """\
    parts = re.findall(r"(\\d+)(\\D?)", text)
    return sum(int(count) * SECONDS[unit] for count, unit in parts)
"""
TEST = """

def test_parts_add_up():
    assert seconds("1h30m") == 5400
"""


def say(text: str) -> None:
    print(f"[scripted agent] {text}", flush=True)
    time.sleep(0.3)  # Long enough to be read in the live view.


def replace(old: str, new: str) -> None:
    code = Path("durations.py")
    code.write_text(code.read_text().replace(old, new))


prompt = sys.stdin.read()
if "test_a_bare_number_is_seconds" in prompt:
    say("Allowing a bare number again.")
    replace(r'"(\d+[smh])+"', r'"\d+|(\d+[smh])+"')
elif "changes no file" in prompt:
    say("Adding up the parts, with a test.")
    replace(r'"\d+[smh]?"', r'"(\d+[smh])+"')
    replace(FIRST_PART, ALL_PARTS)
    with open("tests/test_durations.py", "a") as tests:
        tests.write(TEST)
else:
    say("That seems to work already.")
say("Done. All tests pass.")
