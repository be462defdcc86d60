stet: 1
name: chain10
description: Ten steps in a row that pass a payload on.
inputs:
  payload: {type: string}
roles:
  steps: {kind: runner, use: external}
contract:
  evidence:
    last: {from: s10, format: exit}
  claims:
    finished: evidence.last.code == 0
output: tasks.s10.output
initial: chain
states:
  chain:
    tasks:
      s1: {role: steps, prompt: "${{ input.payload }}"}
      s2: {role: steps, needs: [s1], prompt: "${{ tasks.s1.output }}"}
      s3: {role: steps, needs: [s2], prompt: "${{ tasks.s2.output }}"}
      s4: {role: steps, needs: [s3], prompt: "${{ tasks.s3.output }}"}
      s5: {role: steps, needs: [s4], prompt: "${{ tasks.s4.output }}"}
      s6: {role: steps, needs: [s5], prompt: "${{ tasks.s5.output }}"}
      s7: {role: steps, needs: [s6], prompt: "${{ tasks.s6.output }}"}
      s8: {role: steps, needs: [s7], prompt: "${{ tasks.s7.output }}"}
      s9: {role: steps, needs: [s8], prompt: "${{ tasks.s8.output }}"}
      s10: {role: steps, needs: [s9], prompt: "${{ tasks.s9.output }}"}
    judge: true
    on: {passed: accepted}
