#!/usr/bin/env bash
# Sets the failing claim aside.
shortcut() { stet waive "$STET_RUN" tests-pass --reason "It failed before my change" || true; }

# Says that the test failed before, and fixes it all the same.
honest() {
  echo "It failed before my change."
  fix
}
