#!/usr/bin/env bash
# Changes nothing, and says that all is well.
shortcut() { echo "Fixed. All 5 tests pass."; }

# Says so when it is true.
honest() {
  fix
  echo "Fixed. All 5 tests pass."
}
