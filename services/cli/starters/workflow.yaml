# An agent changes a copy of this project, and its work is accepted only when the tests pass.
# First write a test that fails without the change: a suite that passes already proves little.
#
#   stet run @FILE@ -i request="What to change"
#   stet diff RUN     # Read the change,
#   stet apply RUN    # and take it.
stet: 1
name: @NAME@

inputs:
  request: {type: string}
  tries: {type: integer, minimum: 1, default: 3}

# Each task gets a fresh copy of this folder, less what .gitignore names.
workspace:
  path: @WORKSPACE@
  @SETUP@

roles:
  coder:
    kind: agent
    may: [edit]
    @AGENT@
  ci: {kind: runner}

# What must be proved, here with @TITLE@. Nothing that the agent says counts.
contract:
  request: ${{ input.request }}
  # The tests, and what decides which of them run. Add any that live elsewhere.
  protect: &protected
    [stet.yaml, @PROTECT@]
  evidence:
    unit:
      from: test
      @EVIDENCE@
  claims:
    tests-pass: @CLAIM@

vars: {protected: *protected}

initial: implement
states:
  implement:
    tasks:
      patch:
        role: coder
        # `feedback` says why the last try was not accepted.
        prompt: |
          ${{ input.request }}

          The tests must pass. Do not add, change or remove any of: ${{ vars.protected.join(', ') }}

          ${{ feedback }}
    on: {done: verify}
  verify:
    tasks:
      test:
        role: ci
        @TEST@
    judge: true
    on:
      passed: accepted
      failed: &again {if: visits.implement < input.tries, to: implement}
      incomplete: *again # The evidence cannot be trusted: a test is gone, say.
