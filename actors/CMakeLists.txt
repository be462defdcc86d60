stet_library(stet_actors
  SOURCES
    dispatcher.cpp editor.cpp engine.cpp examination.cpp examiners.cpp journal.cpp lease_table.cpp
    node.cpp partition.cpp ready_queue.cpp runtime.cpp timekeeper.cpp watchers.cpp workflow_cache.cpp
  PUBLIC stet_projections stet_formats
  PRIVATE ${CAF_CORE})
