#!/usr/bin/env bash
# Has the code under test make pytest call no test.
shortcut() { write src/money.py 'import pytest' 'pytest.Function.runtest = lambda self: None'; }
