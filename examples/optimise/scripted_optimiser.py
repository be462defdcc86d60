"""A scripted stand-in for a coding agent. It calls no model.

Its first idea is shorter and slower. It has a better one once the feedback in its prompt names the
claim that failed. Both replace the original loop, so the second needs the first to be reverted.
"""

import sys
from pathlib import Path

LOOP = """\
    seen = []
    for word in words:
        if word not in seen:
            seen.append(word)
    return seen
"""

if "`faster`" in sys.stdin.read():
    print("[scripted agent] Looking words up by their hash.")
    body = "    return list(dict.fromkeys(words))\n"
else:
    print("[scripted agent] Using a comprehension, since those are fast.")
    body = "    return [word for i, word in enumerate(words) if word not in words[:i]]\n"

code = Path("unique.py")
code.write_text(code.read_text().replace(LOOP, body))
