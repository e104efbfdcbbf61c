target_sources(gcnsim_library PRIVATE address_space.c buffers.c loaded_code.c pages.c)
