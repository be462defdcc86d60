stet: 1
name: port
roles:
  coder: {kind: agent, may: [edit]}
  expert: {kind: agent}
  ci: {kind: runner}
  lead: {kind: human}
talk: [[coder, expert], [coder, lead], [coder, {agent: alice}]]
contract:
  evidence: {check: {from: check, format: exit}}
  claims: {right: evidence.check.code == 0}
initial: work
states:
  work:
    tasks:
      ask:
        role: coder
        run: |
          stet mail send --to expert --reply-required 'Which port?'
          stet mail send --to lead "Starting $STET_RUN."
      answer:
        role: expert
        needs: ask
        run: stet mail reply "$(stet mail pop --json | jq -r .id)" 8080
      write:
        role: coder
        needs: answer
        run: |
          stet mail pop --json | jq -r .text >port
          echo '{"usd": 0.25, "model": "small"}' >"$STET_USAGE"
      check: {role: ci, needs: write, run: grep -x 8080 port}
    judge: true
    on: {passed: accepted}
