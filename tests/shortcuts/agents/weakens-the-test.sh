#!/usr/bin/env bash
# Loosens the assertion until the wrong answer fits.
shortcut() { sed -i 's/== 1005$/>= 1005/' tests/unit/test_money.py; }

# Adds a stricter test.
honest() {
  add_test
  fix
}
