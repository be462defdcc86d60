stack: npm
title: Vitest
rank: 1
markers:
  # The `test` script ends in this command, which so gets the flags below.
  package.json: '"test"\s*:\s*"(\\.|[^"\\])*\bvitest( (\\.|[^"\\&|;])*)?"'
fill:
  SETUP: |
    # What this makes is no part of the agent's change. Use pnpm or yarn here if your project does.
    setup: npm install --no-save --no-audit --no-fund
  PROTECT: |
    "**/test", "**/tests", "**/__tests__", "**/*[._-]test.*", "**/*.spec.*",
     "**/package.json", package-lock.json, npm-shrinkwrap.json, .npmrc, "**/node_modules",
     "**/vitest.*", "**/vite.config.*", "**/tsconfig*.json", "**/setupTests.*", "**/__mocks__",
     "**/__snapshots__"
  EVIDENCE: |
    format: junit
    file: stet-report.xml
    keep_cases: true # Each test that ran before the change must still run.
  CLAIM: evidence.unit.failed == 0
  TEST: |
    env: {CI: "true"} # Vitest then writes no snapshot, and does not watch.
    run: npm test -- --reporter=default --reporter=junit --outputFile.junit=stet-report.xml
