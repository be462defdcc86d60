cmake_minimum_required(VERSION 3.25)
project(stet VERSION 0.1.0 LANGUAGES CXX)

include(cmake/toolchain.cmake)
include(cmake/dependencies.cmake)

# Each folder may use only those before it; scripts/check-includes has the exact rules.
add_subdirectory(schemas)
add_subdirectory(base)
add_subdirectory(os)
add_subdirectory(core)
add_subdirectory(storage)
add_subdirectory(events)
add_subdirectory(projections)
add_subdirectory(formats)
add_subdirectory(actors)
add_subdirectory(services)

add_subdirectory(bench)
enable_testing()
add_subdirectory(tests)
include(cmake/packaging.cmake)
