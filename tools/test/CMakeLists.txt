# Loads, runs and reports test files, for every command that takes one.
find_package(Threads REQUIRED)

add_library(gcnsim_tools_test STATIC
  cases/case_checks.c
  cases/kernel_case.c
  cases/result.c
  cases/run.c
  cases/stage_case.c
  cases/trace_verdict.c
  cases/wave_case.c
  discover.c
  expect/compare.c
  expect/exports.c
  expect/judge.c
  expect/mismatch.c
  expect/origin.c
  expect/picture.c
  report/junit.c
  report/report.c
  suite.c
  test_file.c
)
target_link_libraries(gcnsim_tools_test PUBLIC gcnsim_host Threads::Threads)
