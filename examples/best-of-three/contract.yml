request: ${{ input.request }}
protect: [tests, pytest.ini, "**/conftest.py"]
evidence:
  unit: {from: test, format: junit, file: unit.xml}
claims:
  tests-pass: evidence.unit.failed == 0 && evidence.unit.skipped == 0
