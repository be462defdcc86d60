stet_library(stet_rocks
  SOURCES rocks.cpp
  PUBLIC stet_os
  PRIVATE ${ROCKSDB})

stet_library(stet_events
  SOURCES artifact_store.cpp chain.cpp embedded_log.cpp event_log.cpp folder_store.cpp
  PUBLIC stet_os
  PRIVATE stet_rocks)
