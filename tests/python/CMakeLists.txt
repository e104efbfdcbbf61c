# These need only Debian's packages. `tools/dev triton` runs them again where Triton, PyTorch and ml_dtypes are.
if(TARGET gcnsim_python AND GCNSIM_PYTHON)
  add_test(NAME python COMMAND ${GCNSIM_PYTHON} -B -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR})
  set_tests_properties(python PROPERTIES ENVIRONMENT PYTHONPATH=${PROJECT_BINARY_DIR}/python)
endif()
