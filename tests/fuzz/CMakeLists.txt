# The preset `fuzz` links the harnesses with libFuzzer. Any other build only compiles them, so that they keep up.
add_custom_target(fuzzers)
add_library(gcnsim_fuzz_support OBJECT confinement.c harness.c)
target_link_libraries(gcnsim_fuzz_support PUBLIC gcnsim_tools_test gcnsim_debug_diff gcnsim_decoder)

# The rest of the arguments are functions that the harness replaces.
function(add_fuzzer name)
  if(GCNSIM_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_${name} fuzz_${name}.c)
    add_dependencies(fuzzers fuzz_${name})
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
    foreach(function open_file prepare_output find_clang pages_allocate ${ARGN})
      target_link_options(fuzz_${name} PRIVATE -Wl,--wrap=${function})
    endforeach()
  else()
    add_library(fuzz_${name} OBJECT fuzz_${name}.c)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE gcnsim_fuzz_support)
endfunction()

add_fuzzer(arguments)
add_fuzzer(assembler)
add_fuzzer(decoder)
add_fuzzer(engine)
add_fuzzer(expressions)
add_fuzzer(loader)
add_fuzzer(pm4)
target_link_libraries(fuzz_pm4 PRIVATE gcnsim_pm4)
add_fuzzer(suppressions)
add_fuzzer(test_files)
add_fuzzer(text_data)
add_fuzzer(traces ZSTD_compress2 ZSTD_decompressDCtx crc32)

# Tracing the searches through tables would only slow the fuzzers down.
if(GCNSIM_SANITIZE MATCHES fuzzer)
  target_compile_options(gcnsim_isa PRIVATE -fno-sanitize=fuzzer-no-link)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/sim/support/suggestion.c TARGET_DIRECTORY gcnsim_library
    PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
