target_sources(gcnsim_library PRIVATE descriptors.c named_format.c surface.c)
