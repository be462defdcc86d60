stet: 1
name: edit-and-check
description: Adds a line to one file, and checks that it is there.
roles:
  coder: {kind: agent, may: [edit]}
  ci: {kind: runner}
contract:
  evidence:
    unit: {from: test, format: exit}
  claims:
    edited: evidence.unit.code == 0
initial: work
states:
  work:
    tasks:
      patch: {role: coder, run: echo edited >>notes.txt}
      test: {role: ci, needs: [patch], run: tail -n 1 notes.txt | grep -qx edited}
    judge: true
    on: {passed: accepted}
