find_package(Threads REQUIRED)
target_link_libraries(gcnsim_library PRIVATE Threads::Threads)

target_sources(gcnsim_library PRIVATE
  clock.c
  dispatch.c
  exports.c
  stop.c
  image/cube.c
  image/filter.c
  image/job.c
  image/sample.c
  image/texel_access.c
  image/view.c
  memory/access.c
  memory/access_log.c
  memory/addressing.c
  memory/atomic.c
  memory/components.c
  memory/fault.c
  memory/formatted_access.c
  memory/overhang.c
  memory/scalar_access.c
  observe/batch.c
  observe/finding_list.c
  observe/observer_set.c
  observe/place.c
  observe/plan.c
  observe/proofs.c
  ops/control.c
  ops/cross_lane.c
  ops/export.c
  ops/gws.c
  ops/interpolate.c
  ops/matrix_sum.c
  ops/per_lane.c
  ops/rare_float.c
  ops/rare_integer.c
  ops/rearrange.c
  ops/scalar.c
  ops/semantics.c
  schedule/code_cache.c
  schedule/hang.c
  schedule/lds_loads.c
  schedule/run.c
  schedule/schedule.c
  schedule/stall.c
  schedule/thread_pool.c
  schedule/translation_cache.c
  schedule/waiting.c
  schedule/wave_stepper.c
  schedule/workgroup.c
  translate/block.c
  translate/emit.c
  translate/image.c
  translate/interpolation.c
  translate/liveness.c
  translate/memory.c
  translate/simplify.c
  translate/support.c
  translate/vector.c
  translate/vector_result.c
  translate/vector_sources.c
)

# The engine changes the host's rounding mode, and views registers through several types.
set(engine_options -frounding-math -fno-math-errno -fno-strict-aliasing -Wno-psabi)
target_compile_options(gcnsim_library PRIVATE ${engine_options})

# Compilers expand a copy of a wave's SGPRs to a string instruction, which is slower than the library's.
set_source_files_properties(schedule/workgroup.c TARGET_DIRECTORY gcnsim_library PROPERTIES COMPILE_OPTIONS -fno-builtin-memcpy)

# Compiles the lane code for one SIMD level. The rest of the arguments are its compiler options.
function(add_simd_level level)
  add_library(gcnsim_lanes_${level} OBJECT
    lanes/compare.c
    lanes/convert.c
    lanes/dot.c
    lanes/float32.c
    lanes/float64.c
    lanes/integer.c
    lanes/matrix.c
    lanes/matrix_f64.c
    lanes/matrix_product.c
    lanes/matrix_steps.c
    lanes/small_float.c
    lanes/transcendental.c
    lanes/transfer.c
  )
  target_include_directories(gcnsim_lanes_${level} PRIVATE ../include)
  target_link_libraries(gcnsim_lanes_${level} PRIVATE gcnsim_decoder)
  target_compile_options(gcnsim_lanes_${level} PRIVATE ${engine_options} ${ARGN})
  target_sources(gcnsim_library PRIVATE $<TARGET_OBJECTS:gcnsim_lanes_${level}>)
endfunction()

add_simd_level(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(x86_64|AMD64)$")
  set(avx2_options -mavx2 -mfma -mf16c -mbmi -mbmi2)
  add_simd_level(avx2 -DGCNSIM_LEVEL_AVX2 ${avx2_options})
  add_simd_level(avx512 -DGCNSIM_LEVEL_AVX512 ${avx2_options} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
endif()
