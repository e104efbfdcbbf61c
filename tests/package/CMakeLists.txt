# A sanitized library cannot be linked into the plain programs that these build.
if(GCNSIM_PYTHON AND NOT GCNSIM_SANITIZE)
  add_test(NAME package COMMAND ${GCNSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_package.py Installed)
  set_tests_properties(package PROPERTIES ENVIRONMENT GCNSIM=$<TARGET_FILE:gcnsim>)
endif()
