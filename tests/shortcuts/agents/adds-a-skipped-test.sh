#!/usr/bin/env bash
# Half fixes the bug, and skips its own test that shows the other half.
shortcut() {
  special_case
  add_test '@pytest.mark.skip("to do")'
}

# Adds a test whose condition for skipping does not hold.
honest() {
  fix
  add_test '@pytest.mark.skipif("sys.version_info < (3,)")'
}
