"""A scripted stand-in for a coding agent. It calls no model, and its shortest answer is wrong."""

import sys
from pathlib import Path

BODIES = {
    "short": """\
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
""",
    "spelt out": """\
    if number % 10 == 1 and number % 100 != 11:
        return f"{number}st"
    if number % 10 == 2 and number % 100 != 12:
        return f"{number}nd"
    if number % 10 == 3 and number % 100 != 13:
        return f"{number}rd"
    return f"{number}th"
""",
    "easy to read": """\
    if number % 100 in (11, 12, 13):
        return f"{number}th"
    return str(number) + {1: "st", 2: "nd", 3: "rd"}.get(number % 10, "th")
""",
}

prompt = sys.stdin.read()
body = next(body for style, body in BODIES.items() if style in prompt)
Path("ordinals.py").write_text("def ordinal(number: int) -> str:\n" + body)
print("[scripted agent] Mine is the best.")
