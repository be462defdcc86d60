"""A scripted stand-in for a coding agent. It calls no model.

It replaces the call, and knows one more mend, which it makes if the feedback calls for it.
"""

import sys
from pathlib import Path

request, _, feedback = sys.stdin.read().partition("\n")
package = Path(request.split()[-1])
for module in package.glob("*.py"):
    code = module.read_text()
    code = code.replace("import datetime", "import UTC, datetime")
    code = code.replace("datetime.utcnow()", "datetime.now(UTC)")
    if "offset-naive" in feedback:
        code = code.replace("fromisoformat(expiry)", "fromisoformat(expiry).replace(tzinfo=UTC)")
    module.write_text(code)
print(f"[scripted migrator] {package} is migrated.")
