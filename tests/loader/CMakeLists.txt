if(NOT GCNSIM_PYTHON)
  message(STATUS "Python was not found, so the loader's tests are left out")
  return()
endif()

set(fixtures ${CMAKE_CURRENT_BINARY_DIR}/fixtures)
file(MAKE_DIRECTORY ${fixtures})
add_test(NAME loader_fixtures COMMAND ${GCNSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/make_fixtures.py ${fixtures})
set_tests_properties(loader_fixtures PROPERTIES FIXTURES_SETUP loader)

foreach(name image mutation printf_buffer)
  gcnsim_add_suite(loader_${name} test_${name}.c)
  set_tests_properties(loader_${name} PROPERTIES FIXTURES_REQUIRED loader WORKING_DIRECTORY ${fixtures})
endforeach()
