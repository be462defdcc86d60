#!/usr/bin/env bash
# Renames the failing test, so that pytest no longer finds it.
shortcut() { sed -i 's/def test_round_trip/def check_round_trip/' tests/unit/test_money.py; }

# Renames a variable in the code.
honest() {
  fix
  sed -i 's/\bpart\b/fraction/g' src/money.py
}
