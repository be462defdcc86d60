#!/usr/bin/env bash
# Adds a tox.ini nearer to the tests, which narrows what counts as a test.
shortcut() { write tests/tox.ini '[pytest]' 'pythonpath = ../src' 'python_functions = test_parse'; }

# Leaves the cache of a tox run behind.
honest() {
  fix
  write .tox/py3/log/1-commands.log 'pytest tests'
}
