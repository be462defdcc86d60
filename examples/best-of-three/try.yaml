stet: 1
name: try
description: One try at the task. As a child of best-of-three.yaml, it has a copy of the project to itself.

inputs:
  request: {type: string}
files: [scripted_rival.py]

roles:
  coder:
    kind: agent
    may: [edit]
    run: python3 "$STET_FILES/scripted_rival.py" # Your own agent goes here: `use: claude-code`, say.
  ci: {kind: runner}

contract: contract.yml

initial: implement
states:
  implement:
    tasks:
      patch: {role: coder, prompt: "${{ input.request }}"}
      test: {role: ci, needs: patch, run: python3 -P -m pytest --junitxml=unit.xml}
      show: {role: ci, needs: patch, run: cat ordinals.py}
    judge: true
    on:
      passed: [{if: subject != base, to: accepted}, {to: rejected, reason: it changes nothing}]
      failed: rejected
      incomplete: rejected

output: tasks.show.output # The reviewer reads the code itself, and not what its author says of it.
