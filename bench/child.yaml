stet: 1
name: child
description: One step, which is judged, and gives its payload back.
inputs:
  payload: {type: string}
roles:
  steps: {kind: runner, use: external}
contract:
  evidence:
    only: {from: step, format: exit}
  claims:
    finished: evidence.only.code == 0
output: tasks.step.output
initial: work
states:
  work:
    tasks:
      step: {role: steps, prompt: "${{ input.payload }}"}
    judge: true
    on: {passed: accepted}
