stet_library(stet_rocks
  SOURCES rocks.cpp
  PUBLIC stet_os
  PRIVATE ${ROCKSDB})

stet_library(stet_events
  SOURCES
    artifact_store.cpp chain.cpp embedded_log.cpp event_log.cpp fence.cpp folder_store.cpp
    log_mark.cpp membership.cpp s3_bucket.cpp s3_store.cpp upload_notes.cpp
  PUBLIC stet_os
  PRIVATE stet_http_client stet_rocks)

stet_library(stet_kafka
  SOURCES
    kafka/group.cpp kafka/handle.cpp kafka/kafka_log.cpp kafka/producer.cpp kafka/reader.cpp
    kafka/settings.cpp kafka/topic.cpp
  PUBLIC stet_events
  PRIVATE PkgConfig::rdkafka)
