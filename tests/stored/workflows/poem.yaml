stet: 1
name: poem
roles:
  poet: {kind: agent, may: [edit]}
  ci: {kind: runner}
  lead: {kind: human}
contract:
  approver: lead
  evidence: {lines: {from: count, format: json}}
  claims: {long: evidence.lines.data >= 2}
initial: write
states:
  write:
    max_visits: 1
    tasks:
      draft: {role: poet, run: echo "A line from $STET_RUN" >>poem}
      count: {role: ci, needs: draft, run: wc -l <poem}
    judge: true
    on: {passed: sign, failed: write}
  sign: {decide: lead, on: {sign: {to: print, approves: true}}}
  print:
    timeout: 36500d
    budget: {usd: 1, tokens: 1000}
    tasks:
      proof: {role: ci, run: echo proof}
      spare: {role: ci, needs: proof, run: "true"}
      press: {role: ci, needs: spare, run: echo Pressing; test "$STET_RUN" != second}
    on: {done: accepted}
