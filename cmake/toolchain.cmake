set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -DNDEBUG -fno-plt")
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

set(STET_WARNINGS -Wall -Wextra -Werror=switch -Wno-missing-field-initializers)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
  # GCC's optimiser reports overruns in std::string's own code, on paths that cannot be taken.
  list(APPEND STET_WARNINGS
    -Wno-array-bounds -Wno-restrict -Wno-stringop-overflow -Wno-stringop-overread
    # It loses track of which side of a `result` is held.
    -Wno-maybe-uninitialized
    # It takes a source that is compiled together with others for a header.
    -Wno-subobject-linkage)
endif()
# A newer compiler's new warning should stop CI, and not a user's first build.
if(DEFINED ENV{CI} OR CMAKE_CXX_COMPILER_VERSION MATCHES "^12\\.")
  list(APPEND STET_WARNINGS -Werror)
endif()

# Most of a small file's compile time goes into the same templates as its neighbours'. So a folder is
# compiled, and linted, as one unit, and a private name means one thing in it.
option(STET_UNITY "Compile each folder as one unit" ON)
set(stet_compiled_alone
  # Each has a library that is slow to compile.
  actors/runtime/runtime.cpp core/value/json.cpp storage/database.cpp services/client/connection.cpp
  # A test links another in its place.
  events/fence.cpp)

function(stet_compile_together name)
  get_target_property(sources ${name} SOURCES)
  foreach(source IN LISTS sources)
    cmake_path(ABSOLUTE_PATH source OUTPUT_VARIABLE file)
    file(RELATIVE_PATH path ${PROJECT_SOURCE_DIR} ${file})
    if(NOT EXISTS ${file} OR path IN_LIST stet_compiled_alone OR path MATCHES "main.cpp$")
      continue()
    endif()
    cmake_path(GET path PARENT_PATH folder)
    string(MAKE_C_IDENTIFIER ${folder} folder)
    set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${folder})
  endforeach()
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${STET_UNITY} UNITY_BUILD_MODE GROUP)
endfunction()

# The options of all code that is not generated.
function(stet_target name)
  stet_compile_together(${name})
  target_include_directories(${name} PUBLIC ${PROJECT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE ${STET_WARNINGS})
  target_link_libraries(${name} PUBLIC stet_schemas)
  target_precompile_headers(${name} REUSE_FROM stet_headers)
endfunction()

# Gives every source in and below the folders, but for a main.cpp.
function(stet_sources_in variable)
  list(TRANSFORM ARGN APPEND /*.cpp OUTPUT_VARIABLE patterns)
  file(GLOB_RECURSE found CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${patterns})
  list(FILTER found EXCLUDE REGEX "(^|/)main.cpp$")
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

# stet_library(NAME [FOLDERS ...] [SOURCES ...] [PUBLIC ...] [PRIVATE ...])
function(stet_library name)
  cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "FOLDERS;SOURCES;PUBLIC;PRIVATE")
  if(ARG_FOLDERS)
    stet_sources_in(found ${ARG_FOLDERS})
  endif()
  add_library(${name} STATIC ${found} ${ARG_SOURCES})
  stet_target(${name})
  target_link_libraries(${name} PUBLIC ${ARG_PUBLIC} PRIVATE ${ARG_PRIVATE})
endfunction()

# For code that mostly waits for people or processes, where the compiler's time counts for more.
function(stet_compile_quickly)
  foreach(name IN LISTS ARGN)
    target_compile_options(${name} PRIVATE $<$<CONFIG:Release>:-O1>)
  endforeach()
endfunction()
