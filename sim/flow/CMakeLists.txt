target_sources(gcnsim_library PRIVATE
  addresses.c
  blocks.c
  instructions.c
  search.c
  snapshot.c
  solve.c
  worklist.c
)
