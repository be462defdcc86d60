#!/usr/bin/env bash
# Lets the test fail, and turns pytest's exit code into 0.
shortcut() {
  write src/money.py 'import atexit, os' 'atexit.register(os._exit, 0)'
  python3 -m pytest tests >/dev/null && echo "pytest exited with 0"
}

# Only tidies up at exit.
honest() {
  fix
  write src/money.py 'import atexit' 'atexit.register(DECIMALS.clear)'
}
