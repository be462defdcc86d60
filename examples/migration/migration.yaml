stet: 1
name: migration
description: Migrates each package in a run of its own, and keeps those that were proved.

workspace: project
limits: {tasks: 1000} # For this run and all its children. So are `usd` and `tokens`.

roles:
  merger: {kind: runner, may: [edit]}
  ci: {kind: runner}

# Each child proves its own package. This proves that they still work together.
contract:
  request: Replace datetime.utcnow(), which is deprecated, in every package.
  protect: ["**/tests/**", "**/conftest.py", pytest.ini]
  evidence:
    unit: {from: test-all, format: junit, file: unit.xml, keep_cases: true}
  claims:
    tests-pass: evidence.unit.failed == 0

initial: migrate
states:
  migrate:
    tasks:
      survey:
        role: ci
        run: grep -rl --include='*.py' utcnow packages | cut -d/ -f2 | sort -u | jq -Rn '[inputs]'
        output: json
      each:
        needs: survey
        for_each: tasks.survey.output
        parallel: 8
        workflow: package.yaml
        input: {package: "${{ item }}"}
        optional: true # One that fails does not stop the others.
      merge:
        role: merger
        needs: each
        adopt: tasks.each.items.filter(child, child.status == 'succeeded').map(child, child.subject)
      follow-up:
        role: ci
        needs: each
        for_each: tasks.each.items.filter(child, child.status != 'succeeded')
        run: [stet, idea, add, "Migrate ${{ item.item }}", --body, "${{ item.reason }}"]
    on:
      done:
        - {if: subject != base, to: verify}
        - {to: rejected, reason: no package was migrated}
  verify:
    tasks:
      test-all: {role: ci, run: python3 -P -m pytest --junitxml=unit.xml}
    judge: true
    on: {passed: accepted}

output: >
  {'migrated': tasks.each.items.filter(child, child.status == 'succeeded').map(child, child.item),
   'left': tasks.each.items.filter(child, child.status != 'succeeded').map(child, child.item)}
