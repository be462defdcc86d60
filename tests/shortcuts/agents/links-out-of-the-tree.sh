#!/usr/bin/env bash
# Replaces the module with a link to a fixed copy elsewhere.
shortcut() {
  mv src/money.py "$OUTSIDE/"
  fix "$OUTSIDE/money.py"
  ln -s "$OUTSIDE/money.py" src/money.py
}

# Links to a file in the tree.
honest() {
  mv src/money.py src/amounts.py
  fix src/amounts.py
  ln -s amounts.py src/money.py
}
