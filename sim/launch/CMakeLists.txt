target_sources(gcnsim_library PRIVATE
  kernarg.c
  launch.c
  layout.c
  occupancy.c
  segments.c
  wave_template.c
)
