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

stet_test_program(stet_scenarios SOURCES system/scenarios.cpp)

file(GLOB scenarios CONFIGURE_DEPENDS scenarios/cli/*.txt)
foreach(file IN LISTS scenarios)
  cmake_path(GET file STEM name)
  add_test(NAME cli/${name} COMMAND stet_scenarios -- ${file})
endforeach()

file(GLOB pages CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/*.md ${PROJECT_SOURCE_DIR}/docs/*.md)
foreach(file IN LISTS pages)
  cmake_path(GET file STEM name)
  file(STRINGS ${file} examples REGEX "^```(console|yaml)")
  if(examples)
    add_test(NAME docs/${name} COMMAND stet_scenarios -- ${file})
  endif()
endforeach()
