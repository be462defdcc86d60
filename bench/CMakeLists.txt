add_executable(stet_chain10
  src/crowd.cpp src/flood.cpp src/gauges.cpp src/history.cpp src/lanes.cpp src/load.cpp src/long_run.cpp
  src/main.cpp src/park.cpp src/phases.cpp src/rig.cpp src/step_worker.cpp src/timers.cpp)
stet_target(stet_chain10)
stet_compile_quickly(stet_chain10)
target_link_libraries(stet_chain10 PRIVATE stet_client)
target_compile_definitions(stet_chain10 PRIVATE
  STET_VERSION="${PROJECT_VERSION}" STET_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(stet_chain10 stet)
