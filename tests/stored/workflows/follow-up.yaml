stet: 1
name: follow-up
inputs: {request: {type: string, default: Look again}}
initial: work
states: {work: {on: {done: escalated}}}
