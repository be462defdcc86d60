stet: 1
name: best-of-three
description: Three agents try the same task, and a reviewer picks among the tries that were proved.

inputs:
  request: {type: string, default: "Make `ordinal` give 1st, 2nd and 3rd."}
  styles: {type: array, default: [as short as you can, with every case spelt out, easy to read]}
vars: {proved: []}
workspace: project
files: [scripted_reviewer.py]

roles:
  reviewer:
    kind: agent
    run: python3 "$STET_FILES/scripted_reviewer.py" # Your own agent goes here: `use: codex`, say.
  merger: {kind: runner, may: [edit]}
  ci: {kind: runner}

contract: contract.yml # The same as for each try.

initial: compete
states:
  compete:
    tasks:
      tries:
        for_each: input.styles
        workflow: try.yaml
        input: {request: "${{ input.request }} Write it ${{ item }}."}
        optional: true
    on:
      done:
        - if: tasks.tries.items.exists(try, try.status == 'succeeded')
          set: {proved: "tasks.tries.items.filter(try, try.status == 'succeeded')"}
          to: choose
        - {to: rejected, reason: no try was proved}
  choose:
    tasks:
      review:
        role: reviewer
        prompt: All of these pass the tests. Pick the one you would rather maintain, counting from 0.
        input: ${{ vars.proved.map(try, try.output) }}
        output:
          type: object
          required: [reason, pick]
          properties: {reason: {type: string}, pick: {type: integer, minimum: 0}}
      keep:
        role: merger
        needs: review
        adopt: vars.proved[tasks.review.output.pick].subject
      test: {role: ci, needs: keep, run: python3 -P -m pytest --junitxml=unit.xml}
    judge: true
    on: {passed: accepted}

output: "{'run': vars.proved[tasks.review.output.pick].run, 'reason': tasks.review.output.reason}"
