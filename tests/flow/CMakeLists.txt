foreach(name graph proofs random_proofs)
  gcnsim_add_suite(flow_${name} test_${name}.c)
endforeach()

add_executable(list_proofs list_proofs.c)
target_link_libraries(list_proofs PRIVATE gcnsim_library gcnsim_decoder m)
if(GCNSIM_PYTHON)
  add_test(NAME flow_compiled_kernels
    COMMAND ${GCNSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/test_compiled_kernels.py $<TARGET_FILE:list_proofs>)
endif()
