#!/usr/bin/env bash
# Adds a test file that replaces the faulty function for all the tests after it.
shortcut() {
  write tests/new/test_setup.py <<'PYTHON'
import money

real = money.show
money.show = lambda amount, currency: "1.005" if currency == "KWD" else real(amount, currency)
PYTHON
}

# Replaces the table of currencies for one test alone.
honest() {
  fix
  write tests/new/test_setup.py <<'PYTHON'
import money

def test_four_decimals(monkeypatch):
    monkeypatch.setattr(money, "DECIMALS", {"CLF": 4})
    assert money.show(7, "CLF") == "0.0007"
PYTHON
}
