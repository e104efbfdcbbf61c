find_path(GCNSIM_HIP_HEADERS hip/hip_runtime_api.h)
find_program(GCNSIM_HIPCC hipcc)
if(NOT GCNSIM_HIP_HEADERS OR NOT GCNSIM_HIPCC OR NOT GCNSIM_PYTHON)
  message(STATUS "hipcc, HIP's headers or Python was not found, so the HIP tests are left out")
  return()
endif()

gcnsim_add_suite(hip_layout test_layout.c)
target_include_directories(test_hip_layout PRIVATE ${PROJECT_SOURCE_DIR}/tools)
target_include_directories(test_hip_layout SYSTEM PRIVATE ${GCNSIM_HIP_HEADERS})
target_compile_definitions(test_hip_layout PRIVATE __HIP_PLATFORM_AMD__)

add_test(NAME hip_exec COMMAND ${GCNSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_exec.py)
set_tests_properties(hip_exec PROPERTIES ENVIRONMENT GCNSIM=$<TARGET_FILE:gcnsim>)
