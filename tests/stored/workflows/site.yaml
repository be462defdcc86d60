stet: 1
name: site
roles:
  coder: {kind: agent, may: [edit]}
  ci: {kind: runner}
  lead: {kind: human, may: [waive, amend]}
contract: [team-contract.yaml, {claims: {odd: evidence.lint.code == 1}}]
initial: write
states:
  write:
    tasks:
      draft: {role: coder, run: echo Home >index.txt}
      part: {workflow: part.yaml, needs: draft}
      merge: {role: coder, needs: part, adopt: tasks.part.subject}
      lint: {role: ci, needs: merge, run: test -s note}
    judge: true
    decide: lead
    on: {ship: accepted}
