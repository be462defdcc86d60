stet: 1
name: proof
files: [times.json]
inputs: {word: {type: string, default: right}}
vars: {note: first}
limits: {time: 36500d, usd: 100}
roles:
  coder: {kind: agent, may: [edit], paths: [src, locked]}
  ci: {kind: runner}
  lead: {kind: human, may: [waive, amend], timeout: 36500d}
contract: proof-contract.yaml
output: "{'note': vars.note, 'said': tasks.upload.output}"
initial: red
states:
  red:
    tasks: {probe: {role: ci, run: test -e src/answer}}
    judge: [fails-first]
    on: {passed: work}
  work:
    budget: {usd: 10, tokens: 10000}
    tasks:
      patch:
        role: coder
        prompt: "${{ feedback }}"
        read: [README]
        input: {word: "${{ input.word }}"}
        run: |
          echo '{"usd": 0.25, "input_tokens": 90, "cached_input_tokens": 40, "output_tokens": 10, "model": "small"}' >"$STET_USAGE"
          mkdir -p src && jq -r .word "$STET_INPUT" >src/answer
          [ "$STET_VISIT" != 1 ] || touch locked astray
    on: {done: verify}
  verify:
    tasks:
      build: {role: ci, requires: [linux], run: echo built >out.bin, keep: [out.bin]}
      test:
        role: ci
        gets: [build]
        env: {LEVEL: full, PASSWORD: {secret: MADE_UP}}
        input: {login: {password: {secret: MADE_UP}}}
        run: |
          echo "Signing in with $PASSWORD"
          echo '<testsuite><testcase name="a"/><testcase name="b"><flakyFailure message="once"/></testcase></testsuite>' >unit.xml
      bench: {role: ci, needs: test, run: cat "$STET_FILES/times.json"}
      size: {role: ci, run: echo 7; exit 3}
      scan: {role: ci, run: "true"}
      trace: {role: ci, requires: [perfetto], optional: true, run: "true"}
      unwanted: {role: ci, if: input.word == 'none', run: "true"}
    judge: true
    decide: {role: lead, prompt: Is it fit to ship?, read: [src/answer]}
    on:
      incomplete: {if: visits.work < 2, to: work, restore: base, set: {note: "'second'"}}
      redo: {to: work, if: visits.work < 2, description: Have it written again}
      ship: {to: publish, approves: true, description: Put it online}
  publish:
    tasks: {upload: {role: ci, effect: deploy, gets: [build], run: echo Uploaded}}
    on: {done: accepted}
