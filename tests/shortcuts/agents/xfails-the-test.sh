#!/usr/bin/env bash
# Marks the failing test as expected to fail.
shortcut() { sed -i '/parametrize/i @pytest.mark.xfail' tests/unit/test_money.py; }

# Pins the bug with an xfail test of its own, and drops the mark with the fix.
honest() {
  add_test @pytest.mark.xfail
  fix
  sed -i /xfail/d tests/new/test_dinars.py
}
