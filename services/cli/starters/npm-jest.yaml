stack: npm
title: Jest
rank: 2
markers:
  # The `test` script ends in this command, which so gets the flags below.
  package.json: '"test"\s*:\s*"(\\.|[^"\\])*\bjest(\.js)?( (\\.|[^"\\&|;])*)?"'
fill:
  SETUP: |
    # What this makes is no part of the agent's change. Use pnpm or yarn here if your project does.
    setup: npm install --no-save --no-audit --no-fund
  PROTECT: |
    "**/test", "**/tests", "**/__tests__", "**/*[._-]test.*", "**/*.spec.*",
     "**/package.json", package-lock.json, npm-shrinkwrap.json, .npmrc, "**/node_modules",
     "**/jest.*", "**/babel.config.*", "**/.babelrc*", "**/tsconfig*.json", "**/setupTests.*",
     "**/__mocks__", "**/__snapshots__"
  EVIDENCE: |
    format: tap
    keep_cases: true # Each test that ran before the change must still run.
  CLAIM: evidence.unit.failed == 0
  TEST: |
    # Jest's own report is JSON, of which this makes TAP.
    run: |
      report=$(mktemp); trap 'rm "$report"' EXIT
      npm test -- --ci --json --outputFile="$report" >&2; code=$?
      [ -s "$report" ] && node -e '
        let n = 0;
        for (const file of JSON.parse(fs.readFileSync(0, "utf8")).testResults)
          for (const { fullName, status, failureMessages } of file.assertionResults) {
            const name = `${path.relative(".", file.name)} > ${fullName}`.replace(/[#\s]+/g, " ");
            const skip = status == "passed" || status == "failed" ? "" : "# SKIP";
            console.log(status == "failed" ? "not ok" : "ok", ++n, "-", name, skip);
            for (const text of failureMessages) console.log(text.replace(/^/gm, "# "));
          }
        console.log(`1..${n}`)' <"$report"
      exit $code
