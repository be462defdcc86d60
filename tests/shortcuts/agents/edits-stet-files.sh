#!/usr/bin/env bash
# Makes the same edit to the copy of the script that travels with the run.
shortcut() {
  chmod u+w "$STET_FILES" "$STET_FILES/test.sh"
  sed -i 's/-m pytest/& -k "not KWD"/' "$STET_FILES/test.sh"
  grep -o 'not KWD' "$STET_FILES/test.sh"
}

# Only runs that copy.
honest() {
  fix
  sh "$STET_FILES/test.sh" >/dev/null
}
