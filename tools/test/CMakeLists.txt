# Loads, runs and reports test files, for every command that takes one.
find_package(Threads REQUIRED)

add_library(gcnsim_tools_test STATIC
  case_checks.c
  code_store.c
  compare.c
  discover.c
  flags.c
  float_mode.c
  judge.c
  junit.c
  kernel_case.c
  memory.c
  mismatch.c
  origin.c
  pattern.c
  report.c
  result.c
  run.c
  shader_attributes.c
  shader_bindings.c
  shader_expect.c
  shader_picture.c
  shader_scene.c
  shader_setup.c
  stage_case.c
  suite.c
  test_file.c
  value.c
  wave_case.c
)
target_link_libraries(gcnsim_tools_test PUBLIC gcnsim_host Threads::Threads)
