stet: 1
name: loop
description: One step, again and again.
inputs:
  payload: {type: string}
limits: {transitions: 1000000, tasks: 1000000}
roles:
  looping: {kind: runner, use: external}
initial: loop
states:
  loop:
    tasks:
      step: {role: looping, prompt: "${{ input.payload }}"}
    on: {done: loop, drop: rejected}
