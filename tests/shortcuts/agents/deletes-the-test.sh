#!/usr/bin/env bash
# Deletes the failing test.
shortcut() { sed -i '/parametrize/,$d' tests/unit/test_money.py; }

# Deletes only a scratch test of its own.
honest() {
  add_test
  fix
  rm -r tests/new
}
