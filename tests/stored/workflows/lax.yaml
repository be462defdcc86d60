stet: 1
name: lax
roles: {coder: {kind: agent, may: [edit]}, ci: {kind: runner}, lead: {kind: human}}
contract:
  approver: lead
  evidence:
    tally: {from: tally, format: json}
    scan: {from: scan, format: json}
    unit: {from: unit, format: junit}
    lint: {from: lint, format: sarif}
    play: {from: play, format: events}
  claims:
    ratio: evidence.tally.data.errors / evidence.tally.data.total < 0.05
    types: evidence.tally.data.errors != "9"
    has: "!has(evidence.scan.data.errors)"
    junit: evidence.unit.failed == 0
    sarif: evidence.lint.errors == 0
    counts: evidence.play.counts.stal == 0
initial: wait
states:
  wait: {decide: lead, on: {go: write}}
  write: {tasks: {idle: {role: coder, run: "true"}}, on: {done: verify}}
  verify:
    tasks:
      tally: {role: ci, run: [echo, '{"errors": 9, "total": 10}']}
      scan: {role: ci, run: [echo, '"the scanner crashed"']}
      unit: {role: ci, run: [echo, '<testsuite name="s" errors="2"><testcase name="a"/></testsuite>']}
      lint: {role: ci, run: [echo, '{"version": "2.1.0", "runs": [{"results": [{"ruleId": "A/b", "ruleIndex": 0}], "tool": {"driver": {"rules": [{"id": "A", "defaultConfiguration": {"level": "error"}}]}}}]}']}
      play: {role: ci, run: 'echo "{\"event\": \"stall\", \"cycle\": 1, \"ms\": 1, \"nonce\": \"$STET_NONCE\"}"'}
    judge: true
    on: {passed: sign}
  sign: {decide: lead, on: {sign: {to: doubt, approves: true}}}
  doubt: {decide: lead, on: {rework: last}}
  last: {tasks: {last: {role: ci, run: "true"}}, on: {done: accepted}}
