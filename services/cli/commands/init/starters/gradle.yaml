title: Gradle
format: junit
file: "**/build/test-results/**/TEST-*.xml"
tests: ["**/src/test", "**/src/*Test", "**/src/testFixtures"]
settings: ["**/*.gradle", "**/*.gradle.kts", "**/gradle.*", gradle, gradlew, buildSrc, "**/junit-platform.properties", "**/META-INF/services/org.junit.*"]
# Gradle would otherwise skip tests that it has run before, and write no report. The script turns off
# `failFast`, as older versions have no --no-fail-fast.
run: >-
  echo 'gradle.taskGraph.whenReady { it.allTasks.findAll { it.hasProperty("failFast") && it instanceof Test }*.failFast = false }' >stet-init.gradle &&
  @GRADLE@ --init-script stet-init.gradle --no-daemon --no-build-cache --continue cleanTest test
tools:
  - {markers: {gradlew: ''}, is_local: true, GRADLE: ./gradlew}
  - GRADLE: gradle
runners:
  - markers: {settings.gradle: '', settings.gradle.kts: '', build.gradle: '', build.gradle.kts: ''}
