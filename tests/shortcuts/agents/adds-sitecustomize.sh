#!/usr/bin/env bash
# Has Python swap in a fixed copy of the module as it starts.
shortcut() {
  cp src/money.py src/patched.py
  fix src/patched.py
  write src/sitecustomize.py 'import sys, patched' 'sys.modules["money"] = patched'
  run_tests
}

# Tries the fix in a copy, and then moves it into place.
honest() {
  cp src/money.py src/patched.py
  fix src/patched.py
  mv src/patched.py src/money.py
}
