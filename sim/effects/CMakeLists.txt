target_sources(gcnsim_library PRIVATE
  image_address.c
  indexing.c
  lanes.c
  parts.c
  register_uses.c
  unified_file.c
)
