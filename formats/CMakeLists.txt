stet_library(stet_formats
  SOURCES definition.cpp problems.cpp yaml.cpp reports/json.cpp reports/junit.cpp reports/reports.cpp
  PUBLIC stet_core
  PRIVATE PkgConfig::yaml pugixml::pugixml)
