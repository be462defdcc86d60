stet: 1
name: test-first
description: One agent shows a bug with a failing test, another makes it pass, and a person approves.

inputs:
  request: {type: string, default: "The slug of `Crème brûlée` is `cr-me-br-l-e`, not `creme-brulee`."}
workspace: project
files: [scripted_tester.py, scripted_coder.py]

roles:
  tester:
    kind: agent
    may: [edit]
    paths: [tests]
    instructions: Add one test that shows this bug. Do not fix it.
    run: python3 "$STET_FILES/scripted_tester.py" # Your own agent's command goes here,
  coder:
    kind: agent
    may: [edit]
    paths: [src]
    instructions: Fix this bug, so that the failing test passes.
    run: python3 "$STET_FILES/scripted_coder.py" # and here.
  ci: {kind: runner, run: python3 -P -m pytest --junitxml=unit.xml}
  lead: {kind: human}

contract:
  request: ${{ input.request }}
  protect: ["**/conftest.py"]
  approver: lead
  evidence:
    unit: {from: [red, green], format: junit, file: unit.xml, keep_cases: true}
  claims:
    # Judged before the fix, and the result stands after it.
    was-red: {that: evidence.unit.failed == 1, at: reproduce}
    tests-pass: evidence.unit.failed == 0 && evidence.unit.skipped == 0

initial: write-test
states:
  write-test:
    max_visits: 3
    tasks:
      add-test: {role: tester, prompt: "${{ input.request }}\n${{ feedback }}"}
    on: {done: reproduce}
  reproduce:
    tasks:
      red: {role: ci}
    judge: [was-red]
    on: {passed: implement, failed: write-test, incomplete: write-test}
  implement:
    max_visits: 4
    tasks:
      patch: {role: coder, prompt: "${{ input.request }}\n${{ feedback }}\n${{ brief }}"}
    on: {done: verify}
  verify:
    tasks:
      green: {role: ci}
    judge: true
    on: {passed: review, failed: implement, incomplete: implement}
  review:
    decide: lead
    on: {ship: accepted, rework: implement, drop: rejected}
