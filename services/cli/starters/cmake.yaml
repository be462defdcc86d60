stack: cmake
title: CTest
rank: 1
markers:
  CMakeLists.txt: ''
fill:
  SETUP: |
    # A folder that `setup` fills is no part of the agent's change.
    setup: cmake -S . -B build/stet
  PROTECT: |
    "**/tests", "**/test", "**/test_*", "**/*[_.-]test.*", "**/*_tests.*",
     "**/*_unittest.*", "**/*Test.*", "**/*Tests.*",
     # These can turn any test into `true`, so list a new source file in them yourself.
     "**/CMakeLists.txt", "**/*.cmake", "**/*.cmake.in"
  EVIDENCE: |
    format: junit
    file: build/stet/report.xml
    keep_cases: true # Each test that ran before the change must still run.
  CLAIM: evidence.unit.failed == 0
  TEST: |
    run: |
      cmake --build build/stet --parallel "$(nproc)" &&
        ctest --test-dir build/stet --output-on-failure --output-junit report.xml
