target_sources(gcnsim_library PRIVATE buffers.c geometry.c loaded_code.c marks.c run.c)
