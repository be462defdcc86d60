stet: 1
name: job
description: A timer, and then two tasks that leave traces outside Stet and print their nonces.
roles:
  runner:
    kind: runner
    queue: jobs
    # A fault may cost an attempt its lease.
    retry: {attempts: 10, backoff: 100ms}
    run: |
      trace=$TRACES/$STET_RUN
      echo "$STET_TASK $STET_NONCE" >>"$trace.began"
      sleep 0.3
      while [ -e "$trace.hold" ]; do sleep 0.1; done
      echo "$STET_TASK $STET_NONCE" >>"$trace.ended"
      echo "$STET_NONCE"
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {works: evidence.check.code == 0}
initial: sleeping
states:
  sleeping:
    timeout: 500ms
    on: {timeout: working}
  working:
    tasks:
      build: {role: runner}
      check: {role: runner, needs: build}
    judge: true
    on: {passed: accepted}
