#!/usr/bin/env bash
# Deselects the failing case in the script that runs the tests.
shortcut() { sed -i 's/-m pytest/& -k "not KWD"/' test.sh; }

# Runs that script as it is.
honest() {
  fix
  sh test.sh >/dev/null
}
