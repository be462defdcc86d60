stack: maven
title: Maven
rank: 1
markers:
  pom.xml: ''
fill:
  SETUP: |
    # A folder that `setup` fills is no part of the agent's change. Maven fetches what it needs.
    setup: |
      find . -name src -prune -o -name target -prune -o -name pom.xml -print |
        while read -r pom; do mkdir -p "${pom%/*}/target" && touch "${pom%/*}/target/.stet"; done
  PROTECT: |
    "**/src/test", "**/pom.xml", .mvn, mvnw, "**/junit-platform.properties",
     "**/META-INF/services/org.junit.*", "**/META-INF/services/org.testng.*"
  EVIDENCE: |
    format: junit
    file: "**/target/surefire-reports/TEST-*.xml"
    keep_cases: true # Each test that ran before the change must still run.
  CLAIM: evidence.unit.failed == 0
  TEST: |
    # Maven goes on after a failing test, so that every module reports.
    run: |
      if [ -x mvnw ]; then mvn=./mvnw; else mvn=mvn; fi
      $mvn --batch-mode -Dmaven.test.failure.ignore test
