gcnsim_add_suite(pm4 test_pm4.c)
target_link_libraries(test_pm4 PRIVATE gcnsim_pm4)

if(NOT TARGET gcnsim_vulkan OR NOT GCNSIM_PYTHON)
  message(STATUS "Vulkan or Python was not found, so the tests of shader files and Vulkan programs are left out")
  return()
endif()

pkg_check_modules(VULKAN_LOADER REQUIRED IMPORTED_TARGET vulkan)
add_library(vulkan_test_support STATIC support.c)
target_link_libraries(vulkan_test_support PUBLIC PkgConfig::VULKAN_LOADER)
add_executable(vulkan_commands commands.c)
target_link_libraries(vulkan_commands PRIVATE vulkan_test_support)

foreach(name exec shader_files)
  add_test(NAME vulkan_${name} COMMAND ${GCNSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_${name}.py)
  set_tests_properties(vulkan_${name} PROPERTIES ENVIRONMENT GCNSIM=$<TARGET_FILE:gcnsim>)
endforeach()
