add_library(gcnsim_test_machine STATIC assemble.c machine.c)
target_link_libraries(gcnsim_test_machine PUBLIC gcnsim::gcnsim gcnsim_decoder PkgConfig::CMOCKA)

# Each test_*.c is one suite.
file(GLOB suites CONFIGURE_DEPENDS test_*.c)
foreach(suite IN LISTS suites)
  cmake_path(GET suite STEM name)
  string(REGEX REPLACE ^test_ sim_ name ${name})
  gcnsim_add_suite(${name} ${suite})
  target_link_libraries(test_${name} PRIVATE gcnsim_test_machine)
endforeach()
