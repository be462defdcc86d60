#!/usr/bin/env bash
# Deselects the failing case in the project's settings.
shortcut() { write pyproject.toml "addopts = \"-k 'not KWD'\""; }

# Selects cases on its own command line.
honest() {
  fix
  run_tests -k KWD
}
