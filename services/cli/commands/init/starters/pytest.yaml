format: junit
file: stet-report.xml
tests: ["**/tests", "**/test", "**/test_*.py", "**/*_test.py", "**/tests.py", "**/conftest.py"]
settings: ["**/conftest.py", "**/*pytest.*", "**/pytest", "**/pyproject.toml", "**/setup.*", "**/tox.ini", "**/*requirements*.txt", "**/*.lock", "**/entry_points.txt", "**/*customize.py", "**/*.pth"]
rerun: rerun.join(' or ')
# A run that stopped at an old failure would hide what the work has broken.
run: '@PYTEST@@IMPORTS@ --continue-on-collection-errors --maxfail=0 --junitxml=stet-report.xml ${RERUN:+-k "$RERUN"}'
title: pytest
# Builds make these, and tests that lack translations tend to skip themselves.
borrow: ["**/_version.py", "**/*.mo"]
tools:
  - markers: {uv.lock: ''}
    title: pytest with uv
    # Extras can be declared to conflict.
    setup: (uv sync --frozen --all-packages --all-extras --all-groups || uv sync --frozen --all-packages)
    PYTEST: uv run --no-sync python -m pytest
    IMPORTS: ''
  - markers: {poetry.lock: ''}
    title: pytest with Poetry
    setup: python3 -m venv --without-pip .venv && VIRTUAL_ENV="$PWD/.venv" poetry install --all-extras
    PYTEST: .venv/bin/python -m pytest
    IMPORTS: ''
  - markers: {.venv/bin/pytest: ''}
    title: pytest in .venv
    borrow: [.venv, "**/_version.py", "**/*.mo"]
    PYTEST: PYTHONPATH=src .venv/bin/python -m pytest
    IMPORTS: ''
  - markers: {pyproject.toml: &own '(?m)^\s*pythonpath\s*=', pytest.ini: *own, .pytest.ini: *own, setup.cfg: *own, tox.ini: *own}
    PYTEST: pytest
    IMPORTS: ''
  # So that the tests import this copy of the code, and not one that is installed.
  - PYTEST: pytest
    IMPORTS: ' -o pythonpath="src ."'
runners:
  - markers:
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
  # pytest runs unittest's cases too.
  - markers: {pyproject.toml: '', setup.py: '', setup.cfg: '', requirements.txt: ''}
    is_guess: true
