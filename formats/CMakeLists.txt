stet_library(stet_formats
  SOURCES definition.cpp problems.cpp testimony.cpp yaml.cpp
    reports/cargo_test.cpp reports/jest.cpp
    reports/cobertura.cpp reports/encoding.cpp reports/events.cpp reports/go_test.cpp
    reports/google_benchmark.cpp reports/hyperfine.cpp reports/json.cpp reports/junit.cpp reports/lcov.cpp
    reports/report.cpp reports/reports.cpp reports/sarif.cpp reports/tap.cpp reports/xml.cpp
  PUBLIC stet_core
  PRIVATE PkgConfig::yaml pugixml::pugixml)
