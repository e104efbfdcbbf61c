# What the terminal debugger and the viewer share. It has no user interface.
add_library(gcnsim_debug_model STATIC
  breakpoints.c
  code_location.c
  debugger.c
  format.c
  listing.c
  location.c
  packed.c
  shader/lane_io.c
  shader/pixels.c
  shader/texture.c
  shader/wave_io.c
  shader/why_names.c
  source/answer.c
  source/builtins.c
  source/conditions.c
  source/expression.c
  source/frames.c
  source/history.c
  source/line_stepping.c
  source/locations.c
  source/names.c
  source/naming.c
  source/operators.c
  source/types.c
  source/value.c
  source/value_text.c
  source/variables.c
  step_changes.c
  stepping.c
  stop_text.c
  verdict.c
  why.c
  why_text.c
)
target_link_libraries(gcnsim_debug_model PUBLIC gcnsim_host)
