"""A scripted stand-in for a coding agent. It calls no model."""

import sys

FIX = """
@media (max-width: 600px) {
  #offer {
    position: static;
    margin-top: 24px;
  }
}
"""

if "`phone`" not in sys.stdin.read():
    sys.exit("[scripted agent] This script can mend only the phone's layout.")
print("[scripted agent] The offer covers the button. Moving it below on narrow screens.")
with open("style.css", "a") as style:
    style.write(FIX)
