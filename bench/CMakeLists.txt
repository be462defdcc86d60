stet_sources_in(sources src)
add_executable(stet_chain10 src/main.cpp ${sources})
stet_target(stet_chain10)
stet_compile_quickly(stet_chain10)
target_link_libraries(stet_chain10 PRIVATE stet_client)
target_compile_definitions(stet_chain10 PRIVATE
  STET_VERSION="${PROJECT_VERSION}" STET_BENCH_DIR="${CMAKE_CURRENT_SOURCE_DIR}")
add_dependencies(stet_chain10 stet)
