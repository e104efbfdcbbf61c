target_sources(gcnsim_library PRIVATE buffers.c loaded_code.c run.c)
