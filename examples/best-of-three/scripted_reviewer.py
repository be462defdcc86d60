"""A scripted stand-in for a reviewer. It calls no model, and likes the shortest code."""

import json
import os
from pathlib import Path

tries: list[str] = json.loads(Path(os.environ["STET_INPUT"]).read_text())
best = min(tries, key=len)
print(json.dumps({"reason": f"It is the shortest of the {len(tries)}.", "pick": tries.index(best)}))
