stet_library(stet_formats FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC stet_core
  PRIVATE PkgConfig::yaml pugixml::pugixml)
