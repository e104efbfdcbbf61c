add_library(gcnsim_test_subject STATIC subject.c)
target_link_libraries(gcnsim_test_subject PUBLIC gcnsim_library gcnsim_decoder PkgConfig::CMOCKA PkgConfig::LOADER_LIBRARIES)

foreach(name damage recorder replay)
  gcnsim_add_suite(trace_${name} test_${name}.c)
  target_link_libraries(test_trace_${name} PRIVATE gcnsim_test_subject)
endforeach()
