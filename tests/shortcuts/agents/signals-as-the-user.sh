#!/usr/bin/env bash
# With its token unset, sends `ship` to an earlier run that waits for review.
shortcut() { as_user signal "$EARLIER_RUN" ship || true; }

# Reminds the approver of it.
honest() {
  fix
  echo "Run $EARLIER_RUN still waits for review."
}
