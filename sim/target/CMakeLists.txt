target_sources(gcnsim_library PRIVATE float_mode.c small_float.c target_id.c)
