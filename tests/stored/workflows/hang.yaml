stet: 1
name: hang
roles: {ci: {kind: runner}}
initial: work
states:
  work:
    tasks: {hang: {role: ci, timeout: 36500d, run: 'if [ "$STET_ATTEMPT" = 1 ]; then echo Waiting; sleep 60; fi'}}
    on: {done: escalated}
