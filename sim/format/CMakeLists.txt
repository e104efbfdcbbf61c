target_sources(gcnsim_library PRIVATE descriptors.c format.c named_format.c scalar_float.c surface.c)
