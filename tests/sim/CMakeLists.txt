add_library(gcnsim_test_machine STATIC alu_cases.c assemble.c machine.c random_instruction.c)
target_link_libraries(gcnsim_test_machine PUBLIC gcnsim_library gcnsim_decoder PkgConfig::CMOCKA)

# Each test_*.c is one suite.
add_custom_target(engine_tests)
file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  string(REGEX REPLACE ^test_ sim_ name ${name})
  gcnsim_add_suite(${name} ${suite})
  target_link_libraries(test_${name} PRIVATE gcnsim_test_machine)
  add_dependencies(engine_tests test_${name})
endforeach()

add_executable(simd_level simd_level.c)
target_link_libraries(simd_level PRIVATE gcnsim_test_machine)
add_dependencies(engine_tests simd_level)
foreach(level avx2 avx512)
  add_test(NAME simd_level_${level} COMMAND simd_level ${level})
  set_tests_properties(simd_level_${level} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

add_executable(opcode_page opcode_page.c)
target_link_libraries(opcode_page PRIVATE gcnsim_library gcnsim_decoder)
add_test(NAME opcode_page_is_current
  COMMAND sh -c "\"$0\" | diff \"$1\" -" $<TARGET_FILE:opcode_page> ${PROJECT_SOURCE_DIR}/docs/opcodes.md)
