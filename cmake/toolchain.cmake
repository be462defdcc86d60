set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG")
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-pthread) # A precompiled header serves only files with the same setting.

find_program(CCACHE ccache)
if(CCACHE)
  # Without this sloppiness ccache passes over everything that uses a precompiled header.
  set(CMAKE_CXX_COMPILER_LAUNCHER
      ${CMAKE_COMMAND} -E env CCACHE_SLOPPINESS=pch_defines,time_macros ${CCACHE})
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

set(STET_WARNINGS -Wall -Wextra -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC's optimiser reports overruns in std::string's own code, on paths that cannot be taken.
  list(APPEND STET_WARNINGS
    -Wno-array-bounds -Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread)
endif()
# A newer compiler's new warning should stop CI, and not a user's first build.
if(DEFINED ENV{CI} OR CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  list(APPEND STET_WARNINGS -Werror)
endif()

# The options of all code that is not generated.
function(stet_target name)
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE ${STET_WARNINGS})
  target_link_libraries(${name} PUBLIC stet_schemas)
  target_precompile_headers(${name} REUSE_FROM stet_headers)
endfunction()

# stet_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...])
function(stet_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;PUBLIC;PRIVATE")
  add_library(${name} STATIC ${ARG_SOURCES})
  stet_target(${name})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# For code that mostly waits for people or processes, where the compiler's time counts for more.
function(stet_compile_quickly)
  foreach(name IN LISTS ARGN)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>
      # At this level GCC loses track of which side of a variant is held.
      $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>)
  endforeach()
endfunction()
