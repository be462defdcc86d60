stet: 1
name: waiting
description: One task, in a queue that the chains' worker does not serve.
inputs:
  payload: {type: string}
roles:
  waiting: {kind: runner, use: external}
contract:
  evidence:
    last: {from: step, format: exit}
  claims:
    finished: evidence.last.code == 0
initial: waiting
states:
  waiting:
    tasks:
      step: {role: waiting, prompt: "${{ input.payload }}"}
    judge: true
    on: {passed: accepted}
