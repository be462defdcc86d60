stack: npm
title: npm test
rank: 5
markers:
  # Any `test` script but the `echo` that `npm init` writes.
  package.json: '"test"\s*:\s*"([^e]|e[^c])'
fill:
  SETUP: |
    # What this makes is no part of the agent's change. Use pnpm or yarn here if your project does.
    setup: npm install --no-save --no-audit --no-fund
  PROTECT: |
    "**/test", "**/tests", "**/__tests__", "**/*[._-]test.*", "**/*.spec.*",
     "**/package.json", package-lock.json, npm-shrinkwrap.json, .npmrc, "**/node_modules",
     "**/test.*", "**/test-*", "**/spec", "**/*.config.*", "**/.*rc", "**/.*rc.*",
     "**/tsconfig*.json", "**/__mocks__", "**/__snapshots__"
  EVIDENCE: |
    # An exit code cannot show that a test has stopped running. If your runner can write JUnit or
    # TAP, give that `format` here, with its `file` and `keep_cases: true`, and claim `failed == 0`.
    format: exit
  CLAIM: evidence.unit.code == 0
  TEST: |
    env: {CI: "true"}
    run: npm test
