stet: 1
name: wait
inputs: {for: {enum: [timer, worker, retry, leave]}}
roles: {ci: {kind: runner}, robot: {kind: runner, use: external}}
initial: choose
states:
  choose:
    on:
      done:
        - {if: input.for == 'timer', to: timer}
        - {if: input.for == 'worker', to: worker}
        - {if: input.for == 'retry', to: retry}
        - leave
  timer: {timeout: 5s, on: {timeout: escalated}}
  worker: {tasks: {fetch: {role: robot, input: {page: 1}}}, on: {done: escalated}}
  retry:
    tasks: {again: {role: ci, retry: {backoff: 5s}, run: '[ "$STET_ATTEMPT" = 2 ] || exit 75'}}
    on: {done: escalated}
  leave: {tasks: {push: {role: ci, effect: deploy, run: echo Pushed}}, on: {done: escalated}}
