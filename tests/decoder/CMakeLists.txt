gcnsim_add_suite(decoder test_decoder.c)
gcnsim_add_suite(decoder_random_bytes test_random_bytes.c)

find_program(GCNSIM_LLVM_MC llvm-mc-22)
if(NOT GCNSIM_PYTHON OR NOT GCNSIM_LLVM_MC)
  message(STATUS "Python or llvm-mc-22 was not found, so the printer is not compared with LLVM")
  return()
endif()
add_test(NAME printer_against_llvm
  COMMAND ${GCNSIM_PYTHON} -B ${PROJECT_SOURCE_DIR}/tests/oracles/compare_printer.py
          --rounds 1 --llvm-mc ${GCNSIM_LLVM_MC})
set_tests_properties(printer_against_llvm PROPERTIES ENVIRONMENT GCNSIM=$<TARGET_FILE:gcnsim>)
