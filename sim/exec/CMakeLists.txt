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
  jit/affine_ops.c
  jit/affine_rows.c
  jit/code_memory.c
  jit/compiler.c
  jit/evex.c
  jit/guards.c
  jit/hot.c
  jit/loop_code.c
  jit/patcher.c
  jit/specialise.c
  jit/vector_loop.c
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
  observe/batch_hooks.c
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
  schedule/admission.c
  schedule/code_cache.c
  schedule/hang.c
  schedule/lds_loads.c
  schedule/run.c
  schedule/schedule.c
  schedule/shared_code.c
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

string(REGEX MATCH "^(x86_64|AMD64)$" is_x86_64 ${CMAKE_SYSTEM_PROCESSOR})
include(jit/stencils/stencils.cmake)

# The JIT has stencils for the ops in these files.
set(common_lane_sources
  lanes/affine.c
  lanes/compare.c
  lanes/convert.c
  lanes/float32.c
  lanes/float64.c
  lanes/integer.c
  lanes/transcendental.c
)

# Compiles the lane code for one SIMD level. The rest of the arguments are its compiler options.
function(add_simd_level level)
  add_library(gcnsim_lanes_${level} OBJECT
    ${common_lane_sources}
    lanes/dot.c
    lanes/matrix.c
    lanes/matrix_f64.c
    lanes/matrix_product.c
    lanes/matrix_steps.c
    lanes/small_float.c
    lanes/transfer.c
  )
  target_include_directories(gcnsim_lanes_${level} PRIVATE ../include)
  target_link_libraries(gcnsim_lanes_${level} PRIVATE gcnsim_decoder)
  target_compile_options(gcnsim_lanes_${level} PRIVATE ${engine_options} ${ARGN})
  target_sources(gcnsim_library PRIVATE $<TARGET_OBJECTS:gcnsim_lanes_${level}>)
endfunction()

function(add_avx_level level)
  add_simd_level(${level} ${ARGN})
  target_sources(gcnsim_lanes_${level} PRIVATE jit/stencils/glue.c)
  add_stencils(gcnsim_lanes_${level} ${level} SOURCES ${common_lane_sources} OPTIONS ${ARGN})
  add_stencils(gcnsim_lanes_${level} ${level} SOURCES jit/stencils/glue.c OPTIONS ${ARGN} -DPINS_OPERANDS)
endfunction()

add_simd_level(baseline)
if(is_x86_64)
  set(avx2_options -mavx2 -mfma -mf16c -mbmi -mbmi2)
  add_avx_level(avx2 -DGCNSIM_LEVEL_AVX2 ${avx2_options})
  add_avx_level(avx512 -DGCNSIM_LEVEL_AVX512 ${avx2_options} -mavx512f -mavx512dq -mavx512bw -mavx512vl)
  add_stencils(gcnsim_library scalar SOURCES jit/guards.c memory/scalar_access.c ops/control.c ops/scalar.c
    OPTIONS ${avx2_options})
endif()
link_stencils()
