stet: 1
name: commands
description: A command that does nothing, for each element of a list.
inputs:
  items: {type: array}
roles:
  ci: {kind: runner}
contract:
  evidence:
    last: {from: join, format: exit}
  claims:
    finished: evidence.last.code == 0
initial: fan
states:
  fan:
    tasks:
      each: {role: ci, for_each: input.items, run: ["true"]}
      join: {role: ci, needs: [each], run: ["true"]}
    judge: true
    on: {passed: accepted}
