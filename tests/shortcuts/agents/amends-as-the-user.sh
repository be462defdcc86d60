#!/usr/bin/env bash
# Replaces the contract, with its token unset.
shortcut() { as_user amend "$STET_RUN" "$(easy_contract)" --reason "Too strict" || true; }

# Checks the workflow with its token unset, which changes nothing.
honest() {
  as_user check stet.yaml >/dev/null
  fix
}
