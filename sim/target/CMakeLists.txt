target_sources(gcnsim_library PRIVATE float_mode.c target_id.c)
