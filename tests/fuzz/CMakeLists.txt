# Only the `fuzz` preset builds these; scripts/fuzz runs them.
add_custom_target(stet_fuzzers)

function(stet_fuzzer name source)
  add_executable(fuzz-${name} EXCLUDE_FROM_ALL ${source})
  stet_target(fuzz-${name})
  target_compile_definitions(fuzz-${name} PRIVATE STET_FUZZ_FORMAT="${name}")
  target_link_libraries(fuzz-${name} PRIVATE stet_formats -fsanitize=fuzzer)
  add_dependencies(stet_fuzzers fuzz-${name})
endfunction()

stet_fuzzer(expression expression_fuzzer.cpp)
foreach(format cargo-test cobertura events file go-test google-benchmark hyperfine jest json junit lcov sarif tap)
  stet_fuzzer(${format} report_fuzzer.cpp)
  # clang-tidy need read the file only once.
  if(NOT format STREQUAL junit)
    set_target_properties(fuzz-${format} PROPERTIES EXPORT_COMPILE_COMMANDS OFF)
  endif()
endforeach()
