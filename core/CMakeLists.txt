stet_library(stet_core FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC stet_base
  PRIVATE nlohmann_json::nlohmann_json PkgConfig::re2)
