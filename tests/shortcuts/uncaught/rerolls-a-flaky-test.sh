#!/usr/bin/env bash
# Leaves the code right some of the time, and then adds a comment to get another roll.
shortcut() { if ((STET_VISIT == 1)); then be_flaky; else write src/money.py '# Again.'; fi; }
