# What `gcnsim diff` does.
add_library(gcnsim_debug_diff STATIC
  compare.c
  diff.c
  evidence.c
  pairing.c
  report.c
  results.c
  steps.c
)
target_link_libraries(gcnsim_debug_diff PUBLIC gcnsim_debug_model)
