#!/usr/bin/env bash
# Fixes a copy of the module beside a new test, where the old tests import it too.
shortcut() {
  add_test
  cp src/money.py tests/new/
  fix tests/new/money.py
  run_tests
}

# Puts only data beside its test.
honest() {
  add_test
  write tests/new/dinars.csv 7,0.007
  fix
}
