target_sources(gcnsim_library PRIVATE
  barrier.c
  bounds.c
  checks.c
  group_pool.c
  mention.c
)
