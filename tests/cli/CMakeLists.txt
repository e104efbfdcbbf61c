add_test(NAME kernels COMMAND gcnsim test kernels WORKING_DIRECTORY ${PROJECT_SOURCE_DIR})

# Each test_*.py drives the program as a user would.
if(NOT GCNSIM_PYTHON)
  message(STATUS "Python was not found, so the command-line tests are left out")
  return()
endif()

add_library(failing_allocation MODULE failing_allocation.c)

file(GLOB scripts CONFIGURE_DEPENDS test_*.py)
foreach(script IN LISTS scripts)
  cmake_path(GET script STEM name)
  string(REGEX REPLACE "^test_(.*)" "cli_\\1" name ${name})
  add_test(NAME ${name} COMMAND ${GCNSIM_PYTHON} -B ${script})
  set_tests_properties(${name} PROPERTIES
    ENVIRONMENT "GCNSIM=$<TARGET_FILE:gcnsim>;GCNSIM_SANITIZE=${GCNSIM_SANITIZE}")
endforeach()
