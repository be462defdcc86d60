stet: 1
name: part
inputs: {ask: {type: boolean, default: false}, list: {type: array, default: [1]}}
roles:
  coder: {kind: agent, may: [edit]}
  ci: {kind: runner}
  lead: {kind: human}
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {works: "evidence.check.all(each, each.code == 0)"}
initial: work
states:
  work:
    tasks:
      write:
        role: coder
        run: |
          echo from a child >note
          echo '{"usd": 0.25, "input_tokens": 100, "output_tokens": 10}' >"$STET_USAGE"
      check: {role: ci, needs: write, for_each: input.list, run: test -s note}
    judge: true
    on: {passed: [{if: input.ask, to: review}, {to: accepted}]}
  review: {decide: lead, on: {ship: accepted}}
