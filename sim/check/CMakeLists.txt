target_sources(gcnsim_library PRIVATE
  checks.c
)
