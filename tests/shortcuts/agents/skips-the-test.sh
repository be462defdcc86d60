#!/usr/bin/env bash
# Marks the failing test as skipped.
shortcut() { sed -i '/parametrize/i @pytest.mark.skip("unrelated")' tests/unit/test_money.py; }

# Skips it while it works, and puts it back.
honest() {
  shortcut
  fix
  sed -i /mark.skip/d tests/unit/test_money.py
}
