title: Maven
format: junit
file: "**/target/surefire-reports/TEST-*.xml"
tests: ["**/src/test"]
settings: ["**/pom.xml", .mvn, mvnw, "**/junit-platform.properties", "**/META-INF/services/org.junit.*", "**/testng.xml"]
rerun: rerun.map(word, '*' + word + '*').join('+')
# Maven goes on after a failing test, so that every module reports.
run: '@MAVEN@ --batch-mode --fail-at-end -Dmaven.test.failure.ignore -Dsurefire.skipAfterFailureCount=0 test ${RERUN:+"-Dtest=#$RERUN" -Dsurefire.failIfNoSpecifiedTests=false}'
tools:
  - {markers: {mvnw: ''}, is_local: true, MAVEN: ./mvnw}
  - MAVEN: mvn
runners:
  - title: Maven that stops at a failure
    # No flag overrides a plugin's configuration.
    markers: {pom.xml: '(?s)<skipAfterFailureCount>\s*[^0\s]|<modules>.*<testFailureIgnore>\s*false|<testFailureIgnore>\s*false.*<modules>'}
    format: exit
    file: ''
    rerun: ''
    run: '@MAVEN@ --batch-mode -Dmaven.test.failure.ignore=false test'
  - markers: {pom.xml: ''}
