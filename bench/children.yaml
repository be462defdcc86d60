stet: 1
name: children
description: One child run for each element of a list, whose outputs come back in order.
inputs:
  items: {type: array}
roles:
  steps: {kind: runner, use: external}
contract:
  evidence:
    last: {from: join, format: exit}
  claims:
    finished: evidence.last.code == 0
output: tasks.each.output
initial: fan
states:
  fan:
    tasks:
      each: {workflow: child.yaml, for_each: input.items, input: {payload: "${{ item }}"}}
      join: {role: steps, needs: [each]}
    judge: true
    on: {passed: accepted}
