pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "cmocka was not found, so the tests are left out")
  return()
endif()

# The scripts need NumPy, which Debian installs for its own Python.
find_program(GCNSIM_PYTHON python3 HINTS /usr/bin)

# Builds a cmocka suite that may use the library's internal headers.
function(gcnsim_add_suite name)
  add_executable(test_${name} ${ARGN})
  target_link_libraries(test_${name} PRIVATE gcnsim_library gcnsim_decoder PkgConfig::CMOCKA m)
  add_test(NAME ${name} COMMAND test_${name})
endfunction()

add_subdirectory(isa)
add_subdirectory(decoder)
add_subdirectory(assembler)
add_subdirectory(loader)
add_subdirectory(sim)
add_subdirectory(library)
add_subdirectory(trace)
add_subdirectory(model)
add_subdirectory(cli)
add_subdirectory(docs)
add_subdirectory(package)
add_subdirectory(hip)
add_subdirectory(oracles)
