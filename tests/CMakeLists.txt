find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS unit_test_framework)

stet_library(stet_test_support
  SOURCES support/transcript.cpp
  PUBLIC stet_os Boost::unit_test_framework)
target_compile_definitions(stet_test_support PUBLIC STET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(stet_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
  add_executable(${name} ${ARG_SOURCES})
  stet_target(${name})
  target_link_libraries(${name} PRIVATE stet_test_support ${ARG_USES})
endfunction()

stet_test_program(stet_unit_tests
  SOURCES
    unit/artifact_store_test.cpp unit/engine_test.cpp unit/event_log_test.cpp
    unit/expression_test.cpp unit/main.cpp unit/ready_queue_test.cpp unit/report_test.cpp
    unit/run_property_test.cpp unit/run_scenario_test.cpp unit/schema_test.cpp
    unit/simulated_run.cpp unit/subject_test.cpp unit/text_test.cpp
  USES stet_actors stet_narration)
foreach(suite artifact_store engine event_log expressions ready_queue reports run_properties
              run_scenarios schemas subjects text)
  add_test(NAME unit/${suite} COMMAND stet_unit_tests --run_test=${suite}_suite)
endforeach()

stet_test_program(stet_kill_test SOURCES system/kill_test.cpp USES stet_client)
add_test(NAME system/kill COMMAND stet_kill_test --log_level=message)

stet_test_program(stet_scenarios SOURCES system/scenarios.cpp)

file(GLOB scenarios CONFIGURE_DEPENDS scenarios/cli/*.txt)
foreach(file IN LISTS scenarios)
  cmake_path(GET file STEM name)
  add_test(NAME cli/${name} COMMAND stet_scenarios -- ${file})
  set_tests_properties(cli/${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped, since")
endforeach()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(file IN LISTS pages)
  cmake_path(GET file STEM name)
  file(STRINGS ${file} examples REGEX "^```(console|yaml)")
  if(examples)
    add_test(NAME docs/${name} COMMAND stet_scenarios -- ${file})
  endif()
endforeach()
