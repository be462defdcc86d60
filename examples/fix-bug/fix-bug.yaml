stet: 1
name: fix-bug
description: Has an agent fix a bug, and accepts the fix only when the tests prove it.

inputs:
  request: {type: string, default: Splitting a bill loses cents. Fix it.}
workspace: project
files: [scripted_agent.py]

roles:
  coder:
    kind: agent
    may: [edit]
    run: python3 "$STET_FILES/scripted_agent.py" # Your own agent's command goes here.
  ci: {kind: runner}

contract:
  request: ${{ input.request }}
  protect: [tests, pytest.ini, "**/conftest.py"]
  evidence:
    unit: {from: test, format: junit, file: unit.xml, tests: tests}
  claims:
    tests-pass: evidence.unit.failed == 0 && evidence.unit.skipped == 0
    a-test-needs-it: size(change.proving) > 0

initial: implement
states:
  implement:
    max_visits: 3
    tasks:
      patch: {role: coder, prompt: "${{ input.request }}\n${{ feedback }}"}
    on: {done: verify}
  verify:
    tasks:
      test: {role: ci, run: python3 -P -m pytest --junitxml=unit.xml}
    judge: true
    on: {passed: accepted, failed: implement, incomplete: implement}
