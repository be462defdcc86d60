stet: 1
name: page
inputs: {text: {type: string, default: Welcome}}
files: [times.json]
roles:
  coder: {kind: agent, may: [edit]}
  ci: {kind: runner}
  lead: {kind: human, may: [waive, amend]}
contract: team-contract.yaml
output: tasks.announce.output
initial: write
states:
  write:
    tasks:
      draft:
        role: coder
        prompt: ${{ input.text }}
        run: |
          cat >page.txt
          echo '{"usd": 0.25, "output_tokens": 100, "model": "small"}' >"$STET_USAGE"
      lint: {role: ci, needs: draft, run: test -s page.txt}
    judge: true
    decide: lead
    on: {ship: accepted, tell: tell}
  tell:
    tasks: {announce: {role: ci, effect: notify, run: cat page.txt}}
    decide: lead
    on: {close: accepted}
