target_sources(gcnsim_library PRIVATE
  lane_maps.c
  register_uses.c
  unified_file.c
)
