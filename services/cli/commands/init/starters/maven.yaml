title: Maven
format: junit
file: "**/target/surefire-reports/TEST-*.xml"
tests: ["**/src/test"]
settings: ["**/pom.xml", .mvn, mvnw, "**/junit-platform.properties", "**/META-INF/services/org.junit.*", "**/testng.xml"]
rerun: rerun.map(word, '*' + word + '*').join('+')
# Maven goes on after a failing test, so that every module reports.
run: '@MAVEN@ --batch-mode -Dmaven.test.failure.ignore test ${RERUN:+"-Dtest=#$RERUN" -Dsurefire.failIfNoSpecifiedTests=false}'
tools:
  - {markers: {mvnw: ''}, is_local: true, MAVEN: ./mvnw}
  - MAVEN: mvn
runners:
  - markers: {pom.xml: ''}
