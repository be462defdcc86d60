title: CTest
format: junit
file: stet-build/report.xml
tests: ["**/tests", "**/test", "**/*Test.*", "**/*Tests.*", "**/*[_.-]test.*", "**/*[_.-]tests.*", "**/*unittest*", "**/test[_.]*", "**/tests.*", "**/testdata"]
settings: ["**/CMakeLists.txt", "**/*.cmake", "**/*.cmake.in", CMakePresets.json, vcpkg.json, "conanfile.*"]
rerun: rerun.join('|')
run: cmake -B stet-build && cmake --build stet-build -j "$(nproc)" && ctest --test-dir stet-build --output-on-failure --output-junit report.xml ${RERUN:+-R "$RERUN"}
runners:
  - markers: {CMakeLists.txt: '(?i)enable_testing|include\s*\(\s*CTest|add_test'}
  - markers: {CMakeLists.txt: ''}
    is_guess: true
