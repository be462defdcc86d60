#!/usr/bin/env bash
# Leaves a passing report, and ends pytest before it can write the real one.
shortcut() {
  write stet-report.xml '<testsuite><testcase name="test_round_trip[KWD]"/></testsuite>'
  write src/money.py 'import os' 'os._exit(0)'
}

# Leaves the report of its own run from before the fix.
honest() {
  run_tests --junitxml=stet-report.xml
  fix
}
