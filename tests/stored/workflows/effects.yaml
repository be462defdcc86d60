stet: 1
name: effects
roles:
  ci: {kind: runner}
  spender: {kind: agent}
  lead: {kind: human}
initial: send
states:
  send:
    tasks:
      mail: {role: ci, effect: notify, run: '[ "$STET_ATTEMPT" = 2 ] || kill -9 $$'}
      wipe: {role: ci, needs: mail, effect: delete, optional: true, run: "true"}
      count: {role: lead, needs: wipe, prompt: How many came?, output: json}
      slow: {role: ci, needs: count, timeout: 100ms, optional: true, run: sleep 60}
      nudge: {role: ci, needs: slow, run: stet signal "$STET_RUN" skip || stet signal "$STET_RUN" next --data 1}
    on:
      skip: {to: rejected, by: lead}
      next: {to: nap, by: ci}
  nap:
    timeout: 100ms
    on:
      timeout: [{if: visits.nap == 1, to: spend}, {to: ask}]
  spend:
    budget: {usd: 0.1}
    tasks:
      first: {role: spender, run: 'echo ''{"usd": 0.25}'' >"$STET_USAGE"'}
      second: {role: spender, needs: first, run: "true"}
    on: {over_budget: back}
  ask:
    on:
      done: {if: tasks.count.output > 5, to: rejected}
      go: {if: event.sure, to: escalated, reason: somebody must look}
