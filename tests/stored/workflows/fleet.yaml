stet: 1
name: fleet
limits: {tasks: 100, usd: 10}
roles:
  merger: {kind: runner, may: [edit]}
  ci: {kind: runner}
  thinker: {kind: agent}
  editor:
    kind: agent
    # Its first answer is nonsense, and its second takes an idea that has gone meanwhile.
    run: |
      cat >question
      if [ "$(jq '.refused | length' question)" = 1 ]; then touch "$LOG.thinks"; eval "$HOLD"; fi
      jq -c '{event: (if .refused == [] then "nonsense" else "go" end), reason: "It will do",
        take: [.ideas[] | select(.title == "Taken" or .title == "Gone").id]}' question
  lead: {kind: human, may: [waive, amend]}
contract: fleet-contract.yaml
output: tasks.each.items.map(i, i.status)
initial: work
states:
  work:
    tasks:
      each: {workflow: part.yaml, for_each: [[1, 2], [1]], input: {list: "${{ item }}"}, timeout: 1h}
      merge: {role: merger, needs: each, optional: true, adopt: "tasks.each.items.map(i, i.subject)"}
      think: {role: thinker, needs: merge, run: stet idea add "Left over" --body Later. --priority 1; stet idea add Dropped}
      race: {role: ci, needs: think, for_each: [0, 1, 2, 3], if: item != 0, parallel: 1, quorum: 1, run: [test, "${{ item }}", "=", "2"]}
    decide: editor
    on: {go: verify}
  verify:
    tasks:
      look: {role: lead, prompt: Look.}
      time:
        role: ci
        needs: look
        run: |
          jq -nc '{event: "shown", ms: 9, cycle: range(1; 6), nonce: env.STET_NONCE}'
    judge: true
    decide: lead
    on: {ship: accepted, drop: rejected}
