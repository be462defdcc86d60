stet: 1
name: large-tree
description: Ten cycles, each changing one file. Only the last passes.
roles:
  coder: {kind: agent, may: [edit]}
  ci: {kind: runner}
contract:
  protect: [tests, "**/conftest.py"]
  evidence:
    unit: {from: test, format: exit}
  claims:
    tenth: evidence.unit.code == 0
initial: implement
states:
  implement:
    max_visits: 10
    tasks:
      patch: {role: coder, run: echo "$STET_VISIT" >p0/m0/f0.txt}
    on: {done: {if: subject != base, to: verify}}
  verify:
    tasks:
      test: {role: ci, run: grep -qx 10 p0/m0/f0.txt}
    judge: true
    on: {passed: accepted, failed: implement}
