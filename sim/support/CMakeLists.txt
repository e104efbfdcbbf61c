target_sources(gcnsim_library PRIVATE
  arena.c
  byte_buffer.c
  error.c
  hash_map.c
  list.c
  memory_stream.c
  pages.c
  suggestion.c
  utf8.c
)
