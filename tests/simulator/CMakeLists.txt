add_library(stet_simulation OBJECT
  broker.cpp cluster.cpp correspondent.cpp landers.cpp machine.cpp people.cpp reckoning.cpp
  simulation.cpp simulator_test.cpp stage.cpp storage.cpp tasks.cpp witness.cpp worker.cpp workflows.cpp)
stet_target(stet_simulation)
stet_compile_quickly(stet_simulation)
target_link_libraries(stet_simulation PUBLIC stet_actors stet_audit  stet_allocator Boost::unit_test_framework)

add_executable(stet_simulator)
target_link_libraries(stet_simulator PRIVATE stet_simulation)
stet_test(simulator/seeds COMMAND stet_simulator --run_test=no_seed_breaks_a_promise)
stet_test(simulator/determinism COMMAND stet_simulator --run_test=a_seed_always_tells_the_same_story)

# Each patch plants one bug in a copy of one file, which the linker takes in place of the real one.
# Its first line is the promise that the simulator must then find broken.
file(GLOB bugs CONFIGURE_DEPENDS bugs/*.patch)
foreach(bug IN LISTS bugs)
  cmake_path(GET bug STEM name)
  file(STRINGS ${bug} promise LIMIT_COUNT 1)
  file(STRINGS ${bug} source REGEX "^--- ")
  string(REPLACE "--- a" ${PROJECT_SOURCE_DIR} source ${source})
  add_custom_command(OUTPUT ${name}.cpp COMMAND patch --quiet -o ${name}.cpp ${source} ${bug}
    DEPENDS ${source} ${bug})
  add_executable(stet_bug_${name} ${name}.cpp)
  stet_target(stet_bug_${name})
  stet_compile_quickly(stet_bug_${name})
  target_link_libraries(stet_bug_${name} PRIVATE stet_simulation)
  target_link_options(stet_bug_${name} PRIVATE LINKER:--allow-multiple-definition)
  set_target_properties(stet_bug_${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY bugs)
  stet_test(simulator/bugs/${name} COMMAND stet_bug_${name} --run_test=no_seed_breaks_a_promise)
  set_tests_properties(simulator/bugs/${name} PROPERTIES PASS_REGULAR_EXPRESSION "broke .${promise}")
endforeach()
