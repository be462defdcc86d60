tests: ["**/test", "**/tests", "**/__*__", "**/spec", "**/test[.-]*", "**/*[._-]test.*[sx]", "**/*.spec.*", "**/*.snapshot"]
settings: ["**/package.json", "**/*[.-]lock*", "**/*.config.*", "**/.*rc", "**/.*rc.*", "**/tsconfig*.json", "**/mocha.opts", "**/node_modules", "**/setupTests.*", "**/jest.*", "**/vitest.*"]
rerun: rerun.join('|')
tools:
  - {markers: {pnpm-lock.yaml: ''}, setup: pnpm install --frozen-lockfile, TEST: pnpm test, FLAGS: ''}
  - {markers: {yarn.lock: '(?m)^__metadata:'}, setup: yarn install --immutable, TEST: yarn test, FLAGS: ''}
  - {markers: {yarn.lock: ''}, setup: yarn install --frozen-lockfile, TEST: yarn test, FLAGS: ''}
  # A container would not see a borrowed folder.
  - markers: {package.json: '"test"\s*:\s*"[^"]*\b(docker|podman)'}
    <<: &plain {setup: npm install --no-save --no-audit --no-fund, TEST: npm test, FLAGS: ' --'}
  - markers: {package-lock.json: '', package.json: '"workspaces"'}
    <<: &npm {<<: *plain, borrow: ["**/node_modules"]}
  - *npm
# Where Vitest, Jest or Mocha is the last command of the `test` script, it gets Stet's flags.
runners:
  - title: an old Mocha
    # These cannot write a report to a file, or refuse a second --reporter.
    markers: {package.json: '"mocha"\s*:\s*"([~^]?[01]|~?[26]\.0)\.'}
    <<: &by_exit_code {format: exit, rerun: '', run: CI=true @TEST@}
  - title: Vitest with --bail
    # It refuses a second one.
    markers: {package.json: '"test"\s*:\s*"(\\.|[^"\\])*\bvitest (\\.|[^"\\&|;])*--bail\b(\\.|[^"\\&|;])*"'}
    <<: *by_exit_code
  - title: Vitest
    # Before version 0.31 it has no --bail.
    markers: {package.json: '(?s)"test"\s*:\s*"[^"]*\bvitest( [^"&|;]*)?".*"vitest"\s*:\s*"[~^]?0\.([12]?\d|30)\.|"vitest"\s*:\s*"[~^]?0\.([12]?\d|30)\..*"test"\s*:\s*"[^"]*\bvitest( [^"&|;]*)?"'}
    format: junit
    file: stet-report.xml
    run: 'CI=true @TEST@@FLAGS@ --reporter=default --reporter=junit --outputFile.junit=stet-report.xml ${RERUN:+-t "$RERUN"}'
  - title: Vitest
    markers: {package.json: '"test"\s*:\s*"(\\.|[^"\\])*\bvitest( (\\.|[^"\\&|;])*)?"'}
    format: junit
    file: stet-report.xml
    run: 'CI=true @TEST@@FLAGS@ --bail=0 --reporter=default --reporter=junit --outputFile.junit=stet-report.xml ${RERUN:+-t "$RERUN"}'
  - title: Jest
    markers: {package.json: '"test"\s*:\s*"(\\.|[^"\\])*\bjest(\.js)?( (\\.|[^"\\&|;])*)?"'}
    format: jest
    file: stet-report.json
    run: '@TEST@@FLAGS@ --bail=0 --ci --json --outputFile=stet-report.json ${RERUN:+-t "$RERUN"}'
  - title: Mocha
    # Before version 6 it has no --no-bail, so a module turns that off for each suite.
    markers: {package.json: '(?s)"test"\s*:\s*"[^"]*\b_?mocha( [^"&|;]*)?".*"mocha"\s*:\s*"[~^]?[2-5]\.|"mocha"\s*:\s*"[~^]?[2-5]\..*"test"\s*:\s*"[^"]*\b_?mocha( [^"&|;]*)?"'}
    format: junit
    file: stet-report.xml
    run: >-
      echo 'var all = require("mocha").Runner.prototype, run = all.runSuite; all.runSuite = function (suite, done) { run.call(this, suite.bail(false), done) }' >stet-no-bail &&
      @TEST@@FLAGS@ --require ./stet-no-bail --reporter xunit --reporter-options output=stet-report.xml ${RERUN:+--grep "$RERUN"}
  - title: Mocha
    markers: {package.json: '"test"\s*:\s*"(\\.|[^"\\])*\b_?mocha( (\\.|[^"\\&|;])*)?"'}
    format: junit
    file: stet-report.xml
    run: '@TEST@@FLAGS@ --no-bail --reporter xunit --reporter-options output=stet-report.xml ${RERUN:+--grep "$RERUN"}'
  - title: Node's test runner
    # With no --test-reporter to clash with Stet's.
    markers: {package.json: '"test"\s*:\s*"[^"]*\b(node|tsx) (([^"-]|-[^"r])* )?--test( ([^"-]|-[^"r])*)?"'}
    format: tap
    file: stet-report.tap
    rerun: ''
    run: NODE_OPTIONS="--test-reporter=spec --test-reporter-destination=stdout --test-reporter=tap --test-reporter-destination=stet-report.tap" @TEST@
  - title: '@TEST@'
    # Any `test` script but the `echo` that `npm init` writes. In a workspace it only calls its members'.
    markers: {package.json: '"test"\s*:\s*"([^e]|e[^c])'}
    yields_to_members: {markers: {pnpm-workspace.yaml: '', package.json: '"workspaces"'}}
    <<: *by_exit_code
