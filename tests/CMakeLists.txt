find_package(Boost 1.74 REQUIRED CONFIG COMPONENTS unit_test_framework)

stet_library(stet_test_support
  SOURCES support/transcript.cpp
  PUBLIC stet_os Boost::unit_test_framework)
target_compile_definitions(stet_test_support PUBLIC STET_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(stet_test_program name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;USES")
  add_executable(${name} ${ARG_SOURCES})
  stet_target(${name})
  stet_compile_quickly(${name})
  target_link_libraries(${name} PRIVATE stet_test_support ${ARG_USES})
endfunction()

# One real broker, for all the tests that need one.
set(kafka_dir ${PROJECT_BINARY_DIR}/kafka)
add_test(NAME broker/start COMMAND ${PROJECT_SOURCE_DIR}/scripts/kafka start)
add_test(NAME broker/stop COMMAND ${PROJECT_SOURCE_DIR}/scripts/kafka stop)
set_tests_properties(broker/start PROPERTIES FIXTURES_SETUP broker ENVIRONMENT KAFKA_DIR=${kafka_dir})
set_tests_properties(broker/stop PROPERTIES FIXTURES_CLEANUP broker ENVIRONMENT KAFKA_DIR=${kafka_dir})

# stet_test(NAME [BROKER VARIABLE] COMMAND ...): VARIABLE gets the broker's address.
function(stet_test name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" BROKER COMMAND)
  list(POP_FRONT ARG_COMMAND program)
  set(command env -u STET_KAFKA $<TARGET_FILE:${program}> ${ARG_COMMAND})
  if(ARG_BROKER)
    set(command ${CMAKE_CURRENT_SOURCE_DIR}/support/with-broker ${kafka_dir} ${ARG_BROKER}
        $<TARGET_FILE:${program}> ${ARG_COMMAND})
  endif()
  add_test(NAME ${name} COMMAND ${command})
  set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped, since")
  if(ARG_BROKER)
    set_tests_properties(${name} PROPERTIES FIXTURES_REQUIRED broker)
  endif()
endfunction()

stet_sources_in(units unit)
stet_test_program(stet_unit_tests SOURCES unit/main.cpp ${units} USES stet_api stet_audit stet_worker)
foreach(file IN LISTS units)
  file(STRINGS ${file} suite REGEX "^BOOST_AUTO_TEST_SUITE\\(")
  if(suite MATCHES "\\((.*)_suite")
    stet_test(unit/${CMAKE_MATCH_1} COMMAND stet_unit_tests --run_test=${CMAKE_MATCH_1}_suite)
  endif()
endforeach()
foreach(suite engine event_log)
  stet_test(on-kafka/unit/${suite} BROKER STET_KAFKA COMMAND stet_unit_tests --run_test=${suite}_suite)
endforeach()

stet_test_program(stet_kill_test SOURCES system/kill_test.cpp USES stet_client)
stet_test(system/kill COMMAND stet_kill_test --log_level=message)

stet_test_program(stet_field_test SOURCES system/field_test.cpp USES stet_audit)

# The linker takes these rules in place of the real ones, so no switch for them ships in `stet`.
add_executable(stet_unfenced ${PROJECT_SOURCE_DIR}/services/cli/main.cpp system/no_fence.cpp)
stet_target(stet_unfenced)
target_link_libraries(stet_unfenced PRIVATE stet_cli)

stet_test_program(stet_scenarios SOURCES system/scenarios.cpp)

file(GLOB scenarios CONFIGURE_DEPENDS scenarios/cli/*.txt)
foreach(file IN LISTS scenarios)
  cmake_path(GET file STEM name)
  stet_test(cli/${name} COMMAND stet_scenarios -- ${file})
  file(STRINGS ${file} embedded_only REGEX "^# Embedded only")
  if(NOT embedded_only)
    stet_test(on-kafka/cli/${name} BROKER STET_KAFKA COMMAND stet_scenarios -- ${file})
  endif()
endforeach()

file(GLOB scenarios CONFIGURE_DEPENDS scenarios/kafka/*.txt)
foreach(file IN LISTS scenarios)
  cmake_path(GET file STEM name)
  stet_test(kafka/${name} BROKER STET_TEST_KAFKA COMMAND stet_scenarios -- ${file})
endforeach()

# No log is of any matter to these, so they run once.
foreach(kind console deploy examples reports sdk shortcuts starters teams)
  file(GLOB scenarios CONFIGURE_DEPENDS scenarios/${kind}/*.txt)
  foreach(file IN LISTS scenarios)
    cmake_path(GET file STEM name)
    stet_test(${kind}/${name} COMMAND stet_scenarios -- ${file})
  endforeach()
endforeach()

# A sanitizer needs more than it is given.
set_tests_properties(teams/excess PROPERTIES LABELS caps-memory)

# These run the real coding agents, where those can reach no model but a scripted one.
add_test(NAME agents/install COMMAND ${PROJECT_SOURCE_DIR}/scripts/agents)
set_tests_properties(agents/install PROPERTIES FIXTURES_SETUP agents)
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/agents/*.txt)
foreach(file IN LISTS scenarios)
  cmake_path(GET file STEM name)
  add_test(NAME agents/${name}
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/models/isolated $<TARGET_FILE:stet_scenarios> -- ${file})
  set_tests_properties(agents/${name} PROPERTIES
    FIXTURES_REQUIRED agents SKIP_REGULAR_EXPRESSION "Skipped, since")
endforeach()

add_test(NAME local-model COMMAND ${PROJECT_SOURCE_DIR}/scripts/local-model $<TARGET_FILE:stet_scenarios>)
set_tests_properties(local-model PROPERTIES SKIP_REGULAR_EXPRESSION "Skipped, since")

# These have brokers of their own. They take longest, mostly in waiting, so they start first.
file(GLOB scenarios CONFIGURE_DEPENDS scenarios/faults/*.txt)
foreach(file IN LISTS scenarios)
  cmake_path(GET file STEM name)
  stet_test(faults/${name} COMMAND stet_scenarios -- ${file})
  set_tests_properties(faults/${name} PROPERTIES COST 1000 RESOURCE_LOCK faults)
endforeach()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(file IN LISTS pages)
  cmake_path(GET file STEM name)
  file(STRINGS ${file} examples REGEX "^```(console|yaml)")
  if(examples)
    stet_test(docs/${name} BROKER STET_TEST_KAFKA COMMAND stet_scenarios -- ${file})
  endif()
endforeach()
add_subdirectory(fuzz)
add_subdirectory(simulator)
