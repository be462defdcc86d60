stet_library(stet_actors
  SOURCES
    baseline_choice.cpp courier.cpp dispatcher.cpp editor.cpp engine.cpp engine_calls.cpp examination.cpp examiners.cpp
    follower.cpp horizon.cpp journal.cpp lane_table.cpp lease_table.cpp bell.cpp migration.cpp node.cpp outgoing.cpp
    accounts.cpp directory.cpp rationing.cpp erasure.cpp forking.cpp ownership.cpp presence.cpp
    partition.cpp ready_queue.cpp run_workflow.cpp runtime.cpp stored_trees.cpp
    merging.cpp sweep.cpp timekeeper.cpp watchers.cpp workflow_cache.cpp
  PUBLIC stet_projections stet_formats
  PRIVATE ${CAF_CORE})
