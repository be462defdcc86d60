stet: 1
name: speed
inputs: {times: {type: array}}
roles: {ci: {kind: runner}}
contract:
  evidence:
    speed: {from: bench, format: hyperfine, compare: {baseline: trusted, if_missing: skip}}
  claims:
    in-budget: evidence.speed.metrics.sort.p95 <= 500
    no-slower: compare.speed.result in ['better', 'unchanged']
initial: measure
states:
  measure:
    tasks:
      bench:
        role: ci
        input: ${{ input.times }}
        run: |
          jq -c '{results: [{command: "sort", times: .}]}' "$STET_INPUT"
    judge: true
    on: {passed: accepted}
