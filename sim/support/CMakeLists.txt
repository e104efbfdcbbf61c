target_sources(gcnsim_library PRIVATE
  arena.c
  error.c
  list.c
  memory_stream.c
  pages.c
  suggestion.c
)
