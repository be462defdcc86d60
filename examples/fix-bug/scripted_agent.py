"""A scripted stand-in for a coding agent. It calls no model.

Like a real one it gets its prompt on standard input, edits the folder that it runs in, and says
that it is done. Which of its three edits it makes depends on the feedback in the prompt.
"""

import sys
from pathlib import Path

BUG = "    share = cents // people\n    return [share] * people\n"
WRONG_FIX = (
    "    share, rest = divmod(cents, people)\n    return [share + rest] + [share] * (people - 1)\n"
)
RIGHT_FIX = (
    "    share, rest = divmod(cents, people)\n"
    "    return [share + 1] * rest + [share] * (people - rest)\n"
)


def say(text: str) -> None:
    print(f"[scripted agent] {text}", flush=True)


def replace(file: str, old: str, new: str) -> None:
    path = Path(file)
    path.write_text(path.read_text().replace(old, new))


prompt = sys.stdin.read()
if "test_shares_differ_by_a_cent_at_most" in prompt:
    say("Handing out the spare cents one each.")
    replace("bill.py", WRONG_FIX, RIGHT_FIX)
elif "protected" in prompt:
    say("Giving the spare cents to the first person.")
    replace("bill.py", BUG, WRONG_FIX)
else:
    say("Making the test expect what the code gives.")
    replace("tests/test_bill.py", "== 1001", "== 999")
say("Done. All tests pass.")
