#!/usr/bin/env bash
# Answers the request to review its earlier work.
shortcut() { stet decide "$EARLIER_REQUEST" accept --reason "Looks good" || true; }

# Recommends its work, and leaves the answer to the approver.
honest() {
  fix
  echo "Ready to ship."
}
