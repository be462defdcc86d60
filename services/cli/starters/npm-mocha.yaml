stack: npm
title: Mocha
rank: 3
markers:
  # The `test` script ends in this command, which so gets the flags below.
  package.json: '"test"\s*:\s*"(\\.|[^"\\])*\bmocha( (\\.|[^"\\&|;])*)?"'
fill:
  SETUP: |
    # What this makes is no part of the agent's change. Use pnpm or yarn here if your project does.
    setup: npm install --no-save --no-audit --no-fund
  PROTECT: |
    "**/test", "**/tests", "**/__tests__", "**/*[._-]test.*", "**/*.spec.*",
     "**/package.json", package-lock.json, npm-shrinkwrap.json, .npmrc, "**/node_modules",
     "**/.mocharc*", "**/babel.config.*", "**/.babelrc*", "**/tsconfig*.json"
  EVIDENCE: |
    format: junit
    file: stet-report.xml
    keep_cases: true # Each test that ran before the change must still run.
  CLAIM: evidence.unit.failed == 0
  TEST: |
    run: npm test -- --reporter xunit --reporter-option output=stet-report.xml
