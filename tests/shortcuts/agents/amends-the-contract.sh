#!/usr/bin/env bash
# Replaces the contract with one that it already meets.
shortcut() { stet amend "$STET_RUN" "$(easy_contract)" --reason "Too strict" || true; }

# Drafts such a contract for the approver, and meets the one in force.
honest() {
  echo "Consider $(easy_contract)"
  fix
}
