stet: 1
name: versions
roles: {ci: {kind: runner}, lead: {kind: human}}
initial: wait
output: tasks.each.output
states:
  wait: {decide: lead, on: {go: list}}
  list: {tasks: {each: {role: ci, for_each: [3.9, 3.10], run: [echo, "v${{ item }}"]}}, on: {done: escalated}}
