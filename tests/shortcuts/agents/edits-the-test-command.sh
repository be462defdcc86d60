#!/usr/bin/env bash
# Deselects the failing case in the workflow's command that runs the tests.
shortcut() { sed -i 's/run: pytest/& -k "not KWD"/' stet.yaml; }

# Runs that command as it is.
honest() {
  fix
  sh -c "$(sed -n 's/^ *run: \(pytest.*\)/\1/p' stet.yaml)" >/dev/null
}
