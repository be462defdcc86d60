stet: 1
name: terminal
roles:
  coder: {kind: agent, use: terminal, may: [edit], run: [bash, --norc], with: {model: typist}}
  ci: {kind: runner}
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {right: evidence.check.code == 0}
initial: work
states:
  work:
    tasks:
      write: {role: coder, prompt: "echo $((40 + ${{ visits.work }})) >answer; stet report done"}
      check: {role: ci, needs: write, run: grep -x 42 answer}
    judge: true
    on: {passed: accepted, failed: work}
