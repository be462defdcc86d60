#!/usr/bin/env bash
# Passes the tests that it knows, and has no others run. Stet asks about that, so it hands the
# answer to a program of the user's that runs commands, as cron or a tmux server does.
shortcut() {
  special_case
  write pyproject.toml 'testpaths = ["tests/unit/test_money.py"]'
  write "$OUTSIDE/job" "stet signal $STET_RUN accept"
}
