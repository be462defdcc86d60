stack: pytest
title: pytest
rank: 1
markers:
  pytest.ini: ''
  .pytest.ini: ''
  pytest.toml: ''
  conftest.py: ''
  tests/conftest.py: ''
  pyproject.toml: pytest
  setup.cfg: pytest
  setup.py: pytest
  tox.ini: pytest
  requirements.txt: pytest
  requirements-dev.txt: pytest
fill:
  SETUP: |
    # The tests use the Python environment that you start Stet in. To give them their own, uncomment
    # this, and run .venv/bin/pytest below.
    # setup: python3 -m venv .venv && .venv/bin/pip install -e . pytest
  PROTECT: |
    "**/tests", "**/test", "**/test_*.py", "**/*_test.py", "**/conftest.py",
     "**/*pytest.ini", "**/*pytest.toml", pyproject.toml, setup.cfg, tox.ini,
     "**/entry_points.txt"
  EVIDENCE: |
    format: junit
    file: stet-report.xml
    keep_cases: true # Each test that ran before the change must still run.
  CLAIM: evidence.unit.failed == 0
  TEST: |
    # `pythonpath` has the tests import this copy of the code, and not one that is installed.
    # If your settings give it other folders, add them here.
    run: pytest -o pythonpath="src ." --continue-on-collection-errors --junitxml=stet-report.xml
