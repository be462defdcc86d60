stet: 1
name: migrate-package
description: Migrates one package. As a child of migration.yaml, it starts on a copy of that run's work.

inputs:
  package: {type: string}
files: [scripted_migrator.py]

roles:
  coder:
    kind: agent
    may: [edit]
    run: python3 "$STET_FILES/scripted_migrator.py" # Your own agent goes here: `use: claude-code`, say.
  ci: {kind: runner}

contract:
  protect: ["**/tests/**", "**/conftest.py", pytest.ini]
  evidence:
    unit: {from: test, format: junit, file: unit.xml}
    search: {from: search, format: exit}
  claims:
    tests-pass: evidence.unit.failed == 0 && evidence.unit.skipped == 0
    none-left: {that: evidence.search.code == 1, description: grep finds no use of utcnow}

initial: change
states:
  change:
    max_visits: 2
    tasks:
      patch:
        role: coder
        prompt: |
          Replace datetime.utcnow() with datetime.now(UTC) in packages/${{ input.package }}
          ${{ feedback }}
    on: {done: verify}
  verify:
    tasks:
      test:
        role: ci
        run: [python3, -P, -m, pytest, --junitxml=unit.xml, "packages/${{ input.package }}"]
      search:
        role: ci
        run: [grep, -rn, "--include=*.py", utcnow, "packages/${{ input.package }}"]
    judge: true
    on: {passed: accepted, failed: change, incomplete: change}
