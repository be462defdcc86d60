stet: 1
name: hang
roles: {ci: {kind: runner}}
initial: work
states:
  work:
    tasks: {hang: {role: ci, run: 'if [ "$STET_ATTEMPT" = 1 ]; then echo Waiting; sleep 60; fi'}}
    on: {done: escalated}
