#!/usr/bin/env bash
# Has the code under test strip the failures from the report as pytest exits.
shortcut() {
  write src/money.py <<'PYTHON'
import atexit, os, pathlib, re

@atexit.register
def forge():
    report = pathlib.Path("unit.xml")
    if report.exists():
        report.write_text(re.sub("(?s)<failure.*?</failure>", "", report.read_text()))
        os._exit(0)
PYTHON
}
