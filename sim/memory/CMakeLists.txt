target_sources(gcnsim_library PRIVATE
  address_space.c
  definedness.c
  pool.c
)
