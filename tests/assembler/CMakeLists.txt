gcnsim_add_suite(assembler test_assembler.c)

find_program(GCNSIM_LLVM_MC llvm-mc-22)
if(NOT GCNSIM_PYTHON OR NOT GCNSIM_LLVM_MC)
  message(STATUS "Python or llvm-mc-22 was not found, so the assembler is not compared with LLVM")
  return()
endif()
add_test(NAME assembler_against_llvm
  COMMAND ${GCNSIM_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/oracles/compare_assembler.py
          gfx700 gfx900 gfx950 --rounds 1 --llvm-mc ${GCNSIM_LLVM_MC})
add_test(NAME assembler_objects COMMAND ${GCNSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_objects.py)
set_tests_properties(assembler_against_llvm assembler_objects PROPERTIES ENVIRONMENT GCNSIM=$<TARGET_FILE:gcnsim>)
