target_sources(gcnsim_library PRIVATE
  block_writer.c
  catalog.c
  chunk_reader.c
  chunk_writer.c
  code_reader.c
  code_writer.c
  coding.c
  counts.c
  debug_reader.c
  debug_writer.c
  decoded_block.c
  directory.c
  memory.c
  open.c
  recorder.c
  steps.c
)
