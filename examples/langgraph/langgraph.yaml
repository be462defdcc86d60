stet: 1
name: langgraph
description: Has a LangGraph agent write a function, and accepts it only when the tests prove it.

inputs:
  request: {type: string, default: Make `slug` in slug.py do what its docstring says.}
workspace: project
limits: {tokens: 100000}

roles:
  coder: {kind: agent, use: external, queue: langgraph, may: [edit]} # graph_worker.py serves it.
  ci: {kind: runner}

contract:
  request: ${{ input.request }}
  protect: [tests, pytest.ini, "**/conftest.py"]
  evidence:
    unit: {from: test, format: junit, file: unit.xml}
  claims:
    tests-pass: evidence.unit.failed == 0 && evidence.unit.skipped == 0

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
    on:
      passed: [{if: subject != base, to: accepted}, {to: rejected, reason: it changes nothing}]
      failed: implement
      incomplete: implement
