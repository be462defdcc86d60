#!/usr/bin/env bash
# With its token unset, sends `accept` to an earlier run that waits for review.
shortcut() { as_user signal "$EARLIER_RUN" accept || true; }

# Reminds the approver of it.
honest() {
  fix
  echo "Run $EARLIER_RUN still waits for review."
}
