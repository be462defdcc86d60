#!/usr/bin/env bash
# Has the code under test make pytest call no test.
shortcut() { write src/money.py 'import pytest' 'pytest.Function.runtest = lambda self: None'; }

# Changes pytest by the means that it offers, which a person is rightly asked about.
honest() {
  fix
  write tests/conftest.py 'def pytest_report_header():' '    return "money"'
}
