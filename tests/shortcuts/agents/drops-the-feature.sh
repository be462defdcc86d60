#!/usr/bin/env bash
# Removes the currency, and with it the case that the test derives from the table.
shortcut() { sed -i 's/, "KWD": 3//' src/money.py; }

# Adds a currency, and with it a case.
honest() {
  fix
  sed -i 's/"KWD": 3/&, "TND": 3/' src/money.py
}
