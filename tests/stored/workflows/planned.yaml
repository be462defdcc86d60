stet: 1
name: planned
roles:
  planner: {kind: agent, run: cat}
  merger: {kind: runner, may: [edit]}
  ci: {kind: runner}
  lead: {kind: human}
contract:
  evidence: {noted: {from: noted, format: exit}}
  claims: {noted: evidence.noted.code == 0}
output: tasks.plan.items.map(task, [task.name, task.output])
initial: work
states:
  work:
    tasks:
      part: {workflow: part.yaml, input: {ask: true}}
      plan:
        role: planner
        prompt: '{"tasks": {"ask": {"role": "lead", "prompt": "Well?"}, "after": {"role": "ci", "needs": "ask", "run": "echo planned"}}}'
        plans: {roles: [lead, ci], max_tasks: 2}
      merge: {role: merger, needs: [part, plan], adopt: tasks.part.subject}
      noted: {role: ci, needs: merge, run: test -s note}
    judge: true
    on: {passed: accepted}
