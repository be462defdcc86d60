stet: 1
name: parked
description: One step, and then it holds its payload until it is woken.
inputs:
  payload: {type: string}
roles:
  steps: {kind: runner, use: external}
contract:
  evidence:
    last: {from: step, format: exit}
  claims:
    finished: evidence.last.code == 0
output: input.payload
initial: parked
states:
  parked:
    tasks:
      step: {role: steps, prompt: "${{ input.payload }}"}
    on: {wake: accepted, drop: rejected}
