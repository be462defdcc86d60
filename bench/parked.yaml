stet: 1
name: parked
description: One step, and then it holds its payload until it is woken.
inputs:
  payload: {type: string}
roles:
  steps: {kind: runner, use: external}
contract:
  evidence:
    last: {from: step, format: json}
  claims:
    intact: evidence.last.data == input.payload
output: input.payload
initial: parked
states:
  parked:
    tasks:
      step: {role: steps, input: "${{ input.payload }}"}
    on: {wake: accepted}
