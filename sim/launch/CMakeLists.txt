target_sources(gcnsim_library PRIVATE
  buffers.c
  causes.c
  float_mode.c
  geometry.c
  kernarg.c
  launch.c
  layout.c
  loaded_code.c
  occupancy.c
  policy.c
  report.c
  run.c
  segments.c
  wave_template.c
)
