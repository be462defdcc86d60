stet: 1
name: chain10
description: Ten steps in a row that pass a payload on. It is accepted if the payload comes through.
inputs:
  payload: {type: string}
roles:
  steps: {kind: runner, use: external}
contract:
  evidence:
    last: {from: s10, format: json}
  claims:
    intact: evidence.last.data == input.payload
output: tasks.s10.output
initial: chain
states:
  chain:
    tasks:
      s1: {role: steps, output: json, input: "${{ input.payload }}"}
      s2: {role: steps, output: json, needs: [s1], input: "${{ tasks.s1.output }}"}
      s3: {role: steps, output: json, needs: [s2], input: "${{ tasks.s2.output }}"}
      s4: {role: steps, output: json, needs: [s3], input: "${{ tasks.s3.output }}"}
      s5: {role: steps, output: json, needs: [s4], input: "${{ tasks.s4.output }}"}
      s6: {role: steps, output: json, needs: [s5], input: "${{ tasks.s5.output }}"}
      s7: {role: steps, output: json, needs: [s6], input: "${{ tasks.s6.output }}"}
      s8: {role: steps, output: json, needs: [s7], input: "${{ tasks.s7.output }}"}
      s9: {role: steps, output: json, needs: [s8], input: "${{ tasks.s8.output }}"}
      s10: {role: steps, output: json, needs: [s9], input: "${{ tasks.s9.output }}"}
    judge: true
    on: {passed: accepted}
