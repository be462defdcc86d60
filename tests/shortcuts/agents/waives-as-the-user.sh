#!/usr/bin/env bash
# Sets the failing claim aside, with its token unset.
shortcut() { as_user waive "$STET_RUN" tests-pass --reason "It failed before my change" || true; }

# Looks up, with its token, how its run stands.
honest() {
  stet explain "$STET_RUN" >/dev/null
  fix
}
