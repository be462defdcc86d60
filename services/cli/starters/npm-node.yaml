stack: npm
title: Node's test runner
rank: 4
markers:
  # The `test` script has `node --test`, with no --test-reporter to clash with those below.
  package.json: '"test"\s*:\s*"[^"]*\b(node|tsx) (([^"-]|-[^"r])* )?--test( ([^"-]|-[^"r])*)?"'
fill:
  SETUP: |
    # What this makes is no part of the agent's change. Use pnpm or yarn here if your project does.
    setup: npm install --no-save --no-audit --no-fund
  PROTECT: |
    "**/test", "**/tests", "**/__tests__", "**/*[._-]test.*", "**/*.spec.*",
     "**/package.json", package-lock.json, npm-shrinkwrap.json, .npmrc, "**/node_modules",
     "**/test.*", "**/test-*", "**/*.snapshot", "**/tsconfig*.json"
  EVIDENCE: |
    format: tap
    file: stet-report.tap
    keep_cases: true # Each test that ran before the change must still run.
  CLAIM: evidence.unit.failed == 0
  TEST: |
    env:
      NODE_OPTIONS: >-
        --test-reporter=spec --test-reporter-destination=stdout
        --test-reporter=tap --test-reporter-destination=stet-report.tap
    run: npm test
