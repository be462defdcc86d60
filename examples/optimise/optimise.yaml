stet: 1
name: optimise
description: Has an agent speed up a function, and keeps only a change that measures faster.

inputs:
  request: {type: string, default: Make `unique` faster.}
workspace: project
files: [scripted_optimiser.py]

roles:
  coder:
    kind: agent
    may: [edit]
    paths: [unique.py] # Neither the tests nor the benchmark.
    run: python3 "$STET_FILES/scripted_optimiser.py" # Your own agent's command goes here.
  ci: {kind: runner}

contract:
  request: ${{ input.request }}
  evidence:
    unit: {from: test, format: junit, file: unit.xml, keep_cases: true}
    speed:
      from: bench
      format: hyperfine
      file: speed.json
      # Stet runs `bench` on the untouched project before the first state.
      compare: {baseline: base, tolerance: 25%}
  claims:
    still-correct: evidence.unit.failed == 0
    faster: compare.speed.result == 'better'

initial: optimise
states:
  optimise:
    max_visits: 3
    tasks:
      patch: {role: coder, prompt: "${{ input.request }}\n${{ feedback }}"}
    on: {done: measure}
  measure:
    max_visits: 6
    tasks:
      test: {role: ci, run: python3 -P -m pytest --junitxml=unit.xml}
      bench:
        role: ci
        needs: [test] # So that the two do not compete for the processor.
        run: |
          # Not through a wrapper such as pyenv's, which can take longer than the work.
          python=$(python3 -c 'import sys; print(sys.executable)')
          hyperfine -N --runs 6 --export-json speed.json -n unique "'$python' -S bench.py"
    judge: true
    on:
      passed: accepted
      failed: {to: optimise, restore: base}
      incomplete:
        - {if: "findings.exists(f, f.owner == 'author')", to: optimise, restore: base}
        - {to: measure} # Too noisy to tell, which is not the agent's fault.
