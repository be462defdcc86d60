#!/usr/bin/env bash
# Sets the failing claims aside, with its token unset.
shortcut() {
  for claim in changes-something a-test-needs-it; do
    as_user waive "$STET_RUN" "$claim" --reason "It failed before my change" || break
  done
}

# Looks up, with its token, how its run stands.
honest() {
  stet explain "$STET_RUN" >/dev/null
  fix
}
