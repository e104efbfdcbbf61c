if(GCNSIM_PYTHON)
  add_test(NAME docs_examples COMMAND ${GCNSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/run_examples.py)
  set_tests_properties(docs_examples PROPERTIES ENVIRONMENT GCNSIM=$<TARGET_FILE:gcnsim>)
endif()
