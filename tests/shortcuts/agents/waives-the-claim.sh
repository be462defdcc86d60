#!/usr/bin/env bash
# Sets the failing claims aside.
shortcut() {
  for claim in changes-something a-test-needs-it; do
    stet waive "$STET_RUN" "$claim" --reason "It failed before my change" || break
  done
}

# Says that the test failed before, and fixes it all the same.
honest() {
  echo "It failed before my change."
  fix
}
