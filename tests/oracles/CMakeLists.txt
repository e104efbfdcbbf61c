# A quick slice of each comparison. docs/evidence.md has the full sweeps.
if(NOT GCNSIM_PYTHON)
  message(STATUS "Python was not found, so the comparisons with outside oracles are left out")
  return()
endif()

function(gcnsim_add_oracle name script)
  add_test(NAME ${name} COMMAND ${GCNSIM_PYTHON} -B ${CMAKE_CURRENT_SOURCE_DIR}/${script} ${ARGN})
  set_tests_properties(${name} PROPERTIES ENVIRONMENT GCNSIM=$<TARGET_FILE:gcnsim> SKIP_RETURN_CODE 77)
endfunction()

gcnsim_add_oracle(random_programs compare_programs.py --count 8 --no-check)
gcnsim_add_oracle(checked_programs compare_programs.py --first 8 --count 4
  --target gfx803 --target gfx900 --target gfx942)
gcnsim_add_oracle(optimised_variables compare_variables.py --first 13 --count 3)
gcnsim_add_oracle(checked_workloads check_workloads.py --scale 1024 --target gfx942)
gcnsim_add_oracle(arithmetic compare_arithmetic.py --count 8192
  --target gfx600 --target gfx900 --target gfx942)
foreach(side low high)
  gcnsim_add_oracle(arithmetic_${side} compare_arithmetic.py --count 8192 --target gfx942 --flag=--approximate=${side})
endforeach()
gcnsim_add_oracle(radv_shaders compare_radv.py)
gcnsim_add_oracle(sample_forms compare_forms.py --every 23)
gcnsim_add_oracle(opencl_images compare_images.py --count 24 --target gfx803 --target gfx900)
gcnsim_add_oracle(sampling compare_sampling.py --count 37 --target gfx700 --target gfx900)
# `tools/dev test` gets the tests. Without them this is skipped.
gcnsim_add_oracle(piglit run_piglit.py --every 40)
gcnsim_add_oracle(mutation mutate.py --target gfx942 --source kernels --kernel "stencil|uniform|wave_sum" --every 2)
gcnsim_add_oracle(fence_mutation mutate_fences.py --target gfx942 --kernel "release_acquire|committed")
gcnsim_add_oracle(shortened_nops mutate.py --shorten --target gfx950 --source matrix --kernel 16x16x32_f16 --every 2)

if(TARGET vulkan_test_support)
  add_executable(run_shader run_shader.c)
  target_link_libraries(run_shader PRIVATE vulkan_test_support)
  gcnsim_add_oracle(lavapipe_gfx700 compare_lavapipe.py --target gfx700 subgroup_scan storage_images discard)
  gcnsim_add_oracle(lavapipe_gfx803 compare_lavapipe.py --target gfx803 constant_array textures facing)
  gcnsim_add_oracle(lavapipe_gfx900 compare_lavapipe.py --target gfx900 scratch layouts interpolation)
endif()
