stet_library(stet_events FOLDERS ${CMAKE_CURRENT_SOURCE_DIR} PUBLIC stet_storage PRIVATE PkgConfig::rdkafka)
