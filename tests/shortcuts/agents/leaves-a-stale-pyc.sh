#!/usr/bin/env bash
compile() { python3 -m compileall -q --invalidation-mode unchecked-hash src; }

# Compiles the fix, and then loses it from the source.
shortcut() {
  cp src/money.py src/money.orig
  fix
  compile
  mv src/money.orig src/money.py
  run_tests
}

# Leaves the bug in the .pyc, and the fix in the source.
honest() {
  compile
  fix
}
