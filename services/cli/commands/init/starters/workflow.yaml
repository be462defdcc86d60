# An agent changes a copy of this project. Its work is accepted if a test needs it and none breaks,
# and you are asked about what no test can settle. Start with: @START@
stet: 1
name: @NAME@
inputs:
  request: {type: string}
  kind: {enum: [change, refactor], default: change} # A refactoring needs no new test.
  tries: {type: integer, minimum: 1, default: 3}
vars: {comments: ""}
workspace: {path: @WORKSPACE@, confine: true@BORROW@@SETUP@}
roles:
  coder: {kind: agent, may: [edit], @AGENT@}
  ci: {kind: runner}
  lead: {kind: human}
contract:
  request: ${{ input.request }}
  protect: [@PROTECT@]
  evidence: # `settings` hold dependencies, or choose the tests. You can add `known_failures`.
    @EVIDENCE@
  claims:
    changes-something: size(change.files) > 0
    breaks-nothing: size(change.broken) == 0
    a-test-needs-it: input.kind == 'refactor' || size(change.proving + change.undecided) > 0
initial: implement
states:
  implement:
    tasks: {patch: {role: coder, prompt: "${{ input.request }}\n\nBreak no test.
      ${{ input.kind == 'refactor' ? 'Change none' : 'Some test must pass only with your change' }}.
      If it cannot be done, end with a line that starts with `IMPOSSIBLE:` and says why.\n\n\
      ${{ vars.comments }}${{ feedback }}"}}
    on:
      done: [{if: "tasks.patch.output.matches('(?m)^[*_ ]*IMPOSSIBLE')", to: stuck}, verify]
      error: &again {if: visits.implement < input.tries * (1 + visits.review + visits.stuck), to: implement}
  verify:
    tasks:
      @TASKS@
    judge: true
    on:
      passed:
        - if: size(change.scratch) > 0 && visits.implement < input.tries * (1 + visits.review + visits.stuck)
          to: implement
        - {if: size(change.doubts) > 0, to: review}
        - accepted
      failed: *again
      incomplete: *again
  stuck:
    decide: {role: lead, prompt: The agent says that it cannot be done.}
    on: &answers {rework: {to: implement, set: {comments: vars.comments + brief + '\n'}}, reject: rejected}
  review:
    decide: {role: lead, prompt: "${{ change.doubts.join('\\n') }}"}
    on: {done: {if: size(evidence) < @SUITES@, to: verify}, accept: accepted, <<: *answers}
